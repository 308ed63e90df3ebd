//! Gives nodes, labels and edges their coordinates.
//!
//! Each layer is a horizontal band. Edges run straight down within a band, along the left of their
//! label, and bend only between bands, where there is nothing else.

use super::layers::Layers;
use super::{Font, Graph, Node, Point, Rect, Shape, lines};
use reglue_base::Limit;

/// The height of a line of text.
pub const LINE: f64 = 15.0;
pub(super) const TAG: f64 = 8.0;
pub(super) const ENTRY: f64 = 22.0;
/// The length of an arrowhead, along which an edge runs straight.
pub(super) const HEAD: f64 = 7.0;
const MARGIN: f64 = 12.0;
const GAP: f64 = 16.0;
const BEND: f64 = 16.0;
/// Between the ends of two edges at one node.
const PORT: f64 = 13.0;
const BESIDE_LINE: f64 = 5.0;

/// Where an edge runs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Route {
    /// On the outline of the node that it leaves.
    pub start: Point,
    /// Cubic Bézier curves, each two control points and an end.
    pub curves: Vec<[Point; 3]>,
    /// Where its label stands.
    pub label: Rect,
    /// The part of that place that is nearest to the line, in fractions of its width and height.
    pub hugs: Point,
}

/// Where everything in a graph goes, in pixels.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Drawing {
    /// Of the whole picture.
    pub width: f64,
    /// Of the whole picture.
    pub height: f64,
    /// One for each node.
    pub nodes: Vec<Rect>,
    /// For each initial node, the tail and the tip of its arrow.
    pub entries: Vec<Option<[Point; 2]>>,
    /// One for each edge.
    pub edges: Vec<Route>,
}

/// How far a cell reaches from the vertical on which its edges arrive, and how tall it is.
#[derive(Clone, Copy, Default)]
struct Extent {
    left: f64,
    right: f64,
    height: f64,
}

pub(super) fn text_size(label: &str) -> (f64, f64) {
    let lines = lines(label);
    (
        lines.iter().map(|line| Font::LABEL.width(line)).fold(0.0, f64::max),
        lines.len() as f64 * LINE,
    )
}

pub(super) fn node_size(node: &Node) -> (f64, f64) {
    let (width, height) = text_size(&node.label);
    let padding = if matches!(node.shape, Shape::Double | Shape::DoubleBox) { 16.0 } else { 11.0 };
    let height = height.max(LINE) + padding + if node.tag.is_empty() { 0.0 } else { TAG };
    ((width.max(Font::TAG.width(&node.tag) + 2.0) + padding + 3.0).max(height), height)
}

/// The radius of a node's corners.
pub(super) fn radius(shape: Shape, height: f64) -> f64 {
    if matches!(shape, Shape::Box | Shape::DoubleBox) { 3.0 } else { (height / 2.0).min(20.0) }
}

impl Drawing {
    /// Lays out a graph, its hidden parts included.
    pub fn of(graph: &Graph) -> Result<Self, Limit> {
        let layers = Layers::of(graph)?;
        let extents = extents(graph, &layers);
        let xs = spread(&layers, &extents, graph.nodes.len());
        let (mut bands, mut y) = (Vec::new(), MARGIN);
        for (layer, row) in layers.rows.iter().enumerate() {
            // Edges that go far sideways need more room to be told apart.
            let sideways = row.iter().flat_map(|&cell| {
                layers.cells[cell].neighbours[0].iter().map(move |&above| (cell, above))
            });
            let widest =
                sideways.map(|(cell, above)| (xs[cell] - xs[above]).abs()).fold(0.0, f64::max);
            y += if layer == 0 { 0.0 } else { BEND + (widest / 8.0).min(3.0 * BEND) };
            let height = row.iter().map(|&cell| extents[cell].height).fold(0.0, f64::max);
            let height = height + if layer % 2 == 0 { 2.0 * HEAD } else { 0.0 };
            bands.push((y, y + height));
            y += height;
        }
        let rect = |cell: usize| {
            let (Extent { left, right, height }, (top, bottom)) =
                (extents[cell], bands[layers.cells[cell].layer]);
            Rect {
                corner: Point { x: xs[cell] - left, y: (top + bottom - height) / 2.0 },
                width: left + right,
                height,
            }
        };
        let nodes: Vec<Rect> = (0..graph.nodes.len()).map(rect).collect();
        let mut router = Router {
            graph,
            layers: &layers,
            xs: &xs,
            bands: &bands,
            nodes: &nodes,
            ports: Vec::new(),
        };
        router.assign_ports();
        let edges = (0..graph.edges.len()).map(|edge| router.route(edge)).collect();
        let width = xs.iter().zip(&extents).map(|(x, extent)| x + extent.right).fold(0.0, f64::max)
            + MARGIN;
        let entered = |(mut rect, node): (Rect, &Node)| {
            let room = if node.initial { ENTRY } else { 0.0 };
            (rect.corner.x, rect.width) = (rect.corner.x + room, rect.width - room);
            rect
        };
        let nodes: Vec<Rect> = nodes.iter().copied().zip(&graph.nodes).map(entered).collect();
        let entry = |(rect, node): (&Rect, &Node)| {
            let tip = Point::new(rect.corner.x, rect.centre().y);
            node.initial.then_some([tip - Point::new(ENTRY, 0.0), tip])
        };
        Ok(Drawing {
            width,
            height: y + MARGIN,
            entries: nodes.iter().zip(&graph.nodes).map(entry).collect(),
            nodes,
            edges,
        })
    }
}

