//! A run as a sequence diagram, in a picture or in Mermaid. Of a tree it shows the trunk.

use super::{Run, Step};
use reglue_export::draw::{Font, LINE, Picture, Point, Rect, Tone};
use reglue_lts::{Labels, Term};
use std::ops::Range;

/// Lifelines, and what happens on and between them.
#[derive(Clone, Debug, Default)]
pub struct Diagram {
    lifelines: Vec<String>,
    events: Vec<Event>,
    loop_start: Option<usize>,
    ending: Vec<String>,
}

/// One step.
#[derive(Clone, Debug)]
struct Event {
    /// From one lifeline to another, with the text of each.
    arrows: Vec<(usize, usize, String)>,
    lost: bool,
    /// The lifeline of the note, and its lines.
    note: (usize, Vec<String>),
}

impl From<&Run> for Diagram {
    fn from(run: &Run) -> Self {
        let mut diagram = Diagram { loop_start: run.loop_start, ..Diagram::default() };
        for (number, step) in (1..).zip(&run.steps) {
            let event = diagram.event(number, step);
            diagram.events.push(event);
        }
        if diagram.lifelines.is_empty() {
            diagram.lifelines.push("initial state".to_owned());
        }
        diagram.ending.extend(run.stuck.then(|| "no step is possible".to_owned()));
        diagram
            .ending
            .extend(run.facts.iter().map(|fact| format!("{} is {}", fact.formula, fact.holds)));
        diagram
            .ending
            .extend((!run.branches.is_empty()).then(|| "from here the runs branch".to_owned()));
        diagram
    }
}

impl Diagram {
    fn lifeline(&mut self, name: &str) -> usize {
        self.lifelines.iter().position(|known| known == name).unwrap_or_else(|| {
            self.lifelines.push(name.to_owned());
            self.lifelines.len() - 1
        })
    }

    /// A buffered channel gets a lifeline of its own.
    fn event(&mut self, number: usize, step: &Step) -> Event {
        let lines: Vec<usize> =
            step.machines.iter().map(|mover| self.lifeline(&mover.machine)).collect();
        let first = lines.first().copied().unwrap_or_else(|| self.lifeline("model"));
        let is_slco = step.machines.iter().any(|mover| mover.statement.is_some());
        let arrows = match &Term::parse(&step.label) {
            Term::Node(verb, parts)
                if is_slco && let [channel, signal, values @ ..] = parts.as_slice() =>
            {
                let message = Term::Node(signal.to_string(), values.to_vec()).to_string();
                let mut buffer = || self.lifeline(&format!("channel {channel}"));
                vec![match (verb.as_str(), lines.get(1)) {
                    (_, Some(&receiver)) => (first, receiver, message),
                    ("send", None) => (first, buffer(), message),
                    _ => (buffer(), first, message),
                }]
            }
            _ => lines.iter().skip(1).map(|&other| (first, other, step.label.clone())).collect(),
        };
        let mut note = Vec::new();
        for mover in &step.machines {
            let who = if lines.len() > 1 { format!("{}: ", mover.machine) } else { String::new() };
            let lead = if note.is_empty() { format!("{number}. ") } else { String::new() };
            let silent =
                mover.statement.as_ref().filter(|it| step.label == Labels::TAU && !it.is_empty());
            let statement = silent.map(|it| format!(" {{ {it} }}")).unwrap_or_default();
            note.push(format!("{lead}{who}{} → {}{statement}", mover.from, mover.to));

            note.extend(mover.rule.iter().map(|rule| format!("rule {rule}")));
        }
        note.extend(step.backward.then(|| "backward".to_owned()));
        note.extend((arrows.is_empty() && step.label != Labels::TAU).then(|| step.label.clone()));
        note.extend(step.new_values());
        let owner = if is_slco { lines.last().copied().unwrap_or(first) } else { first };
        Event { arrows, lost: step.lost, note: (owner, note) }
    }

    /// The diagram in Mermaid's language.
    pub fn mermaid(&self) -> String {
        let block = |lines: &[String]| {
            lines.iter().map(|line| escaped(line)).collect::<Vec<_>>().join("<br/>")
        };
        let mut lines = vec!["sequenceDiagram".to_owned()];
        lines.extend(
            self.lifelines
                .iter()
                .enumerate()
                .map(|(at, name)| format!("participant L{at} as {}", escaped(name))),
        );
        for (at, event) in self.events.iter().enumerate() {
            lines.extend((self.loop_start == Some(at)).then(|| "loop for ever".to_owned()));
            let arrow = if event.lost { "-x" } else { "->>" };
            lines.extend(
                event.arrows.iter().map(|(from, to, message)| {
                    format!("L{from}{arrow}L{to}: {}", escaped(message))
                }),
            );
            lines.push(format!("Note over L{}: {}", event.note.0, block(&event.note.1)));
        }
        lines.extend(self.loop_start.map(|_| "end".to_owned()));
        if !self.ending.is_empty() {
            lines.push(format!(
                "Note over L0,L{}: {}",
                self.lifelines.len() - 1,
                block(&self.ending)
            ));
        }
        lines.join("\n  ") + "\n"
    }

    /// The diagram as a file of SVG.
    pub fn svg(&self) -> String {
        self.picture(0..self.events.len()).svg_file()
    }

