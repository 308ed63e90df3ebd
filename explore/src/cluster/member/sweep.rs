//! Breadth-first search across the ranks, a level at a time, and the way back from where it stops.

use super::digest;
use super::link::Link;
use super::share::{Share, Tally, owner};
use crate::search::compiled::history_allowance;
use crate::search::fit::{Packed, Sweeper};
use crate::search::job::EXPLORING;
use crate::search::way_back::Sources;
use crate::search::{Counts, Engine, Limited};
use reglue_base::Limit;

/// A level is cut into rounds in which a thread sends about this many words, to bound the buffers.
const ROUND_WORDS: u64 = 1 << 17;

/// This rank's part of the last sweep.
pub(super) struct Levels<'a> {
    link: &'a mut Link,
    share: Option<Share>,
    /// The keys of the levels before the last, if they fitted their allowance.
    history: Option<Vec<Vec<u64>>>,
}

/// What a rank tells the others after a level or, summed, what all have told.
#[derive(Default)]
struct Summary {
    /// The states of the next level, and in how many rounds to expand them.
    states: u64,
    rounds: u64,
    tally: Tally,
}

impl Summary {
    fn words(&self) -> Vec<u64> {
        let mut words =
            vec![self.states, self.rounds, self.tally.transitions, self.tally.deadlocks];
        if let Some((troubled, state)) = &self.tally.stop {
            words.push((*troubled).into());
            words.extend(state);
        }
        words
    }

    fn add(mut self, words: Vec<u64>) -> Self {
        let stop =
            words[4..].split_first().map(|(&troubled, state)| (troubled != 0, state.to_vec()));
        self.tally.add(Tally { transitions: words[2], deadlocks: words[3], stop });
        Summary { states: self.states + words[0], rounds: self.rounds.max(words[1]), ..self }
    }
}

impl<'a> Levels<'a> {
    pub(super) fn new(link: &'a mut Link) -> Self {
        Levels { link, share: None, history: None }
    }

    /// Sweeps, and keeps up to `allowance` bytes of levels.
    fn run(&mut self, packed: Packed<'_>, allowance: usize) -> Limited<(Counts, Option<Vec<u64>>)> {
        let (Packed { job, layout, .. }, link) = (packed, &mut *self.link);
        (self.share, self.history) = (None, Some(Vec::new()));
        let share = self.share.insert(Share::new(packed, link.roster.size())?);
        let mut initial =
            layout.pack(&job.program.initial()).expect("the initial values are expected");
        initial.truncate(layout.words());
        if owner(&initial, layout.loose_bits(), link.roster.size()) == link.roster.rank {
            share.insert(packed, &[(link.roster.rank, initial)])?;
        }
        let mut counts = Counts { engine: Engine::Cpu, ..Counts::default() };
        let (mut level, mut kept) = (Vec::new(), 0);
        loop {
            let (next, tally) = share.take(packed)?;
            let degree = 1 + tally.transitions / level.len().max(1) as u64;
            let words = next.len() as u64 * degree * layout.words() as u64;
            let rounds = words.div_ceil(ROUND_WORDS * rayon::current_num_threads() as u64);
            let own = Summary { states: next.len() as u64, rounds, tally };
            let told = link.gather(&own.words(), job.budget)?.into_iter();
            let Summary { states, rounds, tally } = told.fold(Summary::default(), Summary::add);
            if let Some((_, mut stop)) = tally.stop {
                stop.resize(layout.stride(), 0);
                return Ok((counts, Some(stop)));
            }
            counts.transitions += tally.transitions;
            counts.deadlocks += tally.deadlocks;
            kept += size_of_val(&level[..]) + size_of_val(&level);
            self.history.take_if(|_| kept > allowance);
            let done = std::mem::replace(&mut level, next);
            if let Some(history) = self.history.as_mut().filter(|_| counts.states > 0) {
                history.push(done);
            }
            counts.states += states;
            job.budget.report(EXPLORING, counts.states, counts.transitions)?;
            if states == 0 {
                return Ok((counts, None));
            }
            expand_level(packed, link, share, &level, rounds as usize)?;
        }
    }
}

/// Each round travels while the next one is expanded.
fn expand_level(
    packed: Packed<'_>,
    link: &mut Link,
    share: &mut Share,
    level: &[u64],
    rounds: usize,
) -> Limited<()> {
    let mut portions = level.chunks(level.len().div_ceil(rounds).max(1));
    for round in 0..=rounds {
        packed.job.budget.check_time()?;
        if round < rounds {
            let parcels = share.expand(packed, portions.next().unwrap_or(&[]))?;
            let (own, others): (Vec<_>, _) =
                parcels.into_iter().partition(|parcel| parcel.0 == link.roster.rank);
            link.post(others);
            share.insert(packed, &own)?;
        }
        if round > 0 {
            share.insert(packed, &link.collect(packed.job.budget)?)?;
        }
    }
    Ok(())
}

impl Sweeper for Levels<'_> {
    fn sweep(&mut self, packed: Packed<'_>) -> Limited<(Counts, Option<Vec<u64>>)> {
        if let Some(other) = self.link.dissenter(digest(packed.layout), packed.job.budget)? {
            let other = self.link.roster.name(other);
            return Err(Limit::Outage(format!(
                "{other} packs states differently, so it is another build"
            )));
        }
        self.run(packed, history_allowance(packed.job))
    }

    fn path_to(&mut self, packed: Packed<'_>, stop: Vec<u64>) -> Limited<Vec<Vec<u64>>> {
        let budget = packed.job.budget;
        if self.link.gather(&[self.history.is_none().into()], budget)?.contains(&vec![1]) {
            self.run(packed, usize::MAX)?;
        }
        let history = self.history.take().expect("there was no bound on the history");
        let Some((_, after_initial)) = history.split_first() else { return Ok(Vec::new()) };
        let store = &self.share.as_ref().expect("swept").store;
        let (mut path, mut sources) = (vec![stop], Sources::new(packed, store));
        for level in after_initial.iter().rev() {
            let own = sources.least(level, &path[path.len() - 1])?.unwrap_or_default();
            let found =
                self.link.gather(&own, budget)?.into_iter().filter(|state| !state.is_empty());
            path.push(found.min().expect("each state has a source in the level before"));
        }
        Ok(path)
    }
}
