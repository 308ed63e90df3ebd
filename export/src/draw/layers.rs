//! Puts a graph in layers and orders them, after Sugiyama, Tagawa and Toda (1981).
//!
//! Nodes take the even layers. An edge has a cell in each layer that it passes, one of them for its
//! label; a loop has one cell, below its node.

use super::Graph;
use reglue_base::Limit;

const MOST_CELLS: usize = 200_000;

#[derive(Clone, Default)]
pub(super) struct Cell {
    pub(super) layer: usize,
    /// The cells that it is joined to in the layer above, and in the layer below.
    pub(super) neighbours: [Vec<usize>; 2],
}

/// The first cells are the graph's nodes.
pub(super) struct Layers {
    pub(super) cells: Vec<Cell>,
    /// The cells of each layer, from left to right.
    pub(super) rows: Vec<Vec<usize>>,
    /// The cells of each edge from top to bottom, its nodes included; a loop has its node once.
    pub(super) chains: Vec<Vec<usize>>,
}

impl Layers {
    pub(super) fn of(graph: &Graph) -> Result<Self, Limit> {
        let mut adjacent = vec![Vec::new(); graph.nodes.len()];
        graph.edges.iter().for_each(|edge| adjacent[edge.from].push(edge.to));
        let order = breadth_first(graph, &adjacent);
        graph.edges.iter().for_each(|edge| adjacent[edge.to].push(edge.from));
        // Each node goes just below the lowest of its neighbours that was found before it.
        let mut layers: Vec<Option<usize>> = vec![None; graph.nodes.len()];
        for &node in &order {
            let lowest = adjacent[node].iter().filter_map(|&other| layers[other]).max();
            layers[node] = Some(lowest.map_or(0, |layer| layer + 2));
        }
        let mut cells: Vec<Cell> =
            layers.into_iter().flatten().map(|layer| Cell { layer, ..Cell::default() }).collect();
        let mut chains = Vec::new();
        for edge in &graph.edges {
            let mut ends = [edge.from, edge.to];
            ends.sort_by_key(|&end| cells[end].layer);
            let [top, bottom] = ends.map(|end| cells[end].layer);
            let mut chain = vec![ends[0]];
            for layer in top + 1..bottom.max(top + 2) {
                chain.push(cells.len());
                cells.push(Cell { layer, ..Cell::default() });
            }
            chain.extend((edge.from != edge.to).then_some(ends[1]));
            for pair in chain.windows(2) {
                cells[pair[0]].neighbours[1].push(pair[1]);
                cells[pair[1]].neighbours[0].push(pair[0]);
            }
            chains.push(chain);
            if cells.len() > MOST_CELLS {
                return Err(Limit::Size("the graph is too large to draw".into()));
            }
        }
        let mut rows = vec![Vec::new(); cells.iter().map(|cell| cell.layer + 1).max().unwrap_or(0)];
        order
            .into_iter()
            .chain(graph.nodes.len()..cells.len())
            .for_each(|cell| rows[cells[cell].layer].push(cell));
        let mut layers = Layers { cells, rows, chains };
        layers.untangle();
        Ok(layers)
    }

    /// Sorts each layer by the mean position of its neighbours, downward and upward in turn, and keeps the best.
    fn untangle(&mut self) {
        const SWEEPS: usize = 13;
        let mut position = vec![0; self.cells.len()];
        self.rows
            .iter()
            .flat_map(|row| row.iter().enumerate())
            .for_each(|(at, &cell)| position[cell] = at);
        let mut best = (usize::MAX, Vec::new());
        for sweep in 0..SWEEPS {
            let (side, count) = (sweep % 2, self.rows.len());
            for layer in (0..count).map(|step| if side == 0 { step } else { count - 1 - step }) {
                // A cell with no neighbour on this side stays beside the cell to its left.
                let mut mean = 0.0;
                let mut key = |&cell: &usize| {
                    let neighbours = &self.cells[cell].neighbours[side];
                    if !neighbours.is_empty() {
                        mean = neighbours.iter().map(|&other| position[other] as f64).sum::<f64>()
                            / neighbours.len() as f64;
                    }
                    (mean, cell)
                };
                let mut keyed: Vec<(f64, usize)> = self.rows[layer].iter().map(&mut key).collect();
                keyed.sort_by(|a, b| a.0.total_cmp(&b.0));
                self.rows[layer] = keyed.into_iter().map(|(_, cell)| cell).collect();
                self.rows[layer].iter().enumerate().for_each(|(at, &cell)| position[cell] = at);
            }
            let crossings = self.crossings(&position);
            if crossings < best.0 {
                best = (crossings, self.rows.clone());
            }
        }
        self.rows = best.1;
    }

    fn crossings(&self, position: &[usize]) -> usize {
        let mut crossings = 0;
        for row in &self.rows {
            let mut ends_so_far: Vec<usize> = Vec::new();
            for &cell in row {
                let ends = || self.cells[cell].neighbours[1].iter().map(|&below| position[below]);
                crossings += ends()
                    .map(|end| {
                        ends_so_far.len() - ends_so_far.partition_point(|&other| other <= end)
                    })
                    .sum::<usize>();
                ends().for_each(|end| {
                    ends_so_far.insert(ends_so_far.partition_point(|&other| other <= end), end)
                });
            }
        }
        crossings
    }
}

fn breadth_first(graph: &Graph, successors: &[Vec<usize>]) -> Vec<usize> {
    let (mut order, mut seen, mut next) = (Vec::new(), vec![false; graph.nodes.len()], 0);
    let initial = (0..graph.nodes.len()).filter(|&node| graph.nodes[node].initial);
    for root in initial.chain(0..graph.nodes.len()) {
        order.extend((!std::mem::replace(&mut seen[root], true)).then_some(root));
        while let Some(&node) = order.get(next) {
            order.extend(
                successors[node]
                    .iter()
                    .filter(|&&other| !std::mem::replace(&mut seen[other], true)),
            );
            next += 1;
        }
    }
    order
}
