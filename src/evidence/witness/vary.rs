//! Random changes to a sketch that mostly leave its matches intact.

use super::sketch::{Part, Sketch, Step};
use super::{World, one_in, pick};
use fastrand::Rng;
use reglue_rules::{Action, Mark, Rule};

impl Part {
    /// A reachable state that a new step may leave; one without steps, if there is one, more often than not.
    fn source(&self, rng: &mut Rng) -> usize {
        let mut open = self.reachable();
        open.retain(|&state| self.marks[state].is_exit());
        let ends = open.iter().filter(|&&state| self.steps.iter().all(|step| step.source != state));
        let end = rng.choice(ends.collect::<Vec<_>>()).filter(|_| rng.bool());
        end.or_else(|| rng.choice(&open)).copied().unwrap_or(self.initial)
    }

    /// A state that a new step may enter: a named one, an old one or a new one.
    fn target(&mut self, rng: &mut Rng) -> usize {
        if self.named > 0 && rng.bool() {
            return rng.usize(..self.named);
        }
        let mut open = self.states();
        open.retain(|&state| self.marks[state].is_in());
        rng.choice(open).filter(|_| !one_in(rng, 3)).unwrap_or_else(|| self.add_state())
    }

    /// Adds a step wherever one fits.
    pub(super) fn attach(&mut self, action: Action, rng: &mut Rng) {
        let (source, target) = (self.source(rng), self.target(rng));
        self.add_step(source, action, target);
    }

    /// Adds the left pattern of `rule`, whose transitions do `actions`, with ways in and out of it.
    pub(super) fn embed(
        &mut self,
        rule: &Rule,
        actions: Vec<Action>,
        rng: &mut Rng,
        filler: impl Fn(&mut Rng) -> Action,
    ) {
        let (before, was_empty, base) = (self.source(rng), self.steps.is_empty(), self.marks.len());
        self.marks.extend(rule.states.iter().map(|state| state.mark));
        self.steps.extend(rule.left.iter().zip(actions).map(|(arrow, action)| Step {
            source: base + arrow.source,
            action,
            target: base + arrow.target,
            priority: 0,
            planted: true,
        }));
        let goes_on = |state: &usize| rule.left.iter().any(|arrow| arrow.source == *state);
        let mut entries: Vec<usize> = rule.marked(Mark::is_in).collect();
        rng.shuffle(&mut entries);
        let first = entries.iter().copied().find(goes_on).or(entries.first().copied());
        let Some(first) = first.map(|state| base + state) else { return };

        let mut merges = Vec::new();
        match rng.usize(..4) {
            0 | 1 if was_empty => self.initial = first,
            0 | 1 => merges.push((before, first)),
            _ => self.add_step(before, filler(rng), first),
        }
        for &state in entries.iter().filter(|&state| base + state != first && goes_on(state)) {
            if one_in(rng, 3) {
                let source = self.source(rng);
                self.add_step(source, filler(rng), base + state);
            }
        }
        for state in rule.marked(Mark::is_exit) {
            let (mut source, mut odds) = (base + state, if goes_on(&state) { 0.2 } else { 0.6 });
            if self.marks[source].is_in() && merges.len() < 2 && one_in(rng, 6) {
                merges.push((source, if rng.bool() { first } else { self.initial }));
                continue;
            }
            while rng.f32() < odds && self.marks[source].is_exit() {
                let target = self.target(rng);
                self.add_step(source, filler(rng), target);
                let is_end = self.steps.iter().all(|step| step.source != target);
                (source, odds) = (target, if is_end { 0.4 } else { 0.0 });
            }
        }
        for (a, b) in merges.into_iter().rev() {
            self.merge(a, b);
        }
    }

    /// Puts a new step before a state, on all ways into it from outside the patterns.
    fn insert_before(&mut self, state: usize, action: Action) {
        let new = self.add_state();
        let ways = self.steps.iter_mut().filter(|step| !step.planted || state < self.named);
        let ends = ways.map(|step| &mut step.target).chain([&mut self.initial]);
        ends.filter(|end| **end == state).for_each(|end| *end = new);
        self.add_step(new, action, state);
    }
}

/// A new candidate.
pub(super) fn invent(world: &dyn World, rng: &mut Rng) -> Sketch {
    let mut sketch = world.blank();
    world.plant(&mut sketch, rng);
    while one_in(rng, 3) {
        vary(world, &mut sketch, rng);
    }
    if let ([part], true) = (&sketch.used()[..], one_in(rng, 3)) {
        copy(world, &mut sketch, *part, rng);
    }
    sketch
}

fn copy(world: &dyn World, sketch: &mut Sketch, part: usize, rng: &mut Rng) {
    if let Some(twin) = world.twin(part, rng) {
        sketch.parts[twin] = sketch.parts[part].clone();
    }
}

/// Makes one change. Parts that were alike often stay so.
pub(super) fn vary(world: &dyn World, sketch: &mut Sketch, rng: &mut Rng) {
    let chosen = rng.choice(sketch.used()).filter(|_| !one_in(rng, 10));
    let index = chosen.unwrap_or_else(|| rng.usize(..sketch.parts.len()));
    let old = sketch.parts.clone();
    let part = &mut sketch.parts[index];
    let fillers = (0..part.steps.len()).filter(|&step| !part.steps[step].planted);
    let filler = rng.choice(fillers.collect::<Vec<_>>());
    match (rng.usize(..20), filler) {
        (0..3, _) => world.plant(sketch, rng),
        (3..6, _) => world.link(sketch, rng),
        (6, _) => copy(world, sketch, index, rng),
        (7..9, Some(step)) => part.steps[step].action = world.filler(index, rng),
        (9, Some(step)) => part.steps[step].target = part.target(rng),
        (10..12, _) if !part.steps.is_empty() => {
            part.steps.remove(filler.unwrap_or_else(|| rng.usize(..part.steps.len())));
            if rng.bool() {
                part.drop_unreachable();
            }
        }
        (12..14, _) => {
            let (a, b) = (part.source(rng), part.target(rng));
            part.merge(a, b);
        }
        (14..16, _) => {
            let mut open = part.reachable();
            open.retain(|&state| part.marks[state].is_in() || state == part.initial);
            part.insert_before(*pick(rng, &open), world.filler(index, rng));
        }
        _ => part.attach(world.filler(index, rng), rng),
    }
    let alike = |a: usize, b: usize| a != b && !old[a].steps.is_empty() && old[a] == old[b];
    for changed in
        (0..old.len()).filter(|&part| sketch.parts[part] != old[part]).collect::<Vec<_>>()
    {
        if let Some(twin) = world.twin(changed, rng).filter(|&twin| alike(changed, twin))
            && !one_in(rng, 3)
        {
            sketch.parts[twin] = sketch.parts[changed].clone();
        }
    }
}
