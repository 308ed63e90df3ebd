//! A picture as a list of strokes, from which both SVG and TikZ are written.

use super::place::{HEAD, LINE, TAG, radius, text_size};
use super::{Drawing, Graph, Point, Rect, Shape, Tone, lines};

/// Strokes on a sheet, measured in pixels.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Picture {
    /// Of the sheet.
    pub width: f64,
    /// Of the sheet.
    pub height: f64,
    pub(super) strokes: Vec<(Tone, Stroke)>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Stroke {
    /// With the radius of its corners. A solid one is shaded, and covers what was drawn before.
    Outline {
        rect: Rect,
        radius: f64,
        is_solid: bool,
    },
    /// Its start, and then three points for each cubic Bézier curve. A glow is a broad, pale line.
    Line {
        points: Vec<Point>,
        is_glow: bool,
    },
    Head([Point; 3]),
    /// `at` is on its base line.
    Text {
        at: Point,
        text: String,
        font: Font,
    },
}

/// How text is set. It is always monospaced, so that its size is known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Font {
    /// In pixels.
    pub size: f64,
    /// Whether it is bold, whatever its tone.
    pub is_bold: bool,
    /// Whether it is placed by its middle, rather than by its left end.
    pub is_centred: bool,
}

impl Font {
    /// Of the label of an edge.
    pub const LABEL: Font = Font { size: 12.0, is_bold: false, is_centred: false };
    /// Of the name of a node.
    pub const CENTRED: Font = Font { is_centred: true, ..Font::LABEL };
    /// Of a title.
    pub const HEADING: Font = Font { is_bold: true, ..Font::LABEL };
    /// Of a remark.
    pub const SMALL: Font = Font { size: 9.5, ..Font::LABEL };
    pub(super) const TAG: Font = Font { size: 8.0, ..Font::CENTRED };

    /// How wide one line is.
    pub fn width(self, line: &str) -> f64 {
        textwrap::core::display_width(line) as f64 * self.size * 0.61
    }
}

impl Picture {
    /// An empty sheet.
    pub fn new(width: f64, height: f64) -> Self {
        Picture { width, height, strokes: Vec::new() }
    }

    /// Writes one line, with its base line through `at`.
    pub fn text(&mut self, at: Point, text: &str, font: Font, tone: Tone) {
        let font = Font { is_bold: font.is_bold || tone.is_bold(), ..font };
        self.strokes.extend(
            (!text.is_empty()).then(|| (tone, Stroke::Text { at, text: text.into(), font })),
        );
    }

    /// Writes lines one below the other.
    pub fn lines(&mut self, top: Point, lines: &[impl AsRef<str>], font: Font, tone: Tone) {
        for (row, line) in lines.iter().enumerate() {
            self.text(top + Point::new(0.0, (row as f64 + 0.77) * LINE), line.as_ref(), font, tone);
        }
    }

    /// Draws a rectangle with round corners. A solid one covers what lies beneath.
    pub fn outline(&mut self, rect: Rect, radius: f64, is_solid: bool, tone: Tone) {
        self.strokes.push((tone, Stroke::Outline { rect, radius, is_solid }));
    }

    /// Draws a straight line.
    pub fn line(&mut self, from: Point, to: Point, tone: Tone) {
        self.strokes
            .push((tone, Stroke::Line { points: vec![from, from, to, to], is_glow: false }));
    }

    /// Draws a straight arrow.
    pub fn arrow(&mut self, from: Point, to: Point, tone: Tone) {
        let middle = (from + to) * 0.5;
        self.curve(vec![from, middle, middle, to], false, tone);
    }

    fn curve(&mut self, mut points: Vec<Point>, two_way: bool, tone: Tone) {
        let (last, size) = (points.len() - 1, HEAD * (0.8 + tone.pen().width * 0.2));
        let mut heads = Vec::new();
        for (tip, before) in [(last, last - 1), (0, 1)].into_iter().take(1 + usize::from(two_way)) {
            let back = (points[before] - points[tip]).unit() * size;
            let barb = |side: f64| points[tip] + back + back.turned() * side;
            heads.push((tone, Stroke::Head([points[tip], barb(0.42), barb(-0.42)])));
            // A heavy line would blunt the tip.
            let room = (points[before] - points[tip]).length() / size;
            points[tip] = points[tip] + back * room.min(0.7);
        }
        let glow = (tone == Tone::Offending)
            .then(|| Stroke::Line { points: points.clone(), is_glow: true });
        self.strokes.extend(glow.map(|glow| (tone, glow)));
        self.strokes.push((tone, Stroke::Line { points, is_glow: false }));
        self.strokes.extend(heads);
    }

