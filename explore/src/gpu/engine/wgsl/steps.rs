//! Writes a job's steps and conditions as the WGSL function `examine`, which judges one state.

use super::fields::{Target, unsigned};
use super::values::{Known, Named, Number, Truth, Value};
use crate::backend::Backend;
use crate::packed::Layout;
use crate::program::{Expr, Program, Statement, Step, Var};
use crate::search::Job;
use reglue_base::Limit;
use std::collections::BTreeMap;
use std::fmt::{Arguments, Write};

/// WGSL lets blocks nest 127 deep, and a choice takes a loop.
const MOST_CHOICES: usize = 100;

/// A job in WGSL, for one layout.
///
/// A labelled record holds, in 32-bit words after the target: the position of the source, the step,
/// a count of the source's earlier records, and the values in the label. A predicate that holds
/// gives a record too, as a step beyond the program's that changes nothing.
pub(crate) struct Steps {
    pub(super) code: String,
    /// The program's tables, one after the other.
    pub(crate) tables: Vec<i32>,
    /// The 64-bit words of a record.
    pub(crate) record: usize,
}

/// The code so far, and what is known at its end.
pub(super) struct Writer<'a> {
    pub(super) program: &'a Program,
    pub(super) layout: &'a Layout,
    pub(super) table_starts: Vec<usize>,
    labelled: bool,
    code: String,
    names: u32,
    pub(super) stores: Vec<(Target, Number)>,
    pub(super) temps: Vec<Number>,
    /// Whether evaluation has come this far, and whether it has met a fault that is not yet raised.
    pub(super) reached: Truth,
    pub(super) faulty: Truth,
}

impl Steps {
    /// The words of a labelled record before the values.
    pub(crate) const TAGS: usize = 3;

    pub(crate) fn new(job: &Job<'_>, layout: &Layout, labelled: bool) -> Result<Self, Limit> {
        let (program, mut tables, mut table_starts) = (job.program, Vec::new(), Vec::new());
        for table in &program.tables {
            table_starts.push(tables.len());
            tables.extend_from_slice(table);
        }
        let mut writer = Writer {
            program,
            layout,
            table_starts,
            labelled,
            code: String::new(),
            names: 0,
            stores: Vec::new(),
            temps: Vec::new(),
            reached: Known(true),
            faulty: Known(false),
        };
        for (number, step) in program.steps.iter().enumerate() {
            writer.step(number, step)?;
        }
        writer.examine(job);
        let values = program.steps.iter().map(|step| step.action.values().count()).max();
        let tags = if labelled { Self::TAGS + values.unwrap_or(0) } else { 0 };
        Ok(Steps { code: writer.code, tables, record: layout.words() + tags.div_ceil(2) })
    }
}

