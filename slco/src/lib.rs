//! SLCO models: their syntax, their checks, and their meaning as a step program.
//!
//! ```
//! use reglue_base::Source;
//! use reglue_explore::Interpreter;
//!
//! let text = "model M {
//!   classes C { variables Byte x := 255 state machines S { initial A transitions A -> A { x := x + 1 } } }
//!   objects c : C()
//! }";
//! let model = reglue_slco::Model::parse(&Source::new("m.slco", text))?;
//! let start = model.program().initial();
//! let mut next = start.clone();
//! Interpreter::new(model.program()).successors(&start).unwrap()[0].apply(&mut next);
//! let change = &model.changes(&start, &next)[0];
//! assert_eq!((change.name, &*change.old, &*change.new), ("c.x", "255", "0"));
//! # Ok::<(), reglue_base::Error>(())
//! ```

mod check;
mod layout;
mod lower;
mod model;
mod passes;
mod predicate;
mod prove;
pub mod random;
mod scope;
pub mod syntax;

pub use layout::{Holds, Instance, Layout, Queue, Slot, Slots};
pub use model::{Change, Model, Site};
pub use passes::{Likeness, Pass, same_steps};
pub use predicate::Predicate;
pub use prove::Access;
pub use scope::{Scope, Visible};
