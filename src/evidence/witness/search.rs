//! The search in one kind of model: it keeps a candidate for each profile that it has seen, and varies the promising ones.

use super::sketch::Sketch;
use super::trial::{Judge, Profile};
use super::vary::{invent, vary};
use super::{World, one_in, pick};
use fastrand::Rng;
use rayon::prelude::*;
use reglue_base::Result;
use rustc_hash::FxHashSet;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// How many candidates a round has. They are tried on all cores, and taken in order.
const ROUND: usize = 16;
/// How many steps a kept candidate may have beyond the smallest of its profile.
const SLACK: usize = 3;

pub(super) struct Search<'a> {
    pub(super) world: &'a dyn World,
    rng: Rng,
    kept: Vec<Kept>,
    tried: FxHashSet<Sketch>,
}

struct Kept {
    profile: Profile,
    sketch: Sketch,
    least_size: usize,
}

impl<'a> Search<'a> {
    pub(super) fn new(world: &'a dyn World) -> Self {
        Search { world, rng: Rng::with_seed(1), kept: Vec::new(), tried: FxHashSet::default() }
    }

    /// The best of some more candidates that seem to be witnesses, with its number of blemishes.
    pub(super) fn round(&mut self, judge: &Judge) -> Result<Option<(usize, Sketch)>> {
        let mut candidates: Vec<Sketch> = (0..ROUND).map(|_| self.propose()).collect();
        candidates.retain(|sketch| self.tried.insert(sketch.clone()));
        candidates.sort_by_key(Sketch::size);
        // Once one is as good as can be, those after it are not needed.
        let (world, enough) = (self.world, AtomicUsize::new(usize::MAX));
        let profiles = candidates.par_iter().enumerate().map(|(position, sketch)| {
            if position > enough.load(Relaxed) {
                return Ok(None);
            }
            let profile = judge.profile(world, sketch)?;
            if profile.and_then(|profile| profile.blemishes()) == Some(0) {
                enough.fetch_min(position, Relaxed);
            }
            Ok(profile)
        });
        let profiles: Vec<Result<_>> = profiles.collect();
        let mut best: Option<(usize, Sketch)> = None;
        for (sketch, profile) in candidates.into_iter().zip(profiles) {
            let Some(profile) = profile? else { continue };
            match profile.blemishes() {
                Some(0) => return Ok(Some((0, sketch))),
                Some(count) if best.as_ref().is_none_or(|(least, _)| count < *least) => {
                    best = Some((count, sketch.clone()));
                }
                _ => {}
            }
            self.keep(sketch, profile);
        }
        Ok(best)
    }

    fn propose(&mut self) -> Sketch {
        let rng = &mut self.rng;
        if self.kept.is_empty() || one_in(rng, 3) {
            return invent(self.world, rng);
        }
        let rivals = (0..3).map(|_| pick(rng, &self.kept));
        let parent = rivals.max_by_key(|kept| kept.profile.promise()).expect("there are three");
        let mut sketch = parent.sketch.clone();
        vary(self.world, &mut sketch, rng);
        while one_in(rng, 3) {
            vary(self.world, &mut sketch, rng);
        }
        sketch
    }

    fn keep(&mut self, sketch: Sketch, profile: Profile) {
        let size = sketch.size();
        match self.kept.iter_mut().find(|kept| kept.profile == profile) {
            None => self.kept.push(Kept { profile, sketch, least_size: size }),
            Some(kept) if size <= kept.least_size + self.rng.usize(..=SLACK) => {
                (kept.sketch, kept.least_size) = (sketch, size.min(kept.least_size));
            }
            Some(_) => {}
        }
    }
}
