//! Where each part of a model lies in the state of its step program.

use crate::lower::Names;
use crate::syntax::{Name, Type};
use reglue_explore::{ArrayId, Binary, Expr, Program, Var};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Where a model's variables, control states and buffers lie among the variables of its program.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// Every machine of every object, in the order of the text.
    pub instances: Vec<Instance>,
    /// One for each direction in which something is sent on a buffered channel.
    pub queues: Vec<Queue>,
    /// What each variable of the program holds.
    pub holds: Vec<Holds>,
    /// The model's strings, sorted; a state holds their positions. The first is the empty one.
    pub strings: Arc<[String]>,
    /// The variables of each object.
    pub shared: Vec<Slots>,
}

/// A state machine of one object.
#[derive(Clone, Debug)]
pub struct Instance {
    /// `object.machine`
    pub name: String,
    /// The position of its object in the model.
    pub object: usize,
    /// The position of that object's class in the model.
    pub class: usize,
    /// The position of its machine in that class.
    pub machine: usize,
    /// The variable that holds its control state.
    pub control: Var,
    /// The name of each value of `control`. The declared states come first, in the order of
    /// [`control_states`](crate::syntax::Machine::control_states); `A->B#2` is after the second
    /// statement of a transition, and `A->B(2)#2` the same in a second such transition from `A` to `B`.
    pub states: Vec<String>,
    /// Its own variables.
    pub own: Slots,
}

/// The messages on their way in one direction. The oldest is in place 0, and free places hold zeros.
#[derive(Clone, Debug)]
pub struct Queue {
    /// The channel's name, and for a two-way channel the port that it leads to.
    pub name: String,
    /// The position of its channel in the model.
    pub channel: usize,
    /// How many messages it holds.
    pub length: Var,
    /// The signals that are ever sent.
    pub signals: Vec<String>,
    /// Each message's position in `signals`, if there are several.
    pub signal: Option<ArrayId>,
    /// The messages' values, one array for each type of the channel.
    pub values: Vec<ArrayId>,
}

/// What a variable of the program holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Holds {
    /// The control state of the machine at this position in [`Layout::instances`].
    Control(usize),
    /// A variable of the model, or an element of one.
    Data(Type),
    /// Part of the queue at this position in [`Layout::queues`].
    Queue(usize),
}

/// Where a declared variable lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    /// In one variable of the program.
    Scalar(Var),
    /// In one of its arrays.
    Array(ArrayId),
}

impl Slot {
    pub(crate) fn length(self, program: &Program) -> Option<u32> {
        match self {
            Slot::Scalar(_) => None,
            Slot::Array(array) => Some(program.arrays[array.index()].length),
        }
    }
}

/// The place and type of each variable of one object or machine, by name.
pub type Slots = FxHashMap<String, (Slot, Type)>;

impl Layout {
    pub(crate) fn names(&self, instance: usize) -> Names<'_> {
        let instance = &self.instances[instance];
        Names { layout: self, slots: [&instance.own, &self.shared[instance.object]] }
    }

    /// A string that the model lacks gets a number that no variable holds.
    pub(crate) fn number_of_string(&self, text: &str) -> i32 {
        self.strings.binary_search_by(|known| known.as_str().cmp(text)).map_or(-1, |at| at as i32)
    }

    pub(crate) fn instance(&self, name: &Name) -> Option<&Instance> {
        self.instances.iter().find(|instance| instance.name == name.text)
    }

    pub(crate) fn in_state(&self, machine: &Name, state: &Name) -> Option<Expr> {
        let instance = self.instance(machine)?;
        let value = instance.states.iter().position(|known| *known == state.text)?;
        Some(Expr::binary(Binary::Eq, instance.control, value as i32))
    }

    /// A value of type `ty`, as SLCO writes it.
    pub fn show_value(&self, ty: &Type, value: i32) -> String {
        match ty {
            Type::Boolean => (value != 0).to_string(),
            Type::String => format!("\"{}\"", self.strings[value as usize]),
            _ => value.to_string(),
        }
    }
}