/// The cell of an edge that holds its label: one near the middle, in a layer without nodes.
fn label_cell(chain: &[usize]) -> usize {
    chain[((chain.len() - 1) / 2) | 1]
}

fn extents(graph: &Graph, layers: &Layers) -> Vec<Extent> {
    let mut extents = vec![Extent::default(); layers.cells.len()];
    let mut ports: Vec<[usize; 2]> =
        layers.cells.iter().map(|cell| [0, 1].map(|side| cell.neighbours[side].len())).collect();
    for (edge, chain) in graph.edges.iter().zip(&layers.chains) {
        let ((width, height), is_loop) = (text_size(&edge.label), edge.from == edge.to);
        ports[edge.from][1] += usize::from(is_loop);
        let left = if is_loop { PORT / 2.0 } else { 0.0 };
        extents[label_cell(chain)] =
            Extent { left, right: left + BESIDE_LINE + width, height: height.max(LINE) };
    }
    for (cell, node) in graph.nodes.iter().enumerate() {
        let (width, height) = node_size(node);
        let half = width.max(PORT * ports[cell][0].max(ports[cell][1]) as f64 + 6.0) / 2.0;
        extents[cell] =
            Extent { left: half + if node.initial { ENTRY } else { 0.0 }, right: half, height };
    }
    extents
}

/// Moves each cell toward its neighbours, as far as the order of its layer and the room that cells need allow.
fn spread(layers: &Layers, extents: &[Extent], nodes: usize) -> Vec<f64> {
    const SWEEPS: usize = 120;
    let mut xs = vec![0.0; extents.len()];
    for sweep in 0..SWEEPS {
        let count = layers.rows.len();
        for row in (0..count)
            .map(|step| &layers.rows[if sweep % 2 == 0 { step } else { count - 1 - step }])
        {
            // Least squares under an order: neighbours that would collide are pooled into a block.
            let (mut offsets, mut end) = (Vec::new(), 0.0);
            let mut blocks: Vec<(f64, f64, usize)> = Vec::new();
            for &cell in row {
                let offset = end + extents[cell].left;
                end = offset + extents[cell].right + GAP;
                offsets.push(offset);
                // Long edges are kept straight at the expense of their ends.
                let pull = |other: usize| if cell.min(other) >= nodes { 12.0 } else { 1.0 };
                let pulls = layers.cells[cell]
                    .neighbours
                    .iter()
                    .flatten()
                    .map(|&other| (xs[other], pull(other)));
                let (sum, weight) = pulls
                    .fold((xs[cell] * 0.01, 0.01), |(sum, weight), (x, pull)| {
                        (sum + x * pull, weight + pull)
                    });
                let mut block = (sum - offset * weight, weight, 1);
                while let Some(left) = blocks.pop_if(|left| left.0 / left.1 > block.0 / block.1) {
                    block = (left.0 + block.0, left.1 + block.1, left.2 + block.2);
                }
                blocks.push(block);
            }
            let shifts = blocks
                .iter()
                .flat_map(|&(sum, weight, size)| std::iter::repeat_n(sum / weight, size));
            row.iter()
                .zip(offsets)
                .zip(shifts)
                .for_each(|((&cell, offset), shift)| xs[cell] = offset + shift);
        }
    }
    let least =
        xs.iter().zip(extents).map(|(x, extent)| x - extent.left).fold(f64::INFINITY, f64::min);
    xs.iter().map(|x| x - least + MARGIN).collect()
}