    /// These steps of the diagram as a picture.
    pub fn picture(&self, steps: Range<usize>) -> Picture {
        let centres = self.centres();
        let width =
            (centres[self.lifelines.len()] + MARGIN).max(width_of(&self.ending) + 2.0 * MARGIN);
        let mut sheet = Picture::new(width, MARGIN);
        for (&centre, name) in centres.iter().zip(&self.lifelines) {
            sheet.height = MARGIN;
            note(&mut sheet, centre, std::slice::from_ref(name), Tone::Matched);
        }
        let mut loop_top = None;
        for (at, event) in steps.clone().zip(&self.events[steps.clone()]) {
            if self.loop_start.map(|start| start.max(steps.start)) == Some(at) {
                loop_top = Some(sheet.height);
                sheet.text(
                    Point::new(MARGIN, sheet.height + LINE),
                    "for ever",
                    Font::HEADING,
                    Tone::Silent,
                );
                sheet.height += LINE + GAP;
            }
            for (from, to, message) in &event.arrows {
                let (tone, y) =
                    (if event.lost { Tone::Deleted } else { Tone::Plain }, sheet.height + LINE);
                // The text stands in the first gap that the arrow crosses, where no lifeline runs through it.
                let next = if to > from { from + 1 } else { from.saturating_sub(1) };
                sheet.text(
                    Point::new(centres[*from].midpoint(centres[next]), y - 5.0),
                    message,
                    Font::CENTRED,
                    tone,
                );
                sheet.arrow(Point::new(centres[*from], y), Point::new(centres[*to], y), tone);
                sheet.height = y + GAP;
            }
            note(&mut sheet, centres[event.note.0], &packed(&event.note.1), Tone::Plain);
        }
        if let Some(top) = loop_top {
            let frame = Rect {
                corner: Point::new(MARGIN / 2.0, top),
                width: width - MARGIN,
                height: sheet.height - top,
            };
            sheet.outline(frame, 4.0, false, Tone::Silent);
            sheet.height += GAP;
        }
        let mut whole = Picture::new(width, 0.0);
        for &x in &centres[..self.lifelines.len()] {
            whole.line(Point::new(x, MARGIN), Point::new(x, sheet.height), Tone::Faint);
        }
        if steps.end == self.events.len() && !self.ending.is_empty() {
            note(&mut sheet, width / 2.0, &self.ending, Tone::Offending);
        }
        whole.height = sheet.height + GAP;
        whole.place(sheet, Point::default());
        whole
    }

    /// Where each lifeline runs, with room beside it for its notes and messages; and then where they all end.
    fn centres(&self) -> Vec<f64> {
        let halves: Vec<f64> =
            self.lifelines.iter().map(|name| width_of(std::slice::from_ref(name)) / 2.0).collect();
        let beside = |at: Option<usize>| at.and_then(|at| halves.get(at)).copied().unwrap_or(0.0);
        let mut gaps: Vec<f64> =
            (0..=halves.len()).map(|at| beside(at.checked_sub(1)) + beside(Some(at))).collect();
        for Event { arrows, note: (owner, lines), .. } in &self.events {
            let messages = arrows.iter().map(|(from, to, text)| {
                (from + usize::from(to > from), width_of(std::slice::from_ref(text)))
            });
            for (gap, width) in
                messages.chain([*owner, owner + 1].map(|gap| (gap, width_of(&packed(lines)) / 2.0)))
            {
                gaps[gap] = gaps[gap].max(width);
            }
        }
        let mut x = MARGIN - GAP;
        gaps.into_iter()
            .map(|gap| {
                x += gap + GAP;
                x
            })
            .collect()
    }
}

const MARGIN: f64 = 16.0;
const GAP: f64 = 7.0;

/// Short lines joined, since a diagram has more width to spare than height.
fn packed(lines: &[String]) -> Vec<String> {
    const COLUMNS: usize = 36;
    let mut packed: Vec<String> = Vec::new();
    for line in lines {
        match packed.last_mut().filter(|last| last.chars().count() + line.chars().count() < COLUMNS)
        {
            Some(last) => *last += &format!(", {line}"),
            None => packed.push(line.clone()),
        }
    }
    packed
}

fn width_of(lines: &[String]) -> f64 {
    lines.iter().map(|line| Font::LABEL.width(line)).fold(0.0, f64::max) + 2.0 * GAP
}

/// Draws lines in a box at the foot of the sheet, which grows.
fn note(sheet: &mut Picture, centre: f64, lines: &[String], tone: Tone) {
    let (width, height) = (width_of(lines), lines.len() as f64 * LINE + GAP);
    sheet.outline(
        Rect { corner: Point::new(centre - width / 2.0, sheet.height), width, height },
        4.0,
        true,
        tone,
    );
    sheet.lines(Point::new(centre, sheet.height + GAP / 2.0), lines, Font::CENTRED, tone);
    sheet.height += height + GAP;
}

/// `text` with each character that means something to Mermaid as its number.
fn escaped(text: &str) -> String {
    let spell = |c: char| match c {
        _ if c.is_control() => " ".to_owned(),
        _ if c.is_alphanumeric() || " .,()[]=_-→".contains(c) => c.to_string(),
        _ => format!("#{};", u32::from(c)),
    };
    text.chars().map(spell).collect()
}
