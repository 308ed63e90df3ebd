//! Gives each pair of machines that share a synchronous channel a channel of its own.

use crate::Renaming;
use crate::renaming::labels_on;
use crate::slco::additions::{names_in, own_class};
use crate::slco::conditions::{classes_by_object, port_of};
use crate::slco::graph::{ControlGraph, Step, Taken, install};
use reglue_lts::Term;
use reglue_slco::syntax::{Channel, ChannelKind, End, Machine, Model, Name, Role};
use rustc_hash::FxHashMap;

pub(super) fn apply(mut model: Model, renaming: &mut Renaming) -> Model {
    let mut channel_names = Taken::of(model.channels.iter().map(|channel| &channel.name));
    let mut users = users(&model);
    for old in std::mem::take(&mut model.channels) {
        let [near, far] = [&old.from, &old.to].map(|end| users.remove(end).unwrap_or_default());
        if old.kind != ChannelKind::Synchronous || near.len() * far.len() < 2 {
            model.channels.push(old);
            continue;
        }
        let mut ports = Vec::new();
        for (first, second) in
            near.iter().flat_map(|first| far.iter().map(move |second| (first, second)))
        {
            let [from, to] = [(&old.from, first), (&old.to, second)].map(|(end, machine)| {
                let class = own_class(&mut model, &end.object);
                let port =
                    Taken::of(names_in(class)).fresh(&format!("{}_{first}_{second}", end.port));
                class.ports.push(port.clone());
                ports.push((end, machine, port.clone()));
                End { object: end.object.clone(), port }
            });
            let name = channel_names.fresh(&format!("{}_{first}_{second}", old.name));
            let [[.., new], [.., stood_for]] =
                [&name, &old.name].map(|channel| labels_on(Term::leaf(&channel.text)));
            renaming.pairs.push((new, stood_for));
            model.channels.push(Channel { name, from, to, ..old.clone() });
        }
        for end in [&old.from, &old.to] {
            let class = own_class(&mut model, &end.object);
            class.ports.retain(|port| *port != end.port);
            for machine in &mut class.machines {
                let own: Vec<&Name> = ports
                    .iter()
                    .filter(|(at, user, _)| *at == end && **user == machine.name)
                    .map(|(.., port)| port)
                    .collect();
                offer_on_each(machine, &end.port, &own);
            }
        }
    }
    model
}

/// The machines that use each port.
fn users(model: &Model) -> FxHashMap<End, Vec<Name>> {
    let mut users = FxHashMap::<End, Vec<Name>>::default();
    for (object, class) in classes_by_object(model) {
        for machine in &class.machines {
            for port in machine.statements().filter_map(port_of) {
                let known =
                    users.entry(End { object: object.clone(), port: port.clone() }).or_default();
                known.extend((known.last() != Some(&machine.name)).then(|| machine.name.clone()));
            }
        }
    }
    users
}

/// Turns each statement on `old` into a choice between the same statement on each of `ports`.
fn offer_on_each(machine: &mut Machine, old: &Name, ports: &[&Name]) {
    let graph = ControlGraph::new(&machine.name, machine);
    let on = |step: &Step, port: &Name| {
        let mut copy = step.clone();
        copy.statement.iter_mut().for_each(|statement| {
            statement.names_mut(&mut |role, name| {
                if role == Role::Port {
                    *name = port.clone()
                }
            })
        });
        copy
    };
    let steps = graph.steps.iter().flat_map(|step| {
        match step.statement.as_ref().and_then(port_of) == Some(old) {
            true => ports.iter().map(|port| on(step, port)).collect(),
            false => vec![step.clone()],
        }
    });
    install(
        machine,
        graph.names.clone(),
        &steps.collect::<Vec<_>>(),
        &mut Taken::of(graph.names.iter().flatten()),
    );
}
