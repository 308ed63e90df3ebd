//! Applies a transformation as a user steers it, and tells each step.

use super::candidate::{self, Candidate};
use crate::check::row;
use crate::model::Model;
use crate::transform::{self, Applied, Bindings, Guide, Pick, Stage, Transformation};
use reglue_base::{Budget, Result};
use reglue_export::draw::Graph;
use reglue_export::pictures;
use reglue_rules::Scene;
use serde::{Serialize, Serializer};
use std::fmt;

/// Which matches to apply, and under which conditions.
#[derive(Clone, Debug, Default)]
pub struct Steering {
    /// The processes of rules that the left laws do not place.
    pub bindings: Bindings,
    /// If there are any, only the matches that fit one are applied.
    pub picks: Vec<Pick>,
    /// Whether the initial state is like any other. It goes with [`Library::plain`](transform::Library::plain).
    pub plain: bool,
}

/// A transformed model and how it came about. Displays and serialises as the report of `reglue apply --step`.
pub struct Rewriting<'a> {
    /// The result.
    pub applied: Applied<'a>,
    pub(super) stages: Vec<Record>,
}

/// What one stage did.
pub(super) struct Record {
    pub(super) scenes: Vec<Scene>,
    /// The objects and channels of an SLCO model, before and after.
    pub(super) objects: Option<[Graph; 2]>,
}

impl Steering {
    fn guide(&self, records: bool) -> Guide {
        Guide { picks: self.picks.clone(), plain: self.plain, records, scenes: Vec::new() }
    }

    /// Applies a transformation without a record. Each pick must fit a match.
    pub fn apply<'a>(
        &self,
        transformation: &'a Transformation,
        model: &Model,
        budget: &Budget,
    ) -> Result<Applied<'a>> {
        let mut guide = self.guide(false);
        let applied = transform::apply_watched(
            transformation,
            model,
            &self.bindings,
            &mut guide,
            |_, _| {},
            budget,
        )?;
        guide.refuse_idle_picks(true).map(|()| applied)
    }

    /// Applies a transformation, and records each candidate. Each pick must fit one, and with `needs_match` a match.
    pub fn record<'a>(
        &self,
        transformation: &'a Transformation,
        model: &Model,
        needs_match: bool,
        budget: &Budget,
    ) -> Result<Rewriting<'a>> {
        let (mut guide, mut stages) = (self.guide(true), Vec::new());
        let watch = |[old, new]: [&Model; 2], scenes| {
            let both = old.as_slco().zip(new.as_slco());
            let objects =
                both.map(|(old, new)| [old, new].map(|it| pictures::objects(it.syntax())));
            stages.push(Record { scenes, objects });
        };
        let applied = transform::apply_watched(
            transformation,
            model,
            &self.bindings,
            &mut guide,
            watch,
            budget,
        )?;
        guide.refuse_idle_picks(needs_match).map(|()| Rewriting { applied, stages })
    }
}

impl Rewriting<'_> {
    /// The candidates of each scene of each stage.
    fn scenes(&self) -> impl Iterator<Item = Vec<Candidate<'_>>> {
        self.applied.stages.iter().zip(&self.stages).flat_map(|((stage, _), record)| match stage {
            Stage::Rules(system) => candidate::by_scene(system, &record.scenes),
            Stage::Pass(_) => Vec::new(),
        })
    }
}

impl fmt::Display for Rewriting<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for candidates in self.scenes() {
            for it in &candidates {
                let stage = if self.stages.len() > 1 {
                    format!("{}, ", it.system.name)
                } else {
                    String::new()
                };
                writeln!(
                    f,
                    "{stage}candidate {}: `{}` at {}",
                    it.number,
                    it.rule.name,
                    it.place()
                )?;
                row(f, "match", it.matched())?;
                if let Some(obstacle) = &it.attempt.obstacle {
                    row(f, "not applied", candidate::failure(obstacle))?;
                } else {
                    row(f, "context", format_args!("deletes {}", it.deleted()))?;
                    row(f, "result", format_args!("adds {}", it.added()))?;
                }
            }
            if let Some(last) = candidates.last().filter(|last| last.scene.has_more) {
                writeln!(
                    f,
                    "{} has further candidates; `--at` shows any of them",
                    last.scene.process
                )?;
            }
        }
        self.applied.fmt(f)
    }
}

impl Serialize for Rewriting<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        let mut report = serde_json::json!(self.applied);
        report["steps"] = self.scenes().flatten().map(|it| it.json()).collect();
        report["steps_cut_short"] =
            self.stages.iter().flat_map(|it| &it.scenes).any(|it| it.has_more).into();
        report.serialize(out)
    }
}
