//! Families of systems that grow with one number, among them the worst cases of partition refinement.

use reglue::{Lts, Network};
use reglue_lts::{Law, LtsBuilder, Process, State};
use std::collections::HashMap;

/// A network in which `!x` and `?x` meet in a silent step, and any other action fires alone.
#[derive(Default)]
struct Handshakes(Vec<Process>);

impl Handshakes {
    /// Each step is `source action target`, and the first one starts in the initial state.
    fn add(&mut self, steps: &[String]) {
        let (mut numbers, mut builder) = (HashMap::new(), LtsBuilder::default());
        for step in steps {
            let words: Vec<&str> = step.split(' ').collect();
            let [source, target] = [words[0], words[2]].map(|name| {
                let next = numbers.len() as State;
                *numbers.entry(name).or_insert(next)
            });
            builder.add(source, words[1], target);
        }
        self.0.push(Process { name: format!("p{}", self.0.len()), lts: builder.build(0) });
    }

    fn network(self) -> Network {
        let actions = || {
            let processes = self.0.iter().enumerate();
            processes.flat_map(|(number, process)| {
                process
                    .lts
                    .labels()
                    .iter()
                    .skip(1)
                    .map(move |(label, name)| (name, (number, label)))
            })
        };
        let receivers: HashMap<&str, _> = actions()
            .filter_map(|(name, action)| Some((name.strip_prefix('?')?, action)))
            .collect();
        let laws = actions().filter(|(name, _)| !name.starts_with('?')).map(|(name, action)| {
            match name.strip_prefix('!') {
                Some(message) => {
                    let partner = receivers[message];
                    Law {
                        participants: vec![action.min(partner), action.max(partner)],
                        result: "tau".into(),
                    }
                }
                None => Law { participants: vec![action], result: name.into() },
            }
        });
        Network { laws: laws.collect(), processes: self.0 }
    }
}

/// Three alternating-bit links in a row, over channels that garble messages.
pub(crate) fn abp(values: u32) -> Network {
    const LINKS: u32 = 3;
    let mut system = Handshakes::default();
    for link in 0..LINKS {
        let [mut sender, mut receiver, mut frames, mut acks] = [const { Vec::new() }; 4];
        let carry = |channel: &mut Vec<String>, name: &str, message: String| {
            channel.push(format!("empty ?to_{name}{link}:{message} {message}"));
            channel.push(format!("{message} !from_{name}{link}:{message} empty"));
            channel.push(format!("{message} tau garbled"));
        };
        for (bit, other) in [(0, 1), (1, 0)] {
            receiver.push(format!("listen{bit} ?from_frames{link}:error ack{other}"));
            receiver.push(format!("ack{bit} !to_acks{link}:{bit} listen{other}"));
            carry(&mut acks, "acks", bit.to_string());
            for value in 0..values {
                let take =
                    if link == 0 { format!("get({value})") } else { format!("?hop{link}:{value}") };
                let give = if link + 1 == LINKS {
                    format!("put({value})")
                } else {
                    format!("!hop{}:{value}", link + 1)
                };
                let frame = format!("{value}/{bit}");
                sender.push(format!("idle{bit} {take} send{frame}"));
                sender.push(format!("send{frame} !to_frames{link}:{frame} wait{frame}"));
                sender.push(format!("wait{frame} ?from_acks{link}:{bit} idle{other}"));
                sender.push(format!("wait{frame} ?from_acks{link}:{other} send{frame}"));
                sender.push(format!("wait{frame} ?from_acks{link}:error send{frame}"));
                receiver.push(format!("listen{bit} ?from_frames{link}:{frame} give{frame}"));
                receiver.push(format!("listen{other} ?from_frames{link}:{frame} ack{bit}"));
                receiver.push(format!("give{frame} {give} ack{bit}"));
                carry(&mut frames, "frames", frame);
            }
        }
        frames.push(format!("garbled !from_frames{link}:error empty"));
        acks.push(format!("garbled !from_acks{link}:error empty"));
        [sender, frames, receiver, acks].iter().for_each(|steps| system.add(steps));
    }
    system.network()
}

