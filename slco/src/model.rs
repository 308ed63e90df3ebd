//! A checked model, with its step program and the way back from that to the text.

use crate::layout::{Holds, Layout, Queue};
use crate::lower::{Lowered, lower};
use crate::syntax::{self, Class, Dialect, Machine, Object, Statement, Transition};
use reglue_base::{Diagnostic, Location, Result, Source};
use reglue_explore::{ArrayId, Program, Var};
use std::path::Path;

/// A model that has passed every check.
#[derive(Clone, Debug)]
pub struct Model {
    syntax: syntax::Model,
    /// The text that `syntax` is the tree of, if it is that of any.
    source: Option<Source>,
    warnings: Vec<Diagnostic>,
    lowered: Lowered,
}

/// A statement as one machine of one object runs it.
#[derive(Clone, Copy, Debug)]
pub struct Site<'a> {
    /// The position of the machine in [`Layout::instances`].
    pub instance: usize,
    /// The object.
    pub object: &'a Object,
    /// Its class.
    pub class: &'a Class,
    /// The machine.
    pub machine: &'a Machine,
    /// The transition.
    pub transition: &'a Transition,
    /// The position of the transition in the machine.
    pub transition_index: usize,
    /// The statement, unless the transition is empty.
    pub statement: Option<&'a Statement>,
    /// The position of the statement in the transition.
    pub statement_index: usize,
}

impl<'a> Site<'a> {
    /// Where the statement, or else the transition, was written.
    pub fn location(&self) -> Option<&'a Location> {
        let own = self.statement.and_then(|statement| statement.at.0.as_ref());
        own.or(self.transition.at.0.as_ref())
    }

    /// The rule that introduced the statement, or the empty transition.
    pub fn rule(&self) -> Option<&'a str> {
        self.statement.map_or(&self.transition.rule, |statement| &statement.rule).as_deref()
    }
}

/// A difference between two states, in the model's own words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change<'a> {
    /// `p.x`, `p.SM1` or the name of a queue.
    pub name: &'a str,
    /// What kind of thing that is.
    pub holds: &'a Holds,
    /// Its value before: `1`, `R0` or `[M(1), M(2)]`.
    pub old: String,
    /// Its value after.
    pub new: String,
}

