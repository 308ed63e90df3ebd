//! Finds silent cycles at two `glue` states. If the two share an image, the cycles can take turns for ever,
//! though neither composed system diverges.

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxHashMap;

/// A state of a pattern: its rule, the instance of that rule, and its index.
pub(super) type Node = (usize, usize, usize);

/// The transitions of one process that can be silent after abstraction.
#[derive(Default)]
pub(super) struct SilentSteps(Vec<(Node, Node, bool)>);

impl SilentSteps {
    /// A `joint` step needs a partner, so its cycle need not be one of the composed system.
    pub(super) fn add(&mut self, source: Node, target: Node, joint: bool) {
        self.0.push((source, target, joint));
    }

    /// A glue state on a cycle with a joint step, if another glue state lies on a cycle too.
    pub(super) fn glue_cycles(&self, is_glue: impl Fn(Node) -> bool) -> Option<Node> {
        let graph: DiGraphMap<Node, ()> =
            self.0.iter().map(|&(source, target, _)| (source, target)).collect();
        let components = kosaraju_scc(&graph);
        let component: FxHashMap<Node, usize> = components
            .iter()
            .enumerate()
            .flat_map(|(index, nodes)| nodes.iter().map(move |&node| (node, index)))
            .collect();
        let mut has_joint_step = vec![None; components.len()];
        for (source, _, joint) in
            self.0.iter().filter(|(source, target, _)| component[source] == component[target])
        {
            *has_joint_step[component[source]].get_or_insert(false) |= joint;
        }
        let cyclic: Vec<(Node, bool)> = graph
            .nodes()
            .filter(|&node| is_glue(node))
            .filter_map(|node| Some((node, has_joint_step[component[&node]]?)))
            .collect();
        cyclic.iter().find(|(_, joint)| *joint && cyclic.len() > 1).map(|(node, _)| *node)
    }
}
