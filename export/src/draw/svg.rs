//! Writes a picture as SVG that needs no script, style sheet, font file or identifier, so any number can share a page.

use super::picture::Stroke;
use super::tone::PAPER;
use super::{Drawing, Font, Graph, Picture, Point, Rect, Tone};
use crate::text::put;
use reglue_base::Limit;

/// Text, as XML content or as the value of an attribute.
pub fn escape(text: &str) -> String {
    let is_illegal =
        |c: char| (c.is_control() && c != '\n') || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.replace(is_illegal, "\u{fffd}")
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace('\'', "&#39;")
}

/// The CSS that turns the pictures inside `scope`, a selector, to light ink on dark paper.
pub fn dark_style(scope: &str) -> String {
    let mut style = format!("{scope} .paper {{ fill: #{:06x} }}\n", PAPER[1]);
    for pen in Tone::all().map(Tone::pen) {
        put!(style, "{scope} .ink-{} {{ color: #{:06x} }}", pen.name, pen.colours[1]);
    }
    style
}

/// A whole SVG file with the graphs one below the other, each under its title.
pub fn svg(graphs: &[Graph]) -> Result<String, Limit> {
    const HEADING: f64 = 30.0;
    let mut sheet = Picture::new(1.0, 1.0);
    for graph in graphs {
        let picture = Drawing::of(graph)?.picture(graph);
        let top = sheet.height + HEADING;
        sheet.text(Point::new(12.0, top - 6.0), &graph.title, Font::HEADING, Tone::Plain);
        sheet.width = sheet.width.max(picture.width).max(Font::HEADING.width(&graph.title) + 24.0);
        sheet.height = top + picture.height;
        sheet.place(picture, Point::new(0.0, top));
    }
    Ok(sheet.svg_file())
}

impl Picture {
    /// An `<svg>` element in dark ink on white paper, which is also a whole file.
    pub fn svg(&self) -> String {
        self.styled("")
    }

    /// A file that turns dark if its reader prefers that.
    pub fn svg_file(&self) -> String {
        self.styled(&format!(
            "<style>@media (prefers-color-scheme: dark) {{\n{}}}</style>\n",
            dark_style("svg")
        ))
    }

    fn styled(&self, style: &str) -> String {
        let (width, height) = (self.width.ceil(), self.height.ceil());
        let mut out = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
             font-family=\"DejaVu Sans Mono, Menlo, Consolas, monospace\" xml:space=\"preserve\">\n{style}"
        );
        put!(
            out,
            r##"<rect class="paper" width="{width}" height="{height}" fill="#{:06x}"/>"##,
            PAPER[0]
        );
        for run in self.strokes.chunk_by(|a, b| a.0 == b.0) {
            let pen = run[0].0.pen();
            put!(
                out,
                r##"<g class="ink-{}" color="#{:06x}" fill="currentColor">"##,
                pen.name,
                pen.colours[0]
            );
            run.iter().for_each(|(tone, stroke)| put!(out, "{}", element(stroke, *tone)));
            out += "</g>\n";
        }
        out + "</svg>\n"
    }
}

fn element(stroke: &Stroke, tone: Tone) -> String {
    let pen = tone.pen();
    let mut ink = format!(r#"stroke="currentColor" stroke-width="{}""#, pen.width);
    if !pen.dashes.is_empty() {
        let dashes: Vec<String> = pen.dashes.iter().map(f64::to_string).collect();
        ink += &format!(r#" stroke-dasharray="{}""#, dashes.join(" "));
    }
    let list = |points: &[Point]| {
        points.iter().map(|it| format!("{:.1},{:.1}", it.x, it.y)).collect::<Vec<_>>().join(" ")
    };
    match stroke {
        Stroke::Outline {
            rect: Rect { corner: Point { x, y }, width, height },
            radius,
            is_solid,
        } => {
            let shape = format!(
                r#"x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" rx="{radius:.1}""#
            );
            match is_solid {
                true => format!(
                    r##"<rect class="paper" {shape} fill="#{:06x}"/><rect {shape} fill-opacity="{}" {ink}/>"##,
                    PAPER[0], pen.shade
                ),
                false => format!(r#"<rect {shape} fill="none" {ink}/>"#),
            }
        }
        Stroke::Line { points, is_glow } => {
            let glow = r#"stroke="currentColor" stroke-width="8" stroke-opacity="0.22""#;
            let ink = if *is_glow { glow } else { &ink };
            format!(
                r#"<path d="M{}C{}" fill="none" {ink}/>"#,
                list(&points[..1]),
                list(&points[1..])
            )
        }
        Stroke::Head(points) => format!(r#"<path d="M{}Z"/>"#, list(points)),
        Stroke::Text { at: Point { x, y }, text, font } => format!(
            r#"<text x="{x:.1}" y="{y:.1}" font-size="{}"{}{}>{}</text>"#,
            font.size,
            if font.is_bold { r#" font-weight="bold""# } else { "" },
            if font.is_centred { r#" text-anchor="middle""# } else { "" },
            escape(text)
        ),
    }
}
