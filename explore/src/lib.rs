//! State-space search over one step program.
//!
//! A front end lowers its model to a [`Program`]. Then [`count`], [`find`], [`reach`] and [`build`] search it,
//! and the [`Interpreter`] steps through it.
//!
//! ```
//! use reglue_explore::*;
//!
//! let mut program = Program::default();
//! let x = program.add_variable("x", 0..=9, 0);
//! let body = vec![
//!     Statement::Require(Expr::binary(Binary::Lt, x, 9)),
//!     Statement::assign(x, Expr::binary(Binary::Add, x, 1)),
//! ];
//! let action = Action::new("up", [Part::Number(x.into())]);
//! program.steps.push(Step { origin: 0, from: Vec::new(), body, action });
//!
//! let (options, budget) = (Options::default(), reglue_base::Budget::default());
//! let counts = count(&program, &options, &budget)?.expect("no runtime error");
//! assert_eq!((counts.states, counts.transitions, counts.deadlocks), (10, 9, 1));
//!
//! let goal = Goal::state(Expr::binary(Binary::Eq, x, 2));
//! let trace = find(&program, &goal, &options, &budget)?.unwrap().trace.expect("reachable");
//! assert_eq!(trace.moves[1].label, "up(2)");
//! # Ok::<(), reglue_base::Error>(())
//! ```

mod backend;
mod cluster;
mod compile;
mod gpu;
mod interpreter;
mod network;
mod packed;
mod program;
pub mod random;
mod reduce;
mod search;
mod store;
mod trace;

pub use cluster::Cluster;
pub use gpu::{Device, DeviceKind, devices};
pub use interpreter::{Interpreter, Successor};
pub use program::{
    Action, Array, ArrayId, Binary, Expr, Fault, Part, Place, Program, Statement, Step, TableId,
    Temp, Unary, Var, Variable,
};
pub use reduce::reach;
pub use search::{
    Counts, Engine, Finding, Goal, Options, Searched, StateSpace, build, count, find,
};
pub use trace::{Change, Failure, ModelError, Move, Trace};
