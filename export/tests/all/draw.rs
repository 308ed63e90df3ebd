//! Nothing in a picture hides anything else, and labels stay text.

use crate::{awkward, installed, succeed};
use reglue_export::draw::{Drawing, Edge, Graph, Node, Point, Rect, dot, svg};
use reglue_export::pictures;
use reglue_lts::random::for_each_seed;

/// Whether a point is inside by more than `margin`.
fn is_inside(point: Point, rect: Rect, margin: f64) -> bool {
    let (x, y) = (point.x - rect.corner.x, point.y - rect.corner.y);
    margin < x && x < rect.width - margin && margin < y && y < rect.height - margin
}

fn overlap(a: Rect, b: Rect) -> bool {
    let apart = |a: Rect, b: Rect| {
        a.corner.x + a.width <= b.corner.x || a.corner.y + a.height <= b.corner.y
    };
    !apart(a, b) && !apart(b, a)
}

#[test]
fn labels_and_nodes_are_clear_of_each_other_and_of_edges() {
    for_each_seed(150, |rng| {
        let count = rng.usize(1..9);
        let node = |_| Node { initial: rng.u8(..5) == 0, ..Node::new("n".repeat(rng.usize(..12))) };
        let nodes = (0..count).map(node).collect();
        let edges = (0..rng.usize(..20)).map(|_| {
            Edge::new(rng.usize(..count), "word ".repeat(rng.usize(1..14)), rng.usize(..count))
        });
        let graph = Graph { title: String::new(), nodes, edges: edges.collect() };
        assert_clear(&graph, &Drawing::of(&graph).unwrap());
    });
}

fn assert_clear(graph: &Graph, drawing: &Drawing) {
    let page = Rect { corner: Point::default(), width: drawing.width, height: drawing.height };
    let boxes: Vec<Rect> = drawing
        .nodes
        .iter()
        .copied()
        .chain(drawing.edges.iter().map(|route| route.label))
        .collect();
    for (at, &rect) in boxes.iter().enumerate() {
        let far = Point { x: rect.corner.x + rect.width, y: rect.corner.y + rect.height };
        assert!(is_inside(rect.corner, page, 0.0) && is_inside(far, page, 0.0));
        assert!(boxes[..at].iter().all(|&other| !overlap(rect, other)));
    }
    for (edge, route) in graph.edges.iter().zip(&drawing.edges) {
        let mut from = route.start;
        assert!(is_inside(from, drawing.nodes[edge.from], -0.1));
        for &[a, b, to] in &route.curves {
            for t in (0..=10).map(|step| f64::from(step) / 10.0) {
                let weights = [
                    (1.0 - t).powi(3),
                    3.0 * t * (1.0 - t).powi(2),
                    3.0 * t * t * (1.0 - t),
                    t.powi(3),
                ];
                let mix = |of: fn(Point) -> f64| {
                    weights.iter().zip([from, a, b, to]).map(|(w, p)| w * of(p)).sum()
                };
                let point = Point { x: mix(|p| p.x), y: mix(|p| p.y) };
                let mut others =
                    boxes.iter().enumerate().filter(|&(at, _)| at != edge.from && at != edge.to);
                assert!(others.all(|(_, &rect)| !is_inside(point, rect, 0.01)));
            }
            from = to;
        }
        assert!(is_inside(from, drawing.nodes[edge.to], -0.1));
    }
}

#[test]
fn so_are_they_on_a_grid_which_takes_less_of_a_slide() {
    let smaller = std::cell::Cell::new(0);
    for_each_seed(40, |rng| {
        let count = rng.usize(1..8);
        let nodes = (0..count)
            .map(|at| Node { initial: at == 0, ..Node::new("n".repeat(rng.usize(..6))) })
            .collect();
        let edges = (0..rng.usize(..11)).map(|_| {
            Edge::new(rng.usize(..count), "w".repeat(rng.usize(1..14)), rng.usize(..count))
        });
        let graph = Graph { title: String::new(), nodes, edges: edges.collect() };
        let [compact, layered] =
            [Drawing::compact(&graph, 2.0), Drawing::of(&graph)].map(Result::unwrap);
        assert_clear(&graph, &compact);
        let size = |it: &Drawing| it.height.max(it.width / 2.0);
        smaller.set(smaller.get() + usize::from(size(&compact) < size(&layered)));
    });
    assert!(smaller.get() >= 25, "{smaller:?}");
}

#[test]
fn labels_stay_text() {
    let label = "<b>&lt; \"q\" \\N";
    let graph = Graph {
        title: label.into(),
        nodes: vec![Node::new(label)],
        edges: vec![Edge::new(0, label, 0)],
    };
    let mut graphs = vec![graph, pictures::objects(awkward().syntax())];
    graphs.extend(pictures::machines(awkward().syntax()));
    let escaped = ">&lt;b&gt;&amp;lt; &quot;q&quot; \\N</text>";
    assert_eq!(svg(&graphs).unwrap().matches(escaped).count(), 3);
    let tikz = Drawing::of(&graphs[0]).unwrap().picture(&graphs[0]).tikz();
    let plain = tikz.replace("\\symbol", "").replace("{}", "");
    assert_eq!(plain.matches("{{60}b{62}{38}lt{59}~{34}q{34}~{92}N}").count(), 2, "{tikz}");
    if installed(&["dot"], false) {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("g.dot"), dot(&graphs)).unwrap();
        assert_eq!(
            succeed(folder.path(), "dot -Tsvg g.dot", "a graph").matches(escaped).count(),
            3
        );
    }
}
