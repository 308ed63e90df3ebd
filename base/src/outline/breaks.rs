//! Measures what decides, at each token, whether a line breaks there.

use super::{Break, LINE_WIDTH, Token, comments};
use crate::Span;
use std::cmp::Reverse;

/// The place before a token.
#[derive(Clone, Copy, Default)]
pub(super) struct Chance {
    /// The innermost group around it.
    pub(super) group: Option<Group>,
    /// Whether the line ends here however short it is.
    pub(super) is_taken: bool,
    /// How many characters must fit on the line if it does not break here.
    pub(super) needs: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Group {
    pub(super) number: usize,
    pub(super) first_token: usize,
    last_token: usize,
    depth: usize,
}

const TOO_LONG: usize = LINE_WIDTH + 1;

/// One for each token.
pub(super) fn chances(text: &str, tokens: &[Token], groups: Vec<Span>) -> Vec<Chance> {
    let mut chances = in_groups(tokens, groups);
    // If nothing broke, the gap before token `i` would start at `columns[i]`.
    let (mut columns, mut end) = (vec![0], 0);
    for (at, &Token { span, gap: (blanks, breaks), .. }) in tokens.iter().enumerate() {
        let gap = Span::new(std::mem::replace(&mut end, span.end), span.start);
        let remarks: usize = comments(text, gap).map(|found| 1 + width(&text[found.range()])).sum();
        let may_stay = breaks != Break::Never || remarks > 0;
        chances[at].is_taken =
            breaks == Break::Always || (may_stay && text[gap.range()].contains('\n'));
        let between = if remarks > 0 { remarks + 1 } else { blanks };
        columns.push(columns[at] + between + width(&text[span.range()]));
    }

    // The later chances that no nearer one is preferred to, by depth and rank, each with its position.
    let mut later = vec![((0, 0), tokens.len())];
    let mut next_taken = tokens.len();
    for (at, chance) in chances.iter_mut().enumerate().rev() {
        let (depth, breaks) = (chance.group.map_or(0, |group| group.depth), tokens[at].gap.1);
        if let Break::Wrap(_) | Break::Together = breaks {
            let key = (depth, if let Break::Wrap(rank) = breaks { rank } else { 0 });
            while later.pop_if(|(other, _)| *other > key).is_some() {}
            let last = chance.group.filter(|_| breaks == Break::Together);
            let last = last.map_or(at, |group| group.last_token);
            let stop = later[later.partition_point(|(_, other)| *other > last) - 1].1;
            chance.needs = match next_taken <= last {
                true => TOO_LONG,
                false => columns[stop.min(next_taken)] - columns[at],
            };
            later.push((key, at));
        }
        if chance.is_taken {
            next_taken = at;
        }
    }
    chances
}

/// What spans lines fits on none.
fn width(text: &str) -> usize {
    if text.contains('\n') { TOO_LONG } else { text.chars().count() }
}

fn in_groups(tokens: &[Token], mut spans: Vec<Span>) -> Vec<Chance> {
    spans.sort_by_key(|span| (span.start, Reverse(span.end)));
    spans.dedup();
    let mut spans = spans.into_iter().enumerate().peekable();
    let mut open: Vec<Group> = Vec::new();
    let chances = tokens.iter().enumerate().map(|(at, token)| {
        while open.pop_if(|group| group.last_token < at).is_some() {}
        let group = open.last().copied();
        while let Some((number, span)) = spans.next_if(|(_, span)| span.start <= token.span.start) {
            let last_token = tokens.partition_point(|token| token.span.start < span.end) - 1;
            open.push(Group { number, first_token: at, last_token, depth: open.len() + 1 });
        }
        Chance { group, ..Chance::default() }
    });
    chances.collect()
}
