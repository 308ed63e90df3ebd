//! One side of a rule system, as an SLCO model.

use super::statements::{Encoder, Observation, Owner, Slot, slot_of};
use crate::check::extend::{Kind, Move};
use crate::check::normal::Does;
use crate::check::{Halt, Meaning};
use crate::slco::ends;
use crate::slco::unify::type_name;
use crate::{Host, RuleSystem, Side};
use reglue_base::{Diagnostic, Error};
use reglue_lts::Term;
use reglue_slco::Model;
use reglue_slco::syntax::{
    self, Channel, Class, Expr, Initial, Machine, Name, Object, Statement, StatementKind,
    Transition, Type, Variable,
};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// What a transition of the harness stands for.
#[derive(Clone)]
pub(super) enum Tag {
    /// A step of a rule that stays visible.
    Visible(usize, Meaning),
    Action(Term),
    /// A statement of a rule on the system's channels and variables, with what it tests and stores.
    System(usize, Vec<Observation>),
}

/// The turn after the last is the stale token. No text in a file can hold a line end, so none is a token.
pub(super) fn token(rule: usize, cell: &str, turn: usize) -> String {
    format!("\n{rule} {turn} {cell}")
}

/// What an added variable holds at first if only a model fixes its type, or its list of types.
pub(super) fn initial_token(is_list: bool) -> &'static str {
    if is_list { "\ninitial values..." } else { "\ninitial value" }
}

pub(super) struct Harness<'a> {
    pub(super) system: &'a RuleSystem,
    pub(super) model: Model,
    /// By object, machine and position of the transition.
    pub(super) tags: FxHashMap<(String, String, usize), Tag>,
    /// For each rule: its machine's full name, and the metavariables whose values either of its patterns passes on.
    pub(super) cells: Vec<(String, BTreeSet<String>)>,
    /// The channels whose messages carry their signal as a first value.
    pub(super) open_channels: BTreeSet<String>,
    pub(super) turns: usize,
}

/// The variable that holds the token of a rule's metavariable.
pub(super) fn cell_variable(rule: usize, metavariable: &str) -> String {
    format!("cell {rule} {metavariable}")
}

/// A model cannot have names that start with `$`.
pub(super) fn plain(name: &Name) -> Name {
    Name { text: name.text.replace('$', "?"), at: name.at.clone() }
}

pub(super) fn text_variable(name: impl Into<String>, initial: Option<String>) -> Variable {
    Variable {
        name: Name::new(name),
        ty: Type::String,
        length: None,
        initial: initial.map(|text| Initial::Value(Expr::Text(text))),
    }
}

impl<'a> Harness<'a> {
    pub(super) fn new(
        system: &'a RuleSystem,
        side: Side,
        moves: &[&[Move]],
        turns: usize,
    ) -> Result<Self, Halt> {
        let additions = &system.additions;
        refuse_several_payload_types(system)?;
        let (channels, added): (_, Vec<&Class>) = match side {
            Side::Left => (&additions.replaced, Vec::new()),
            Side::Right => (
                &additions.channels,
                additions.objects.iter().chain(&additions.extensions).collect(),
            ),
        };
        let hosts: Vec<&Host> = system.rules.iter().filter_map(|rule| rule.host.as_ref()).collect();
        let mut statements: Vec<(&str, &Statement)> = Vec::new();
        for (host, moves) in hosts.iter().zip(moves) {
            statements.extend(moves.iter().filter_map(|step| {
                if let Kind::Inside(Does::System(s)) = step.kind {
                    Some((host.object.as_str(), s))
                } else {
                    None
                }
            }));
        }
        for class in &added {
            statements.extend(
                class
                    .machines
                    .iter()
                    .flat_map(Machine::statements)
                    .map(|statement| (class.name.text.as_str(), statement)),
            );
        }
        let open_channels = open_channels(channels, &statements)?;

        let named = ends(channels)
            .map(|end| &end.object)
            .chain(added.iter().map(|class| &class.name))
            .map(|name| name.text.as_str());
        let objects: BTreeSet<&str> =
            named.chain(hosts.iter().map(|host| host.object.as_str())).collect();
        let mut tree = syntax::Model::default();
        let (mut tags, mut cells) =
            (FxHashMap::default(), vec![(String::new(), BTreeSet::new()); hosts.len()]);
        for object in objects {
            let name = plain(&Name::new(object));
            let ports = ends(channels)
                .filter(|end| end.object.text == object)
                .map(|end| plain(&end.port))
                .collect();
            let mut class = Class { name: name.clone(), ports, ..Class::default() };
            let template = added.iter().find(|class| class.name.text == object);
            let shared = template.map_or(&[][..], |class| &class.variables);
            class.variables = shared.iter().map(as_declared).collect();
            let encoder =
                |owner, own| Encoder::new(owner, object, [shared, own], channels, &open_channels);
            for machine in template.iter().flat_map(|class| &class.machines) {
                class.machines.push(added_machine(
                    machine,
                    encoder(Owner::Added, &machine.variables),
                    &mut tree.actions,
                )?);
            }
            for first in (0..hosts.len()).filter(|&rule| {
                hosts[rule].object == object && !hosts[..rule].contains(&hosts[rule])
            }) {
                let mut machine = Machine {
                    name: Name::new(format!("host {first}")),
                    initial: Name::new("outside"),
                    ..Machine::default()
                };
                for rule in (first..hosts.len()).filter(|&rule| hosts[rule] == hosts[first]) {
                    let mut encoder = encoder(Owner::Rule(rule), &[]);
                    for (transition, tag) in
                        host_transitions(system, rule, moves[rule], &mut encoder, &mut machine)?
                    {
                        tags.extend(tag.map(|tag| {
                            (
                                (
                                    name.text.clone(),
                                    machine.name.text.clone(),
                                    machine.transitions.len(),
                                ),
                                tag,
                            )
                        }));
                        machine.transitions.push(transition);
                    }
                    machine
                        .variables
                        .extend(encoder.helpers.iter().map(|name| text_variable(name, None)));
                    cells[rule] = (format!("{name}.{}", machine.name), passed_on(system, rule));
                    for cell in &cells[rule].1 {
                        // A variable for each token puts it among the model's strings.
                        let tokens = (0..=turns).map(|turn| token(rule, cell, turn));
                        machine
                            .variables
                            .extend(tokens.map(|token| text_variable(&token, Some(token.clone()))));
                        machine.variables.push(text_variable(cell_variable(rule, cell), None));
                    }
                }

                class.machines.push(machine);
            }
            tree.objects.push(Object { name: name.clone(), class: name, initials: Vec::new() });
            tree.classes.push(class);
        }
        tree.channels = channels
            .iter()
            .map(|channel| as_connected(channel, open_channels.contains(&channel.name.text)))
            .collect();
        Ok(Harness { system, model: checked(tree, side)?, tags, cells, open_channels, turns })
    }

