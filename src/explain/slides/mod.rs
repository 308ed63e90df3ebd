//! The steps of a page, in order: the rules, the rewriting, the check, and what follows from it.

mod check;
mod comparison;
mod conflicts;
mod models;
mod rules;
mod square;
mod systems;

use super::figure::Key;
use super::{Question, Settings};
use crate::check::{Check, ROW_INDENT, Verdict, for_all_models, for_model};
use crate::evidence::{self, Evidence};
use crate::transform::Stage;
use reglue_base::{Budget, Diagnostic, Result};
use reglue_export::draw::Picture;
use std::time::Duration;

/// One step of a page. In its title and sentences, code stands between backquotes.
#[derive(Clone, Debug, Default)]
pub(super) struct Slide {
    pub(super) chapter: String,
    pub(super) title: String,
    pub(super) sentences: Vec<String>,
    pub(super) figure: Option<Picture>,
    pub(super) legend: Option<Picture>,
    /// In place of a figure: headings, each with its lines.
    pub(super) table: Vec<(String, Vec<String>)>,
    /// In place of a figure: text that is shown as it is.
    pub(super) listing: String,
}

impl Slide {
    fn say(&mut self, sentence: impl Into<String>) -> &mut Self {
        self.sentences.push(sentence.into());
        self
    }

    fn show(&mut self, figure: Picture, keys: &[Key]) -> &mut Self {
        self.figure = Some(figure);
        self.legend = (!keys.is_empty()).then(|| super::figure::legend(keys));
        self
    }
}

/// The slides so far.
pub(super) struct Deck<'a> {
    pub(super) slides: Vec<Slide>,
    pub(super) verdict: Option<Verdict>,
    pub(super) warnings: Vec<Diagnostic>,
    chapter: String,
    plain: bool,
    budget: &'a Budget,
}

impl<'a> Deck<'a> {
    pub(super) fn new(
        question: &Question,
        settings: &Settings,
        budget: &'a Budget,
    ) -> Result<Self> {
        let (Question { transformation, goal, model }, steering) = (*question, &settings.steering);
        let rewriting =
            model.map(|model| steering.record(transformation, model, false, budget)).transpose()?;
        let warnings = rewriting.iter().flat_map(|it| it.applied.warnings()).cloned().collect();
        let check = match model {
            _ if steering.plain => None,
            Some(model) if steering.picks.is_empty() => {
                let (search, bindings) = (settings.search.clone(), steering.bindings.clone());
                let settings = crate::check::Settings { search, bindings, require_holds: false };
                Some(for_model(transformation, goal, model, &settings, budget)?)
            }
            _ => Some(for_all_models(transformation, goal, budget)?),
        };
        budget.report("drawing", 0, 0)?;
        let verdict = check.as_ref().map(|check| check.verdict);
        let mut deck = Deck {
            slides: Vec::new(),
            verdict,
            warnings,
            chapter: String::new(),
            plain: steering.plain,
            budget,
        };
        for (position, stage) in transformation.stages.iter().enumerate() {
            let chapter = |name: &str| match transformation.stages.len() {
                1 => name.to_owned(),
                _ => format!("{name}: stage {}, {}", position + 1, stage.name()),
            };
            deck.chapter = chapter("Rules");
            match stage {
                Stage::Rules(system) => deck.rules(system)?,
                Stage::Pass(_) => {
                    let slide = deck.add(format!("The pass `{}`", stage.name()))?;
                    slide.say("A pass rewrites a whole SLCO model. It has no patterns, and is validated each time that it is applied.");
                }
            }
            if let Some(rewriting) = &rewriting {
                deck.chapter = chapter("Rewriting");
                deck.rewriting(
                    stage,
                    &rewriting.applied.stages[position].1,
                    &rewriting.stages[position],
                )?;
            }
            if let (Some(check), Stage::Rules(system)) = (&check, stage) {
                deck.chapter = chapter("Check");
                deck.rule_check(system, &check.stages[position], goal)?;
            }
        }
        if let Some(check) = &check {
            deck.chapter = "Verdict".into();
            deck.verdict(question, check, settings)?;
        }
        // These are an appendix: a first lesson can stop before them.
        for stage in &transformation.stages {
            let Stage::Rules(system) = stage else { continue };
            deck.chapter = format!("Conflicts in {}", system.name);
            deck.conflicts(system)?;
        }
        Ok(deck)
    }

    fn add(&mut self, title: impl Into<String>) -> Result<&mut Slide> {
        self.budget.check()?;
        Ok(self.slides.push_mut(Slide {
            chapter: self.chapter.clone(),
            title: title.into(),
            ..Slide::default()
        }))
    }

    fn verdict(&mut self, question: &Question, check: &Check, settings: &Settings) -> Result<()> {
        let always_search =
            check.stages.iter().any(|stage| stage.groups.is_some() && !stage.rules_pass());
        let evidence = match settings.evidence {
            Duration::ZERO => Evidence::none(check),
            time => Evidence::gather(
                check,
                &evidence::Settings { always_search, format: None },
                &self.budget.within(time),
            ),
        };
        if let Some(witness) = &evidence.witness {
            self.witness(question, witness, &evidence.harm(witness))?;
        }
        if let Some(run) = check.reverification.as_ref().and_then(|explored| explored.run()) {
            let is_transformed = check.verdict == Verdict::Violated;
            self.counterexample(
                if is_transformed { "the transformed model" } else { "the model" },
                run,
            )?;
        }
        let (headline, report) = (check.headline(), evidence.to_string());
        let (word, rest) = headline.split_once(": ").unwrap_or((&headline, ""));
        let slide = self.add(capitalised(word))?;
        // What follows the first empty line has had its pictures.
        for line in report.lines().skip(1).take_while(|line| !line.is_empty()) {
            let (heading, text) = line.split_at_checked(ROW_INDENT).unwrap_or(("", line));
            match slide.table.last_mut().filter(|_| heading.trim().is_empty()) {
                Some((_, lines)) => lines.push(text.into()),
                None => slide.table.push((heading.trim().into(), vec![text.into()])),
            }
        }
        slide.sentences.extend((!rest.is_empty()).then(|| capitalised(rest) + "."));
        Ok(())
    }
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// `1 state`, `2 states`.
fn counted(count: usize, noun: &str) -> String {
    let ending = if count == 1 {
        ""
    } else if noun.ends_with(['s', 'h']) {
        "es"
    } else {
        "s"
    };
    format!("{count} {noun}{ending}")
}
