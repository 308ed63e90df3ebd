//! Judges a verdict of the first two rungs by exploring both models.

use reglue::check::{self, Check, Goal, Rung, Verdict};
use reglue::model::Model;
use reglue::transform::{self, Bindings, Transformation};
use reglue::verify::{Properties, bind};
use reglue::{Budget, Lts, Relation, Source};
use reglue_explore::{Interpreter, StateSpace};
use reglue_logic::{Sight, System};
use reglue_lts::{Labels, LtsBuilder};
use reglue_rules::Renaming;
use rustc_hash::FxHashSet;

/// Larger models find no more faults, and take longer.
const MOST_STATES_BEFORE: usize = 400;
const MOST_STATES_AFTER: usize = 6000;

/// What became of a case that showed no fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Judged {
    /// A model is too large, has an error to begin with, or does not fit the rules or the property.
    Skipped,
    /// No rule matched.
    Unchanged,
    /// This rung decided.
    Decided(Rung),
}

pub(crate) fn transformation(text: &str) -> reglue::Result<Transformation> {
    transform::parse(&Source::new("case.rules", text))?.transformation(None, &Default::default())
}

/// Checks the transformation on the model; an error says how the verdict is false.
pub(crate) fn judge(
    transformation: &Transformation,
    goal: &Goal,
    model: &Model,
    bindings: &Bindings,
) -> Result<Judged, String> {
    let budget = Budget::default();
    if size(model, MOST_STATES_BEFORE) != Size::Small {
        return Ok(Judged::Skipped);
    }
    let Ok(applied) = transform::apply(transformation, model, bindings, &budget) else {
        return Ok(Judged::Skipped);
    };
    if applied.stages.iter().all(|(_, report)| !report.changed()) {
        return Ok(Judged::Unchanged);
    }
    reads_back(&applied.model)?;
    if size(&applied.model, MOST_STATES_AFTER) == Size::Large {
        return Ok(Judged::Skipped);
    }
    let settings = check::Settings { bindings: bindings.clone(), ..Default::default() };
    let Ok(found) = check::for_model(transformation, goal, model, &settings, &budget) else {
        return Ok(Judged::Skipped);
    };
    let reports = || found.stages.iter().flat_map(|stage| &stage.report);
    let promised = || {
        reports().all(|report| report.violations.is_empty())
            && passes_for_all_models(transformation, goal)
    };
    if found.decided_by == Rung::Reverification && !promised() {
        return Ok(Judged::Decided(Rung::Reverification));
    }
    let renamings: Vec<_> = applied.stages.iter().map(|(_, report)| &report.renaming).collect();
    confirm(&found, [model, &applied.model], &renamings)
}

/// The same for a model that was edited by hand.
pub(crate) fn judge_edit(before: &Model, after: &Model, goal: &Goal) -> Result<Judged, String> {
    if size(before, MOST_STATES_BEFORE) != Size::Small
        || size(after, MOST_STATES_AFTER) == Size::Large
    {
        return Ok(Judged::Skipped);
    }
    match check::for_edit(before, after, goal, &Default::default(), &Budget::default()) {
        Ok(found) if found.decided_by < Rung::Reverification => {
            confirm(&found, [before, after], &[])
        }
        Ok(_) => Ok(Judged::Decided(Rung::Reverification)),
        Err(_) => Ok(Judged::Skipped),
    }
}

pub(crate) fn passes_for_all_models(transformation: &Transformation, goal: &Goal) -> bool {
    check::for_all_models(transformation, goal, &Budget::default())
        .is_ok_and(|found| found.verdict == Verdict::Preserved)
}

#[derive(PartialEq)]
enum Size {
    Small,
    Large,
    ReachesAnError,
}

fn size(model: &Model, most: usize) -> Size {
    let program = model.program();
    let mut interpreter = Interpreter::new(&program);
    let mut open: Vec<Vec<i32>> = vec![program.initial().to_vec()];
    let mut seen = FxHashSet::from_iter(open.clone());
    while let Some(state) = open.pop() {
        let stepped = interpreter.for_each_successor(&state, |next| {
            if seen.insert(next.state.to_vec()) {
                open.push(next.state.to_vec());
            }
        });
        if stepped.is_err() {
            return Size::ReachesAnError;
        } else if seen.len() > most {
            return Size::Large;
        }
    }
    Size::Small
}

