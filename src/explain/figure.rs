//! Sets pictures side by side in titled frames, with arrows between them; and draws the key to their lines.

use reglue_export::draw::{Drawing, Font, Graph, Node, Picture, Point, Rect, Shape, Tone};

/// How many times as wide as tall the space for a figure is, on a wide screen.
pub(super) const STAGE: f64 = 2.4;
const TITLE: f64 = 20.0;
const PADDING: f64 = 4.0;
const MARGIN: f64 = 3.0;
const GAP: f64 = 12.0;
const ARROW: f64 = 26.0;

/// A picture under a title.
#[derive(Clone)]
pub(super) struct Panel {
    title: String,
    remark: String,
    picture: Picture,
    tone: Tone,
}

impl Panel {
    pub(super) fn new(
        title: impl Into<String>,
        remark: impl Into<String>,
        picture: Picture,
    ) -> Self {
        Panel { title: title.into(), remark: remark.into(), picture, tone: Tone::Plain }
    }

    /// One that takes the same room, but has only these words in place of its picture.
    pub(super) fn blank(self, words: &str) -> Self {
        let mut picture = Picture::new(self.picture.width, self.picture.height);
        picture.text(
            Point::new(picture.width, picture.height) * 0.5,
            words,
            Font::CENTRED,
            Tone::Faint,
        );
        Panel { picture, tone: Tone::Faint, ..self }
    }

    fn remark_start(&self) -> f64 {
        Font::HEADING.width(&self.title) + 14.0
    }

    fn width(&self) -> f64 {
        (self.picture.width + 2.0 * PADDING)
            .max(self.remark_start() + Font::SMALL.width(&self.remark) + 7.0)
    }
}

/// The picture in the middle of a sheet of this size.
pub(super) fn padded(picture: Picture, (width, height): (f64, f64)) -> Picture {
    let mut sheet = Picture::new(width, height);
    let corner = Point::new(width - picture.width, height - picture.height) * 0.5;
    sheet.place(picture, corner);
    sheet
}

/// An arrow between neighbouring panels, each given by its position, with its name.
pub(super) type Link<'a> = (usize, usize, &'a str, Tone);

/// The panels in rows of `columns`.
pub(super) fn figure(panels: Vec<Panel>, columns: usize, links: &[Link]) -> Picture {
    let gap = if links.is_empty() { GAP } else { ARROW };
    let width =
        |column| panels.iter().skip(column).step_by(columns).map(Panel::width).fold(0.0, f64::max);
    let (mut frames, mut y) = (Vec::new(), MARGIN);
    for row in panels.chunks(columns) {
        let height =
            row.iter().map(|panel| panel.picture.height).fold(0.0, f64::max) + TITLE + PADDING;
        let mut x = MARGIN;
        for column in 0..row.len() {
            frames.push(Rect { corner: Point::new(x, y), width: width(column), height });
            x += width(column) + gap;
        }
        y += height + gap;
    }
    let right = frames.iter().map(|frame| frame.far().x).fold(0.0, f64::max);
    let mut sheet = Picture::new(right + MARGIN, y - gap + MARGIN);
    for (panel, frame) in panels.into_iter().zip(&frames) {
        sheet.outline(*frame, 6.0, false, Tone::Faint);
        sheet.text(frame.corner + Point::new(7.0, 15.0), &panel.title, Font::HEADING, panel.tone);
        sheet.text(
            frame.corner + Point::new(panel.remark_start(), 15.0),
            &panel.remark,
            Font::SMALL,
            Tone::Faint,
        );
        let inside = padded(panel.picture, (frame.width, frame.height - TITLE - PADDING));
        sheet.place(inside, frame.corner + Point::new(0.0, TITLE));
    }
    for &(from, to, name, tone) in links {
        let (frame, is_level) = (frames[from], from / columns == to / columns);
        let (way, half, aside) = match is_level {
            true => (
                Point::new(if to > from { 1.0 } else { -1.0 }, 0.0),
                frame.width / 2.0,
                Point::new(0.0, -6.0),
            ),
            false => (Point::new(0.0, 1.0), frame.height / 2.0, Point::new(12.0, 3.0)),
        };
        let at = |distance: f64| frame.centre() + way * (half + distance);
        sheet.arrow(at(3.0), at(ARROW - 3.0), tone);
        sheet.text(at(ARROW / 2.0) + aside, name, Font::CENTRED, tone);
    }
    sheet
}

/// Something that a figure has, and what it means.
#[derive(Clone, Copy)]
pub(super) enum Key {
    State(Shape, Tone, &'static str),
    Step(Tone, &'static str),
}

/// The keys in a line.
pub(super) fn legend(keys: &[Key]) -> Picture {
    const HEIGHT: f64 = 22.0;
    let mut sheet = Picture::new(2.0, HEIGHT);
    for &key in keys {
        let start = Point::new(sheet.width, HEIGHT / 2.0);
        let (width, meaning) = match key {
            Key::State(shape, tone, meaning) => {
                let nodes = vec![Rect::around(start + Point::new(8.0, 0.0), (16.0, 16.0))];
                let graph = Graph {
                    nodes: vec![Node { shape, tone, ..Node::default() }],
                    ..Graph::default()
                };
                sheet.place(
                    Drawing { nodes, entries: vec![None], ..Drawing::default() }.picture(&graph),
                    Point::default(),
                );
                (16.0, meaning)
            }
            Key::Step(tone, meaning) => {
                sheet.arrow(start, start + Point::new(28.0, 0.0), tone);
                (28.0, meaning)
            }
        };
        sheet.text(start + Point::new(width + 5.0, 3.5), meaning, Font::SMALL, Tone::Plain);
        sheet.width += width + Font::SMALL.width(meaning) + 20.0;
    }
    sheet
}
