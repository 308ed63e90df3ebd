//! Regroups the statements of each machine into transitions, without changing its steps.

use crate::slco::graph::{ControlGraph, Taken, install, links};
use reglue_slco::syntax::{Model, Name};
use rustc_hash::FxHashSet;

/// Names each state between two statements, after the state that their transition leaves.
pub(super) fn split(mut model: Model) -> Model {
    for machine in model.classes.iter_mut().flat_map(|class| &mut class.machines) {
        let graph = ControlGraph::new(&machine.name, machine);
        let (mut names, mut taken) = (graph.names.clone(), Taken::of(graph.names.iter().flatten()));
        let mut start = "";
        for step in &graph.steps {
            start = graph.names[step.source as usize].as_ref().map_or(start, |name| &name.text);
            names[step.target as usize].get_or_insert_with(|| {
                let name = taken.fresh(start);
                machine.states.push(name.clone());
                name
            });
        }
        install(machine, names, &graph.steps, &mut taken);
    }
    model
}

/// Takes the name from each state that only leads from one statement to the next.
pub(super) fn join(mut model: Model) -> Model {
    for class in &mut model.classes {
        for machine in &mut class.machines {
            let ControlGraph { mut names, steps, .. } = ControlGraph::new(&class.name, machine);
            let mut taken = Taken::of(names.iter().flatten());
            let is_free = |name: &Name| !machine.finals.contains(name);
            let joints = links(names.len(), &steps)
                .into_iter()
                .zip(&mut names)
                .skip(1)
                .filter(|(next, _)| next.is_some());
            let gone: FxHashSet<Name> =
                joints.filter_map(|(_, name)| name.take_if(|name| is_free(name))).collect();
            machine.states.retain(|state| !gone.contains(state));
            install(machine, names, &steps, &mut taken);
        }
    }
    model
}
