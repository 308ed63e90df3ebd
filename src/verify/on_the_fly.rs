//! Checking properties during the search, by looking for a run that settles one.

use super::watch::Watched;
use super::{Decided, Task, Verdict};
use crate::model::Model;
use crate::trace::{Fact, Stepper};
use reglue_base::Result;
use reglue_explore::Searched;
use reglue_logic::{Monitor, Property};

/// `None` if some property needs the stored state space.
///
/// The search starts again, for the rest, each time that a run settles some of them.
pub(super) fn decide(
    task: &Task,
    properties: &[Property],
    find_errors: bool,
) -> Result<Option<Searched<Decided>>> {
    let monitors: Option<Vec<Monitor>> = properties.iter().map(Property::monitor).collect();
    let Some(monitors) = monitors.filter(|_| !matches!(task.model, Model::Lts(..))) else {
        return Ok(None);
    };
    let unsettled =
        |(property, monitor): (_, &Monitor)| Verdict::new(property, !monitor.verdict, None);
    let mut verdicts: Vec<Verdict> = properties.iter().zip(&monitors).map(unsettled).collect();
    let (mut open, mut states): (Vec<usize>, u64) = ((0..monitors.len()).collect(), 0);
    while !open.is_empty() || find_errors {
        let watching = open.iter().map(|&at| &monitors[at]);
        let Some(watched) = Watched::new(task.program, task.predicates, watching) else {
            return Ok(None);
        };
        let finding = match task.explorer.find(&watched.program, &watched.goal())? {
            Ok(finding) => finding,
            Err(error) => return Ok(Some(Err(error))),
        };
        states = states.max(finding.counts.states);
        let Some(trace) = finding.trace else { break };
        let run = Stepper::new(task.model, task.program)
            .run(trace.moves.iter().map(|taken| taken.choice));
        let mut finishes = watched.finishes(&trace.last, run.stuck).into_iter();
        let before = open.len();
        open.retain(|&at| {
            let Some(finish) = finishes.next().flatten() else { return true };
            let mut run = run.clone();
            run.facts.extend(monitors[at].finishes[finish].fact.as_ref().map(Fact::from));
            verdicts[at] = Verdict::new(&properties[at], monitors[at].verdict, Some(run));
            false
        });
        assert!(open.len() < before, "a goal is the finish of some monitor");
    }
    Ok(Some(Ok(Decided { verdicts, states: Some(states) })))
}

/// False only if a search shows that the property fails.
pub(super) fn may_hold(task: &Task, property: &Property) -> Result<bool> {
    let decided = decide(task, std::slice::from_ref(property), false)?;
    Ok(!matches!(decided, Some(Ok(found)) if !found.verdicts[0].holds))
}
