//! Matching and substitution on labels that hold metavariables.

use reglue_lts::{Labels, Term};
use std::collections::BTreeMap;

/// What each metavariable stands for. A list metavariable stands for the arguments of a nameless node.
pub(crate) type Values = BTreeMap<String, Term>;

/// A label as one term. A multi-action is a name, in one spelling.
pub(crate) fn of_label(label: &str) -> Term {
    match <[Term; 1]>::try_from(Term::parse_bag(label)) {
        Ok([only]) => only,
        Err(bag) => Term::leaf(bag.iter().map(Term::to_string).collect::<Vec<_>>().join("|")),
    }
}

pub(crate) fn is_tau(term: &Term) -> bool {
    matches!(term, Term::Node(name, arguments) if name == Labels::TAU && arguments.is_empty())
}

pub(crate) fn arguments(term: &Term) -> &[Term] {
    match term {
        Term::Node(_, arguments) => arguments,
        Term::Hole(_) => &[],
    }
}

/// The name of a metavariable that stands for a list of arguments.
fn list_hole(term: &Term) -> Option<&str> {
    match term {
        Term::Hole(name) if name.ends_with("...") => Some(name),
        _ => None,
    }
}

/// Extends `values` so that `pattern` becomes `subject`, whose own metavariables count as constants.
pub(crate) fn bind(pattern: &Term, subject: &Term, values: &mut Values) -> bool {
    match (pattern, subject) {
        (Term::Hole(name), _) => {
            values.entry(name.clone()).or_insert_with(|| subject.clone()) == subject
        }
        (Term::Node(name, wanted), Term::Node(found, given)) if name == found => {
            let Some(start) = wanted.iter().position(|argument| list_hole(argument).is_some())
            else {
                return bind_each(wanted, given, values);
            };
            let Some(length) = (given.len() + 1).checked_sub(wanted.len()) else { return false };
            let end = start + length;
            bind_each(&wanted[..start], &given[..start], values)
                && bind_each(&wanted[start + 1..], &given[end..], values)
                && bind(
                    &wanted[start],
                    &Term::Node(String::new(), given[start..end].to_vec()),
                    values,
                )
        }
        _ => false,
    }
}

/// Pairs off single arguments. A list is none, so a pattern with two lists matches nothing.
fn bind_each(wanted: &[Term], given: &[Term], values: &mut Values) -> bool {
    wanted.len() == given.len()
        && wanted.iter().zip(given).all(|(wanted, given)| {
            list_hole(wanted).or(list_hole(given)).is_none() && bind(wanted, given, values)
        })
}

pub(crate) fn is_instance(pattern: &Term, subject: &Term) -> bool {
    bind(pattern, subject, &mut Values::new())
}

/// False only if the two have no instance in common.
pub(crate) fn may_meet(a: &Term, b: &Term) -> bool {
    let (Term::Node(a_name, a), Term::Node(b_name, b)) = (a, b) else { return true };
    let open = a.iter().chain(b).any(|argument| list_hole(argument).is_some());
    let mut aligned =
        a.iter().zip(b).take_while(|(a, b)| list_hole(a).is_none() && list_hole(b).is_none());
    a_name == b_name && (open || a.len() == b.len()) && aligned.all(|(a, b)| may_meet(a, b))
}

/// Replaces the metavariables that `values` knows.
pub(crate) fn substitute(term: &Term, values: &Values) -> Term {
    match term {
        Term::Hole(name) => values.get(name).unwrap_or(term).clone(),
        Term::Node(name, given) => {
            let spliced = given.iter().flat_map(|argument| {
                match list_hole(argument).and_then(|list| values.get(list)) {
                    Some(list) => arguments(list).to_vec(),
                    None => vec![as_argument(substitute(argument, values), given.len())],
                }
            });
            Term::Node(name.clone(), spliced.collect())
        }
    }
}

/// A label such as `x, y` is put in quotes, since among `count` arguments it would not read back as one.
fn as_argument(value: Term, count: usize) -> Term {
    let Term::Node(text, inside) = &value else { return value };
    let is_suspect = text.contains([',', '"', '(', ')', '[', ']', '{', '}']);
    if inside.is_empty()
        && (is_suspect || (text.is_empty() && count == 1))
        && arguments(&Term::parse(&format!("f({text})"))).len() != 1
    {
        return Term::leaf(format!("\"{}\"", text.replace('"', "'")));
    }
    value
}

