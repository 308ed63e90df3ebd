//! Reads the control flow back from Java text, and compares it with each state machine by strong bisimilarity.
//!
//! A step's label is its code, comments left out. So the check finds a step that is missing, extra,
//! misdirected or changed, and a wrong initial or final state; it trusts how one statement is written.

use super::{Java, JavaClass, quoted};
use reglue_base::{Budget, Diagnostic, Result};
use reglue_lts::{Lts, LtsBuilder, Relation};
use reglue_slco::syntax::Machine;
use reglue_slco::{Model, Scope};
use rustc_hash::FxHashMap;

const FINAL: &str = "final";

/// Checks the text of a model's Java class, as [`generate`](super::generate) does for what it writes.
pub fn check(model: &Model, text: &str) -> Result<()> {
    against(&Java::new(model), text)
}

pub(super) fn against(java: &Java, text: &str) -> Result<()> {
    let mut found = read_back(text);
    for class in &java.classes {
        for ((machine, scope), (name, instance)) in
            Scope::of_machines(class.syntax).zip(&class.machines)
        {
            let expected = expected(java, class, (machine, &scope), *instance)?;
            let alike = match found.remove(&(&*class.name, &**name)) {
                Some(flow) => reglue_bisim::related(
                    &expected,
                    flow.build(),
                    Relation::Strong,
                    &Budget::default(),
                )?,
                None => false,
            };
            if !alike {
                let message = format!(
                    "the Java for `{}.{}` does not follow its state machine",
                    class.syntax.name, machine.name
                );
                return Err(machine.name.at.error(message).into());
            }
        }
    }
    match found.keys().min() {
        Some((class, machine)) => {
            Err(Diagnostic::error(format!("the model has no machine `{class}.{machine}`")).into())
        }
        None => Ok(()),
    }
}

/// A graph over named states.
#[derive(Default)]
struct Flow {
    numbers: FxHashMap<String, u32>,
    initial: String,
    lts: LtsBuilder,
}

impl Flow {
    fn number(&mut self, state: &str) -> u32 {
        let next = self.numbers.len() as u32;
        *self.numbers.entry(state.into()).or_insert(next)
    }

    fn add(&mut self, source: &str, label: &str, target: &str) {
        let (source, target) = (self.number(source), self.number(target));
        self.lts.add(source, label, target);
    }

    fn build(mut self) -> Lts {
        let initial = self.number(&self.initial.clone());
        self.lts.build(initial)
    }
}

fn expected(
    java: &Java,
    class: &JavaClass,
    (machine, scope): (&Machine, &Scope),
    instance: usize,
) -> Result<Lts> {
    let mut flow = Flow { initial: quoted(&machine.initial.text), ..Flow::default() };
    machine
        .finals
        .iter()
        .map(|state| quoted(&state.text))
        .for_each(|state| flow.add(&state, FINAL, &state));
    for (number, transition) in machine.transitions.iter().enumerate() {
        let inner = (1..transition.statements.len()).map(|position| format!("{number}.{position}"));
        let [first, last] =
            [&transition.source, &transition.target].map(|state| quoted(&state.text));
        let states: Vec<String> = [first].into_iter().chain(inner).chain([last]).collect();
        for (position, pair) in states.windows(2).enumerate() {
            let priority = if position == 0 { transition.priority } else { 0 };
            let calls = java.calls(
                class,
                (instance, scope),
                transition.statements.get(position),
                priority,
            )?;
            flow.add(&pair[0], &(calls.concat() + ";"), &pair[1]);
        }
    }
    Ok(flow.build())
}

/// The flow of each machine, by the Java names of its class and itself.
fn read_back(text: &str) -> FxHashMap<(&str, &str), Flow> {
    let mut flows: FxHashMap<_, Flow> = FxHashMap::default();
    let mut lines = text.lines().map(str::trim).filter(|line| !line.starts_with("//")).peekable();
    let (mut class, mut machine) = ("", "");
    while let Some(line) = lines.next() {
        if let Some((name, rest)) =
            line.strip_prefix("final class ").and_then(|rest| rest.split_once(' '))
        {
            *(if rest.starts_with("extends Machine") { &mut machine } else { &mut class }) = name;
        } else if let Some(arguments) =
            line.strip_prefix("super(objectName + ").and_then(|rest| rest.strip_suffix(");"))
        {
            let (flow, mut states) =
                (flows.entry((class, machine)).or_default(), arguments.split(", ").skip(1));
            flow.initial = states.next().unwrap_or_default().into();
            states.for_each(|state| flow.add(state, FINAL, state));
        } else if let Some((source, rest)) =
            line.strip_prefix("step(").and_then(|rest| rest.split_once(", "))
        {
            let (target, calls) = rest.split_once("\")").unwrap_or_default();
            let more = std::iter::from_fn(|| lines.next_if(|line| line.starts_with('.')));
            let label: String = [calls].into_iter().chain(more).collect();
            flows.entry((class, machine)).or_default().add(source, &label, &format!("{target}\""));
        }
    }
    flows
}
