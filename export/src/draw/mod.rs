//! Lays out a labelled graph, and draws it as SVG or TikZ, or writes it for Graphviz.
//!
//! Every label has a place of its own in the layout, so none overlaps another or is crossed by an
//! edge. To keep nodes still over a series of pictures, lay out their union once and draw each with
//! that [`Drawing`], leaving parts out or changing their [`Tone`].
//!
//! ```
//! use reglue_export::draw::{Drawing, Edge, Graph, Node};
//!
//! let graph = Graph {
//!     title: "A switch".into(),
//!     nodes: vec![Node { initial: true, ..Node::new("off") }, Node::new("on")],
//!     edges: vec![Edge::new(0, "n < 3", 1), Edge::new(1, "reset", 0), Edge::new(1, "tick", 1)],
//! };
//! assert!(Drawing::of(&graph)?.picture(&graph).svg().contains("n &lt; 3"));
//! # Ok::<(), reglue_base::Limit>(())
//! ```

mod dot;
mod geometry;
mod grid;
mod layers;
mod picture;
mod place;
mod series;
mod svg;
mod tikz;
mod tone;
mod wire;

pub use dot::dot;
pub use geometry::{Point, Rect};
pub use picture::{Font, Picture};
pub use place::{Drawing, LINE, Route};
pub use series::series;
pub use svg::{dark_style, escape, svg};
pub use tone::Tone;

/// A directed graph with labels, in which loops and parallel edges are welcome.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Graph {
    /// What it shows.
    pub title: String,
    /// Its nodes. The initial ones, or else the first, go on top.
    pub nodes: Vec<Node>,
    /// Its edges.
    pub edges: Vec<Edge>,
}

/// The outline of a [`Node`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shape {
    /// With round ends.
    #[default]
    Round,
    /// With round ends, drawn twice.
    Double,
    /// A rectangle.
    Box,
    /// A rectangle, drawn twice.
    DoubleBox,
}

/// A node of a [`Graph`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Node {
    /// Its text, of one or more lines.
    pub label: String,
    /// A word in small type under its text.
    pub tag: String,
    /// Its outline.
    pub shape: Shape,
    /// Whether an arrow from nowhere points at it.
    pub initial: bool,
    /// The part that it plays.
    pub tone: Tone,
    /// Whether it is left out of the picture, though it keeps its place.
    pub hidden: bool,
}

/// An edge of a [`Graph`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Edge {
    /// The position of the node that it leaves.
    pub from: usize,
    /// The position of the node that it enters.
    pub to: usize,
    /// Its text, of one or more lines. Long lines are wrapped.
    pub label: String,
    /// Whether it has an arrowhead at its start too.
    pub two_way: bool,
    /// Whether its line is broken.
    pub dashed: bool,
    /// The part that it plays.
    pub tone: Tone,
    /// Whether it is left out of the picture, though it keeps its place.
    pub hidden: bool,
}

impl Node {
    /// A plain node.
    pub fn new(label: impl Into<String>) -> Self {
        Node { label: label.into(), ..Node::default() }
    }
}

impl Edge {
    /// A plain edge.
    pub fn new(from: usize, label: impl Into<String>, to: usize) -> Self {
        Edge { from, to, label: label.into(), ..Edge::default() }
    }
}

/// The lines in which a label is drawn.
pub fn lines(label: &str) -> Vec<std::borrow::Cow<'_, str>> {
    const COLUMNS: usize = 42;
    let options =
        textwrap::Options::new(COLUMNS).word_splitter(textwrap::WordSplitter::NoHyphenation);
    if label.is_empty() { Vec::new() } else { textwrap::wrap(label, options) }
}