/// The label as it reads once it is written into a model, where blanks in an unquoted argument do not count.
pub(crate) fn as_read_back(label: Term) -> Term {
    if arguments(&label).is_empty() {
        return label;
    }
    let open = holes(&label);
    map_leaves(&Term::parse(&label.to_string()), &|leaf| match leaf.to_string().strip_prefix('$') {
        Some(name) if open.contains(&name) => Term::Hole(name.to_owned()),
        _ => leaf.clone(),
    })
}

/// Whether some action in `term` has more than one list among its arguments.
pub(crate) fn has_two_lists(term: &Term) -> bool {
    let given = arguments(term);
    given.iter().filter_map(list_hole).count() > 1 || given.iter().any(has_two_lists)
}

/// Rebuilds a term with each metavariable and each bare name replaced.
pub(crate) fn map_leaves(term: &Term, replace: &impl Fn(&Term) -> Term) -> Term {
    match term {
        Term::Node(name, given) if !given.is_empty() => Term::Node(
            name.clone(),
            given.iter().map(|argument| map_leaves(argument, replace)).collect(),
        ),
        leaf => replace(leaf),
    }
}

/// The metavariables of a term, in the order of the text.
pub(crate) fn holes(term: &Term) -> Vec<&str> {
    match term {
        Term::Hole(name) => vec![name],
        Term::Node(_, given) => given.iter().flat_map(holes).collect(),
    }
}

/// Every way of extending `given` with a value from `domain` for each of `names` that it lacks.
pub(crate) fn assignments<'a>(
    given: Values,
    names: impl IntoIterator<Item = &'a str>,
    domain: &[Term],
) -> Vec<Values> {
    names.into_iter().fold(vec![given], |partial, name| {
        if partial.first().is_some_and(|values| values.contains_key(name)) {
            return partial;
        }
        let with = |values: &Values, value: &Term| {
            let mut values = values.clone();
            values.insert(name.to_owned(), value.clone());
            values
        };
        partial
            .iter()
            .flat_map(|values| domain.iter().map(move |value| with(values, value)))
            .collect()
    })
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    /// A term in which `$x` is a metavariable.
    pub(crate) fn pattern(text: &str) -> Term {
        map_leaves(&Term::parse(text), &|leaf| match leaf.to_string().strip_prefix('$') {
            Some(name) => Term::Hole(name.into()),
            None => leaf.clone(),
        })
    }

    #[test]
    fn a_metavariable_is_the_same_wherever_it_recurs() {
        assert!(is_instance(&pattern("a($x, $x)"), &pattern("a(f(1), f(1))")));
        assert!(!is_instance(&pattern("a($x, $x)"), &pattern("a(1, 2)")));
        assert!(!is_instance(&pattern("a(1)"), &pattern("a($y)")));
    }

    #[test]
    fn a_list_takes_the_remaining_arguments() {
        let mut values = Values::new();
        assert!(bind(&pattern("a(c, $rest...)"), &pattern("a(c, M, 1)"), &mut values));
        assert_eq!(substitute(&pattern("b($rest..., 0)"), &values), pattern("b(M, 1, 0)"));
        assert!(!is_instance(&pattern("a($one)"), &pattern("a($many...)")));
    }

    #[test]
    fn a_list_can_stand_before_other_arguments() {
        let with_last = pattern("a($first..., 1)");
        for label in ["a(1)", "a(5, 1)", "a(f(5), 6, 1)", "a($some..., 6, 1)"].map(pattern) {
            let mut values = Values::new();
            assert!(bind(&with_last, &label, &mut values), "{label}");
            assert_eq!(substitute(&with_last, &values), label);
        }
        for label in ["a", "a(1, 5)", "a(1, $more...)"] {
            assert!(!is_instance(&with_last, &pattern(label)), "{label}");
        }
        assert!(!is_instance(&pattern("a($x..., $y...)"), &pattern("a(1, 2)")));
    }

    #[test]
    fn terms_with_a_common_instance_may_meet() {
        for (a, b, meet) in [
            ("a($x, 1)", "a(2, $y)", true),
            ("a(c, $rest...)", "a(c)", true),
            ("a($all..., 1)", "a(2, 2, 1)", true),
            ("a($x, 1)", "a($y, 2)", false),
            ("a($x)", "a(1, 2)", false),
        ] {
            assert_eq!(may_meet(&pattern(a), &pattern(b)), meet, "{a} and {b}");
        }
    }
}