impl Writer<'_> {
    pub(super) fn line(&mut self, text: Arguments<'_>) {
        writeln!(self.code, "{text}").expect("a string takes any text");
    }

    pub(super) fn name<T>(&mut self, value: Arguments<'_>) -> Value<T> {
        self.names += 1;
        let name = self.names;
        self.line(format_args!("let v{name} = {value};"));
        Named(name)
    }

    fn examine(&mut self, job: &Job<'_>) {
        self.stores.clear();
        self.line(format_args!("fn examine() {{"));
        let goal = self.condition(&job.goal.state);
        self.line(format_args!("stop_if({goal});"));
        self.dispatch();
        let stuck: Truth = self.name(format_args!("(fired == 0u) & (raised == 0u)"));
        self.line(format_args!("if {stuck} {{"));
        let (goal, ended) = (self.condition(&job.goal.stuck), self.condition(&job.program.ended));
        self.line(format_args!("stop_if({goal});"));
        self.line(format_args!("if !{ended} {{ atomicAdd(&control.deadlocks, 1u); }} }}"));
        for (number, predicate) in (self.program.steps.len()..).zip(job.predicates) {
            let holds = self.condition(predicate);
            if self.labelled {
                self.line(format_args!("if {holds} {{"));
                self.record(number, &[]);
                self.line(format_args!("finish(); }}"));
            }
        }
        self.line(format_args!("}}"));
    }

    /// Calls the steps in layers, each with at most one step from each state of a machine. The
    /// threads of a warp part ways within a layer, and then put their successors out together.
    fn dispatch(&mut self) {
        let mut layers: BTreeMap<(Var, usize), Vec<(i32, usize)>> = BTreeMap::new();
        let mut depths: BTreeMap<(Var, i32), usize> = BTreeMap::new();
        for (number, step) in self.program.steps.iter().enumerate() {
            let Some(&(control, value)) = step.from.first() else {
                self.line(format_args!("step{number}(); finish();"));
                continue;
            };
            let depth = depths.entry((control, value)).or_default();
            layers.entry((control, *depth)).or_default().push((value, number));
            *depth += 1;
        }
        for ((control, _), steps) in layers {
            let current = self.read(Target::Variable(control));
            self.line(format_args!("switch {current} {{"));
            for (value, number) in steps {
                self.line(format_args!("case {value} {{ step{number}(); }}"));
            }
            self.line(format_args!("default {{}} }} finish();"));
        }
    }

    fn condition(&mut self, condition: &Expr) -> Truth {
        let holds = self.truth(condition);
        self.settle();
        holds
    }

    /// Raises the faults met so far.
    fn settle(&mut self) {
        let faulty = std::mem::replace(&mut self.faulty, Known(false));
        if faulty != Known(false) {
            self.line(format_args!("stop_if({faulty});"));
        }
    }

    fn step(&mut self, number: usize, step: &Step) -> Result<(), Limit> {
        self.stores.clear();
        self.temps = vec![Known(0); step.free_temp().index()];
        self.line(format_args!("fn step{number}() {{"));
        for &(control, value) in step.from.iter().skip(1) {
            let there = self.holds(control, value);
            self.line(format_args!("if !{there} {{ return; }}"));
        }
        let mut loops = 0;
        for statement in &step.body {
            if let Statement::Choose { temp, from, to } = statement {
                self.temps[temp.index()] = self.open_loop(from, to);
                loops += 1;
                continue;
            }
            self.execute(statement);
            let onward = std::mem::replace(&mut self.reached, Known(true));
            if onward != Known(true) {
                self.settle();
                let leave = if loops == 0 { "return" } else { "continue" };
                self.line(format_args!("if !{onward} {{ {leave}; }}"));
            }
        }
        if loops > MOST_CHOICES {
            let clause = format!("on a GPU, a step makes at most {MOST_CHOICES} choices");
            return Err(Limit::Size(clause));
        }
        let values: Vec<Number> = step.action.parts().filter_map(|part| self.show(part)).collect();
        self.record(number, &values);
        let finish = if loops == 0 { "" } else { "finish();" };
        self.line(format_args!("{finish}{}", "}".repeat(loops + 1)));
        Ok(())
    }

    fn open_loop(&mut self, from: &Expr, to: &Expr) -> Number {
        let (from, to) = (self.number(from), self.number(to));
        self.settle();
        self.line(format_args!(
            "for (var choice = {from}; (choice < {to}) & (raised == 0u); choice++) {{"
        ));
        self.name(format_args!("choice"))
    }

    fn record(&mut self, step: usize, values: &[Number]) {
        self.line(format_args!("begin();"));
        self.put_stores();
        self.settle();
        if self.labelled {
            let mut tags = vec!["position".into(), format!("{step}u"), "fired".into()];
            tags.extend(values.iter().copied().map(unsigned));
            for (word, pair) in (self.layout.words()..).zip(tags.chunks(2)) {
                self.line(format_args!("put({word}u, Word(~0u), Word({}));", pair.join(", ")));
            }
        }
        self.line(format_args!("fired++;"));
    }
}