fn reads_back(model: &Model) -> Result<(), String> {
    let Some(model) = model.as_slco() else { return Ok(()) };
    let text = model.syntax().to_string();
    match reglue_slco::Model::parse(&Source::new("printed.slco", &text)) {
        Ok(read) if read.syntax() == model.syntax() => Ok(()),
        _ => Err(format!("the transformed model does not read back as it is:\n{text}")),
    }
}

/// The whole state spaces must be related, and each property must have the verdict that it had.
fn confirm(
    found: &Check,
    [old, new]: [&Model; 2],
    renamings: &[&Renaming],
) -> Result<Judged, String> {
    let fault = |what: &str| {
        Err(format!("preserved by {:?} under {:?}, but {what}", found.decided_by, found.relation))
    };
    let properties = found.goal.properties();
    let Some(before) = Explored::new(old, properties) else { return Ok(Judged::Skipped) };
    let after = match Explored::new(new, found.reads_as.as_ref().or(properties)) {
        Some(after) => after,
        None if size(new, MOST_STATES_AFTER) == Size::ReachesAnError => {
            return fault("only the transformed model reaches an error");
        }
        None => return Ok(Judged::Skipped),
    };
    let abstraction = properties.map(Properties::abstraction);
    let see = |label: &str| match (found.goal, abstraction.as_ref().map(|a| a.of_label(label))) {
        (Goal::Behaviour(hiding), _) => hiding.rename(label).to_string(),
        (_, Some(Sight::Visible(class))) => class.to_string(),
        _ => Labels::TAU.to_owned(),
    };
    let as_old = |label: &str| {
        renamings.iter().rev().fold(label.to_owned(), |label, renaming| renaming.old_label(&label))
    };
    let one_way = found.relation == Relation::Traces;
    let mut verdicts = before.verdicts().into_iter().zip(after.verdicts());
    if verdicts.any(|(held, holds)| held != holds && (held || !one_way)) {
        return fault("the property's verdict changes");
    }
    let mut names = Labels::default();
    let [a, b] = [
        before.abstracted(&mut names, see),
        after.abstracted(&mut names, |label| see(&as_old(label))),
    ];
    if !reglue_bisim::related(a, b, found.relation, &Budget::default()).unwrap() {
        return fault("the state spaces are not related");
    }
    Ok(Judged::Decided(found.decided_by))
}

struct Explored {
    properties: Option<Properties>,
    space: StateSpace,
}

impl Explored {
    fn new(model: &Model, properties: Option<&Properties>) -> Option<Self> {
        let bound = properties.map(|properties| bind(model, properties)).transpose().ok()?;
        let predicates = bound.iter().flat_map(|bound| &bound.predicates);
        let predicates: Vec<_> = predicates.map(|predicate| predicate.expr.clone()).collect();
        let (options, budget) = (Default::default(), Budget::default());
        let space = reglue_explore::build(&model.program(), &predicates, &options, &budget);
        Some(Explored {
            properties: bound.map(|bound| bound.properties),
            space: space.unwrap().ok()?,
        })
    }

    fn verdicts(&self) -> Vec<bool> {
        let system = System::new(&self.space.lts, &self.space.predicates);
        let each = self.properties.iter().flat_map(Properties::each);
        each.map(|property| property.holds(&system, &Budget::default()).unwrap()).collect()
    }

    /// A step shows what is seen of its label, and the state predicates if it changes them; a first step shows those
    /// of the initial state.
    fn abstracted(&self, names: &mut Labels, see: impl Fn(&str) -> String) -> Lts {
        let StateSpace { lts, predicates, .. } = &self.space;
        let seen: Vec<String> = lts.labels().iter().map(|(_, label)| see(label)).collect();
        let valuation = |state: u32| {
            (predicates.iter()).fold(0u64, |bits, set| bits << 1 | u64::from(set[state as usize]))
        };
        let mut builder = LtsBuilder::default();
        let start = lts.state_count() as u32;
        builder.add(start, &format!("start{}", valuation(0)), 0);
        let mut known = rustc_hash::FxHashMap::default();
        for (source, edge) in lts.transitions() {
            let change = Some(valuation(edge.target)).filter(|&bits| bits != valuation(source));
            let label = known.entry((edge.label, change)).or_insert_with(|| {
                match (seen[edge.label.index()].as_str(), change) {
                    (Labels::TAU, None) => Labels::TAU.to_owned(),
                    (label, change) => {
                        let key = format!("{} {change:?}", reglue_lts::action_key(label));
                        format!("k{}", names.intern(&key).0)
                    }
                }
            });
            builder.add(source, label, edge.target);
        }
        builder.build(start)
    }
}
