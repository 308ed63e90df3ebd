//! Fills lines with tokens and comments.

use super::breaks::Chance;
use super::{Break, LINE_WIDTH, Spacing, Token, comments};
use crate::{Source, Span};
use std::collections::HashMap;

const STEP: usize = 2;
/// Deeper lines are indented no further, which bounds the size of the result.
const DEEPEST: usize = LINE_WIDTH / 2;

#[derive(Default)]
struct Line<'a> {
    indent: usize,
    text: String,
    /// The column after `text`.
    end: usize,
    /// The comment that ends it, after some token.
    remark: Option<&'a str>,
    /// Where the first thing on it lies in the source.
    origin: usize,
}

struct Page<'a> {
    text: &'a str,
    line_end: &'static str,
    done: Vec<Line<'a>>,
    line: Line<'a>,
}

/// How the next token stands in its group.
#[derive(Clone, Copy, Default)]
struct Next {
    indent: usize,
    blanks: usize,
    starts_line: bool,
    /// That of the comments above it.
    inner_indent: usize,
}

pub(super) fn write(source: &Source, tokens: &[Token], chances: &[Chance]) -> String {
    let text = source.text();
    let starts = tokens.iter().map(|token| token.span.start).chain([text.len()]);
    let ends = [0].into_iter().chain(tokens.iter().map(|token| token.span.end));
    let gaps: Vec<Span> = ends.zip(starts).map(|(start, end)| Span::new(start, end)).collect();
    let first_break = gaps.iter().find_map(|gap| text[gap.range()].split_once('\n'));
    let line_end =
        if first_break.is_some_and(|(line, _)| line.ends_with('\r')) { "\r\n" } else { "\n" };

    let mut page = Page { text, line_end, done: Vec::new(), line: Line::default() };
    let (mut indents, mut broken) = (Vec::new(), HashMap::new());
    for ((token, chance), &gap) in tokens.iter().zip(chances).zip(&gaps) {
        let outer = chance.group.map(|group| indents[group.first_token]);
        let inner_indent = outer.map_or(0, |outer| DEEPEST.min(outer + STEP));
        let lines_up = matches!(token.spacing, Spacing::Close | Spacing::Brace);
        let overflows = page.line.end + chance.needs > LINE_WIDTH;
        let starts_line = match (token.gap.1, chance.group) {
            (Break::Together, Some(group)) => {
                *broken.entry(group.number).or_insert(chance.is_taken || overflows)
            }
            (Break::Wrap(_), _) => chance.is_taken || overflows,
            _ => chance.is_taken,
        };
        let indent = if lines_up { outer.unwrap_or(0) } else { inner_indent };
        page.gap(gap, Next { indent, blanks: token.gap.0, starts_line, inner_indent });
        indents.push(page.line.indent);
        page.push(&text[token.span.range()]);
    }
    page.gap(gaps[tokens.len()], Next { starts_line: true, ..Next::default() });
    page.finish(source.byte_order_mark())
}

impl<'a> Page<'a> {
    fn push(&mut self, text: &str) {
        self.line.text += text;
        self.line.end = match text.rsplit_once('\n') {
            Some((_, last)) => last.chars().count(),
            None => self.line.end + text.chars().count(),
        };
    }

    fn start_line(&mut self, indent: usize, origin: usize, after_blank: bool) {
        let new = Line { indent, end: indent, origin, ..Line::default() };
        let old = std::mem::replace(&mut self.line, new);
        if !old.text.is_empty() {
            self.done.push(old);
            self.done.extend(after_blank.then(Line::default));
        }
    }

    /// Writes the comments of a gap, and moves to where the next token goes.
    fn gap(&mut self, gap: Span, next: Next) {
        let text = self.text;
        let mut things: Vec<Span> = comments(text, gap).collect();
        let has_comments = !things.is_empty();
        things.push(Span::new(gap.end, gap.end));
        let ends = [gap.start].into_iter().chain(things.iter().map(|thing| thing.end));
        let spaces: Vec<&str> =
            ends.zip(&things).map(|(end, thing)| &text[end..thing.start]).collect();
        let is_first = |at: usize| gap.start == 0 && at == 0;
        let written_break = |at: usize| is_first(at) || spaces[at].contains('\n');
        let last_break = (0..things.len()).rfind(|&at| has_comments && written_break(at));
        let last = things.len() - 1;

        let follows_brace = self.line.text.ends_with('{');
        // Blanks that line up two braces serve nothing at the end of a line.
        if next.starts_line && self.line.text.ends_with("  {") {
            self.line.text.remove(self.line.text.len() - 2);
            self.line.end -= 1;
        }
        // A comment that its author indented as the line above, and not as the next, stays with that line.
        let indent_at = |offset: usize| {
            let line = text[..offset].rsplit('\n').next().unwrap_or_default();
            line.chars().take_while(|c| c.is_whitespace()).count()
        };
        let above = last_break.filter(|_| self.line.indent > next.inner_indent).map(|at| {
            (self.line.indent, indent_at(self.line.origin).max(indent_at(things[at].start) + 1))
        });

        for (at, thing) in things.iter().enumerate() {
            let breaks = match last_break {
                Some(_) => written_break(at),
                None => at == last && (next.starts_line || is_first(at)),
            };
            if breaks || (at == last && gap.end == text.len()) {
                let indent = match above {
                    _ if at >= last_break.unwrap_or(0) && gap.end < text.len() => next.indent,
                    Some((indent, least)) if at < last && indent_at(thing.start) >= least => indent,
                    _ => next.inner_indent,
                };
                let ends_block = text[gap.end..].starts_with('}') || gap.end == text.len();
                let is_edge = (at == 0 && follows_brace) || (at == last && ends_block);
                self.start_line(
                    indent,
                    thing.start,
                    !is_edge && spaces[at].matches('\n').count() > 1,
                );
            } else if at < last && !text[thing.range()].starts_with("/*") {
                self.line.remark = Some(&text[thing.range()]);
                continue;
            } else {
                self.push(&" ".repeat(if has_comments { 1 } else { next.blanks }));
            }
            let lines: Vec<&str> = text[thing.range()].lines().map(str::trim_end).collect();
            self.push(&lines.join(self.line_end));
        }
    }

    /// Lines up the comments at the ends of successive lines.
    fn finish(self, start: &str) -> String {
        let mut out = start.to_owned();
        for run in self.done.chunk_by(|a, b| a.remark.is_some() && b.remark.is_some()) {
            let ends = run.iter().map(|line| line.end).filter(|&end| end <= LINE_WIDTH);
            let column = ends.max().unwrap_or(0);
            for line in run {
                out.extend([&" ".repeat(line.indent), line.text.as_str()]);
                if let Some(remark) = line.remark {
                    out.extend([&" ".repeat(column.saturating_sub(line.end) + 1), remark]);
                }
                out += self.line_end;
            }
        }
        out
    }
}
