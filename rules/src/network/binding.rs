//! Chooses the processes to which the rules of a group apply.

use super::labels::Component;
use crate::system::rules_of;
use crate::{LawPattern, Member, RuleSystem, terms};
use reglue_base::{Diagnostic, Limit, Result};
use reglue_lts::{Law, Network};
use std::collections::{BTreeMap, BTreeSet};

/// For some rules, the process that the user wants: its name, or its position counted from 1.
pub type Bindings = BTreeMap<String, String>;

/// The process of each rule bound so far.
type Partial = BTreeMap<usize, usize>;

/// Interchangeable participants of one law would otherwise be tried in every order.
const MAX_ORDERS: usize = 24;
const MAX_PARTIAL_BINDINGS: usize = 200_000;

/// For each set of processes that `group` binds to, the process of each of its rules.
pub(super) fn bind(
    system: &RuleSystem,
    group: &[Member],
    network: &Network,
    components: &[Component],
    chosen: &Bindings,
    mut has_match: impl FnMut(usize, usize) -> Result<bool>,
) -> Result<Vec<Vec<usize>>> {
    let rules = rules_of(group);
    let mut given = Partial::new();
    for &rule in &rules {
        if let Some(name) = chosen.get(&system.rules[rule].name) {
            given.insert(rule, process_called(network, name)?);
        }
    }
    if !is_injective(&given) {
        return Err(Diagnostic::error(
            "rules that laws link apply to distinct processes, but two are bound to one",
        )
        .into());
    }
    if given.len() == rules.len() {
        return Ok(vec![given.into_values().collect()]);
    } else if rules.len() == 1 {
        return Ok((0..network.processes.len()).map(|process| vec![process]).collect());
    }
    refuse_unlinked(system, &rules, &given)?;

    let mut matching = BTreeSet::new();
    for (&rule, process) in
        rules.iter().flat_map(|rule| (0..components.len()).map(move |process| (rule, process)))
    {
        if has_match(rule, process)? {
            matching.insert((rule, process));
        }
    }
    let mut pieces = BTreeSet::new();
    for pattern in system.left_laws.iter().filter(|law| group.contains(&law.participants[0].0)) {
        for law in
            network.laws.iter().filter(|law| law.participants.len() == pattern.participants.len())
        {
            let mut found = Vec::new();
            orders(
                pattern,
                law,
                components,
                &|rule, process| matching.contains(&(rule, process)),
                Partial::new(),
                &mut found,
            );
            if found.is_empty() {
                orders(pattern, law, components, &|_, _| true, Partial::new(), &mut found);
            }
            pieces.extend(found);
        }
    }
    let mut complete = join(&pieces, given, rules.len())?;
    complete.sort_by_key(|binding| {
        binding.iter().filter(|&(&rule, &process)| !matching.contains(&(rule, process))).count()
    });
    let mut sets = BTreeSet::new();
    complete.retain(|binding| sets.insert(binding.values().copied().collect::<BTreeSet<_>>()));
    Ok(complete.into_iter().map(|binding| binding.into_values().collect()).collect())
}

fn process_called(network: &Network, name: &str) -> Result<usize> {
    let names = network.processes.iter().map(|process| process.name.as_str());
    let called: Vec<usize> = names
        .clone()
        .enumerate()
        .filter(|(_, other)| *other == name)
        .map(|(index, _)| index)
        .collect();
    match (name.parse::<usize>(), &called[..]) {
        (Ok(position), _) if (1..=network.processes.len()).contains(&position) => Ok(position - 1),
        (_, &[only]) => Ok(only),
        _ => {
            let listed: Vec<String> =
                (1..).zip(names).map(|(position, name)| format!("{position} ({name})")).collect();
            let problem =
                Diagnostic::error(format!("`{name}` does not name one process of the network"));
            Err(problem.help(format!("its processes are {}", listed.join(", "))).into())
        }
    }
}

/// Left laws must lead from the rules that the user bound, or else from the first, to all the others.
fn refuse_unlinked(system: &RuleSystem, rules: &[usize], given: &Partial) -> Result<()> {
    let mut reached: BTreeSet<Member> = given.keys().copied().map(Member::Rule).collect();
    if reached.is_empty() {
        reached.insert(Member::Rule(rules[0]));
    }
    for _ in rules {
        for law in &system.left_laws {
            if law.participants.iter().any(|(member, _)| reached.contains(member)) {
                reached.extend(law.participants.iter().map(|(member, _)| *member));
            }
        }
    }
    match rules.iter().find(|&&rule| !reached.contains(&Member::Rule(rule))) {
        None => Ok(()),
        Some(&rule) => {
            let options: Vec<String> = rules
                .iter()
                .map(|&rule| format!("--bind {}=PROCESS", system.rules[rule].name))
                .collect();
            let problem = system.rules[rule]
                .at
                .clone()
                .error("the left laws do not say which process this rule applies to");
            Err(problem.help(format!("choose with `{}`", options.join(" "))).into())
        }
    }
}

/// The ways in which the participants of `law` can be those of `pattern`.
fn orders(
    pattern: &LawPattern,
    law: &Law,
    components: &[Component],
    allowed: &impl Fn(usize, usize) -> bool,
    so_far: Partial,
    found: &mut Vec<Partial>,
) {
    let fits = |(member, term): &(Member, _), &(process, label): &(usize, reglue_lts::Label)| {
        let Member::Rule(rule) = *member else { return None };
        let free = !so_far.values().any(|&taken| taken == process);
        (free
            && allowed(rule, process)
            && terms::is_instance(term, &components[process].terms[label.index()]))
        .then_some((rule, process))
    };
    let open = &pattern.participants[so_far.len()..];
    let Some(next) = open.first() else { return found.push(so_far) };
    if !open.iter().all(|wanted| law.participants.iter().any(|offer| fits(wanted, offer).is_some()))
    {
        return;
    }
    for pair in law.participants.iter().filter_map(|offer| fits(next, offer)) {
        if found.len() < MAX_ORDERS {
            orders(
                pattern,
                law,
                components,
                allowed,
                so_far.clone().into_iter().chain([pair]).collect(),
                found,
            );
        }
    }
}

/// The bindings of `size` rules that overlapping pieces add up to.
fn join(
    pieces: &BTreeSet<Partial>,
    given: Partial,
    size: usize,
) -> std::result::Result<Vec<Partial>, Limit> {
    let mut seen: BTreeSet<Partial> =
        if given.is_empty() { pieces.clone() } else { [given].into() };
    let mut open: Vec<Partial> = seen.iter().cloned().collect();
    while let Some(partial) = open.pop() {
        for piece in pieces.iter().filter(|_| partial.len() < size) {
            let mut shared = piece
                .iter()
                .filter_map(|(rule, process)| Some(partial.get(rule)? == process))
                .peekable();
            if shared.peek().is_some() && shared.all(|agrees| agrees) {
                let joined: Partial =
                    partial.iter().chain(piece).map(|(&rule, &process)| (rule, process)).collect();
                if is_injective(&joined) && seen.insert(joined.clone()) {
                    open.push(joined);
                }
            }
        }
        if seen.len() > MAX_PARTIAL_BINDINGS {
            return Err(Limit::Size(format!(
                "the rules can be bound to processes in more than {MAX_PARTIAL_BINDINGS} ways"
            )));
        }
    }
    Ok(seen.into_iter().filter(|binding| binding.len() == size).collect())
}

fn is_injective(binding: &Partial) -> bool {
    binding.values().collect::<BTreeSet<_>>().len() == binding.len()
}
