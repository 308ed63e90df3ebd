//! Lowers a checked tree to the step program. This defines what SLCO means.

mod expr;
mod state;
mod steps;

pub(crate) use expr::{Names, constant};

use crate::layout::Layout;
use crate::syntax::{self, End, Name, StatementKind};
use reglue_base::Diagnostic;
use reglue_explore::{Binary, Expr, Program};
use rustc_hash::FxHashMap;

/// A model's program, and the way back from it.
#[derive(Clone, Debug)]
pub(crate) struct Lowered {
    pub(crate) program: Program,
    pub(crate) layout: Layout,
    /// By [`Step::origin`](reglue_explore::Step::origin).
    pub(crate) origins: Vec<StepOrigin>,
}

#[derive(Clone, Debug)]
pub(crate) struct StepOrigin {
    /// One statement, or a send and then its receive.
    pub(crate) positions: Vec<Position>,
    pub(crate) loses_message: bool,
}

/// A statement of a machine of an object. An empty transition has a statement 0 too.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Position {
    pub(crate) instance: usize,
    pub(crate) transition: usize,
    pub(crate) statement: usize,
}

/// A statement, between two values of its machine's control variable.
struct Edge<'a> {
    position: Position,
    source: i32,
    target: i32,
    /// Only the first statement of a transition competes.
    priority: Option<i32>,
    statement: Option<&'a syntax::Statement>,
    /// The lane on which it sends or receives, if its port has one.
    lane: Option<usize>,
}

impl Edge<'_> {
    fn signal(&self) -> Option<&Name> {
        match &self.statement?.kind {
            StatementKind::Send { signal, .. } | StatementKind::Receive { signal, .. } => {
                Some(signal)
            }
            _ => None,
        }
    }

    fn sends(&self) -> bool {
        self.statement.is_some_and(|statement| matches!(statement.kind, StatementKind::Send { .. }))
    }
}

/// One direction of a channel.
struct Lane<'a> {
    channel: usize,
    from: &'a End,
    to: &'a End,
    /// Its position in [`Layout::queues`], if the channel is buffered.
    queue: Option<usize>,
}

struct Lowering<'a> {
    model: &'a syntax::Model,
    program: Program,
    layout: Layout,
    lanes: Vec<Lane<'a>>,
    edges: Vec<Edge<'a>>,
}

pub(crate) fn lower(model: &syntax::Model) -> Result<Lowered, Diagnostic> {
    let mut lanes = Vec::new();
    for (channel, syntax::Channel { from, to, two_way, .. }) in model.channels.iter().enumerate() {
        lanes.push(Lane { channel, from, to, queue: None });
        lanes.extend(two_way.then_some(Lane { channel, from: to, to: from, queue: None }));
    }
    let (program, layout) = Default::default();
    let mut lowering = Lowering { model, program, layout, lanes, edges: Vec::new() };
    lowering.lay_out()?;
    let (steps, origins) = steps::lower(&lowering)?;
    let ended = lowering.ended();
    Ok(Lowered {
        program: Program { steps, ended, ..lowering.program },
        layout: lowering.layout,
        origins,
    })
}

/// The most variables, and the most statements, that a program may have.
const MAX_SIZE: usize = 1 << 21;

impl Lowering<'_> {
    fn refuse_beyond_limit(&self, size: usize, of: &str) -> Result<(), Diagnostic> {
        let refusal =
            || self.model.name.at.error(format!("this model needs more than {MAX_SIZE} {of}"));
        if size > MAX_SIZE { Err(refusal()) } else { Ok(()) }
    }

    fn names(&self, edge: &Edge) -> Names<'_> {
        self.layout.names(edge.position.instance)
    }

    /// Whether every machine is in a final state.
    fn ended(&self) -> Expr {
        let mut all = Vec::new();
        for instance in &self.layout.instances {
            let machine = &self.model.classes[instance.class].machines[instance.machine];
            if machine.finals.is_empty() {
                return Expr::FALSE;
            }
            let numbers: FxHashMap<&Name, i32> =
                machine.control_states().into_iter().zip(0..).collect();
            let is_in = |state| Expr::binary(Binary::Eq, instance.control, numbers[state]);
            all.push(Expr::any(machine.finals.iter().map(is_in)));
        }
        if all.is_empty() { Expr::FALSE } else { Expr::all(all) }
    }
}
