//! Draws several graphs with one layout, so that what they share keeps its place from one picture to the next.

use super::place::text_size;
use super::{Drawing, Edge, Graph, Node, Picture, Shape};
use reglue_base::Limit;
use rustc_hash::FxHashMap;
use std::hash::Hash;

/// How wide the lines of a long label are.
const COLUMNS: usize = 17;

/// The position of each key in a union, where the n-th use of a key in one graph is the n-th in any other.
struct Slots<Key>(FxHashMap<(Key, usize), usize>);

impl<Key: Clone + Eq + Hash> Slots<Key> {
    fn of(&mut self, keys: impl Iterator<Item = Key>) -> Vec<usize> {
        let mut uses = FxHashMap::<Key, usize>::default();
        let slots = keys.map(|key| {
            let (count, next) = (uses.entry(key.clone()).or_default(), self.0.len());
            *count += 1;
            *self.0.entry((key, *count)).or_insert(next)
        });
        slots.collect()
    }
}

/// Pictures of one size, for a space of this `aspect`. Nodes are the same if their labels are, and edges if their ends are.
pub fn series(graphs: &[Graph], aspect: f64) -> Result<Vec<Picture>, Limit> {
    let (mut node_slots, mut edge_slots) =
        (Slots(FxHashMap::default()), Slots(FxHashMap::default()));
    let (mut union, mut slots) = (Graph::default(), Vec::new());
    let graphs: Vec<Graph> = graphs.iter().map(narrowed).collect();
    for graph in &graphs {
        let nodes = node_slots.of(graph.nodes.iter().map(|node| &node.label));
        let edges =
            edge_slots.of(graph.edges.iter().map(|edge| [nodes[edge.from], nodes[edge.to]]));
        union.nodes.resize(node_slots.0.len(), Node { hidden: true, ..Node::default() });
        union.edges.resize(edge_slots.0.len(), Edge { hidden: true, ..Edge::default() });
        for (node, &slot) in graph.nodes.iter().zip(&nodes) {
            let room = &mut union.nodes[slot];
            room.label.clone_from(&node.label);
            room.tag = covering(&room.tag, &node.tag);
            room.initial |= node.initial;
            room.shape = if room.shape == Shape::Round { node.shape } else { room.shape };
        }
        for (edge, &slot) in graph.edges.iter().zip(&edges) {
            let room = &mut union.edges[slot];
            (room.from, room.to, room.label) =
                (nodes[edge.from], nodes[edge.to], covering(&room.label, &edge.label));
        }
        slots.push((nodes, edges));
    }
    let drawing = Drawing::compact(&union, aspect)?;
    let pictures = graphs.iter().zip(slots).map(|(graph, (nodes, edges))| {
        let mut frame = union.clone();
        graph.nodes.iter().zip(nodes).for_each(|(node, slot)| {
            frame.nodes[slot] = Node { shape: union.nodes[slot].shape, ..node.clone() }
        });
        graph.edges.iter().zip(edges).for_each(|(edge, slot)| frame.edges[slot] = edge.clone());
        drawing.picture(&frame)
    });
    Ok(pictures.collect())
}

/// With long labels broken into lines: between statements if there are several, and then between words.
fn narrowed(graph: &Graph) -> Graph {
    let mut graph = graph.clone();
    for edge in graph.edges.iter_mut().filter(|edge| edge.label.chars().count() > COLUMNS + 2) {
        edge.label =
            edge.label.replace("; ", ";\n").lines().map(balanced).collect::<Vec<_>>().join("\n");
    }
    graph
}

/// In lines that are as narrow as their number allows.
fn balanced(text: &str) -> String {
    let fill = |columns| {
        let options = textwrap::Options::new(columns).break_words(false);
        textwrap::fill(text, options.word_splitter(textwrap::WordSplitter::NoHyphenation))
    };
    let count = fill(COLUMNS).lines().count();
    (1..=COLUMNS).map(fill).find(|lines| lines.lines().count() <= count).unwrap_or_default()
}

/// A text that is as wide and as tall as each of these.
fn covering(a: &str, b: &str) -> String {
    let (wide, other) = if text_size(a).0 < text_size(b).0 { (b, a) } else { (a, b) };
    let missing = super::lines(other).len().saturating_sub(super::lines(wide).len());
    wide.to_owned() + &"\n.".repeat(missing)
}
