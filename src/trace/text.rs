//! Runs as tables of text.

use super::{Change, Mover, Run, RuntimeError, Step};
use reglue_lts::Labels;
use std::fmt::{self, Display, Formatter};

/// A longer cell sticks out instead of widening its column.
const WIDEST_COLUMN: usize = 44;
const LINE_WIDTH: usize = 100;

/// Who, the move, the statement, its place, and the effects.
type Row = [String; 5];

impl Mover {
    fn place(&self) -> String {
        let written = self.file.as_ref().zip(self.line).map(|(file, line)| {
            let name = std::path::Path::new(file).file_name().unwrap_or_default();
            format!("{}:{line}", name.display())
        });
        let rule = self.rule.as_ref().map(|rule| format!("(rule {rule})"));
        written.into_iter().chain(rule).collect::<Vec<_>>().join(" ")
    }
}

impl Step {
    /// What changes, with its value once the run has taken this step.
    pub(super) fn new_values(&self) -> impl Iterator<Item = String> {
        let value = |change: &Change| {
            format!("{} = {}", change.name, if self.backward { &change.old } else { &change.new })
        };
        self.changes.iter().map(value)
    }

    /// The label, unless it is silent or the statement says as much; then what changes.
    fn effects(&self) -> Vec<String> {
        let mut statements = self.machines.iter().filter_map(|mover| mover.statement.as_deref());
        let is_said = statements.any(|text| {
            self.label == Labels::TAU || text.strip_prefix("do ").unwrap_or(text) == self.label
        });
        let mut effects = Vec::new();
        effects.extend(self.backward.then(|| "backward".to_owned()));
        effects.extend(
            (!is_said)
                .then(|| format!("{}{}", self.label, if self.lost { " is lost" } else { "" })),
        );
        effects.extend(self.new_values());
        effects
    }

    fn rows(&self) -> Vec<Row> {
        let mut effects = self.effects().join(", ");
        let row = |mover: &Mover| {
            let (route, statement) =
                (format!("{} -> {}", mover.from, mover.to), mover.statement.clone());
            [
                mover.machine.clone(),
                route,
                statement.unwrap_or_default(),
                mover.place(),
                std::mem::take(&mut effects),
            ]
        };
        self.machines.iter().map(row).collect()
    }
}

/// The lines of each step, in columns, numbered from `first`.
pub(super) fn table(steps: &[Step], first: usize) -> Vec<Vec<String>> {
    let rows: Vec<Vec<Row>> = steps.iter().map(Step::rows).collect();
    let widths: [usize; 5] = std::array::from_fn(|column| {
        rows.iter()
            .flatten()
            .map(|row| row[column].chars().count())
            .max()
            .unwrap_or(0)
            .min(WIDEST_COLUMN)
    });
    let digits = (first + steps.len()).saturating_sub(1).to_string().len();
    let lines = |(number, rows): (usize, Vec<Row>)| {
        let mut number = number.to_string();
        let line = |row: Row| {
            let cells = row.iter().zip(widths).filter(|(_, width)| *width > 0);
            let cells: String = cells.map(|(cell, width)| format!("  {cell:width$}")).collect();
            format!("{:>digits$}{}", std::mem::take(&mut number), cells.trim_end())
        };
        rows.into_iter().map(line).collect()
    };
    (first..).zip(rows).map(lines).collect()
}

/// Names and values, filled into lines.
pub(super) fn state_lines(state: &[(String, String)]) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for (at, (name, value)) in state.iter().enumerate() {
        let part = format!("{name} = {value}{}", if at + 1 < state.len() { "," } else { "" });
        match lines.last_mut().filter(|line| line.len() + part.len() < LINE_WIDTH) {
            Some(line) => *line += &format!(" {part}"),
            None => lines.push(part),
        }
    }
    lines
}

impl Run {
    /// Its length and form, such as "3 steps, then a loop of 2".
    pub fn summary(&self) -> String {
        let steps = |count: usize| format!("{count} step{}", if count == 1 { "" } else { "s" });
        match (self.loop_start, self.steps.len()) {
            (Some(0), all) => format!("a loop of {}", steps(all)),
            (Some(start), all) => format!("{}, then a loop of {}", steps(start), all - start),
            (None, 0) if self.branches.is_empty() => "the initial state".to_owned(),
            (None, _) if !self.branches.is_empty() => "a tree of runs".to_owned(),
            (None, all) => steps(all),
        }
    }

    fn write(&self, f: &mut Formatter<'_>, indent: &str, first: usize) -> fmt::Result {
        for (at, lines) in table(&self.steps, first).into_iter().enumerate() {
            if self.loop_start == Some(at) {
                writeln!(
                    f,
                    "{indent}{} for ever:",
                    if at == 0 { "Repeated" } else { "Then, repeated" }
                )?;
            }
            lines.iter().try_for_each(|line| writeln!(f, "{indent}{line}"))?;
        }
        if self.stuck {
            writeln!(f, "{indent}Now no step is possible.")?;
        }
        for fact in &self.facts {
            writeln!(f, "{indent}Here `{}` is {}.", fact.formula, fact.holds)?;
        }
        for (at, branch) in self.branches.iter().enumerate() {
            writeln!(f, "{indent}Branch {} of {}:", at + 1, self.branches.len())?;
            branch.write(f, &format!("{indent}  "), first + self.steps.len())?;
        }
        if self.cut {
            writeln!(f, "{indent}(What else follows from here is left out.)")?;
        }
        Ok(())
    }

    fn write_state(&self, f: &mut Formatter<'_>) -> fmt::Result {
        // With a single part, the last step has said it.
        if self.state.len() > 1 && self.branches.is_empty() {
            writeln!(
                f,
                "{}",
                if self.loop_start.is_some() {
                    "State where the loop starts:"
                } else {
                    "State at the end:"
                }
            )?;
            state_lines(&self.state).iter().try_for_each(|line| writeln!(f, "  {line}"))?;
        }
        Ok(())
    }
}

/// Displays as indented lines, one for each machine that moves, and then the last state.
impl Display for Run {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write(f, "  ", 1)?;
        self.write_state(f)
    }
}

impl Display for RuntimeError {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let culprit = if self.raised_by.is_empty() { "a state predicate" } else { "the model" };
        writeln!(f, "Runtime error in {culprit}: {}", self.message)?;
        for mover in &self.raised_by {
            let statement = mover.statement.as_deref().unwrap_or_default();
            writeln!(f, "  {}  {statement}  {}", mover.machine, mover.place())?;
        }
        let when = if self.run.steps.is_empty() { "in" } else { "after" };
        write!(f, "It happens {when} {}.\n{}", self.run.summary(), self.run)
    }
}
