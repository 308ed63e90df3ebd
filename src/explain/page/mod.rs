//! The page: one HTML file with its pictures, style and script inside.

use super::slides::{Deck, Slide};
use super::{Question, Settings};
use crate::check::Verdict;
use reglue_base::{Budget, Diagnostic, Drafts, Result, write_whole};
use reglue_export::draw::{dark_style, escape};
use serde::{Serialize, Serializer};
use std::fmt;
use std::path::Path;

/// A transformation, step by step in pictures. Displays and serialises as the report of `reglue explain`.
pub struct Page {
    /// What the check found, if there was one.
    pub verdict: Option<Verdict>,
    /// What applying the rules found.
    pub warnings: Vec<Diagnostic>,
    name: String,
    slides: Vec<Slide>,
}

impl Page {
    /// Applies, checks and draws.
    pub fn new(question: &Question, settings: &Settings, budget: &Budget) -> Result<Self> {
        let Deck { slides, verdict, warnings, .. } = Deck::new(question, settings, budget)?;
        Ok(Page { verdict, warnings, name: question.transformation.name.clone(), slides })
    }

    /// The whole file.
    pub fn html(&self) -> String {
        let numbered: Vec<(usize, &Slide)> = (1..).zip(&self.slides).collect();
        let contents = numbered.chunk_by(|a, b| a.1.chapter == b.1.chapter).map(|chapter| {
            let option = |(number, slide): &(usize, &Slide)| {
                format!("<option>{number}. {}</option>", escape(&slide.title.replace('`', "")))
            };
            let options: String = chapter.iter().map(option).collect();
            format!("<optgroup label=\"{}\">{options}</optgroup>\n", escape(&chapter[0].1.chapter))
        });
        format!(
            include_str!("page.html"),
            name = escape(&self.name),
            style = include_str!("page.css"),
            dark = dark_style(".dark"),
            slides = numbered
                .iter()
                .map(|&(number, slide)| self.section(number, slide))
                .collect::<String>(),
            contents = contents.collect::<String>(),
            script = include_str!("page.js"),
        )
    }

    /// The name of the files of a step's picture, without an extension.
    fn stem(&self, number: usize) -> String {
        format!("{}-{number:02}", self.name)
    }

    fn section(&self, number: usize, slide: &Slide) -> String {
        let sentences: String =
            slide.sentences.iter().map(|it| format!("<p>{}</p>", with_code(it))).collect();
        let figure = slide.figure.iter().map(|picture| {
            format!(
                "<figure role=\"img\" aria-label=\"{}\" style=\"--width:{};--height:{}\">{}</figure>\n<pre class=\"tikz\" hidden>{}</pre>\n",
                escape(&slide.title.replace('`', "")),
                picture.width.ceil(),
                picture.height.ceil(),
                picture.svg(),
                escape(&picture.tikz())
            )
        });
        let rows = slide.table.iter().map(|(heading, lines)| {
            let lines: String =
                lines.iter().map(|line| format!("<p>{}</p>", with_code(line))).collect();
            format!("<dt>{}</dt><dd>{lines}</dd>", escape(heading))
        });
        let table =
            (!slide.table.is_empty()).then(|| format!("<dl>{}</dl>", rows.collect::<String>()));
        let listing = (!slide.listing.is_empty())
            .then(|| format!("<pre class=\"listing\">{}</pre>", escape(&slide.listing)));
        format!(
            "<section data-stem=\"{}\">\n<header><h2>{}</h2><span>{}</span></header>\n<div class=\"caption\">{sentences}</div>\n\
             <div class=\"stage\">{}</div>\n<div class=\"legend\">{}</div>\n</section>\n",
            escape(&self.stem(number)),
            with_code(&slide.title),
            escape(&slide.chapter),
            figure.chain(table).chain(listing).collect::<String>(),
            slide.legend.iter().map(|legend| legend.svg()).collect::<String>(),
        )
    }

    /// Writes the page and, into the folder `pictures`, each figure as SVG and TikZ; all or none.
    pub fn write(&self, path: &Path, pictures: Option<&Path>) -> Result<()> {
        let mut drafts = Drafts::default();
        if let Some(folder) = pictures {
            std::fs::create_dir_all(folder).map_err(|cause| {
                Diagnostic::error(format!("cannot make {}: {cause}", folder.display()))
            })?;
            for (number, figure) in
                (1..).zip(&self.slides).filter_map(|(at, it)| Some((at, it.figure.as_ref()?)))
            {
                for (extension, text) in [("svg", figure.svg()), ("tex", figure.tikz())] {
                    let file = folder.join(self.stem(number)).with_added_extension(extension);
                    drafts.write(&file, |out| out.write_all(text.as_bytes()))?;
                }
            }
        }
        write_whole(path, |out| out.write_all(self.html().as_bytes()))?;
        drafts.publish()
    }
}

/// HTML in which what stands between backquotes is code.
fn with_code(text: &str) -> String {
    let parts = text.split('`').map(escape).enumerate();
    parts
        .map(|(at, part)| if at % 2 == 1 { format!("<code>{part}</code>") } else { part })
        .collect()
}

impl fmt::Display for Page {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (1..)
            .zip(&self.slides)
            .try_for_each(|(number, slide)| writeln!(f, "{number:>3}  {}", slide.title))
    }
}

impl Serialize for Page {
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        let steps = self.slides.iter().map(|slide| {
            serde_json::json!({ "chapter": slide.chapter, "title": slide.title, "text": slide.sentences.join(" ") })
        });
        serde_json::json!({ "verdict": self.verdict, "steps": steps.collect::<Vec<_>>() })
            .serialize(out)
    }
}
