//! Spaces the nodes of a grid, and finds room between them for edges and labels, or finds that there is none.

use super::geometry::{Wire, along};
use super::place::{ENTRY, node_size, radius, text_size};
use super::{Drawing, Graph, Point, Rect, Route};
use std::collections::BTreeMap;

const MARGIN: f64 = 7.0;
/// The least room between two columns, and between two rows.
const GAP: Point = Point::new(34.0, 32.0);
const STRETCHES: [f64; 7] = [0.0, 10.0, 22.0, 40.0, 65.0, 100.0, 160.0];
/// How far a label must be from edges other than its own, and how much larger a drawing counts for that.
const CLEARANCES: [(f64, f64); 2] = [(9.0, 1.0), (4.0, 1.3)];
/// How much larger it counts for two edges that cross, as bent ones may where the grid foresaw none.
const CROSSING: f64 = 0.15;
const LOOP: f64 = 32.0;

pub(super) struct Wiring<'a> {
    graph: &'a Graph,
    sizes: &'a [(f64, f64)],
    nodes: Vec<Rect>,
    /// Those of the edges, and then one for each node.
    wires: Vec<Wire>,
    /// For each node, the directions in which wires leave it.
    taken: Vec<Vec<Point>>,
}

impl<'a> Wiring<'a> {
    /// The drawing with the least height, once it is padded to `aspect`, and that height; if it is under `most`.
    pub(super) fn tightest(
        graph: &Graph,
        cells: &[Point],
        aspect: f64,
        most: f64,
    ) -> Option<(f64, Drawing)> {
        let extent = |width: f64, height: f64| {
            (width / aspect).max(height) + 0.1 * (width / aspect + height)
        };
        let sizes: Vec<(f64, f64)> =
            graph.edges.iter().map(|edge| text_size(&edge.label)).collect();
        let shapes: Vec<(f64, f64)> = graph.nodes.iter().map(node_size).collect();
        // Between neighbours in a row goes the whole width of their label, and in a column its height.
        let spread = |axis: fn(Point) -> f64, size: fn((f64, f64)) -> f64, stretch: f64| {
            let (mut centres, mut end) = (vec![0.0; cells.len()], 0.0);
            for line in 0..=cells.iter().map(|&cell| axis(cell) as usize).max().unwrap_or(0) {
                let here = || (0..cells.len()).filter(|&node| axis(cells[node]) as usize == line);
                let Some(widest) = here().map(|node| size(shapes[node])).reduce(f64::max) else {
                    continue;
                };
                here().for_each(|node| centres[node] = end + widest / 2.0);
                let between = graph.edges.iter().zip(&sizes).filter(|(edge, _)| {
                    let (from, to) = (cells[edge.from], cells[edge.to]);
                    (to - from).length() == 1.0 && axis(from + to) as usize == 2 * line + 1
                });
                end += widest
                    + stretch
                    + between.map(|(_, &it)| size(it) + 16.0).fold(axis(GAP), f64::max);
            }
            centres
        };
        let xs = STRETCHES.map(|stretch| spread(|it| it.x, |it| it.0, stretch));
        let ys = STRETCHES.map(|stretch| spread(|it| it.y, |it| it.1, stretch));
        let mut trials = Vec::new();
        for (xs, ys) in xs.iter().flat_map(|xs| ys.iter().map(move |ys| (xs, ys))) {
            let place = |node: usize| Rect::around(Point::new(xs[node], ys[node]), shapes[node]);
            let nodes: Vec<Rect> = (0..cells.len()).map(place).collect();
            let bounds = Rect::of(nodes.iter().flat_map(|rect| [rect.corner, rect.far()]));
            let least = extent(bounds.width, bounds.height);
            trials.extend(
                CLEARANCES.map(|(clear, weight)| (least * weight, clear, weight, nodes.clone())),
            );
        }
        trials.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut trials = trials.into_iter().take_while(|(least, ..)| *least < most);
        let found = trials.find_map(|(_, clear, weight, nodes)| {
            let (wires, taken) =
                (vec![Wire::default(); sizes.len() + nodes.len()], vec![Vec::new(); nodes.len()]);
            let (drawing, crossings) =
                Wiring { graph, sizes: &sizes, nodes, wires, taken }.finish(clear)?;
            Some((
                extent(drawing.width, drawing.height) * (weight + CROSSING * crossings as f64),
                drawing,
            ))
        });
        found.filter(|(extent, _)| *extent < most)
    }

