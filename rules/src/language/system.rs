//! Resolves the parts of a `transformation` into a rule system.

use super::parameters::Parameters;
use super::syntax::{self, Part};
use crate::{Action, Additions, LawPattern, Member, Renaming, RuleSystem, Side, terms};
use reglue_base::{Diagnostic, Location};
use reglue_lts::Term;

/// `problems` gets the errors and the warnings.
pub(super) fn resolve(
    name: &Location,
    parts: &[Part],
    parameters: &Parameters,
    problems: &mut Vec<Diagnostic>,
) -> RuleSystem {
    let mut system = RuleSystem {
        name: name.text().to_owned(),
        at: name.clone(),
        rules: Vec::new(),
        processes: Vec::new(),
        left_laws: Vec::new(),
        right_laws: Vec::new(),
        additions: Additions::default(),
        renaming: Renaming::default(),
    };
    let mut members = Vec::new();
    for part in parts {
        match part {
            Part::Rule(rule) => {
                members.push((&rule.name, Member::Rule(system.rules.len())));
                system.rules.push(super::rule::resolve(rule, parameters, problems));
            }
            Part::Process { name, initial, arrows } => {
                members.push((name, Member::Process(system.processes.len())));
                system
                    .processes
                    .push(super::process::resolve(name, initial, arrows, parameters, problems));
            }
            _ => {}
        }
    }
    super::refuse_repeats("a rule or process", members.iter().map(|(name, _)| *name), problems);
    let renamed = super::additions::resolve(&mut system, parts, parameters, problems);
    let given = crate::slco::bound_by_channels(&system.additions);
    system
        .rules
        .iter()
        .for_each(|rule| super::rule::refuse_unbound(rule, &given, parameters, problems));

    let replaced = system.additions.replaced.iter();
    let channels: Vec<&str> =
        replaced.filter_map(|channel| channel.name.text.strip_prefix('$')).collect();
    let (mut laws, mut pairs) = ([Vec::new(), Vec::new()], Vec::new());
    for part in parts {
        match part {
            Part::Laws(side, written) => {
                let resolved = written
                    .iter()
                    .map(|written| law(&system, *side, written, &members, parameters, problems));
                laws[*side as usize].extend(resolved.flatten());
            }
            Part::StandsFor { new, old } => {
                let apart = |channel: &str| renamed.get(channel).map(Term::leaf);
                let whole_channel =
                    apart(&new.term.to_string()).filter(|_| terms::is_tau(&old.term));
                let pair = [whole_channel.as_ref().unwrap_or(&new.term), &old.term]
                    .map(|label| parameters.term(&crate::renaming::with_channel(label, apart)));
                let pair: (Term, Term) = pair.into();
                let is_channel = system
                    .additions
                    .channels
                    .iter()
                    .any(|channel| channel.name.text == pair.0.to_string());
                if is_channel && terms::is_tau(&pair.1) {
                    pairs.extend(
                        crate::renaming::labels_on(pair.0).map(|label| (label, pair.1.clone())),
                    );
                    continue;
                } else if matches!(pair.0, Term::Hole(_)) || terms::is_tau(&pair.0) {
                    problems.push(
                        new.at.clone().error("only a named, visible label can stand for another"),
                    );
                }
                let is_added = |name: &Term| {
                    system
                        .additions
                        .channels
                        .iter()
                        .any(|channel| channel.name.text == name.to_string())
                };
                if !system.additions.is_empty()
                    && terms::arguments(&pair.0).first().is_some_and(|channel| !is_added(channel))
                {
                    problems.push(new.at.clone().error("only an action, or a step on an added channel, can stand for another label here"));
                }
                refuse_new_metavariables(&pair.1, [&pair.0], &channels, &old.at, problems);
                pairs.push(pair);
            }
            _ => {}
        }
    }
    [system.left_laws, system.right_laws] = laws;
    system.renaming = Renaming { pairs };

    for group in system.groups().iter().filter(|group| matches!(group[0], Member::Process(_))) {
        let (name, _) =
            members.iter().find(|(_, member)| *member == group[0]).expect("every member is listed");
        problems.push(
            (*name)
                .clone()
                .error("no law links this process to a rule, so it would never be added"),
        );
    }
    if system.rules.is_empty() {
        problems.push(name.clone().warning("this transformation has no rules"));
    }
    system
}

fn law(
    system: &RuleSystem,
    side: Side,
    written: &syntax::Law,
    members: &[(&Location, Member)],
    parameters: &Parameters,
    problems: &mut Vec<Diagnostic>,
) -> Option<LawPattern> {
    let mut participants: Vec<(Member, Term)> = Vec::new();
    for (name, action) in &written.participants {
        let Some(&(_, member)) =
            members.iter().find(|(declared, _)| declared.text() == name.text())
        else {
            let problem =
                name.clone().error(format!("there is no rule or process `{}`", name.text()));
            problems.push(
                problem.suggest(name.text(), members.iter().map(|(declared, _)| declared.text())),
            );
            return None;
        };
        let term = parameters.term(&action.term);
        let meets = |side| {
            system.arrows_of(member, side).iter().map(|arrow| &arrow.action).filter(|action| {
                action.term().is_some_and(|used| {
                    matches!(used, Term::Node(..)) && terms::may_meet(used, &term)
                })
            })
        };
        let refusal = if participants.iter().any(|(earlier, _)| *earlier == member) {
            Some("a law names each rule or process at most once")
        } else if side == Side::Left && matches!(member, Member::Process(_)) {
            Some("an added process takes part in right laws only")
        } else if terms::is_tau(&term) || matches!(term, Term::Hole(_)) {
            Some("a law names visible actions; `tau` always fires alone")
        } else if Side::BOTH
            .into_iter()
            .flat_map(meets)
            .any(|action| matches!(action, Action::Opaque(_)))
        {
            Some("no law may name an opaque action")
        } else {
            None
        };
        match refusal {
            Some(refusal) => problems.push(action.at.clone().error(refusal)),
            None if meets(side).next().is_none() => {
                let message = format!(
                    "`{}` has no action `{term}` on the {side}, so this law never fires",
                    name.text()
                );
                problems.push(action.at.clone().warning(message));
            }
            None => {}
        }
        participants.push((member, term));
    }
    let result = parameters.term(&written.result.term);
    refuse_new_metavariables(
        &result,
        participants.iter().map(|(_, term)| term),
        &[],
        &written.result.at,
        problems,
    );
    Some(LawPattern { participants, result, at: written.at.clone() })
}

fn refuse_new_metavariables<'a>(
    term: &Term,
    sources: impl IntoIterator<Item = &'a Term>,
    given: &[&'a str],
    at: &Location,
    problems: &mut Vec<Diagnostic>,
) {
    let known: Vec<&str> =
        sources.into_iter().flat_map(terms::holes).chain(given.iter().copied()).collect();
    if let Some(unknown) = terms::holes(term).into_iter().find(|name| !known.contains(name)) {
        problems.push(at.clone().error(format!("nothing before it gives `${unknown}` a value")));
    }
}
