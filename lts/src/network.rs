//! Networks: processes, and the laws by which their actions fire together.

use crate::{Label, Lts};

/// One component of a [`Network`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Process {
    /// What messages call it.
    pub name: String,
    /// Its behaviour.
    pub lts: Lts,
}

/// Actions of distinct processes that fire together, as one step.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Law {
    /// The index of each process that takes part, in rising order, with one of its own labels; never `tau`.
    pub participants: Vec<(usize, Label)>,
    /// The label of the joint step.
    pub result: String,
}

/// Processes under laws. An action in no law never fires; `tau` always fires alone.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Network {
    /// The components.
    pub processes: Vec<Process>,
    /// How their actions fire.
    pub laws: Vec<Law>,
}

impl From<Process> for Network {
    /// The network in which each action of one process fires alone, under its own name.
    fn from(process: Process) -> Self {
        let laws = (process.lts.labels().iter())
            .filter(|&(label, _)| label != Label::TAU)
            .map(|(label, name)| Law { participants: vec![(0, label)], result: name.to_owned() })
            .collect();
        Network { processes: vec![process], laws }
    }
}
