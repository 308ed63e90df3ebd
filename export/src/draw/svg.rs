//! Draws laid-out graphs as SVG that needs no script, font file or identifier, so any number can share a page.

use super::place::{ENTRY, HEAD, LINE, radius, text_size};
use super::{Drawing, Graph, Point, Rect, Shape, lines};
use crate::text::put;
use reglue_base::Limit;

/// The rules by which pictures are drawn. They take their colour from `color`.
pub const STYLE: &str = "\
.graph text { font: 12px 'DejaVu Sans Mono', Menlo, Consolas, monospace; fill: currentColor; white-space: pre }
.graph .node text { text-anchor: middle }
.graph .title { font-weight: bold }
.graph .outline, .graph .line { fill: none; stroke: currentColor; stroke-width: 1.2 }
.graph .dashed .line { stroke-dasharray: 5 3 }
.graph .head { fill: currentColor }";

/// Text, as XML content or as the value of an attribute.
pub fn escape(text: &str) -> String {
    let legal =
        text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "\u{fffd}");
    legal
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace('\'', "&#39;")
}

/// A whole SVG file with the graphs one below the other, each under its title.
pub fn svg(graphs: &[Graph]) -> Result<String, Limit> {
    const HEADING: f64 = 30.0;
    let (mut body, mut width, mut height) = (String::new(), 1.0, 1.0);
    for graph in graphs {
        let drawing = Drawing::of(graph)?;
        let title = escape(&graph.title);
        put!(
            body,
            r#"<text class="title" x="12" y="{:.0}">{title}</text>"#,
            height + HEADING - 6.0
        );
        put!(
            body,
            "<g transform=\"translate(0 {:.0})\">\n{}</g>",
            height + HEADING,
            drawing.group(graph)
        );
        let title_width = text_size("x").0 * graph.title.chars().count() as f64 + 24.0;
        (width, height) =
            (drawing.width.max(title_width).max(width), height + HEADING + drawing.height);
    }
    let colours = ".graph { color: #1b1b1b } .paper { fill: #fff }\n\
        @media (prefers-color-scheme: dark) { .graph { color: #e6e6e6 } .paper { fill: #1b1b1b } }";
    let paper = r#"<rect class="paper" width="100%" height="100%"/>"#;
    Ok(format!(
        "{}\n<style>\n{STYLE}\n{colours}\n</style>\n{paper}\n{body}</svg>\n",
        opening(width, height)
    ))
}

fn opening(width: f64, height: f64) -> String {
    let (width, height) = (width.ceil(), height.ceil());
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" class="graph" width="{width}" height="{height}" viewBox="0 0 {width} {height}">"#
    )
}

impl Drawing {
    /// An `<svg>` element for a page that has [`STYLE`]. `graph` has the nodes and edges that were laid out.
    pub fn svg(&self, graph: &Graph) -> String {
        format!(
            "{}\n<title>{}</title>\n{}</svg>\n",
            opening(self.width, self.height),
            escape(&graph.title),
            self.group(graph)
        )
    }

    /// A group of class `edge` or `node` for each part that is not hidden.
    pub fn group(&self, graph: &Graph) -> String {
        let mut out = String::new();
        for (edge, route) in graph.edges.iter().zip(&self.edges).filter(|(edge, _)| !edge.hidden) {
            let curves: String = route
                .curves
                .iter()
                .map(|[a, b, c]| format!("C{} {} {}", pair(*a), pair(*b), pair(*c)))
                .collect();
            let mut parts = format!(r#"<path class="line" d="M{}{curves}"/>"#, pair(route.start));
            if let (Some([after_start, ..]), Some(&[_, before_end, end])) =
                (route.curves.first(), route.curves.last())
            {
                parts += &head(before_end, end);
                parts.extend(edge.two_way.then(|| head(*after_start, route.start)));
            }
            parts += &text(&edge.label, route.label.corner);
            let dashed = if edge.dashed { " dashed" } else { "" };
            put!(out, r#"<g class="edge{dashed} {}">{parts}</g>"#, escape(&edge.class));
        }
        for (node, &rect) in graph.nodes.iter().zip(&self.nodes).filter(|(node, _)| !node.hidden) {
            let (Point { x, y }, corners) = (rect.corner, radius(node.shape, rect.height));
            let mut parts = outline(rect, corners, 0.0);
            parts.extend((node.shape == Shape::Double).then(|| outline(rect, corners, 3.0)));
            if node.initial {
                let (tip, tail) = (
                    Point { x, y: y + rect.height / 2.0 },
                    Point { x: x - ENTRY, y: y + rect.height / 2.0 },
                );
                parts += &format!(
                    r#"<path class="line" d="M{}L{}"/>{}"#,
                    pair(tail),
                    pair(tip),
                    head(tail, tip)
                );
            }
            let top = Point {
                x: x + rect.width / 2.0,
                y: y + (rect.height - text_size(&node.label).1) / 2.0,
            };
            put!(
                out,
                r#"<g class="node {}">{parts}{}</g>"#,
                escape(&node.class),
                text(&node.label, top)
            );
        }
        out
    }
}

fn pair(point: Point) -> String {
    format!("{:.1},{:.1}", point.x, point.y)
}

fn outline(Rect { corner, width, height }: Rect, radius: f64, inset: f64) -> String {
    let (x, y, width, height) =
        (corner.x + inset, corner.y + inset, width - 2.0 * inset, height - 2.0 * inset);
    format!(
        r#"<rect class="outline" x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" rx="{:.1}"/>"#,
        radius - inset
    )
}

/// An arrowhead at `tip`, for a line that comes from the direction of `from`.
fn head(from: Point, tip: Point) -> String {
    let length = (tip.x - from.x).hypot(tip.y - from.y).max(f64::EPSILON);
    let (dx, dy) = ((tip.x - from.x) / length, (tip.y - from.y) / length);
    let barb = |side: f64| {
        pair(Point { x: tip.x - HEAD * dx + side * dy, y: tip.y - HEAD * dy - side * dx })
    };
    format!(r#"<path class="head" d="M{}L{}L{}Z"/>"#, pair(tip), barb(3.5), barb(-3.5))
}

fn text(label: &str, top: Point) -> String {
    let line = |(at, line): (usize, &std::borrow::Cow<str>)| {
        format!(
            r#"<text x="{:.1}" y="{:.1}">{}</text>"#,
            top.x,
            top.y + (at as f64 + 0.77) * LINE,
            escape(line)
        )
    };
    lines(label).iter().enumerate().map(line).collect()
}
