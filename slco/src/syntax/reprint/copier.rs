//! Makes a new text out of the tokens, comments and blanks of an old one.
//!
//! What lies between two tokens is cut at the end of the first line. The *tail* before that belongs to the
//! token on its left, and the *lead* after it to the token on its right.

use crate::syntax::written::Written;
use reglue_base::Span;
use reglue_base::outline::comments;
use std::ops::Range;

pub(super) struct Copier<'a> {
    written: &'a Written<'a>,
    text: &'a str,
    line_end: &'static str,
    /// One level of the old text's indentation.
    pub(super) step: &'a str,
    out: String,
    /// Where the last line of `out` starts.
    line_start: usize,
    /// These wait for the end of the line.
    tails: Vec<&'a str>,
    /// The lead of tokens that were left out, which the next token may take over.
    skipped: &'a str,
}

fn starts_line(lead: &str) -> bool {
    lead.starts_with(['\r', '\n'])
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

impl<'a> Copier<'a> {
    pub(super) fn new(written: &'a Written<'a>, text: &'a str) -> Self {
        let is_crlf = text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
        let mut copier = Copier {
            written,
            text,
            line_end: if is_crlf { "\r\n" } else { "\n" },
            step: "  ",
            out: String::with_capacity(text.len()),
            line_start: 0,
            tails: Vec::new(),
            skipped: "",
        };
        let mut indents = written.all().filter_map(|at| copier.indent_of(at));
        copier.step = indents.find(|indent| !indent.is_empty()).unwrap_or(copier.step);
        copier.append(&text[..written.span(0).start]);
        copier
    }

    /// The tail and the lead before a token.
    fn gap(&self, at: usize) -> (&'a str, &'a str) {
        let end = self.written.span(at).start;
        let Some(previous) = at.checked_sub(1) else { return ("", "") };
        let start = self.written.span(previous).end;
        let mut blanks = start;
        for comment in comments(self.text, Span::new(start, end)).chain([Span::new(end, end)]) {
            if let Some(length) = self.text[blanks..comment.start].find(['\r', '\n']) {
                return self.text[start..end].split_at(blanks + length - start);
            }
            blanks = comment.end;
        }
        if at == self.written.all().end {
            (&self.text[start..], "")
        } else {
            ("", &self.text[start..end])
        }
    }

    /// The indentation of an old token, if it starts its line.
    pub(super) fn indent_of(&self, at: usize) -> Option<&'a str> {
        let lead = Some(self.gap(at).1).filter(|lead| starts_line(lead))?;
        lead.rsplit('\n').next().map(indentation)
    }

    pub(super) fn follows_blank_line(&self, at: usize) -> bool {
        self.gap(at).1.split('\n').skip(1).take(2).map(str::trim).eq(["", ""])
    }

    /// The indentation of the line that is being written.
    pub(super) fn indent(&self) -> String {
        indentation(&self.out[self.line_start..]).to_owned()
    }

    /// Where that line starts, and how many bytes it has.
    pub(super) fn line(&self) -> (usize, usize) {
        (self.line_start, self.out.len() - self.line_start)
    }

    pub(super) fn push(&mut self, text: &str) {
        let in_word =
            |c: char| c.is_alphanumeric() || c == '_' || !c.is_ascii() && !c.is_whitespace();
        if self.out.ends_with(in_word) && text.starts_with(in_word) {
            self.out.push(' ');
        }
        if starts_line(text) {
            self.end_line();
        }
        self.append(text);
    }

    fn append(&mut self, text: &str) {
        self.line_start = text.rfind('\n').map_or(self.line_start, |at| self.out.len() + at + 1);
        self.out += text;
    }

    fn end_line(&mut self) {
        for (number, tail) in std::mem::take(&mut self.tails).into_iter().enumerate() {
            if number == 0 {
                self.append(tail);
            } else {
                self.append(&format!("{}{}{}", self.line_end, self.indent(), tail.trim_start()));
            }
        }
    }

    /// Pushes printed lines, the later ones indented from this one in the manner of the old text.
    pub(super) fn push_printed(&mut self, printed: &str) {
        let (indent, mut lines) = (self.indent(), printed.lines());
        self.push(lines.next().unwrap_or_default());
        for line in lines {
            self.new_line(&(indent.clone() + &self.step.repeat(indentation(line).len() / 2)));
            self.push(line.trim_start());
        }
    }

    /// Writes what stands before the next token.
    pub(super) fn space(&mut self, lead: &str) {
        let skipped = std::mem::take(&mut self.skipped);
        if starts_line(skipped) && !starts_line(lead) {
            self.push(skipped);
            self.push(lead.trim_start());
        } else {
            self.push(skipped.trim_end());
            self.push(lead);
        }
    }

    pub(super) fn new_line(&mut self, indent: &str) {
        self.space(&format!("{}{indent}", self.line_end));
    }

    /// Moves on to a new line, unless nothing is on this one yet.
    pub(super) fn break_line(&mut self, indent: &str) {
        let kept = self.out.trim_end().len();
        if kept > self.line_start {
            self.out.truncate(kept);
            self.new_line(indent);
        }
    }

    pub(super) fn lead(&mut self, at: usize) {
        self.space(self.gap(at).1);
    }

    /// Keeps the tail of the last of these tokens.
    pub(super) fn tail(&mut self, tokens: Range<usize>) {
        let tail = self.gap(tokens.end).0;
        self.tails.pop_if(|blanks| !tail.is_empty() && blanks.trim().is_empty());
        if !tail.is_empty() && (self.tails.is_empty() || !tail.trim().is_empty()) {
            self.tails.push(tail);
        }
    }

    /// Copies these tokens with all between them, and their tail.
    pub(super) fn copy(&mut self, tokens: Range<usize>) {
        self.push(&self.text[self.written.cover(tokens.clone()).range()]);
        self.tail(tokens);
    }

    pub(super) fn keep(&mut self, tokens: Range<usize>) {
        self.lead(tokens.start);
        self.copy(tokens);
    }

    pub(super) fn replace(&mut self, tokens: Range<usize>, text: &str) {
        self.push(text);
        self.tail(tokens);
    }

    /// Leaves tokens out. The comments before them stay, and their tail does if its line does.
    pub(super) fn skip(&mut self, tokens: Range<usize>, remark: Remark) {
        let lead = self.gap(tokens.start).1;
        if starts_line(lead) || !starts_line(self.skipped) {
            let earlier = std::mem::replace(&mut self.skipped, lead);
            self.push(earlier.trim_end());
        } else if !lead.trim().is_empty() {
            self.tails.push(lead.trim_end());
        }
        match remark {
            Remark::WithItsLine if starts_line(self.skipped) => {}
            Remark::Moved => {}
            _ => self.tail(tokens),
        }
    }

    pub(super) fn finish(mut self) -> String {
        self.lead(self.written.all().end);
        self.end_line();
        self.out
    }
}

/// What becomes of the comment after something that is left out.
#[derive(Clone, Copy)]
pub(super) enum Remark {
    Stays,
    WithItsLine,
    /// It is written elsewhere.
    Moved,
}