struct Router<'a> {
    graph: &'a Graph,
    layers: &'a Layers,
    xs: &'a [f64],
    bands: &'a [(f64, f64)],
    nodes: &'a [Rect],
    /// Where each edge meets the first node of its chain, and the last.
    ports: Vec<[Point; 2]>,
}

impl Router<'_> {
    /// Spreads the ends of edges along the top and the bottom of each node, in the order in which they go on.
    fn assign_ports(&mut self) {
        let mut sides = vec![[Vec::new(), Vec::new()]; self.nodes.len()];
        for (edge, chain) in self.layers.chains.iter().enumerate() {
            sides[chain[0]][1].push((self.xs[chain[1]], edge, 0));
            match chain[..] {
                [node, label] => sides[node][1].push((self.xs[label], edge, 1)),
                [.., before, node] => sides[node][0].push((self.xs[before], edge, 1)),
                _ => unreachable!("an edge has a node and a label"),
            }
        }
        self.ports = vec![Default::default(); self.layers.chains.len()];
        for (node, sides) in sides.iter_mut().enumerate() {
            let (rect, centre) = (self.nodes[node], self.xs[node]);
            let radius = radius(self.graph.nodes[node].shape, rect.height);
            let flat = rect.corner.x + rect.width - centre - radius;
            for (side, ends) in sides.iter_mut().enumerate() {
                ends.sort_by(|a, b| a.0.total_cmp(&b.0));
                for (at, &(_, edge, end)) in ends.iter().enumerate() {
                    let offset = (at as f64 - (ends.len() - 1) as f64 / 2.0) * PORT;
                    let inset = radius
                        - (radius.powi(2) - (offset.abs() - flat).max(0.0).powi(2)).max(0.0).sqrt();
                    let y = rect.corner.y + if side == 0 { inset } else { rect.height - inset };
                    self.ports[edge][end] = Point { x: centre + offset, y };
                }
            }
        }
    }

    fn route(&self, number: usize) -> Route {
        let (edge, chain, [first, last]) =
            (&self.graph.edges[number], &self.layers.chains[number], self.ports[number]);
        let band = |cell: usize| self.bands[self.layers.cells[cell].layer];
        let (holder, (width, height)) = (label_cell(chain), text_size(&edge.label));
        let (mut line, (top, bottom)) = (self.xs[holder], band(holder));
        let mut label_top = (top + bottom - height) / 2.0;
        let mut points = vec![first, Point { y: band(chain[0]).1, ..first }];
        let mut turn = None;
        if edge.from == edge.to {
            let (down, up, lowest) = (line - PORT / 2.0, line + PORT / 2.0, top + LINE / 2.0);
            points.extend(
                [(down, top), (down, lowest), (up, lowest), (up, top)].map(|(x, y)| Point { x, y }),
            );
            points.push(Point { y: band(chain[0]).1, ..last });
            (line, label_top, turn) = (up, top, Some(3));
        } else {
            for &cell in &chain[1..chain.len() - 1] {
                points.extend([band(cell).0, band(cell).1].map(|y| Point { x: self.xs[cell], y }));
            }
            points.push(Point { y: band(chain[chain.len() - 1]).0, ..last });
        }
        points.push(last);
        if chain[0] != edge.from {
            points.reverse();
        }
        let curve = |(at, pair): (usize, &[Point])| {
            let y = (pair[0].y + pair[1].y) / 2.0
                + if turn == Some(at) { PORT * 2.0 / 3.0 } else { 0.0 };
            (pair[0] != pair[1]).then_some([
                Point { y, ..pair[0] },
                Point { y, ..pair[1] },
                pair[1],
            ])
        };
        let label = Rect { corner: Point { x: line + BESIDE_LINE, y: label_top }, width, height };
        Route {
            start: points[0],
            curves: points.windows(2).enumerate().filter_map(curve).collect(),
            label,
            hugs: Point::new(0.0, 0.5),
        }
    }
}
