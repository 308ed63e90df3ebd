//! Makes a witness smaller, until no single simplification leaves it one.

use super::World;
use super::sketch::{Part, Sketch};
use super::trial::Judge;
use reglue_rules::Action;
use reglue_slco::syntax::Statement;
use rustc_hash::FxHashSet;

/// The result has no more blemishes than are `allowed`. It stops early if the judge's time runs out.
pub(super) fn shrink(
    world: &dyn World,
    judge: &Judge,
    mut sketch: Sketch,
    mut allowed: usize,
) -> Sketch {
    let mut tried = FxHashSet::default();
    'smaller: loop {
        let mut candidates = simplifications(&sketch);
        candidates.retain(|candidate| weight(candidate) < weight(&sketch));
        candidates.sort_by_cached_key(weight);
        for candidate in candidates.into_iter().filter(|candidate| tried.insert(candidate.clone()))
        {
            match judge.profile(world, &candidate).map(|profile| profile?.blemishes()) {
                Ok(Some(count)) if count <= allowed => {
                    (sketch, allowed) = (candidate, count);
                    continue 'smaller;
                }
                Ok(_) => {}
                Err(_) => break,
            }
        }
        return sketch;
    }
}

/// What a reader has to take in, the worst first.
fn weight(sketch: &Sketch) -> [usize; 5] {
    let steps = || sketch.parts.iter().flat_map(|part| &part.steps);
    let unreachable = |part: &Part| part.states().len() - part.reachable().len();
    let letters = |action: &Action| match action {
        Action::Silent => 0,
        // Of two statements that are as long, the one with smaller numbers is lighter.
        _ => action.to_string().chars().map(|it| 10 + it.to_digit(10).unwrap_or(0) as usize).sum(),
    };
    [
        sketch.parts.iter().map(unreachable).sum(),
        sketch.size(),
        sketch.links.len(),
        steps().map(|step| letters(&step.action) + step.priority as usize).sum(),
        sketch.parts.iter().map(|part| part.states().len()).sum(),
    ]
}

fn simplifications(sketch: &Sketch) -> Vec<Sketch> {
    let mut found = Vec::new();
    for link in 0..sketch.links.len() {
        found.push(sketch.clone());
        found[link].links.remove(link);
    }
    for index in sketch.used() {
        let mut with = |change: &dyn Fn(&mut Part)| {
            let mut simpler = sketch.clone();
            change(&mut simpler.parts[index]);
            let mut pruned = simpler.clone();
            pruned.parts[index].drop_unreachable();
            found.extend([pruned, simpler]);
        };
        with(&|part| part.steps.clear());
        for (at, step) in sketch.parts[index].steps.iter().enumerate() {
            with(&|part| drop(part.steps.remove(at)));
            with(&|part| {
                part.steps.remove(at);
                part.merge(step.source, step.target);
            });
            with(&|part| part.initial = step.target);
            with(&|part| part.steps[at].priority = 0);
            for action in plainer(&step.action) {
                with(&|part| part.steps[at].action = action.clone());
            }
        }
    }
    found
}

/// The action without some of its pieces.
fn plainer(action: &Action) -> Vec<Action> {
    use reglue_slco::syntax::{Expr, StatementKind};
    let Action::Statement(statement) = action else { return vec![Action::Silent] };
    let mut found: Vec<Statement> = Vec::new();
    if let Some((Some(guard), assignments @ [_, ..])) = statement.as_composite() {
        found.push(StatementKind::silent(None, assignments.to_vec()).into());
        found.push(StatementKind::Guard(guard.clone()).into());
    }
    for (at, expr) in statement.expressions().enumerate() {
        for smaller in expr.children().cloned().chain([Expr::Integer(1)]) {
            let is_guard = statement.guard() == Some(expr);
            let mut changed = statement.clone();
            changed.expressions_mut().nth(at).into_iter().for_each(|old| *old = smaller.clone());
            found.extend((!is_guard).then_some(changed));
        }
    }
    found.into_iter().map(Action::Statement).chain([Action::Silent]).collect()
}