    /// The name of the control state of each machine; `None` for a host that is outside its rules.
    pub(super) fn places(&self, state: &[i32]) -> Vec<Option<String>> {
        let each = self.model.layout().instances.iter().map(|machine| {
            let name = &machine.states[state[machine.control.index()] as usize];
            let of_rule =
                name.split_once(' ').and_then(|(rule, at)| rule.parse().ok().zip(at.parse().ok()));
            match of_rule {
                Some((rule, at)) => {
                    self.system.rules.get::<usize>(rule).map(|rule| rule.state_name(at))
                }
                None => (name != "outside").then(|| name.clone()),
            }
        });
        each.collect()
    }
}

/// On the left, a warning may mean that a statement is never ready here, though it would be in a model.
fn checked(tree: syntax::Model, side: Side) -> Result<Model, Halt> {
    let problem = match Model::from_syntax(tree) {
        Ok(model) if side == Side::Right || model.warnings().is_empty() => return Ok(model),
        Ok(model) => model.warnings()[0].clone(),
        Err(Error::Input(mut problems)) => problems.remove(0),
        Err(limit) => return Err(limit.into()),
    };
    let advice = "a statement on a replaced or added channel or variable may use only added variables and metavariables";
    Err(Diagnostic { message: problem.message.replace('?', "$"), ..problem }.help(advice).into())
}

/// The metavariables whose values a rule sends or assigns. Both sides renew them, so that their labels agree.
fn passed_on(system: &RuleSystem, rule: usize) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    let rule = &system.rules[rule];
    for arrow in rule.arrows() {
        let crate::Action::Statement(statement) = &arrow.action else { continue };
        let values: Vec<&Name> = match &statement.kind {
            _ if !rule.host.iter().any(|host| {
                crate::slco::is_system_statement(&system.additions, host, statement)
            }) =>
            {
                continue;
            }
            StatementKind::Send { signal, arguments, .. } => {
                arguments.iter().filter_map(Expr::as_name).chain([signal]).collect()
            }
            _ => statement
                .as_composite()
                .into_iter()
                .flat_map(|(_, assignments)| assignments)
                .filter_map(|each| each.value.as_name())
                .collect(),
        };
        found.extend(
            values.into_iter().filter(|name| name.is_metavariable()).map(|name| name.text.clone()),
        );
    }
    found
}

/// A value is converted to the type of each place that it passes, which changes nothing only if they all have one type.
fn refuse_several_payload_types(system: &RuleSystem) -> Result<(), Diagnostic> {
    let additions = &system.additions;
    let classes = additions.objects.iter().chain(&additions.extensions);
    let variables = classes.flat_map(|class| {
        class.variables.iter().chain(class.machines.iter().flat_map(|machine| &machine.variables))
    });
    let types = additions
        .replaced
        .iter()
        .chain(&additions.channels)
        .flat_map(|channel| &channel.types)
        .chain(variables.map(|variable| &variable.ty));
    let mut open = types.filter_map(type_name);
    let first = open.next();
    match open.find(|other| Some(*other) != first) {
        Some(other) => Err(other.at.warning("the check handles only one metavariable for types")),
        None => Ok(()),
    }
}