    /// The drawing, and how many pairs of its edges cross.
    fn finish(mut self, clear: f64) -> Option<(Drawing, usize)> {
        let (graph, mut bundles) = (self.graph, BTreeMap::<_, Vec<usize>>::new());
        for (number, edge) in
            graph.edges.iter().enumerate().filter(|(_, edge)| edge.from != edge.to)
        {
            bundles
                .entry([edge.from.min(edge.to), edge.from.max(edge.to)])
                .or_default()
                .push(number);
        }
        bundles.into_iter().try_for_each(|(ends, edges)| self.bundle(ends, &edges))?;
        for node in (0..self.nodes.len()).filter(|&node| graph.nodes[node].initial) {
            self.wires[graph.edges.len() + node] = self.sprout(node, 4, |wiring, outward| {
                let tip = wiring.exit(node, Point::default(), outward);
                let tail = tip + outward * (ENTRY - 4.0);
                [tail, tail, tip, tip]
            })?;
        }
        for (number, edge) in
            graph.edges.iter().enumerate().filter(|(_, edge)| edge.from == edge.to)
        {
            self.wires[number] = self.sprout(edge.from, 2, |wiring, outward| {
                let [start, end] =
                    [5.5, -5.5].map(|it| wiring.exit(edge.from, outward.turned() * it, outward));
                let (far, wide) = (outward * LOOP, outward.turned() * 15.0);
                [start, start + far + wide, end + far - wide, end]
            })?;
        }
        // Large labels choose first.
        let mut order: Vec<usize> = (0..graph.edges.len()).collect();
        order.sort_by(|&a, &b| self.sizes[b].0.total_cmp(&self.sizes[a].0));
        let mut labels = vec![None; order.len()];
        for edge in order {
            labels[edge] =
                Some([14.0, clear].into_iter().find_map(|clear| self.label(edge, &labels, clear))?);
        }
        let pairs = self
            .wires
            .iter()
            .enumerate()
            .flat_map(|(at, a)| self.wires[..at].iter().map(move |b| (a, b)));
        let crossings = pairs.filter(|(a, b)| a.crosses(b)).count();
        Some((self.into_drawing(labels.into_iter().flatten().collect()), crossings))
    }

    fn exit(&self, node: usize, off_centre: Point, direction: Point) -> Point {
        let rect = self.nodes[node];
        rect.exit(
            radius(self.graph.nodes[node].shape, rect.height),
            rect.centre() + off_centre,
            direction,
        )
    }

    fn avoids_nodes(&self, wire: &Wire, ends: [usize; 2]) -> bool {
        self.nodes
            .iter()
            .enumerate()
            .all(|(node, rect)| ends.contains(&node) || !wire.meets(rect.grown(4.0)))
    }

    /// The edges between two nodes fan out, and together bend round any node in their way.
    fn bundle(&mut self, ends: [usize; 2], edges: &[usize]) -> Option<()> {
        let [from, to] = ends.map(|node| self.nodes[node].centre());
        let (middle, across) = ((from + to) * 0.5, (to - from).unit().turned());
        let hub = Rect::of(self.nodes.iter().map(|rect| rect.centre())).centre();
        let outward =
            if across.dot(middle - hub + Point::new(0.0, -1.0)) < 0.0 { -1.0 } else { 1.0 };
        let room = |&edge: &usize| {
            across.x.abs() * self.sizes[edge].0 + across.y.abs() * self.sizes[edge].1 + 16.0
        };
        let apart =
            if edges.len() > 2 { edges.iter().map(room).fold(20.0, f64::max) } else { 20.0 };
        let wire = |rank: usize, bend: f64| {
            let control = middle
                + across * 2.0 * (bend + apart * ((edges.len() - 1) as f64 / 2.0 - rank as f64));
            let edge = &self.graph.edges[edges[rank]];
            let [start, end] = [edge.from, edge.to].map(|node| {
                self.exit(node, Point::default(), (control - self.nodes[node].centre()).unit())
            });
            let control = if control == middle { (start + end) * 0.5 } else { control };
            Wire::new([
                start,
                start + (control - start) * (2.0 / 3.0),
                end + (control - end) * (2.0 / 3.0),
                end,
            ])
        };
        let bends = [0.0, 12.0, -12.0, 24.0, -24.0, 38.0, -38.0, 56.0, -56.0, 80.0, -80.0];
        let wires = bends.into_iter().find_map(|bend| {
            let each = (0..edges.len()).map(|rank| {
                Some(wire(rank, bend * outward)).filter(|it| self.avoids_nodes(it, ends))
            });
            each.collect::<Option<Vec<Wire>>>()
        })?;
        for (&number, wire) in edges.iter().zip(wires) {
            let edge = &self.graph.edges[number];
            for (node, end) in [(edge.from, wire.curve[0]), (edge.to, wire.curve[3])] {
                self.taken[node].push((end - self.nodes[node].centre()).unit());
            }
            self.wires[number] = wire;
        }
        Some(())
    }

