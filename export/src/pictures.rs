//! Models as graphs to [`draw`](crate::draw).

use crate::draw::{Edge, Graph, Node, Shape};
use reglue_base::Limit;
use reglue_lts::Lts;
use reglue_slco::syntax::{Channel, ChannelKind, Class, Machine, Model, Name, Transition};
use rustc_hash::FxHashMap;

/// The most states, and the most transitions, of an LTS that is drawn.
pub const MOST_DRAWN: usize = 2000;

/// The objects and their channels. A lossy channel is dashed.
pub fn objects(model: &Model) -> Graph {
    let positions: FxHashMap<&Name, usize> =
        model.objects.iter().map(|object| &object.name).zip(0..).collect();
    let channel = |Channel { name, types, kind, two_way, from, to }: &Channel| {
        let types = types.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
        let label =
            format!("{name}({types}) {kind}\n{from} {} {to}", if *two_way { "and" } else { "to" });
        let dashed = matches!(kind, ChannelKind::Buffered { lossy: true, .. });
        Edge {
            two_way: *two_way,
            dashed,
            ..Edge::new(positions[&from.object], label, positions[&to.object])
        }
    };
    let nodes = model.objects.iter().map(|each| Node {
        shape: Shape::Box,
        ..Node::new(format!("{} : {}", each.name, each.class))
    });
    Graph {
        title: format!("model {}", model.name),
        nodes: nodes.collect(),
        edges: model.channels.iter().map(channel).collect(),
    }
}

/// Each state machine of each class of a checked model.
pub fn machines(model: &Model) -> Vec<Graph> {
    model.classes.iter().flat_map(machines_of).collect()
}

/// Each state machine of a class.
pub fn machines_of(class: &Class) -> impl Iterator<Item = Graph> {
    class.machines.iter().map(|each| machine(class, each))
}

fn machine(class: &Class, machine: &Machine) -> Graph {
    let states = machine.control_states();
    let positions: FxHashMap<&Name, usize> = states.iter().copied().zip(0..).collect();
    let node = |&state: &&Name| Node {
        shape: if machine.finals.contains(state) { Shape::Double } else { Shape::Round },
        initial: *state == machine.initial,
        ..Node::new(&state.text)
    };
    let edge = |Transition { priority, source, target, statements, .. }: &Transition| {
        let rank = if *priority == 0 { String::new() } else { format!("{priority}: ") };
        let body = statements.iter().map(ToString::to_string).collect::<Vec<_>>().join(";\n");
        Edge::new(positions[source], (rank + &body).trim_end(), positions[target])
    };
    let (nodes, edges) =
        (states.iter().map(node).collect(), machine.transitions.iter().map(edge).collect());
    Graph { title: format!("{}.{}", class.name, machine.name), nodes, edges }
}

/// A small LTS, with its states under their numbers.
pub fn lts(title: &str, lts: &Lts) -> Result<Graph, Limit> {
    let (states, transitions) = (lts.state_count(), lts.edges().len());
    if states.max(transitions) > MOST_DRAWN {
        let size = format!("{title} has {states} states and {transitions} transitions");
        return Err(Limit::Size(format!(
            "{size}, and a picture at most {MOST_DRAWN} of each; reduce it first"
        )));
    }
    let nodes = lts
        .states()
        .map(|state| Node { initial: state == lts.initial(), ..Node::new(state.to_string()) });
    let edges = lts.transitions().map(|(source, edge)| {
        Edge::new(source as usize, lts.labels().name(edge.label), edge.target as usize)
    });
    Ok(Graph { title: title.into(), nodes: nodes.collect(), edges: edges.collect() })
}
