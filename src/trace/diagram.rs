//! A run as a sequence diagram, in SVG or Mermaid. Of a tree it shows the trunk.

use super::{Run, Step};
use reglue_lts::{Labels, Term};
use std::fmt::Write;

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
            note.push(format!("{lead}{who}{} → {}", mover.from, mover.to));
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
        let is_safe = |c: char| c.is_alphanumeric() || " .,()[]=_-→".contains(c);
        let text = |text: &str| escaped(text, is_safe, "#");
        let block = |lines: &[String]| {
            lines.iter().map(|line| text(line)).collect::<Vec<_>>().join("<br/>")
        };
        let mut lines = vec!["sequenceDiagram".to_owned()];
        lines.extend(
            self.lifelines
                .iter()
                .enumerate()
                .map(|(at, name)| format!("participant L{at} as {}", text(name))),
        );
        for (at, event) in self.events.iter().enumerate() {
            lines.extend((self.loop_start == Some(at)).then(|| "loop for ever".to_owned()));
            let arrow = if event.lost { "-x" } else { "->>" };
            lines.extend(
                event
                    .arrows
                    .iter()
                    .map(|(from, to, message)| format!("L{from}{arrow}L{to}: {}", text(message))),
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

    /// The diagram as a picture.
    pub fn svg(&self) -> String {
        let said = self
            .events
            .iter()
            .flat_map(|event| event.note.1.iter().chain(event.arrows.iter().map(|arrow| &arrow.2)));
        let column =
            said.chain(&self.lifelines).map(|text| width_of(text)).max().unwrap_or(0) + 2 * MARGIN;
        let widest_ending = self.ending.iter().map(|text| width_of(text)).max().unwrap_or(0);
        let width = (column * self.lifelines.len()).max(widest_ending) + 2 * MARGIN;
        let centre = |lifeline: usize| MARGIN + column * lifeline + column / 2;

        let mut canvas = Canvas { drawn: String::new(), y: MARGIN };
        for (at, name) in self.lifelines.iter().enumerate() {
            canvas.y = MARGIN;
            canvas.note(centre(at), std::slice::from_ref(name), "head");
        }
        let mut loop_top = None;
        for (at, event) in self.events.iter().enumerate() {
            if self.loop_start == Some(at) {
                loop_top = Some(canvas.y);
                canvas.text(MARGIN + width_of("for ever") / 2, "for ever");
                canvas.y += GAP;
            }
            for (from, to, message) in &event.arrows {
                canvas.arrow(centre(*from), centre(*to), message, event.lost);
            }
            canvas.note(centre(event.note.0), &event.note.1, "note");
        }
        if let Some(top) = loop_top {
            let (x, width, height) = (MARGIN / 2, width - MARGIN, canvas.y - top);
            canvas.draw(format_args!(
                r#"<rect class="loop" x="{x}" y="{top}" width="{width}" height="{height}"/>"#
            ));
        }
        if !self.ending.is_empty() {
            canvas.note(width / 2, &self.ending, "end");
        }
        let (bottom, height) = (canvas.y, canvas.y + MARGIN);
        let lifelines: String = (0..self.lifelines.len())
            .map(|at| format!("M{} {MARGIN}V{bottom}", centre(at)))
            .collect();
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\">\n\
             <style>{STYLE}</style>\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n\
             <path class=\"life\" d=\"{lifelines}\"/>\n{}</svg>\n",
            canvas.drawn
        )
    }
}

const MARGIN: usize = 16;
const GAP: usize = 8;
const LINE_HEIGHT: usize = 16;
const STYLE: &str = "text{font-family:monospace;font-size:12px;text-anchor:middle}.life{stroke:#bbb}\
    .head{fill:#dde6f5;stroke:#456}.note{fill:#fffbe6;stroke:#cb8}.end{fill:#fde8e8;stroke:#b55}\
    .loop{fill:none;stroke:#456;stroke-dasharray:6 3}.sent,.lost{fill:none;stroke:#222}.lost{stroke-dasharray:3 3}";

fn width_of(text: &str) -> usize {
    text.chars().count() * 15 / 2 + 2 * GAP
}

/// `text` with each character that is not safe as its number.
fn escaped(text: &str, is_safe: impl Fn(char) -> bool, lead: &str) -> String {
    let spell = |c: char| match c {
        _ if c.is_control() => " ".to_owned(),
        _ if is_safe(c) => c.to_string(),
        _ => format!("{lead}{};", u32::from(c)),
    };
    text.chars().map(spell).collect()
}

/// SVG elements, drawn from the top down.
struct Canvas {
    drawn: String,
    y: usize,
}

impl Canvas {
    fn draw(&mut self, element: std::fmt::Arguments) {
        writeln!(self.drawn, "{element}").expect("a string takes any text");
    }

    fn text(&mut self, x: usize, text: &str) {
        self.y += LINE_HEIGHT;
        let (y, text) = (self.y - 2, escaped(text, |c| !"<>&".contains(c), "&#"));
        self.draw(format_args!(r#"<text x="{x}" y="{y}">{text}</text>"#));
    }

    fn note(&mut self, centre: usize, lines: &[String], class: &str) {
        let width = lines.iter().map(|line| width_of(line)).max().unwrap_or(0);
        let (x, y, height) = (centre - width / 2, self.y, lines.len() * LINE_HEIGHT + GAP / 2);
        self.draw(format_args!(
            r#"<rect class="{class}" x="{x}" y="{y}" width="{width}" height="{height}" rx="4"/>"#
        ));
        lines.iter().for_each(|line| self.text(centre, line));
        self.y += GAP / 2 + GAP;
    }

    fn arrow(&mut self, from: usize, to: usize, message: &str, lost: bool) {
        self.text(from.midpoint(to), message);
        let (y, barb) = (self.y + 2, if to > from { -7 } else { 7 });
        let class = if lost { "lost" } else { "sent" };
        self.draw(format_args!(
            r#"<path class="{class}" d="M{from} {y}H{to}l{barb} -4M{to} {y}l{barb} 4"/>"#
        ));
        self.y += GAP;
    }
}
