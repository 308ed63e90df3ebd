//! One rank: joins the others, makes sure that they ask the same, and searches with them.

mod join;
mod link;
mod share;
mod sweep;
#[cfg(test)]
mod tests;
mod wire;

use crate::search::fit::fit;
use crate::search::{Finding, Job, Searched, first_effort, interpreted};
use join::Roster;
use link::Link;
use reglue_base::{Diagnostic, Error, Limit, Result};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use sweep::Levels;

pub(crate) struct Member {
    roster: Roster,
    /// Nothing before the first search, and the error after one that failed.
    link: Mutex<Option<Result<Link>>>,
}

impl Member {
    pub(super) fn new(peers: &[String], rank: usize, patience: Duration) -> Result<Self> {
        Ok(Member { roster: Roster::new(peers, rank, patience)?, link: Mutex::new(None) })
    }

    pub(crate) fn find(&self, job: &Job<'_>) -> Result<Searched<Finding>> {
        let mut joined = self.link.lock().unwrap_or_else(PoisonError::into_inner);
        let connect = || Ok(Link::start(&self.roster, self.roster.join(job.budget)?)?);
        let link = joined.get_or_insert_with(connect).as_mut().map_err(|error| error.clone())?;
        let found = self.search(job, link);
        if let Err(error) = &found {
            if let Error::Limit(limit) = error {
                link.abandon(limit);
            }
            *joined = Some(Err(error.clone()));
        }
        found
    }

    fn search(&self, job: &Job<'_>, link: &mut Link) -> Result<Searched<Finding>> {
        if let Some(other) = link.dissenter(digest((job.program, job.goal)), job.budget)? {
            let (other, own) = (self.roster.name(other), self.roster.rank);
            let message = format!("{other} has another model or property than rank {own}");
            let help = "give every rank the same files and the same command";
            return Err(Diagnostic::error(message).help(help).into());
        }
        let learnt = interpreted::find(job, Some(first_effort(job)))?.err();
        let mut ranges = learnt.map_or_else(|| job.sample(), |ranges| *ranges);
        let mut levels = Levels::new(link);
        // Within the pool, handing a level to the other threads costs least.
        let fitted = rayon::scope(|_| fit(job, &mut ranges, &mut levels))?;
        let unfit = || Limit::Outage("this machine cannot run generated code".into());
        Ok(fitted.ok_or_else(unfit)?.0)
    }
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
