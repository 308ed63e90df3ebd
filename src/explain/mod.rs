//! A transformation step by step: as text, or as a page of pictures.
//!
//! ```
//! use reglue::check::Goal;
//! use reglue::explain::{Page, Question, Settings};
//!
//! let pad = reglue::transform::read("pad".as_ref())?.transformation(None, &Default::default())?;
//! let model = reglue::Lts::from_iter([(0, "a < b", 0)]).into();
//! let question = Question { transformation: &pad, goal: &Goal::Behaviour(Default::default()), model: Some(&model) };
//! let page = Page::new(&question, &Settings::default(), &Default::default())?;
//! assert!(page.html().contains("a &lt; b"));
//! # Ok::<(), reglue::Error>(())
//! ```

mod candidate;
mod figure;
mod page;
mod rewriting;
mod slides;

pub use page::Page;
pub use rewriting::{Rewriting, Steering};

use crate::check::Goal;
use crate::model::Model;
use crate::transform::Transformation;
use reglue_explore::Options;
use std::time::Duration;

/// What a page is about.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    /// The rules.
    pub transformation: &'a Transformation,
    /// What they are to preserve.
    pub goal: &'a Goal,
    /// What they are applied to.
    pub model: Option<&'a Model>,
}

/// How to make a page.
#[derive(Clone, Debug)]
pub struct Settings {
    /// With picks, only the rules are checked, and not the model. Plain rewriting has no check.
    pub steering: Steering,
    /// How to explore, if the check comes to that.
    pub search: Options,
    /// How long to search for a witness.
    pub evidence: Duration,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            steering: Steering::default(),
            search: Options::default(),
            evidence: Duration::from_secs(2),
        }
    }
}
