//! Graphs in the language of Graphviz.

use super::{Graph, Shape, lines};
use crate::text::put;

/// One `digraph`, with a cluster for each graph.
pub fn dot(graphs: &[Graph]) -> String {
    let mut out = String::from("digraph {\n");
    for (number, graph) in graphs.iter().enumerate() {
        put!(out, "  subgraph cluster_{number} {{\n    label={};", quoted(&graph.title, "\\n"));
        for (at, node) in graph.nodes.iter().enumerate().filter(|(_, node)| !node.hidden) {
            let shape = match node.shape {
                Shape::Round => "",
                Shape::Double => ", peripheries=2",
                Shape::Box => ", shape=box",
                Shape::DoubleBox => ", shape=box, peripheries=2",
            };
            put!(out, "    n{number}_{at} [label={}{shape}];", quoted(&node.label, "\\n"));
            if node.initial {
                put!(
                    out,
                    "    start{number}_{at} [shape=point];\n    start{number}_{at} -> n{number}_{at};"
                );
            }
        }
        for edge in graph.edges.iter().filter(|edge| !edge.hidden) {
            let both = if edge.two_way { ", dir=both" } else { "" };
            let dashed = if edge.dashed { ", style=dashed" } else { "" };
            let label = quoted(&edge.label, "\\l");
            put!(
                out,
                "    n{number}_{} -> n{number}_{} [label={label}{both}{dashed}];",
                edge.from,
                edge.to
            );
        }
        out += "  }\n";
    }
    out + "}\n"
}

/// Graphviz reads `\N` and `&lt;` inside quotes too.
fn quoted(label: &str, line_end: &str) -> String {
    let escape = |line: &str| {
        line.replace('\\', "\\\\")
            .replace('"', "\\\"")
            .replace('&', "&amp;")
            .replace(char::is_control, " ")
    };
    let lines: Vec<String> = lines(label).iter().map(|line| escape(line)).collect();
    format!("\"{}{}\"", lines.join(line_end), if lines.len() > 1 { line_end } else { "" })
}
