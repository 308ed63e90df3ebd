//! Lays out the state: variables, control states and buffers.

use super::expr::initial_value;
use super::{Edge, Lowering, Position};
use crate::layout::{Holds, Instance, Queue, Slot, Slots};
use crate::syntax::{ChannelKind, Expr, Initial, Machine, Name, Type, Variable};
use reglue_base::Diagnostic;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

/// The lane of each object and port, for sends (`true`) and for receives.
type Ports<'a> = FxHashMap<(&'a Name, &'a Name, bool), usize>;

impl<'a> Lowering<'a> {
    pub(super) fn lay_out(&mut self) -> Result<(), Diagnostic> {
        let model = self.model;
        self.layout.strings = self.strings().into_iter().collect();
        let mut ports = Ports::default();
        for (number, lane) in self.lanes.iter().enumerate() {
            ports.insert((&lane.from.object, &lane.from.port, true), number);
            ports.insert((&lane.to.object, &lane.to.port, false), number);
        }
        let classes: FxHashMap<&Name, usize> =
            model.classes.iter().map(|c| &c.name).zip(0..).collect();
        for (object, declaration) in model.objects.iter().enumerate() {
            let class = classes[&declaration.class];
            let variables = &model.classes[class].variables;
            let shared =
                self.variables(&declaration.name.text, variables, &declaration.initials)?;
            self.layout.shared.push(shared);
            for (machine, syntax) in model.classes[class].machines.iter().enumerate() {
                let name = format!("{}.{}", declaration.name, syntax.name);
                let states = self.control_graph(syntax, &declaration.name, &ports);
                self.refuse_beyond_limit(
                    self.edges.len() + self.layout.instances.len(),
                    "statements",
                )?;
                let control = self.program.add_variable(&name, 0..=states.len() as i32 - 1, 0);
                self.note(Holds::Control(self.layout.instances.len()));
                let own = self.variables(&name, &syntax.variables, &[])?;
                self.layout.instances.push(Instance {
                    name,
                    object,
                    class,
                    machine,
                    control,
                    states,
                    own,
                });
            }
        }
        self.queues()
    }

    fn strings(&self) -> BTreeSet<String> {
        let mut strings = BTreeSet::from([String::new()]);
        self.model.walk(&mut |expr| {
            if let Expr::Text(text) = expr {
                strings.insert(text.clone());
            }
        });
        strings
    }

    /// Records what the variables added since the last call hold.
    fn note(&mut self, holds: Holds) {
        self.layout.holds.resize(self.program.variables.len(), holds);
    }

    fn range(&self, ty: &Type) -> RangeInclusive<i32> {
        match ty {
            Type::Byte => 0..=255,
            Type::Boolean => 0..=1,
            Type::String => 0..=self.layout.strings.len() as i32 - 1,
            Type::Integer | Type::Hole(_) => i32::MIN..=i32::MAX,
        }
    }

    fn variables(
        &mut self,
        owner: &str,
        variables: &[Variable],
        overrides: &[(Name, Initial)],
    ) -> Result<Slots, Diagnostic> {
        let overrides: FxHashMap<_, _> =
            overrides.iter().map(|(name, value)| (name, value)).collect();
        let mut slots = Slots::default();
        for Variable { name, ty, length, initial } in variables {
            let given =
                overrides.get(name).copied().or(initial.as_ref()).map_or(&[][..], Initial::values);
            let (path, range) = (format!("{owner}.{name}"), self.range(ty));
            let start = |index: u32| initial_value(&self.layout, ty, given.get(index as usize));
            let slot = match *length {
                None => Slot::Scalar(self.program.add_variable(path, range, start(0))),
                Some(length) => {
                    Slot::Array(self.program.add_array(path, range, (0..length).map(start)))
                }
            };
            self.note(Holds::Data(ty.clone()));
            self.refuse_beyond_limit(self.program.variables.len(), "values in its state")?;
            slots.insert(name.text.clone(), (slot, ty.clone()));
        }
        Ok(slots)
    }

    /// Adds the edges of the next instance, and returns the names of its control states.
    fn control_graph(&mut self, machine: &'a Machine, object: &Name, ports: &Ports) -> Vec<String> {
        let declared = machine.control_states();
        let numbers: FxHashMap<&Name, i32> = declared.iter().copied().zip(0..).collect();
        let mut states: Vec<String> = declared.iter().map(|state| state.text.clone()).collect();
        let instance = self.layout.instances.len();
        let mut long_transitions = FxHashMap::default();
        for (number, transition) in machine.transitions.iter().enumerate() {
            let (first, last) = (&transition.source, &transition.target);
            let (mut source, steps) = (numbers[first], transition.statements.len().max(1));
            let count = long_transitions.entry((first, last)).or_insert(0);
            *count += usize::from(steps > 1);
            let which = if *count > 1 { format!("({count})") } else { String::new() };
            for step in 0..steps {
                let target = if step + 1 == steps {
                    numbers[last]
                } else {
                    states.push(format!("{first}->{last}{which}#{}", step + 1));
                    states.len() as i32 - 1
                };
                let mut edge = Edge {
                    position: Position { instance, transition: number, statement: step },
                    source: std::mem::replace(&mut source, target),
                    target,
                    priority: (step == 0).then_some(transition.priority),
                    statement: transition.statements.get(step),
                    lane: None,
                };
                let port = edge.statement.and_then(|statement| statement.port());
                edge.lane = port.and_then(|port| ports.get(&(object, port, edge.sends())).copied());
                self.edges.push(edge);
            }
        }
        states
    }

    fn queues(&mut self) -> Result<(), Diagnostic> {
        let mut sent = vec![BTreeSet::new(); self.lanes.len()];
        for edge in self.edges.iter().filter(|edge| edge.sends()) {
            if let (Some(lane), Some(signal)) = (edge.lane, edge.signal()) {
                sent[lane].insert(signal.text.clone());
            }
        }
        for (lane, signals) in sent.into_iter().enumerate() {
            let (channel, to) = (self.lanes[lane].channel, self.lanes[lane].to);
            let declaration = &self.model.channels[channel];
            let ChannelKind::Buffered { capacity, .. } = declaration.kind else { continue };
            if signals.is_empty() {
                continue;
            }
            let size = self.program.variables.len() + capacity as usize * declaration.types.len();
            self.refuse_beyond_limit(size, "values in its state")?;
            let name = &declaration.name;
            let name =
                if declaration.two_way { format!("{name}->{to}") } else { name.text.clone() };
            let zeros = || std::iter::repeat_n(0, capacity as usize);
            let length =
                self.program.add_variable(format!("{name}.length"), 0..=capacity as i32, 0);
            let last = signals.len() as i32 - 1;
            let signal = (last > 0)
                .then(|| self.program.add_array(format!("{name}.signal"), 0..=last, zeros()));
            let mut values = Vec::new();
            for (ty, number) in declaration.types.iter().zip(1..) {
                let range = self.range(ty);
                values.push(self.program.add_array(
                    format!("{name}.value{number}"),
                    range,
                    zeros(),
                ));
            }
            self.lanes[lane].queue = Some(self.layout.queues.len());
            self.note(Holds::Queue(self.layout.queues.len()));
            let signals = signals.into_iter().collect();
            self.layout.queues.push(Queue { name, channel, length, signals, signal, values });
        }
        Ok(())
    }
}