impl Model {
    /// Reads a file: version 1.0 if its name ends in `.slcotxt`, else version 2.0.
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&Source::read(path)?)
    }

    /// Reads a text, in the version that its name says.
    pub fn parse(source: &Source) -> Result<Self> {
        Self::parse_as(source, Dialect::of(source.path()).unwrap_or_default())
    }

    /// Reads a text in this version.
    pub fn parse_as(source: &Source, dialect: Dialect) -> Result<Self> {
        let model = Self::from_syntax(syntax::parse_model(source, dialect)?)?;
        Ok(Model { source: Some(source.clone()), ..model })
    }

    /// Checks a tree, and reports all that is wrong with it.
    pub fn from_syntax(mut syntax: syntax::Model) -> Result<Self> {
        let warnings = crate::check::check(&mut syntax)?;
        let lowered = lower(&syntax)?;
        Ok(Model { syntax, source: None, warnings, lowered })
    }

    /// The text that it was read from. A transformed model has none.
    pub fn source(&self) -> Option<&Source> {
        self.source.as_ref()
    }

    /// As [`print`](syntax::Model::print), but with the comments and layout of all that it shares
    /// with `original`, if that was read from a text in this version.
    pub fn print_like(&self, original: &Model, dialect: Dialect) -> Result<String> {
        if let Some(source) = original.source().filter(|_| original.syntax.dialect == dialect) {
            self.syntax.fits(dialect)?;
            let text = syntax::reprint(source, &original.syntax, &self.syntax)?;
            let reads_back = syntax::parse_model(&Source::new(source.path(), &text), dialect)
                .is_ok_and(|mut tree| {
                    crate::check::check(&mut tree).is_ok() && tree == self.syntax
                });
            // Kept text can come to mean something else, as the types that version 1.0 infers do.
            if reads_back {
                return Ok(text);
            }
        }
        Ok(self.syntax.print(dialect)?)
    }

    /// Its tree, in which every action is a [`StatementKind::Action`](syntax::StatementKind::Action).
    pub fn syntax(&self) -> &syntax::Model {
        &self.syntax
    }

    /// What may not mean what its author thinks.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Its meaning.
    pub fn program(&self) -> &Program {
        &self.lowered.program
    }

    /// Where its parts lie in a state of [`Model::program`].
    pub fn layout(&self) -> &Layout {
        &self.lowered.layout
    }

    /// The statement behind the step with this [`origin`](reglue_explore::Step::origin), or the send
    /// and then the receive. In [`Model::program`] a step's origin is its position.
    pub fn sites(&self, origin: usize) -> impl Iterator<Item = Site<'_>> {
        self.lowered.origins[origin].positions.iter().map(|position| {
            let instance = &self.layout().instances[position.instance];
            let class = &self.syntax.classes[instance.class];
            let machine = &class.machines[instance.machine];
            let transition = &machine.transitions[position.transition];
            Site {
                instance: position.instance,
                object: &self.syntax.objects[instance.object],
                class,
                machine,
                transition,
                transition_index: position.transition,
                statement: transition.statements.get(position.statement),
                statement_index: position.statement,
            }
        })
    }

    /// What one statement of the machine at this position in [`Layout::instances`] does to variables.
    ///
    /// A send sets, and a receive reads, one temporary for each value of its message, as an `Integer`.
    pub fn lower_statement(
        &self,
        instance: usize,
        statement: &Statement,
    ) -> Vec<reglue_explore::Statement> {
        self.layout().names(instance).body(statement, &[])
    }

    /// Whether the step with this origin is a send whose message is lost.
    pub fn loses_message(&self, origin: usize) -> bool {
        self.lowered.origins[origin].loses_message
    }

    /// The name and value of each variable, machine and queue in `state`.
    pub fn show(&self, state: &[i32]) -> Vec<(&str, String)> {
        let shown = self.parts(|_| true).into_iter();
        shown.map(|part| (self.name_of(part), self.value_of(part, state))).collect()
    }

    /// Each variable, machine and queue that differs between two states.
    pub fn changes(&self, before: &[i32], after: &[i32]) -> Vec<Change<'_>> {
        let change = |part: Var| Change {
            name: self.name_of(part),
            holds: &self.layout().holds[part.index()],
            old: self.value_of(part, before),
            new: self.value_of(part, after),
        };
        self.parts(|at| before[at] != after[at]).into_iter().map(change).collect()
    }

    /// The chosen variables, with each queue's length standing for the whole queue.
    fn parts(&self, chosen: impl Fn(usize) -> bool) -> Vec<Var> {
        let layout = self.layout();
        let mut parts: Vec<Var> = (0..layout.holds.len())
            .filter(|&at| chosen(at))
            .map(|at| match layout.holds[at] {
                Holds::Queue(queue) => layout.queues[queue].length,
                _ => Var(at as u32),
            })
            .collect();
        parts.dedup();
        parts
    }

    fn name_of(&self, part: Var) -> &str {
        match self.layout().holds[part.index()] {
            Holds::Queue(queue) => &self.layout().queues[queue].name,
            _ => &self.program().variables[part.index()].name,
        }
    }

    fn value_of(&self, part: Var, state: &[i32]) -> String {
        let (layout, value) = (self.layout(), state[part.index()]);
        match &layout.holds[part.index()] {
            Holds::Control(instance) => layout.instances[*instance].states[value as usize].clone(),
            Holds::Data(ty) => layout.show_value(ty, value),
            Holds::Queue(queue) => {
                let message = |place| self.message(&layout.queues[*queue], place, state);
                format!("[{}]", (0..value as usize).map(message).collect::<Vec<_>>().join(", "))
            }
        }
    }

    fn message(&self, queue: &Queue, place: usize, state: &[i32]) -> String {
        let at = |array: ArrayId| state[self.program().arrays[array.index()].first.index() + place];
        let values: Vec<String> = (self.syntax.channels[queue.channel].types.iter())
            .zip(&queue.values)
            .map(|(ty, &array)| self.layout().show_value(ty, at(array)))
            .collect();
        format!("{}({})", queue.signals[queue.signal.map_or(0, at) as usize], values.join(", "))
    }
}