fn open_channels(
    channels: &[Channel],
    statements: &[(&str, &Statement)],
) -> Result<BTreeSet<String>, Diagnostic> {
    let mut open = BTreeSet::new();
    for channel in channels {
        let signals = statements.iter().filter_map(|(object, statement)| match &statement.kind {
            StatementKind::Send { signal, port, .. }
            | StatementKind::Receive { signal, port, .. } => [&channel.from, &channel.to]
                .iter()
                .any(|end| end.object.text == *object && end.port == *port)
                .then_some(signal),
            _ => None,
        });
        if signals.clone().any(Name::is_metavariable) {
            if let Some(fixed) = signals.clone().find(|signal| !signal.is_metavariable()) {
                return Err(fixed
                    .at
                    .warning(format!(
                        "`{}` also carries any signal, which might be this one",
                        channel.name
                    ))
                    .help("use a channel of its own"));
            }
            open.insert(channel.name.text.clone());
        }
    }
    Ok(open)
}

fn as_carried(ty: &Type) -> Type {
    if slot_of(ty) == Slot::Computed { ty.clone() } else { Type::String }
}

fn as_declared(variable: &Variable) -> Variable {
    let initial = match (type_name(&variable.ty), variable.length) {
        (Some(ty), None) => Some(Initial::Value(Expr::Text(initial_token(ty.is_list()).into()))),
        _ => variable.initial.clone(),
    };
    Variable { ty: as_carried(&variable.ty), initial, ..variable.clone() }
}

fn as_connected(channel: &Channel, open: bool) -> Channel {
    let mut connected = channel.clone();
    connected.types = open
        .then_some(Type::String)
        .into_iter()
        .chain(channel.types.iter().map(as_carried))
        .collect();
    let Channel { name, from, to, .. } = &mut connected;
    for name in [name, &mut from.object, &mut from.port, &mut to.object, &mut to.port] {
        *name = plain(name);
    }
    connected
}

fn added_machine(
    template: &Machine,
    mut encoder: Encoder,
    actions: &mut Vec<Name>,
) -> Result<Machine, Diagnostic> {
    // Under priorities a step could depend on whether a partner accepts a value, which tokens do not tell.
    if let Some(ranked) = template.transitions.iter().find(|transition| transition.priority != 0) {
        return Err(ranked.at.warning("the check handles no priorities in an added machine"));
    }
    let mut machine = template.clone();
    for statement in machine.statements_mut() {
        match &statement.kind {
            StatementKind::Action(name) => {
                actions.extend((!actions.contains(name)).then(|| name.clone()))
            }
            _ => statement.kind = encoder.statement(statement)?.0,
        }
    }
    machine.variables = template
        .variables
        .iter()
        .map(as_declared)
        .chain(encoder.helpers.iter().map(|name| text_variable(name, None)))
        .collect();
    Ok(machine)
}

/// Also declares the rule's states in `machine`.
fn host_transitions(
    system: &RuleSystem,
    rule: usize,
    moves: &[Move],
    encoder: &mut Encoder,
    machine: &mut Machine,
) -> Result<Vec<(Transition, Option<Tag>)>, Diagnostic> {
    let name = |state: Option<usize>| {
        state.map_or_else(|| Name::new("outside"), |state| Name::new(format!("{rule} {state}")))
    };
    machine.states.extend((0..system.rules[rule].states.len()).map(|state| name(Some(state))));
    let transition = |step: &Move| {
        let mut statements = Vec::new();
        let tag = match step.kind {
            Kind::Enter(state) => {
                Some(Tag::Visible(rule, Meaning::Enter { rule, state, values: String::new() }))
            }
            Kind::Leave(state) => Some(Tag::Visible(rule, Meaning::Leave { rule, state })),
            Kind::Inside(Does::Opaque(run)) => {
                Some(Tag::Visible(rule, Meaning::Opaque(vec![(rule, run.clone(), String::new())])))
            }
            Kind::Inside(Does::Label(action)) => {
                Some(Tag::Action(system.rules[rule].qualify(action)))
            }
            Kind::Inside(Does::Silent) => None,
            Kind::Inside(Does::System(statement)) => {
                let (kind, observations) = encoder.statement(statement)?;
                statements.push(Statement { kind, ..statement.clone() });
                Some(Tag::System(rule, observations))
            }
        };
        Ok((
            Transition {
                source: name(step.source),
                target: name(step.target),
                statements,
                ..Transition::default()
            },
            tag,
        ))
    };
    moves.iter().map(transition).collect()
}
