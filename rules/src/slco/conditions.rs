//! The application conditions A4 to A6, on an SLCO model.

use super::machine::Rewritten;
use crate::report::Naming;
use crate::{Condition, Question, Report};
use reglue_base::Diagnostic;
use reglue_slco::Scope;
use reglue_slco::syntax::{
    ChannelKind, Class, Machine, Model, Name, Object, Role, Statement, StatementKind, Transition,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// What a property names in an SLCO model.
#[derive(Clone, Debug, Default)]
pub struct Named {
    /// As `("p.SM1", "R0")`.
    pub control_states: FxHashSet<(String, String)>,
    /// As `p.x` or `p.SM1.k`.
    pub variables: FxHashSet<String>,
}

impl Named {
    /// A final state counts as named, since a machine that has ended is not deadlocked.
    pub(crate) fn has_state(&self, object: &Name, machine: &Machine, state: &Name) -> bool {
        machine.finals.contains(state)
            || (!self.control_states.is_empty()
                && self
                    .control_states
                    .contains(&(format!("{object}.{}", machine.name), state.text.clone())))
    }

    pub(crate) fn has_variable(
        &self,
        object: &Name,
        machine: &Machine,
        scope: &Scope,
        variable: &Name,
    ) -> bool {
        let owner = if scope.find(variable).is_some_and(|found| found.own) {
            format!("{object}.{}", machine.name)
        } else {
            object.to_string()
        };
        self.variables.contains(&format!("{owner}.{variable}"))
    }
}

/// Each changed machine, as its object and its own name.
pub(crate) type Changed = FxHashSet<(Name, Name)>;

/// A4 and A6, for one machine of one object.
pub(crate) fn check_matches(
    object: &Name,
    (machine, scope): (&Machine, &Scope),
    rewritten: &Rewritten,
    named: &Named,
    report: &mut Report,
) {
    let graph = &rewritten.before;
    let title = format!("{object}.{}", machine.name);
    for applied in &rewritten.matches {
        let rule = applied.rule;
        for (state, &image) in rule.states.iter().zip(&applied.states) {
            let Some(name) = graph.names.get(image as usize) else { continue };
            let fault = |what: &str| {
                let problem = Diagnostic::warning(format!(
                    "`{}` matches {} in {title}, {what}",
                    rule.name,
                    graph.state(image)
                ));
                problem.mark(state.at.clone(), "as this state")
            };
            if report.meets(Condition::A4)
                && (graph.is_ranked(image) || rewritten.ranked[image as usize])
            {
                report.violate(Condition::A4, fault("where transitions compete by priority"));
            }
            if report.meets(Condition::A6)
                && name.as_ref().is_some_and(|name| named.has_state(object, machine, name))
            {
                report.violate(Condition::A6, fault("which the property names, or which is final"));
            }
        }
        for condition in rule
            .conditions
            .iter()
            .filter(|condition| condition.question == Question::Local && !condition.negated)
        {
            let used = condition.arguments.iter().filter_map(|argument| {
                super::side_conditions::value(argument, &applied.binding).as_use()
            });
            for variable in used.flat_map(|statement| variables(&statement)) {
                if named.has_variable(object, machine, scope, &variable) {
                    let message = format!(
                        "the property names `{variable}` of {title}, which `{}` takes for local",
                        rule.name
                    );
                    report.violate(Condition::A6, condition.at.clone().warning(message));
                }
            }
        }
    }
}

/// The variables that a statement reads or writes.
pub(crate) fn variables(statement: &Statement) -> Vec<Name> {
    let mut found = Vec::new();
    statement.names(&mut |role, name| {
        found.extend(matches!(role, Role::Read | Role::Written).then(|| name.clone()))
    });
    found
}

/// The port of a send or a receive.
pub(crate) fn port_of(statement: &Statement) -> Option<&Name> {
    match &statement.kind {
        StatementKind::Send { port, .. } | StatementKind::Receive { port, .. } => Some(port),
        _ => None,
    }
}

pub(crate) fn class_of<'a>(model: &'a Model, object: &Name) -> Option<&'a Class> {
    let class = &model.objects.iter().find(|candidate| candidate.name == *object)?.class;
    model.classes.iter().find(|candidate| candidate.name == *class)
}

/// The class of each object, for those who would call [`class_of`] again and again.
pub(crate) fn classes_by_object(model: &Model) -> FxHashMap<&Name, &Class> {
    let classes: FxHashMap<_, _> = model.classes.iter().map(|class| (&class.name, class)).collect();
    model.objects.iter().map(|object| (&object.name, classes[&object.class])).collect()
}

/// The objects of each class that has some.
pub(crate) fn objects_by_class(objects: &[Object]) -> FxHashMap<&Name, Vec<&Name>> {
    let mut found = FxHashMap::<_, Vec<_>>::default();
    objects.iter().for_each(|object| found.entry(&object.class).or_default().push(&object.name));
    found
}

/// A5, which must hold of the model before and after.
pub(crate) fn check_partners(model: &Model, changed: &Changed, report: &mut Report) {
    let classes = classes_by_object(model);
    // By object and port: the first changed machine that uses it, and the first statement on it that competes.
    let (mut partners, mut competitors) = (FxHashMap::default(), FxHashMap::default());
    for object in model.objects.iter().map(|object| &object.name).filter(|_| !changed.is_empty()) {
        for machine in &classes[object].machines {
            if changed.contains(&(object.clone(), machine.name.clone())) {
                for port in machine.statements().filter_map(port_of) {
                    partners.entry((object, port)).or_insert(machine);
                }
            }
            for (port, statement) in
                competing(machine).filter_map(|first| Some((port_of(first)?, first)))
            {
                competitors.entry((object, port)).or_insert((machine, statement));
            }
        }
    }
    let synchronous =
        model.channels.iter().filter(|channel| channel.kind == ChannelKind::Synchronous);
    for (near, far) in
        synchronous.flat_map(|channel| [(&channel.from, &channel.to), (&channel.to, &channel.from)])
    {
        if let Some(partner) = partners.get(&(&far.object, &far.port))
            && let Some((machine, statement)) = competitors.get(&(&near.object, &near.port))
        {
            let message = format!(
                "in {}.{}, `{statement}` competes by priority, so that machine notices whether {}.{} is ready, and that one is changed",
                near.object, machine.name, far.object, partner.name,
            );
            report.violate(Condition::A5, statement.at.warning(message));
        }
    }
}

/// The first statement of each transition out of a state that has transitions of different priorities.
fn competing(machine: &Machine) -> impl Iterator<Item = &Statement> {
    let (mut first, mut ranked) = (FxHashMap::default(), FxHashSet::default());
    for Transition { source, priority, .. } in &machine.transitions {
        ranked.extend((*first.entry(source).or_insert(priority) != priority).then_some(source));
    }
    (machine.transitions.iter())
        .filter(move |transition| ranked.contains(&transition.source))
        .filter_map(|transition| transition.statements.first())
}
