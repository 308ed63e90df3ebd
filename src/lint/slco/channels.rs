//! Ports and channels that lead nowhere, and messages that lack a sender or a receiver.

use super::{named, unused};
use reglue_base::Diagnostic;
use reglue_slco::syntax::{
    Channel, ChannelKind, Class, End, Machine, Model, Name, Object, Role, Statement, StatementKind,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// A port and a signal, and whether it is sent there rather than received.
type Use<'a> = (&'a Name, &'a Name, bool);

pub(super) struct Wiring<'a> {
    channels: &'a [Channel],
    objects: FxHashMap<&'a Name, Vec<&'a Object>>,
    class_of: FxHashMap<&'a Name, &'a Name>,
    /// For an object and a port: its channel, and the other end of that.
    attached: FxHashMap<(&'a Name, &'a Name), (&'a Channel, &'a End)>,
    /// For a class and a use: the machines that have it.
    users: FxHashMap<(&'a Name, Use<'a>), Vec<&'a Name>>,
    /// Each class with each port that its statements name.
    used_ports: FxHashSet<(&'a Name, &'a Name)>,
}

fn use_of(statement: &Statement) -> Option<Use<'_>> {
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
            used_ports: FxHashSet::default(),
        };
        for object in &model.objects {
            wiring.objects.entry(&object.class).or_default().push(object);
        }
        for class in &model.classes {
            let ports = named(&class.machines, Role::Port);
            wiring.used_ports.extend(ports.into_iter().map(|port| (&class.name, port)));
            for machine in &class.machines {
                for found in machine.statements().filter_map(use_of) {
                    wiring.users.entry((&class.name, found)).or_default().push(&machine.name);
                }
            }
        }
        wiring
    }

    pub(super) fn objects_of(&self, class: &Class) -> &[&'a Object] {
        self.objects.get(&class.name).map_or(&[], Vec::as_slice)
    }

    pub(super) fn idle_channels(&self) -> impl Iterator<Item = Diagnostic> {
        let is_used =
            |end: &End| self.used_ports.contains(&(self.class_of[&end.object], &end.port));
        let idle = self.channels.iter().filter(move |it| !is_used(&it.from) && !is_used(&it.to));
        idle.map(|channel| unused("channel", &channel.name))
    }

    pub(super) fn idle_ports(&self, class: &Class) -> Vec<Diagnostic> {
        let objects = self.objects_of(class);
        let of_port = |port: &Name| {
            let loose = objects.iter().filter(|it| !self.attached.contains_key(&(&it.name, port)));
            let loose: Vec<String> = loose.map(|it| format!("`{}.{port}`", it.name)).collect();
            if !self.used_ports.contains(&(&class.name, port)) {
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
            let partners =
                self.users.get(&(self.class_of[&far.object], (&far.port, signal, !sends)));
            let is_other = |partner: &&Name| far.object != object.name || **partner != machine.name;
            if partners.into_iter().flatten().any(|partner| !is_joint || is_other(partner)) {
                return (None, false);
            }
            is_blocked &= is_joint || !sends;
            unanswered.get_or_insert((channel, far));
        }
        let warning = unanswered.map(|(channel, far)| {
            let verb = if sends { "receives" } else { "sends" };
            let message = format!("nothing {verb} `{signal}` on `{}`", channel.name);
            let offered = self.users.keys().filter(|(class, (port, _, other_sends))| {
                (*class, *port, *other_sends) == (self.class_of[&far.object], &far.port, !sends)
            });
            let mut signals: Vec<&str> = offered.map(|(_, (_, it, _))| &*it.text).collect();
            signals.retain(|other| *other != signal.text);
            signals.sort_unstable();
            far.port
                .at
                .mark(statement.at.warning(message), "the other end")
                .suggest(&signal.text, signals)
        });
        (warning, is_blocked)
    }
}