    /// The same without the empty space at its left and its right.
    pub fn trimmed(self) -> Picture {
        const MARGIN: f64 = 7.0;
        let bounds = Rect::of(self.strokes.iter().flat_map(|(_, stroke)| match stroke {
            Stroke::Outline { rect, .. } => vec![rect.corner, rect.far()],
            Stroke::Line { points, .. } => points.clone(),
            Stroke::Head(points) => points.to_vec(),
            Stroke::Text { at, text, font } => {
                let (width, start) =
                    (Point::new(font.width(text), 0.0), if font.is_centred { -0.5 } else { 0.0 });
                vec![*at + width * start, *at + width * (start + 1.0)]
            }
        }));
        let mut sheet = Picture::new(bounds.width + 2.0 * MARGIN, self.height);
        sheet.place(self, Point::new(MARGIN - bounds.corner.x, 0.0));
        sheet
    }

    /// Copies another picture onto this one, with its top left corner at `at`.
    pub fn place(&mut self, other: Picture, at: Point) {
        self.strokes.extend(other.strokes.into_iter().map(|(tone, mut stroke)| {
            let points = match &mut stroke {
                Stroke::Outline { rect, .. } => std::slice::from_mut(&mut rect.corner),
                Stroke::Line { points, .. } => points,
                Stroke::Head(points) => points,
                Stroke::Text { at, .. } => std::slice::from_mut(at),
            };
            points.iter_mut().for_each(|point| *point = *point + at);
            (tone, stroke)
        }));
    }
}

impl Drawing {
    /// The parts of `graph` that are not hidden. It has the nodes and edges that were laid out, with no longer texts.
    pub fn picture(&self, graph: &Graph) -> Picture {
        let mut picture = Picture::new(self.width, self.height);
        for (edge, route) in graph.edges.iter().zip(&self.edges).filter(|(edge, _)| !edge.hidden) {
            let points = std::iter::once(route.start).chain(route.curves.iter().flatten().copied());
            let tone =
                if edge.dashed && edge.tone == Tone::Plain { Tone::Silent } else { edge.tone };
            picture.curve(points.collect(), edge.two_way, tone);
            // A label that is shorter than its place stays close to its line.
            let (room, (width, height)) = (route.label, text_size(&edge.label));
            let spare = Point::new(room.width - width, room.height - height);
            let shift = Point::new(spare.x * route.hugs.x, spare.y * route.hugs.y);
            picture.lines(room.corner + shift, &lines(&edge.label), Font::LABEL, tone);
        }
        for ((node, &rect), entry) in graph.nodes.iter().zip(&self.nodes).zip(&self.entries) {
            if node.hidden {
                continue;
            }
            let corners = radius(node.shape, rect.height);
            picture.outline(rect, corners, true, node.tone);
            if matches!(node.shape, Shape::Double | Shape::DoubleBox) {
                picture.outline(rect.grown(-3.0), (corners - 3.0).max(1.0), false, node.tone);
            }
            if let Some([tail, tip]) = entry.filter(|_| node.initial) {
                picture.arrow(
                    tail,
                    tip,
                    if node.tone == Tone::Faint { Tone::Faint } else { Tone::Plain },
                );
            }
            let (height, tag) =
                (text_size(&node.label).1, if node.tag.is_empty() { 0.0 } else { TAG });
            let top = rect.centre() - Point::new(0.0, (height + tag) / 2.0);
            picture.lines(top, &lines(&node.label), Font::CENTRED, node.tone);
            picture.text(
                top + Point::new(0.0, height + TAG - 2.5),
                &node.tag,
                Font::TAG,
                node.tone,
            );
        }
        picture
    }
}
