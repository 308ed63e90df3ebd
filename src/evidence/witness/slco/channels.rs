//! The channels of a candidate, and the sends and receives on them.

use super::Machines;
use super::statements::parse;
use crate::evidence::witness::sketch::{Link, Sketch};
use crate::evidence::witness::{one_in, pick, pick_early};
use fastrand::Rng;
use reglue_lts::Term;
use reglue_slco::syntax::{Channel, ChannelKind, End, Name, Statement, StatementKind, Type};

const ONE_PLACE: ChannelKind = ChannelKind::Buffered { capacity: 1, lossy: false };

/// What a channel might carry.
#[derive(Clone)]
pub(super) struct Message {
    pub(super) channel: String,
    pub(super) signal: String,
    /// As written, with `_` for any.
    pub(super) values: Vec<String>,
    kind: ChannelKind,
}

impl Message {
    /// The message of a label such as `comm(c, M, 1)`.
    pub(super) fn of_label(label: &Term) -> Option<Self> {
        let Term::Node(step, arguments) = label else { return None };
        let kind = match step.as_str() {
            "comm" => ChannelKind::Synchronous,
            "send" | "receive" => ONE_PLACE,
            _ => return None,
        };
        let mut texts = arguments.iter().map(Term::to_string).filter(|text| !text.ends_with("..."));
        let mut name =
            |usual: &str| texts.next().filter(|text| text != "_").unwrap_or(usual.into());
        Some(Message { channel: name("c"), signal: name("M"), values: texts.collect(), kind })
    }

    pub(super) fn types(&self) -> Vec<Type> {
        let is_boolean = |value: &str| matches!(value, "true" | "false");
        let type_of = |value| if is_boolean(value) { Type::Boolean } else { Type::Integer };
        self.values.iter().map(String::as_str).map(type_of).collect()
    }
}

impl Machines<'_> {
    /// One that the property names, if it names any; on `channel` if that is given.
    pub(super) fn message(&self, channel: Option<&str>, rng: &mut Rng) -> Message {
        let named = self.messages.iter().filter(|it| channel.is_none_or(|name| name == it.channel));
        let named = rng.choice(named.collect::<Vec<_>>()).filter(|_| !one_in(rng, 8));
        named.cloned().unwrap_or_else(|| Message {
            channel: channel.unwrap_or(*pick_early(rng, &["c", "d"])).into(),
            signal: (*pick_early(rng, &["M", "M", "N"])).into(),
            values: vec!["_".into(); rng.usize(..2)],
            kind: *pick_early(rng, &[ChannelKind::Synchronous, ONE_PLACE]),
        })
    }

    /// What a part sends for one value of a message.
    pub(super) fn sent(&self, part: usize, written: Option<&String>, rng: &mut Rng) -> String {
        match written {
            Some(value) if value != "_" && !one_in(rng, 4) => value.clone(),
            _ if one_in(rng, 4) => self.variable(part, false, rng),
            _ => self.number(rng).to_string(),
        }
    }

    /// Adds a send and its receive, on a channel that is new or that the sketch has.
    pub(super) fn add_exchange(&self, sketch: &mut Sketch, part: usize, rng: &mut Rng) {
        let message = self.message(None, rng);
        let old = sketch.channels().find(|channel| channel.name.text == message.channel).cloned();
        let channel = old.unwrap_or_else(|| {
            let port = Name::new(format!("{}Out", message.channel));
            self.add_channel(sketch, &message, (part, port), true, rng)
        });
        for sends in [true, false] {
            self.add_use(sketch, &channel, &message, sends, rng);
        }
    }

    /// Gives a send or receive of a pattern a channel and a partner, unless its port has a channel.
    pub(super) fn connect(
        &self,
        sketch: &mut Sketch,
        part: usize,
        used: &Statement,
        rng: &mut Rng,
    ) {
        let (sends, signal, count, port) = match &used.kind {
            StatementKind::Send { signal, arguments, port } => {
                (true, signal, arguments.len(), port)
            }
            StatementKind::Receive { signal, arguments, port, .. } => {
                (false, signal, arguments.len(), port)
            }
            _ => return,
        };
        let end = End { object: Name::new(&self.cast[part].object), port: port.clone() };
        if sketch.channels().any(|channel| channel.from == end || channel.to == end) {
            return;
        }
        let mut message = Message { signal: signal.text.clone(), ..self.message(None, rng) };
        message.values.resize(count, "_".into());
        if sketch.channels().any(|channel| channel.name.text == message.channel) {
            message.channel += &sketch.links.len().to_string();
        }
        let channel = self.add_channel(sketch, &message, (part, end.port), sends, rng);
        self.add_use(sketch, &channel, &message, !sends, rng);
    }

    /// A channel with one end at a port of a part, which `sends` there or else receives.
    fn add_channel(
        &self,
        sketch: &mut Sketch,
        message: &Message,
        (part, port): (usize, Name),
        sends: bool,
        rng: &mut Rng,
    ) -> Channel {
        let (near, mut others) = (&self.cast[part].object, self.objects());
        others.retain(|object| object != near);
        let far_port = format!("{}{}", message.channel, if sends { "In" } else { "Out" });
        let far = End { object: Name::new(pick(rng, &others)), port: Name::new(far_port) };
        let near = End { object: Name::new(near), port };
        let (from, to) = if sends { (near, far) } else { (far, near) };
        let (name, types) = (Name::new(&message.channel), message.types());
        let two_way = message.kind == ChannelKind::Synchronous;
        let channel = Channel { name, types, kind: message.kind, two_way, from, to };
        sketch.links.push(Link::Channel(channel.clone()));
        channel
    }

    fn add_use(
        &self,
        sketch: &mut Sketch,
        channel: &Channel,
        message: &Message,
        sends: bool,
        rng: &mut Rng,
    ) {
        let End { object, port } = if sends { &channel.from } else { &channel.to };
        let part = *pick_early(rng, &self.parts_of(&object.text));
        let argument = |position| match sends {
            true => self.sent(part, message.values.get(position), rng),
            false => self.variable(part, rng.bool(), rng),
        };
        let arguments = (0..channel.types.len()).map(argument).collect::<Vec<_>>().join(", ");
        let (verb, way) = if sends { ("send", "to") } else { ("receive", "from") };
        let text = format!("{verb} {}({arguments}) {way} {port}", message.signal);
        sketch.parts[part].attach(parse(&text), rng);
    }
}
