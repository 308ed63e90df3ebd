//! State-space search over one step program.

mod interpreter;
mod network;
mod program;
mod trace;

pub use interpreter::{Interpreter, Successor};
pub use program::{
    Action, Array, ArrayId, Binary, Expr, Fault, Part, Place, Program, Statement, Step, TableId,
    Temp, Unary, Var, Variable,
};
pub use trace::{Change, Failure, ModelError, Move, Trace};
