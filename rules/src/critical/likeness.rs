//! Whether two small labelled graphs are the same but for the numbers of their states.

use crate::{Mark, Rule, Side};

/// How many pairs of transitions are compared before the search gives up.
const MOST_COMPARISONS: usize = 100_000;

/// A source, a label and a target.
pub(super) type Edge<L> = (usize, L, usize);

/// Whether a one-to-one map that leaves the `fixed` states in place takes one graph to the other, if that is found out.
pub(super) fn are_alike<L: PartialEq>(
    [first, second]: [&[Edge<L>]; 2],
    fixed: impl IntoIterator<Item = usize>,
) -> Option<bool> {
    let count = |edges: &[Edge<L>], label: &L| edges.iter().filter(|it| it.1 == *label).count();
    if first.len() != second.len()
        || first.iter().any(|(_, label, _)| count(first, label) != count(second, label))
    {
        return Some(false);
    }
    let image = fixed.into_iter().map(|state| (state, state)).collect();
    let mut search = Search { second, image, used: vec![false; second.len()], comparisons: 0 };
    let found = search.extends(first);
    (found || search.comparisons <= MOST_COMPARISONS).then_some(found)
}

struct Search<'a, L> {
    second: &'a [Edge<L>],
    image: Vec<(usize, usize)>,
    used: Vec<bool>,
    comparisons: usize,
}

impl<L: PartialEq> Search<'_, L> {
    /// Whether the map can take in these transitions of the first graph.
    fn extends(&mut self, open: &[Edge<L>]) -> bool {
        let Some((old, rest)) = open.split_first() else { return true };
        let known = self.image.len();
        for (index, new) in self.second.iter().enumerate() {
            self.comparisons += 1;
            if self.used[index] || old.1 != new.1 || self.comparisons > MOST_COMPARISONS {
                continue;
            }
            self.used[index] = true;
            if self.map(old.0, new.0) && self.map(old.2, new.2) && self.extends(rest) {
                return true;
            }
            self.used[index] = false;
            self.image.truncate(known);
        }
        false
    }

    fn map(&mut self, old: usize, new: usize) -> bool {
        let known = self.image.iter().copied().find(|&(from, to)| from == old || to == new);
        self.image.extend(known.is_none().then_some((old, new)));
        known.is_none_or(|pair| pair == (old, new))
    }
}

impl Rule {
    /// Whether its two patterns are found to be the same.
    pub fn changes_nothing(&self) -> bool {
        let [left, right] = Side::BOTH.map(|side| {
            let arrows = self.pattern(side).iter();
            arrows.map(|arrow| (arrow.source, &arrow.action, arrow.target)).collect::<Vec<_>>()
        });
        let kept = self.marked(|mark| !matches!(mark, Mark::Deleted | Mark::New));
        are_alike([&left, &right], kept) == Some(true)
    }
}
