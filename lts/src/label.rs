//! Action labels, interned.

use rustc_hash::FxHashMap;
use std::sync::Arc;

/// An index into [`Labels`].
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    bytemuck::Pod,
    bytemuck::Zeroable,
)]
#[repr(transparent)]
pub struct Label(pub u32);

impl Label {
    /// The silent label, in every table.
    pub const TAU: Label = Label(0);

    /// The position in the table.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The names of a system's labels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Labels {
    names: Vec<Arc<str>>,
    by_name: FxHashMap<Arc<str>, Label>,
}

impl Labels {
    /// The name of [`Label::TAU`].
    pub const TAU: &'static str = "tau";

    /// The label with this name, added if it is new.
    pub fn intern(&mut self, name: &str) -> Label {
        self.find(name).unwrap_or_else(|| {
            let label = Label(self.names.len() as u32);
            let name = Arc::<str>::from(name);
            self.by_name.insert(name.clone(), label);
            self.names.push(name);
            label
        })
    }

    /// The label with this name.
    pub fn find(&self, name: &str) -> Option<Label> {
        self.by_name.get(name).copied()
    }

    /// The name of a label.
    pub fn name(&self, label: Label) -> &str {
        &self.names[label.index()]
    }

    /// How many labels there are, the silent one included.
    pub fn count(&self) -> usize {
        self.names.len()
    }

    /// Every label with its name, in order.
    pub fn iter(&self) -> impl Iterator<Item = (Label, &str)> {
        (0..).map(Label).zip(self.names.iter().map(|name| &**name))
    }
}

impl Default for Labels {
    fn default() -> Self {
        let mut labels = Labels { names: Vec::new(), by_name: FxHashMap::default() };
        labels.intern(Self::TAU);
        labels
    }
}
