//! Checking properties on the stored state space, and replaying their evidence on the model.

use super::{Task, Verdict};
use crate::model::Model;
use crate::trace::{Fact, Run, Stepper};
use fixedbitset::FixedBitSet;
use reglue_base::Result;
use reglue_explore::{Part, Searched};
use reglue_logic::{Evidence, Movers, Property, System};
use reglue_lts::{Lts, State};
use std::borrow::Cow;
use std::cell::OnceCell;

pub(super) struct Space<'a> {
    /// Borrowed if the model is an LTS.
    lts: Cow<'a, Lts>,
    predicates: Vec<FixedBitSet>,
    movers: Movers,
    /// For each state, the source and choice of a first transition into it.
    parents: OnceCell<Vec<(State, u32)>>,
}

impl<'a> Space<'a> {
    pub(super) fn of(task: &Task<'a>, with_movers: bool) -> Result<Searched<Self>> {
        let space =
            |lts, predicates, movers| Space { lts, predicates, movers, parents: OnceCell::new() };
        if let Model::Lts(lts, _) = task.model {
            return Ok(Ok(space(Cow::Borrowed(lts), Vec::new(), Movers::default())));
        } else if !with_movers {
            let built = task.explorer.build(task.program, task.predicates)?;
            return Ok(built
                .map(|built| space(Cow::Owned(built.lts), built.predicates, Movers::default())));
        }
        // The search keeps nothing of a step but its label, so each label carries the number of its step for a while.
        let mut program = task.program.clone();
        for (number, step) in program.steps.iter_mut().enumerate() {
            match &mut step.action.name {
                Part::Listed(names, _) => {
                    *names = names.iter().map(|name| format!("{number} {name}")).collect()
                }
                Part::Text(name) => *name = format!("{number} {name}"),
                Part::Number(_) | Part::Boolean(_) => unreachable!("models name their actions"),
            }
        }
        Ok(task.explorer.build(&program, task.predicates)?.map(|built| {
            let stepper = Stepper::new(task.model, task.program);
            let step_of =
                |label: &str| label.split_once(' ').and_then(|(number, _)| number.parse().ok());
            let kinds =
                built.lts.labels().iter().map(|(_, label)| {
                    step_of(label).map_or(Vec::new(), |step| stepper.movers(step))
                });
            let kinds: Vec<Vec<usize>> = kinds.collect();
            let machine_count = kinds.iter().flatten().max().map_or(0, |last| last + 1);
            let kind_of_edge = built.lts.edges().iter().map(|edge| edge.label.0).collect();
            let lts = built
                .lts
                .relabel(|label| label.split_once(' ').map_or(label, |(_, own)| own).to_owned());
            space(Cow::Owned(lts), built.predicates, Movers { machine_count, kinds, kind_of_edge })
        }))
    }

    pub(super) fn system(&self) -> System<'_> {
        System::new(&self.lts, &self.predicates).with_movers(&self.movers)
    }

    pub(super) fn explored(&self) -> Option<u64> {
        matches!(self.lts, Cow::Owned(_)).then_some(self.lts.state_count() as u64)
    }

    pub(super) fn decide(
        &self,
        task: &Task,
        system: &System,
        property: &Property,
    ) -> Result<Verdict> {
        let solution = property.solve(system, task.budget)?;
        let mut stepper = Stepper::new(task.model, task.program);
        let replay = |evidence| {
            let initial = stepper.initial();
            self.replay(&mut stepper, &evidence, initial)
        };
        Ok(Verdict::new(property, solution.holds(), solution.evidence(task.budget)?.map(replay)))
    }

    fn replay(&self, stepper: &mut Stepper, evidence: &Evidence, mut state: Vec<i32>) -> Run {
        let (mut steps, mut loop_state) = (Vec::new(), None);
        for (at, next) in evidence.steps.iter().enumerate() {
            if evidence.loop_start == Some(at) {
                loop_state = Some(state.clone());
            }
            let step = if next.backward {
                let later = std::mem::replace(&mut state, self.values_in(stepper, next.source));
                let mut again = state.clone();
                let step = stepper.take(&mut again, next.choice);
                assert_eq!(again, later, "a backward step undoes a step of the model");
                crate::trace::Step { backward: true, ..step }
            } else {
                stepper.take(&mut state, next.choice)
            };
            let label = self.lts.outgoing(next.source)[next.choice].label;
            assert_eq!(
                step.label,
                self.lts.labels().name(label),
                "the model takes the step that was stored"
            );
            steps.push(step);
        }
        assert!(loop_state.is_none_or(|start| start == state), "a loop ends where it starts");
        Run {
            loop_start: evidence.loop_start,
            facts: evidence.facts.iter().map(Fact::from).collect(),
            branches: evidence
                .branches
                .iter()
                .map(|branch| self.replay(stepper, branch, state.clone()))
                .collect(),
            cut: evidence.cut,
            ..stepper.ending_in(steps, &state)
        }
    }

    /// The values of the variables in a state of the LTS, by replaying a run to it.
    fn values_in(&self, stepper: &mut Stepper, mut state: State) -> Vec<i32> {
        let Cow::Owned(lts) = &self.lts else { return vec![state as i32] };
        // States are numbered breadth-first, so the first transition into one comes from nearer the start.
        let parents = self.parents.get_or_init(|| {
            let mut parents = vec![(0, 0); lts.state_count()];
            for source in lts.states().rev() {
                for (choice, edge) in (0..).zip(lts.outgoing(source)) {
                    parents[edge.target as usize] = (source, choice);
                }
            }
            parents
        });
        let mut choices = Vec::new();
        while state != lts.initial() {
            choices.push(parents[state as usize].1 as usize);
            state = parents[state as usize].0;
        }
        let mut values = stepper.initial();
        choices.into_iter().rev().for_each(|choice| drop(stepper.take(&mut values, choice)));
        values
    }
}