    /// A wire on the freest side of a node; among equals, the side `preferred` eighths of a turn from the right.
    fn sprout(
        &mut self,
        node: usize,
        preferred: u8,
        shape: impl Fn(&Self, Point) -> [Point; 4],
    ) -> Option<Wire> {
        let free = [0, 4, 6, 2, 7, 1, 5, 3].into_iter().filter_map(|turn: u8| {
            let (sine, cosine) =
                (f64::from(preferred + turn) * std::f64::consts::FRAC_PI_4).sin_cos();
            let outward = Point::new(cosine, -sine);
            let (wire, nearest) = (
                Wire::new(shape(self, outward)),
                self.taken[node].iter().map(|it| it.dot(outward)),
            );
            let (crowding, tip) =
                (nearest.fold(0.3, f64::max), Rect::around(along(wire.curve, 0.5), (14.0, 14.0)));
            let is_free = crowding < 0.75
                && self.avoids_nodes(&wire, [node; 2])
                && !self.wires.iter().any(|it| it.meets(tip));
            is_free.then_some((crowding, outward, wire))
        });
        let (_, outward, wire) = free.min_by(|a, b| a.0.total_cmp(&b.0))?;
        self.taken[node].push(outward);
        Some(wire)
    }

    /// A place beside an edge that is `clear` of all other edges, with [`Route::hugs`].
    fn label(
        &self,
        edge: usize,
        labels: &[Option<(Rect, Point)>],
        clear: f64,
    ) -> Option<(Rect, Point)> {
        let (own, (width, height)) = (&self.wires[edge], self.sizes[edge]);
        let bulge =
            along(own.curve, 0.5) - (own.curve[0] + own.curve[3]) * 0.5 + Point::new(0.1, -0.2);
        // Between two parallel edges, a label would belong to either.
        let ends = |it: &super::Edge| [it.from.min(it.to), it.from.max(it.to)];
        let parallel =
            self.graph.edges.iter().filter(|it| ends(it) == ends(&self.graph.edges[edge])).count();
        let sides = if parallel > 1 { 1 } else { 2 };
        let spots = [0.5, 0.42, 0.58, 0.33, 0.67, 0.25, 0.75].into_iter().flat_map(|t| {
            let across = (along(own.curve, t + 0.02) - along(own.curve, t - 0.02)).unit().turned();
            let outer = across * across.dot(bulge).signum();
            [outer, outer * -1.0]
                .into_iter()
                .take(sides)
                .map(move |side| (along(own.curve, t), side))
        });
        let mut places = spots.flat_map(|(at, side)| {
            // Beside a slanting line the label touches it with a corner; beside a level one, with its middle.
            [(1.5, 3.5), (4.0, 3.5), (40.0, 3.5), (4.0, 8.0)].map(|(sharpness, distance)| {
                let lean = |it: f64| (it * sharpness).clamp(-1.0, 1.0) / 2.0;
                let centre =
                    at + side * distance + Point::new(lean(side.x) * width, lean(side.y) * height);
                (
                    Rect::around(centre, (width, height)),
                    Point::new(0.5 - lean(side.x), 0.5 - lean(side.y)),
                )
            })
        });
        places.find(|&(place, _)| {
            let (near, wide) = (place.grown(2.0), place.grown(clear));
            width == 0.0
                || !(self.nodes.iter().any(|node| node.overlaps(near))
                    || labels
                        .iter()
                        .flatten()
                        .any(|(other, _)| other.width > 0.0 && other.overlaps(wide))
                    || self
                        .wires
                        .iter()
                        .enumerate()
                        .any(|(at, wire)| wire.meets(if at == edge { near } else { wide })))
        })
    }

    fn into_drawing(self, labels: Vec<(Rect, Point)>) -> Drawing {
        let boxes = self.nodes.iter().chain(labels.iter().map(|(label, _)| label));
        let points = self.wires.iter().flat_map(|wire| wire.points.iter().copied());
        let bounds =
            Rect::of(boxes.flat_map(|rect| [rect.corner, rect.far()]).chain(points)).grown(MARGIN);
        let moved = |rect: Rect| Rect { corner: rect.corner - bounds.corner, ..rect };
        let (edges, entries) = self.wires.split_at(labels.len());
        let route = |(wire, (label, hugs)): (&Wire, (Rect, Point))| {
            let [start, rest @ ..] = wire.curve.map(|point| point - bounds.corner);
            Route { start, curves: vec![rest], label: moved(label), hugs }
        };
        let entry = |wire: &Wire| {
            (!wire.points.is_empty()).then(|| [0, 3].map(|end| wire.curve[end] - bounds.corner))
        };
        Drawing {
            width: bounds.width,
            height: bounds.height,
            nodes: self.nodes.iter().copied().map(moved).collect(),
            entries: entries.iter().map(entry).collect(),
            edges: edges.iter().zip(labels).map(route).collect(),
        }
    }
}
