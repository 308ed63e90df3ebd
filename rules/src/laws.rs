//! The instances of laws and of added processes, for given actions and values.

use crate::terms::{self, Values};
use crate::{AddedProcess, Arrow, LawPattern, Member, RuleSystem, Side};
use reglue_base::Limit;
use reglue_lts::{State, Term};
use rustc_hash::{FxHashMap, FxHashSet};

/// The most transitions that the instances of one added process may have.
const MAX_PROCESS: usize = 2_000_000;

/// A law without metavariables.
pub(crate) struct GroundLaw<'a> {
    /// For each participant, its position in the group, and that of its action in its alphabet.
    pub(crate) participants: Vec<(usize, usize)>,
    pub(crate) result: Term,
    /// The law that it is an instance of; none for the one law of a local action.
    pub(crate) pattern: Option<&'a LawPattern>,
}

/// The laws that can fire when each member of `group` has the actions in its alphabet, those of local actions included.
pub(crate) fn ground_laws<'a>(
    system: &'a RuleSystem,
    side: Side,
    group: &[Member],
    alphabets: &[Vec<Term>],
) -> Vec<GroundLaw<'a>> {
    some_ground_laws(system, side, group, alphabets, usize::MAX - 1).expect("no memory holds more")
}

/// As [`ground_laws`], or `None` if one law has more than `most` instances.
pub(crate) fn some_ground_laws<'a>(
    system: &'a RuleSystem,
    side: Side,
    group: &[Member],
    alphabets: &[Vec<Term>],
    most: usize,
) -> Option<Vec<GroundLaw<'a>>> {
    let position = |member| group.iter().position(|&other| other == member);
    let index: Vec<FxHashMap<&Term, Vec<usize>>> =
        alphabets.iter().map(|alphabet| positions(alphabet)).collect();
    let mut laws = Vec::new();
    for law in system.laws(side).iter().filter(|law| position(law.participants[0].0).is_some()) {
        let mut partial = vec![(Values::new(), Vec::new())];
        for (member, pattern) in &law.participants {
            let member = position(*member).expect("a law's members are in one group");
            let extend = |(values, chosen): (Values, Vec<(usize, usize)>)| {
                let options = if terms::holes(pattern).iter().all(|&name| values.contains_key(name))
                {
                    index[member]
                        .get(&terms::substitute(pattern, &values))
                        .cloned()
                        .unwrap_or_default()
                } else {
                    (0..alphabets[member].len()).collect()
                };
                options.into_iter().filter_map(move |action| {
                    let mut values = values.clone();
                    let fits = terms::bind(pattern, &alphabets[member][action], &mut values);
                    fits.then(|| (values, [&chosen[..], &[(member, action)]].concat()))
                })
            };
            partial = partial.into_iter().flat_map(extend).take(most + 1).collect();
            if partial.len() > most {
                return None;
            }
        }
        laws.extend(partial.into_iter().map(|(values, participants)| GroundLaw {
            participants,
            result: terms::substitute(&law.result, &values),
            pattern: Some(law),
        }));
    }
    for (position, (&member, alphabet)) in group.iter().zip(alphabets).enumerate() {
        let in_laws: Vec<_> = system.in_laws(side, member).collect();
        let local = alphabet.iter().enumerate().filter(|(_, action)| {
            !in_laws.iter().any(|(_, pattern)| terms::is_instance(pattern, action))
        });
        laws.extend(local.map(|(action, term)| GroundLaw {
            participants: vec![(position, action)],
            result: term.clone(),
            pattern: None,
        }));
    }
    Some(laws)
}

fn positions(alphabet: &[Term]) -> FxHashMap<&Term, Vec<usize>> {
    let mut positions = FxHashMap::<_, Vec<_>>::default();
    alphabet
        .iter()
        .enumerate()
        .for_each(|(position, term)| positions.entry(term).or_default().push(position));
    positions
}

/// The values that a group's laws, added processes and the given `actions` pass as arguments, each once.
pub(crate) fn constants<'a>(
    system: &'a RuleSystem,
    group: &'a [Member],
    actions: impl Iterator<Item = &'a Term>,
) -> Vec<Term> {
    let in_laws = Side::BOTH
        .into_iter()
        .flat_map(|side| group.iter().flat_map(move |&member| system.in_laws(side, member)));
    let added = group.iter().filter(|member| matches!(member, Member::Process(_)));
    let in_processes = added
        .flat_map(|&member| system.arrows_of(member, Side::Right))
        .filter_map(|arrow| arrow.action.term());
    let mut seen = FxHashSet::default();
    (in_laws.map(|(_, term)| term).chain(in_processes).chain(actions).flat_map(terms::arguments))
        .filter(|&value| !value.has_holes() && seen.insert(value))
        .cloned()
        .collect()
}

/// A transition of an added process, for some values.
pub(crate) struct GroundArrow<'a> {
    pub(crate) source: State,
    /// None if it is silent.
    pub(crate) action: Option<Term>,
    pub(crate) target: State,
    /// The values that its source did not remember.
    pub(crate) acquired: Vec<Term>,
    pub(crate) pattern: &'a Arrow,
}

/// The reachable transitions of an added process, from state 0, when its metavariables range over `domain`.
pub(crate) fn ground_process<'a>(
    process: &'a AddedProcess,
    domain: &[Term],
) -> Result<Vec<GroundArrow<'a>>, Limit> {
    let mut outgoing = vec![Vec::new(); process.states.len()];
    process.arrows.iter().for_each(|arrow| outgoing[arrow.source].push(arrow));
    let mut states = vec![(0, Values::new())];
    let mut numbers = FxHashMap::from_iter([(states[0].clone(), 0)]);
    let mut ground = Vec::new();
    let mut source = 0;
    while let Some((state, remembered)) = states.get(source).cloned() {
        for &pattern in &outgoing[state] {
            let open: Vec<&str> = pattern
                .action
                .metavariables()
                .into_iter()
                .filter(|&name| !remembered.contains_key(name))
                .collect();
            if domain.len().saturating_pow(open.len() as u32).saturating_add(ground.len())
                > MAX_PROCESS
            {
                return Err(Limit::Size(format!(
                    "the process `{}` has more than {MAX_PROCESS} transitions",
                    process.name
                )));
            }
            for mut values in terms::assignments(remembered.clone(), open.iter().copied(), domain) {
                let action = pattern.action.term().map(|term| terms::substitute(term, &values));
                let acquired = open.iter().map(|&name| values[name].clone()).collect();
                values.retain(|name, _| process.states[pattern.target].1.contains(name));
                let target = *numbers.entry((pattern.target, values)).or_insert_with_key(|key| {
                    states.push(key.clone());
                    states.len() as State - 1
                });
                ground.push(GroundArrow {
                    source: source as State,
                    action,
                    target,
                    acquired,
                    pattern,
                });
            }
        }
        source += 1;
    }
    Ok(ground)
}