/// Milner's scheduler, with the passing of the token hidden.
pub(crate) fn scheduler(cyclers: u32) -> Network {
    let mut system = Handshakes::default();
    for own in 0..cyclers {
        let next = (own + 1) % cyclers;
        let mut steps = [
            format!("ready start({own}) busy"),
            format!("idle ?token{own} ready"),
            format!("busy finish({own}) done"),
            format!("done !token{next} idle"),
            format!("busy !token{next} passed"),
            format!("passed finish({own}) idle"),
        ];
        steps.swap(0, usize::from(own > 0));
        system.add(&steps);
    }
    system.network()
}

/// The state space of [`scheduler`], in SLCO.
pub(crate) fn scheduler_in_slco(cyclers: u32) -> String {
    let class = |name: &str, initial: &str, other: &str| {
        format!(
            "{name} {{ ports In Out state machines M {{ initial {initial} states {other} busy done passed transitions
               idle -> ready {{ receive Token() from In }}  ready -> busy {{ do start }}
               busy -> done {{ do finish }}  done -> idle {{ send Token() to Out }}
               busy -> passed {{ send Token() to Out }}  passed -> idle {{ do finish }} }} }}\n"
        )
    };
    let classes = class("First", "ready", "idle") + &class("Other", "idle", "ready");
    let objects: String = (1..cyclers).map(|own| format!(", c{own}: Other()")).collect();
    let channel = |own| format!("t{own}() sync from c{own}.Out to c{}.In\n", (own + 1) % cyclers);
    let channels: String = (0..cyclers).map(channel).collect();
    format!(
        "model Scheduler {{ actions start finish classes {classes} objects c0: First(){objects} channels {channels} }}\n"
    )
}

/// One machine that counts round a ring of control states.
pub(crate) fn ring_in_slco(states: u32) -> String {
    let names: String = (1..states).map(|state| format!(" s{state}")).collect();
    let step =
        |state| format!("s{state} -> s{} {{ x := x + {} }}\n", (state + 1) % states, state % 7);
    let steps: String = (0..states).map(step).collect();
    format!(
        "model Ring {{ classes C {{ variables Byte x state machines M {{ initial s0 states{names} transitions\n{steps} }} }} objects c: C() }}\n"
    )
}

/// `a` and `tau` in turn, `length` times.
pub(crate) fn chain(length: u32) -> Lts {
    (0..2 * length).map(|state| (state, ["a", "tau"][state as usize % 2], state + 1)).collect()
}

/// A silent path on which each state has an exit of its own, known by its label and the steps that follow it.
pub(crate) fn tauchain(length: u32) -> Lts {
    const LABELS: u32 = 1000;
    let mut builder = LtsBuilder::default();
    for state in 0..length {
        if state + 1 < length {
            builder.add(state, "tau", state + 1);
        }
        builder.add(state, &format!("e({})", state % LABELS), length + state / LABELS);
    }
    for exit in length + 1..length + length.div_ceil(LABELS) {
        builder.add(exit, "b", exit - 1);
    }
    builder.build(0)
}

/// A cycle of at least `states` states, with loops that spell a Fibonacci word.
pub(crate) fn fibonacci(states: u32) -> Lts {
    let (mut word, mut previous) = (vec![false, true], 1);
    while word.len() < states as usize {
        let length = word.len();
        word.extend_from_within(..previous);
        previous = length;
    }
    let steps = |(state, &marked): (State, &bool)| {
        [
            Some((state, "a", (state + 1) % word.len() as State)),
            marked.then_some((state, "b", state)),
        ]
    };
    (0..).zip(&word).flat_map(steps).flatten().collect()
}

/// A countdown in which any tick may be silent. Refining it in rounds takes quadratic time.
pub(crate) fn countdown(length: u32) -> Lts {
    let steps =
        (0..length).flat_map(|state| [(state, "tick", state + 1), (state, "tau", state + 1)]);
    steps.chain([(length, "ring", 0)]).collect()
}
