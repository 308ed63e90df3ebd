//! Making a network smaller before it is explored: its processes are minimised, alone and then in pairs that talk in private.
//!
//! Each bisimilarity is a congruence for networks, since `tau` always fires alone. The state space never grows.

use reglue_base::{Budget, Result};
use reglue_explore::{Options, Program};
use reglue_lts::{Label, Labels, Law, Network, Process, Relation};
use rustc_hash::FxHashMap;

/// Two processes are composed only if that cannot give more states than this.
const MOST_IN_PAIR: usize = 1 << 18;
/// A network that cannot have more states than this is explored sooner than it is shrunk.
const NEGLIGIBLE: usize = if cfg!(test) { 1 } else { 1 << 12 };

/// A network that is bisimilar to `network` with each law's result renamed, which may be to `tau`.
///
/// Its processes and laws are not those of `network`, so a run of it says nothing of theirs.
/// For [`Relation::Traces`] it is branching bisimilar.
pub fn shrink(
    network: &Network,
    rename: impl Fn(&str) -> String,
    relation: Relation,
    budget: &Budget,
) -> Result<Network> {
    let mut network = network.clone();
    for law in network.laws.iter_mut().filter(|law| law.result != Labels::TAU) {
        law.result = rename(&law.result);
    }
    let everyone: Vec<usize> = (0..network.processes.len()).collect();
    if most_states(&network, &everyone) <= NEGLIGIBLE {
        return Ok(network);
    }
    for process in everyone {
        minimise(&mut network, &[process], relation, budget)?;
    }
    while relation != Relation::Strong
        && let Some(pair) = closest_pair(&network)
    {
        minimise(&mut network, &pair, relation, budget)?;
    }
    Ok(network)
}

fn most_states(network: &Network, group: &[usize]) -> usize {
    group
        .iter()
        .map(|&process| network.processes[process].lts.state_count())
        .fold(1, usize::saturating_mul)
}

/// The smallest two processes that have a silent law to themselves.
fn closest_pair(network: &Network) -> Option<[usize; 2]> {
    let pairs = network.laws.iter().filter_map(|law| match law.participants[..] {
        [(a, _), (b, _)] if law.result == Labels::TAU => Some([a, b]),
        _ => None,
    });
    pairs
        .min_by_key(|pair| most_states(network, pair))
        .filter(|pair| most_states(network, pair) <= MOST_IN_PAIR)
}

/// Replaces the processes of `group`, which is in rising order, by the least one that acts as they do together.
fn minimise(
    network: &mut Network,
    group: &[usize],
    relation: Relation,
    budget: &Budget,
) -> Result<()> {
    // The group's share of a law is known to the rest by a number. Whole laws with one result share theirs.
    let mut numbers: FxHashMap<Law, usize> = FxHashMap::default();
    let (mut inner, mut outer) = (Network::default(), Vec::new());
    let moved =
        |process: usize| process - group[1..].iter().filter(|&&gone| gone < process).count();
    for Law { participants, result } in std::mem::take(&mut network.laws) {
        let (mut inside, mut outside) = (Vec::new(), Vec::new());
        for (process, label) in participants {
            match group.iter().position(|&member| member == process) {
                Some(member) => inside.push((member, label)),
                None => outside.push((moved(process), label)),
            }
        }
        if inside.is_empty() {
            outer.push((None, Law { participants: outside, result }));
        } else if outside.is_empty() && result == Labels::TAU {
            inner.laws.push(Law { participants: inside, result });
        } else {
            let known_as = if outside.is_empty() {
                Law { participants: Vec::new(), result: result.clone() }
            } else {
                Law { participants: inside.clone(), result: String::new() }
            };
            let next = numbers.len();
            let share = numbers.entry(known_as).or_insert(next).to_string();
            inner.laws.push(Law { participants: inside, result: share.clone() });
            outer.push((Some(share), Law { participants: outside, result }));
        }
    }
    inner.laws.sort_unstable();
    inner.laws.dedup();
    inner.processes = group.iter().rev().map(|&member| network.processes.remove(member)).collect();
    inner.processes.reverse();
    let product =
        reglue_explore::build(&Program::from_network(&inner), &[], &Options::default(), budget)?;
    let lts = reglue_bisim::reduce(
        product.expect("a network has no runtime errors").lts,
        relation,
        budget,
    )?;
    let used = lts.used_labels();
    for (share, mut law) in outer {
        if let Some(share) = share {
            let label: Option<Label> =
                lts.labels().find(&share).filter(|label| used[label.index()]);
            let Some(label) = label else { continue };
            law.participants.push((group[0], label));
            law.participants.sort_unstable();
        }
        network.laws.push(law);
    }
    network.laws.sort_unstable();
    network.laws.dedup();
    let name = inner.processes.swap_remove(0).name;
    network.processes.insert(group[0], Process { name, lts });
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use reglue_lts::Lts;
    use reglue_lts::random::{self, for_each_seed};

    fn network(rng: &mut fastrand::Rng) -> Network {
        let mut network = Network::default();
        for number in 0..rng.usize(1..5) {
            let lts = random::lts(rng, 5, &["tau", "a", "a", "b", "b", "c"]);
            network.processes.push(Process { name: format!("p{number}"), lts });
        }
        for _ in 0..rng.usize(2..14) {
            let mut participants = Vec::new();
            for (number, process) in network.processes.iter().enumerate() {
                let label = process.lts.labels().find(["a", "b", "c"][rng.usize(..3)]);
                participants.extend(label.filter(|_| rng.bool()).map(|label| (number, label)));
            }
            let result = ["tau", "hidden", "x", "y", "0"][rng.usize(..5)].to_owned();
            network.laws.extend((!participants.is_empty()).then_some(Law { participants, result }));
        }
        network
    }

    fn explored(network: &Network) -> Lts {
        let program = Program::from_network(network);
        reglue_explore::build(&program, &[], &Options::default(), &Budget::default())
            .unwrap()
            .unwrap()
            .lts
    }

    #[test]
    fn a_shrunk_network_is_bisimilar_to_the_plain_one_and_no_larger() {
        let rename = |label: &str| label.replace("hidden", "tau");
        let (mut smaller, mut paired) = (0, 0);
        let cases = for_each_seed(1000, |rng| {
            let (network, budget) = (network(rng), Budget::default());
            let plain = explored(&network).relabel(rename);
            for &relation in &Relation::ALL[1..] {
                let shrunk = shrink(&network, rename, relation, &budget).unwrap();
                let lts = explored(&shrunk);
                assert!(lts.state_count() <= plain.state_count());
                smaller += u64::from(lts.state_count() < plain.state_count());
                paired += u64::from(shrunk.processes.len() < network.processes.len());
                assert_eq!(
                    reglue_bisim::related(&plain, lts, relation, &budget),
                    Ok(true),
                    "{relation}"
                );
            }
        });
        assert!(smaller > cases && paired > cases / 4, "{smaller} {paired}");
    }
}
