//! Writes a picture as TikZ.

use super::picture::Stroke;
use super::{Picture, Point, Tone};
use crate::text::put;

/// TeX points to the pixel.
const SCALE: f64 = 0.75;

impl Picture {
    /// A `tikzpicture` that needs only `\usepackage{tikz}`.
    pub fn tikz(&self) -> String {
        let mut out = format!("\\begin{{tikzpicture}}[x={SCALE}pt, y=-{SCALE}pt, inner sep=0pt]\n");
        let is_used = |name| self.strokes.iter().any(|(tone, _)| tone.pen().name == name);
        for pen in Tone::all().map(Tone::pen).filter(|pen| is_used(pen.name)) {
            put!(out, "\\definecolor{{ink{}}}{{HTML}}{{{:06X}}}", pen.name, pen.colours[0]);
        }
        put!(
            out,
            "\\useasboundingbox (0,0) rectangle {};",
            pair(Point::new(self.width, self.height))
        );
        self.strokes.iter().for_each(|(tone, stroke)| put!(out, "{};", command(stroke, *tone)));
        out + "\\end{tikzpicture}\n"
    }
}

fn pair(point: Point) -> String {
    format!("({:.1},{:.1})", point.x, point.y)
}

fn command(stroke: &Stroke, tone: Tone) -> String {
    let (pen, length) = (tone.pen(), |pixels: f64| format!("{:.2}pt", pixels * SCALE));
    let colour = format!("ink{}", pen.name);
    let mut ink = format!("{colour}, line width={}", length(pen.width));
    if !pen.dashes.is_empty() {
        let dashes = pen.dashes.iter().zip(["on", "off"].iter().cycle());
        let dashes: Vec<String> =
            dashes.map(|(&it, word)| format!("{word} {}", length(it))).collect();
        ink += &format!(", dash pattern={}", dashes.join(" "));
    }
    match stroke {
        Stroke::Outline { rect, radius, is_solid } => {
            let fill = if *is_solid {
                format!(", fill={colour}!{:.0}!white", pen.shade * 100.0)
            } else {
                String::new()
            };
            let (corner, far) = (pair(rect.corner), pair(rect.far()));
            format!(
                "\\draw[{ink}{fill}, rounded corners={}] {corner} rectangle {far}",
                length(*radius)
            )
        }
        Stroke::Line { points, is_glow } => {
            let ink = if *is_glow {
                format!("{colour}!22!white, line width={}", length(8.0))
            } else {
                ink
            };
            let curve = |it: &[Point]| {
                format!(" .. controls {} and {} .. {}", pair(it[0]), pair(it[1]), pair(it[2]))
            };
            format!(
                "\\draw[{ink}] {}{}",
                pair(points[0]),
                points[1..].chunks(3).map(curve).collect::<String>()
            )
        }
        Stroke::Head(points) => {
            format!("\\fill[{colour}] {} -- cycle", points.map(pair).join(" -- "))
        }
        Stroke::Text { at, text, font } => format!(
            "\\node[{colour}, anchor={}, font=\\ttfamily{}\\fontsize{{{size}}}{{{size}}}\\selectfont] at {} {{{}}}",
            if font.is_centred { "base" } else { "base west" },
            if font.is_bold { "\\bfseries" } else { "" },
            pair(*at),
            escape(text),
            size = length(font.size),
        ),
    }
}

/// Text for a typewriter font, which has every character of ASCII in its own place.
fn escape(text: &str) -> String {
    let spell = |c: char| match c {
        '→' => "$\\rightarrow$".into(),
        '…' => "\\dots{}".into(),
        _ if c.is_whitespace() || c.is_control() => "~".into(),
        _ if c.is_ascii_punctuation() && !"()[]+*/=.".contains(c) => {
            format!("\\symbol{{{}}}{{}}", c as u8)
        }
        _ => c.to_string(),
    };
    text.chars().map(spell).collect()
}
