//! Lays out a small graph to fill a given shape: its nodes go on a grid, by simulated annealing.
//!
//! Layers make tall pictures, whose text is small once they fit on a slide.

use super::geometry::cross;
use super::wire::Wiring;
use super::{Drawing, Graph, Point, Rect};
use fastrand::Rng;
use reglue_base::Limit;

/// The most nodes, and the most edges, that go on a grid.
const MOST: (usize, usize) = (36, 64);
const MOVES_PER_NODE: usize = 200;
const CROSSING: f64 = 6.0;
const THROUGH_NODE: f64 = 4.0;

impl Drawing {
    /// Lays out a graph for a space that is `aspect` times as wide as it is tall. A large or dense one gets layers.
    pub fn compact(graph: &Graph, aspect: f64) -> Result<Self, Limit> {
        let count = graph.nodes.len();
        if count == 0 || count > MOST.0 || graph.edges.len() > MOST.1 {
            return Drawing::of(graph);
        }
        let square = (count as f64 / aspect).sqrt().ceil() as usize;
        let heights = [square, square + 1, square - 1, square + 2]
            .into_iter()
            .filter(|rows| (1..=count).contains(rows));
        let grids =
            heights.flat_map(|rows| [0, 1].map(|spare| (count.div_ceil(rows) + spare, rows)));
        let mut best: Option<(f64, Drawing)> = None;
        // Annealing knows nothing of labels, so a small graph gets many arrangements to choose from.
        let tries = (0..(20 / count).clamp(1, 4))
            .flat_map(|round| grids.clone().map(move |size| (round, size)));
        let mut rng = Rng::with_seed(0);
        let annealed = tries.map(|(round, size)| {
            Grid::anneal(graph, size, if round == 0 { 0.0 } else { 1.0 }, &mut rng)
        });
        for grid in
            annealed.flat_map(|grid| [false, true].map(|transposed| grid.oriented(transposed)))
        {
            // Untidiness counts as size: one crossing is as bad as text that is some percent smaller.
            let weight = 1.0 + grid.untidiness() / (8.0 + 1.5 * grid.links.len() as f64);
            let most = best.as_ref().map_or(f64::INFINITY, |(score, _)| score / weight);
            if let Some((extent, drawing)) = Wiring::tightest(graph, &grid.cells, aspect, most) {
                best = Some((extent * weight, drawing));
            }
        }
        best.map_or_else(|| Drawing::of(graph), |(_, drawing)| Ok(drawing))
    }
}

#[derive(Clone)]
struct Grid {
    /// The column and row of each node.
    cells: Vec<Point>,
    /// The pairs of nodes that edges join, each once.
    links: Vec<[usize; 2]>,
    /// How much the length of each link counts.
    weights: Vec<f64>,
    /// The initial node, or else the first.
    first: usize,
}

impl Grid {
    /// With `whim`, some links are pulled tighter than others.
    fn anneal(graph: &Graph, (columns, rows): (usize, usize), whim: f64, rng: &mut Rng) -> Self {
        let (count, mut links) = (graph.nodes.len(), Vec::new());
        for [a, b] in graph.edges.iter().map(|edge| [edge.from, edge.to]) {
            links.extend(
                (a != b && !links.contains(&[a, b]) && !links.contains(&[b, a])).then_some([a, b]),
            );
        }
        let cell = |at: usize| Point::new((at % columns) as f64, (at / columns) as f64);
        let first = graph.nodes.iter().position(|node| node.initial).unwrap_or(0);
        let weights = links.iter().map(|_| 1.0 + whim * (rng.f64() - 0.5)).collect();
        let mut grid = Grid { cells: (0..count).map(cell).collect(), links, weights, first };
        let (moves, mut cost) = (MOVES_PER_NODE * count, 0.0);
        let mut best = (cost, grid.cells.clone());
        for step in 0..moves {
            let heat = 3.0 * 0.03_f64.powf(step as f64 / moves as f64);
            let (node, to) = (rng.usize(..count), cell(rng.usize(..columns * rows)));
            let (from, other) =
                (grid.cells[node], grid.cells.iter().position(|&it| it == to).unwrap_or(node));
            let before = grid.cost(|it| it == node || it == other);
            (grid.cells[other], grid.cells[node]) = (from, to);
            let rise = grid.cost(|it| it == node || it == other) - before;
            if rng.f64() < (-rise / heat).exp() {
                cost += rise;
            } else {
                (grid.cells[other], grid.cells[node]) = (to, from);
            }
            if cost < best.0 {
                best = (cost, grid.cells.clone());
            }
        }
        Grid { cells: best.1, weights: vec![1.0; grid.links.len()], ..grid }
    }

    /// The best of its mirror images, with rows for columns if `transposed`.
    fn oriented(&self, transposed: bool) -> Self {
        let cells: Vec<Point> = self
            .cells
            .iter()
            .map(|&it| if transposed { Point::new(it.y, it.x) } else { it })
            .collect();
        let images = [(1.0, 1.0), (-1.0, 1.0), (1.0, -1.0), (-1.0, -1.0)].map(|(x, y)| {
            let mirrored = || cells.iter().map(|cell| Point::new(cell.x * x, cell.y * y));
            let corner = Rect::of(mirrored()).corner;
            Grid { cells: mirrored().map(|cell| cell - corner).collect(), ..self.clone() }
        });
        images
            .into_iter()
            .min_by(|a, b| a.untidiness().total_cmp(&b.untidiness()))
            .expect("there are four")
    }

    /// The cost beyond that of links which all run straight to the next column.
    fn untidiness(&self) -> f64 {
        self.cost(|_| true) - self.links.len() as f64
    }

    /// The part of the cost in which these nodes have a share.
    fn cost(&self, counts: impl Fn(usize) -> bool) -> f64 {
        let start = self.cells[self.first];
        let mut cost = if counts(self.first) { 0.7 * start.x + 0.2 * start.y } else { 0.0 };
        let counted: Vec<usize> = (0..self.cells.len()).filter(|&node| counts(node)).collect();
        for (link, &[a, b]) in self.links.iter().enumerate() {
            let (from, to) = (self.cells[a], self.cells[b]);
            let (x, y) = (to.x - from.x, to.y - from.y);
            let square = x * x + y * y;
            let is_passed = |node: usize| {
                let (off_x, off_y) = (self.cells[node].x - from.x, self.cells[node].y - from.y);
                let (ahead, aside) = (off_x * x + off_y * y, off_x * y - off_y * x);
                0.0 < ahead && ahead < square && aside * aside < 0.15 * square
            };
            if !counts(a) && !counts(b) {
                cost +=
                    THROUGH_NODE * counted.iter().filter(|&&node| is_passed(node)).count() as f64;
                continue;
            }
            // Runs read best from left to right, and next best downward.
            let against = if x < 0.0 {
                0.3
            } else if x == 0.0 {
                if y < 0.0 { 0.3 } else { 0.15 }
            } else {
                0.0
            };
            let slant = if x == 0.0 || y == 0.0 { 0.0 } else { 0.15 };
            cost += self.weights[link] * square.powf(0.6) + against + slant;
            cost +=
                THROUGH_NODE * (0..self.cells.len()).filter(|&node| is_passed(node)).count() as f64;
            for (other, &[c, d]) in self.links.iter().enumerate() {
                if (other < link || !(counts(c) || counts(d)))
                    && cross([from, to], [self.cells[c], self.cells[d]])
                {
                    cost += CROSSING;
                }
            }
        }
        cost
    }
}
