//! When two labels are one action, and which labels a name stands for.

use crate::term::split_outside_brackets;
use crate::{Labels, Lts, Term};
use rustc_hash::FxHashSet;
use std::borrow::Cow;
use std::fmt::Write;

/// A spelling that two labels share just if they differ only in blanks among arguments and in the order of a multi-action.
pub fn action_key(label: &str) -> Cow<'_, str> {
    if label.contains(|c: char| c.is_whitespace() || c == '|') || label.contains("()") {
        let mut key = String::new();
        spell_all(&Term::parse_bag(label), '|', &mut key);
        key.into()
    } else {
        label.into()
    }
}

fn spell_all(terms: &[Term], separator: char, key: &mut String) {
    for (position, term) in terms.iter().enumerate() {
        key.extend((position > 0).then_some(separator));
        match term {
            Term::Node(name, arguments) if !arguments.is_empty() => {
                key.push_str(name);
                key.push('(');
                spell_all(arguments, ',', key);
                key.push(')');
            }
            _ => write!(key, "{term}").expect("a string takes any text"),
        }
    }
}

/// A label up to its first `!`, `?`, `(` or blank, and the rest: its gate and its offers.
fn gate_and_offers(label: &str) -> (&str, &str) {
    let end = label.find(|c: char| matches!(c, '!' | '?' | '(') || c.is_whitespace());
    label.split_at(end.unwrap_or(label.len()))
}

/// The gate and the offers by which a network's operators know a label. A multi-action has no gate but itself, since
/// its first action is a matter of spelling.
pub(crate) fn on_one_gate(label: &str) -> (&str, &str) {
    if label.contains('|') && !label.contains('!') && parts(label).len() > 1 {
        (label, "")
    } else {
        gate_and_offers(label)
    }
}

/// Actions to make silent. A bare name stands for that gate with any arguments.
///
/// ```
/// let hiding = reglue_lts::Hiding::parse("lock, put(1, 2)");
/// assert_eq!(hiding.rename("lock(f1)"), "tau");
/// assert_eq!(hiding.rename("put(1,2)"), "tau");
/// assert_eq!(hiding.rename("put(1,3)"), "put(1,3)");
/// assert_eq!(hiding.rename("eat|lock(f1)"), "eat");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hiding {
    keys: FxHashSet<String>,
    /// The same, as they were listed.
    in_order: Vec<String>,
}

impl Hiding {
    /// The actions of a list. Commas inside brackets or quotes do not separate.
    pub fn parse(list: &str) -> Self {
        std::iter::once(list).collect()
    }

    /// Whether nothing is hidden.
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    /// The names in the list.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.in_order.iter().map(String::as_str)
    }

    /// What is left of `label`: itself, `tau`, or the visible part of a multi-action.
    pub fn rename<'a>(&self, label: &'a str) -> Cow<'a, str> {
        let hidden = |action| names_for(action).iter().any(|name| self.keys.contains(&**name));
        let all = parts(label);
        let left: Vec<&str> = all.iter().copied().filter(|part| !hidden(part)).collect();
        if left.is_empty() || self.keys.contains(&*action_key(label)) {
            Labels::TAU.into()
        } else if left.len() == all.len() {
            label.into()
        } else {
            left.join("|").into()
        }
    }

    /// The system with these actions silent.
    pub fn apply(&self, lts: Lts) -> Lts {
        if self.is_empty() { lts } else { lts.relabel(|label| self.rename(label).into_owned()) }
    }

    /// The names that stand for none of `labels`, each with the nearest gate if it looks like a slip.
    pub fn unused<'a>(
        &self,
        labels: impl Iterator<Item = &'a str> + Clone,
    ) -> Vec<(&str, Option<&'a str>)> {
        if self.is_empty() {
            return Vec::new();
        }
        let actions = labels.clone().flat_map(parts);
        let gates = actions.clone().map(|action| gate_and_offers(action).0);
        let used: FxHashSet<Cow<str>> = (actions.flat_map(names_for))
            .chain(labels.map(action_key))
            .filter(|name| self.keys.contains(&**name))
            .collect();
        (self.names())
            .filter(|&name| !used.contains(name))
            .map(|name| (name, reglue_base::nearest(name, gates.clone())))
            .collect()
    }
}

impl<List: AsRef<str>> FromIterator<List> for Hiding {
    /// The actions of several lists.
    fn from_iter<I: IntoIterator<Item = List>>(lists: I) -> Self {
        let in_order: Vec<_> = lists.into_iter().flat_map(|list| listed(list.as_ref())).collect();
        Hiding { keys: in_order.iter().cloned().collect(), in_order }
    }
}

/// The key of each action in a list. Commas inside brackets or quotes do not separate.
pub(crate) fn listed(list: &str) -> Vec<String> {
    let names = split_outside_brackets(list, ',').unwrap_or_else(|| vec![list]);
    let names = names.into_iter().map(|name| unquoted(name.trim()));
    names.filter(|name| !name.is_empty()).map(|name| action_key(name).into()).collect()
}

/// The text inside a pair of quotes, or all of it.
pub(crate) fn unquoted(text: &str) -> &str {
    text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(text)
}

fn parts(label: &str) -> Vec<&str> {
    split_outside_brackets(label, '|')
        .map(|parts| parts.into_iter().map(str::trim).collect::<Vec<_>>())
        .filter(|parts| !parts.contains(&""))
        .unwrap_or_else(|| vec![label])
}

/// The names that stand for an action: its gate, and all of it.
fn names_for(action: &str) -> [Cow<'_, str>; 2] {
    [gate_and_offers(action).0.into(), action_key(action)]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::for_each_seed;

    #[test]
    fn keys_are_equal_just_if_bags_are() {
        let pieces = ["a", "b", "a(", "1", ")", ")", ",", " ", "|", "()"];
        let mut bag_of_key = std::collections::HashMap::new();
        let mut key_of_bag = std::collections::HashMap::new();
        for_each_seed(50_000, |rng| {
            let label: String = (0..rng.u32(1..7)).map(|_| pieces[rng.usize(..10)]).collect();
            let (key, bag) = (action_key(&label).into_owned(), Term::parse_bag(&label));
            assert_eq!(*key_of_bag.entry(bag.clone()).or_insert(key.clone()), key, "{label:?}");
            // `a(())` and the like are no actions, so only the unambiguous direction applies to them.
            if !label.contains("()") && !label.contains(" )") {
                assert_eq!(*bag_of_key.entry(key).or_insert(bag.clone()), bag, "{label:?}");
            }
        });
    }

    #[test]
    fn a_name_hides_its_gate_and_no_longer_name() {
        let hiding = Hiding::parse("G, \"x, y\", b|a, sendd");
        for label in ["G !f (0, x) !1", "G", "G?x", "x, y", "a|b"] {
            assert_eq!(hiding.rename(label), "tau");
        }
        for label in ["GG", "a", "a|b|c"] {
            assert_eq!(hiding.rename(label), label);
        }
        let labels = ["G !1", "x, y", "a|b", "send(1)"];
        assert_eq!(hiding.unused(labels.into_iter()), [("sendd", Some("send"))]);
    }
}
