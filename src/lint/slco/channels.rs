//! Ports and channels that lead nowhere, and messages that lack a sender or a receiver.

use super::unused;
use reglue_base::Diagnostic;
use reglue_slco::syntax::{
    Channel, ChannelKind, Class, End, Machine, Model, Name, Object, Statement, StatementKind,
};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// A class and a port, and whether signals are sent there rather than received.
type Use<'a> = (&'a Name, &'a Name, bool);

/// Among more signals than these, none is suggested for a misspelt one.
const MOST_COMPARED: usize = 100;

pub(super) struct Wiring<'a> {
    channels: &'a [Channel],
    objects: FxHashMap<&'a Name, Vec<&'a Object>>,
    class_of: FxHashMap<&'a Name, &'a Name>,
    /// For an object and a port: its channel, and the other end of that.
    attached: FxHashMap<(&'a Name, &'a Name), (&'a Channel, &'a End)>,
    /// For each use, its signals, each with the machines that have it.
    users: FxHashMap<Use<'a>, BTreeMap<&'a str, Vec<&'a Name>>>,
}

/// The port and the signal, and whether it is sent.
fn use_of(statement: &Statement) -> Option<(&Name, &Name, bool)> {
    match &statement.kind {
        StatementKind::Send { signal, port, .. } => Some((port, signal, true)),
        StatementKind::Receive { signal, port, .. } => Some((port, signal, false)),
        _ => None,
    }
}

impl<'a> Wiring<'a> {
    pub(super) fn new(model: &'a Model) -> Self {
        let ends = model.channels.iter().flat_map(|channel| {
            [(&channel.from, &channel.to), (&channel.to, &channel.from)]
                .map(|(near, far)| ((&near.object, &near.port), (channel, far)))
        });
        let mut wiring = Wiring {
            channels: &model.channels,
            objects: FxHashMap::default(),
            class_of: model.objects.iter().map(|object| (&object.name, &object.class)).collect(),
            attached: ends.collect(),
            users: FxHashMap::default(),
        };
        for object in &model.objects {
            wiring.objects.entry(&object.class).or_default().push(object);
        }
        for class in &model.classes {
            for machine in &class.machines {
                for (port, signal, sends) in machine.statements().filter_map(use_of) {
                    let signals = wiring.users.entry((&class.name, port, sends)).or_default();
                    signals.entry(&signal.text).or_default().push(&machine.name);
                }
            }
        }
        wiring
    }

    pub(super) fn objects_of(&self, class: &Class) -> &[&'a Object] {
        self.objects.get(&class.name).map_or(&[], Vec::as_slice)
    }

    fn uses(&self, class: &Name, port: &Name) -> bool {
        [true, false].into_iter().any(|sends| self.users.contains_key(&(class, port, sends)))
    }

    pub(super) fn idle_channels(&self) -> impl Iterator<Item = Diagnostic> {
        let is_used = |end: &End| self.uses(self.class_of[&end.object], &end.port);
        let idle = self.channels.iter().filter(move |it| !is_used(&it.from) && !is_used(&it.to));
        idle.map(|channel| unused("channel", &channel.name))
    }

    pub(super) fn idle_ports(&self, class: &Class) -> Vec<Diagnostic> {
        let objects = self.objects_of(class);
        let of_port = |port: &Name| {
            let loose = objects.iter().filter(|it| !self.attached.contains_key(&(&it.name, port)));
            let loose: Vec<String> = loose.map(|it| format!("`{}.{port}`", it.name)).collect();
            if !self.uses(&class.name, port) {
                return (loose.len() == objects.len()).then(|| unused("port", port));
            }
            (!loose.is_empty()).then(|| {
                let warning =
                    port.at.warning(format!("no channel is connected to {}", loose.join(", ")));
                warning.help("a send or receive there is never ready")
            })
        };
        class.ports.iter().filter_map(of_port).collect()
    }

    /// A warning if a send or receive has no counterpart in any object, and whether it then never fires.
    ///
    /// One object of several may well lack a counterpart. A port without a channel has its own warning,
    /// and so has a use against the direction of a channel.
    pub(super) fn unmatched(
        &self,
        class: &Class,
        machine: &Machine,
        statement: &Statement,
    ) -> (Option<Diagnostic>, bool) {
        let Some((port, signal, sends)) = use_of(statement) else { return (None, false) };
        let objects = self.objects_of(class);
        let (mut unanswered, mut is_blocked) = (None, !objects.is_empty());
        for object in objects {
            let Some(&(channel, far)) = self.attached.get(&(&object.name, port)) else { continue };
            if !channel.two_way && sends != (*far == channel.to) {
                continue;
            }
            let is_joint = channel.kind == ChannelKind::Synchronous;
            let signals = self.users.get(&(self.class_of[&far.object], &far.port, !sends));
            let partners = signals.and_then(|signals| signals.get(&*signal.text));
            let is_other = |partner: &&Name| far.object != object.name || **partner != machine.name;
            if partners.into_iter().flatten().any(|partner| !is_joint || is_other(partner)) {
                return (None, false);
            }
            is_blocked &= is_joint || !sends;
            unanswered.get_or_insert((channel, far, signals));
        }
        let warning = unanswered.map(|(channel, far, signals)| {
            let verb = if sends { "receives" } else { "sends" };
            let message = format!("nothing {verb} `{signal}` on `{}`", channel.name);
            let signals = signals.filter(|signals| signals.len() <= MOST_COMPARED).into_iter();
            let signals = signals.flat_map(|it| it.keys().copied()).filter(|it| *it != signal.text);
            far.port
                .at
                .mark(statement.at.warning(message), "the other end")
                .suggest(&signal.text, signals)
        });
        (warning, is_blocked)
    }
}
