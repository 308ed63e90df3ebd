//! Rewriting an action formula for a model whose labels stand for other ones.

use crate::action::{Action, Pattern, is_rest};
use reglue_base::Diagnostic;
use reglue_lts::Term;

/// Labels of a new model, and the label of the old model that each stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Renaming {
    /// One action, in which no metavariable recurs. One whose name ends in `...` is all remaining arguments.
    pub new: Term,
    /// `tau`, or one action over those metavariables, again without repeats.
    pub old: Term,
}

/// The part of a formula's pattern that faces each metavariable.
type Bindings<'a> = Vec<(&'a str, &'a [Pattern])>;

impl Renaming {
    pub(crate) fn check(&self) -> Result<(), Diagnostic> {
        fn holes<'a>(term: &'a Term, found: &mut Vec<&'a str>) -> bool {
            match term {
                Term::Hole(name) => !found.contains(&name.as_str()) && (found.push(name), true).1,
                Term::Node(_, arguments) => arguments.iter().all(|argument| holes(argument, found)),
            }
        }
        fn has_lists_last(term: &Term) -> bool {
            let Term::Node(_, arguments) = term else { return true };
            !arguments.iter().rev().skip(1).any(is_rest) && arguments.iter().all(has_lists_last)
        }
        let is_one_action =
            |term: &Term| has_lists_last(term) && Term::parse_bag(&term.to_string()).len() == 1;
        let (mut new, mut old) = (Vec::new(), Vec::new());
        let is_flat = |argument: &Term| matches!(argument, Term::Hole(_)) || !argument.has_holes();
        let readable = matches!(self.new, Term::Node(..))
            && matches!(&self.old, Term::Node(_, arguments) if arguments.iter().all(is_flat))
            && is_one_action(&self.new)
            && is_one_action(&self.old)
            && holes(&self.new, &mut new)
            && holes(&self.old, &mut old)
            && old.iter().all(|hole| new.contains(hole));
        let refusal = || {
            Diagnostic::error(format!("a property cannot read `{}` as `{}`", self.new, self.old))
                .help("each must be one action, in which no metavariable recurs and a list comes last")
        };
        readable.then_some(()).ok_or_else(refusal)
    }

    fn any_new(&self) -> Action {
        Action::Bag(vec![Pattern::of(&self.new)])
    }

    /// The new labels that stand for one that `pattern` matches.
    fn preimage(&self, pattern: &Pattern) -> Action {
        let (mut bindings, mut conditions) = (Vec::new(), Vec::new());
        if !unify(pattern, &self.old, &mut bindings, &mut conditions) {
            return Action::Constant(false);
        }
        conditions.insert(0, Action::Bag(instantiate(&self.new, &bindings)));
        Action::junction(true, conditions)
    }
}

/// The formula that is true of a new label when `action` is true of what that label stands for. The first renaming that fits counts.
pub(crate) fn read_under(action: &Action, renamings: &[Renaming]) -> Action {
    let read = |inner: &Action| read_under(inner, renamings);
    match action {
        Action::Not(inner) => read(inner).negated(),
        Action::Exists(inner) => Action::Exists(Box::new(read(inner))),
        Action::Junction { all, operands } => Action::junction(*all, operands.iter().map(read)),
        Action::Bag(patterns) if let [pattern] = patterns.as_slice() => {
            let unless = |wanted: Action, shape: &Pattern, earlier: &[Renaming]| {
                if earlier.iter().any(|rival| covers(&rival.new, shape)) {
                    return Action::Constant(false);
                }
                let rivals = earlier
                    .iter()
                    .filter(|rival| unify(shape, &rival.new, &mut Vec::new(), &mut Vec::new()));
                Action::junction(
                    true,
                    std::iter::once(wanted).chain(rivals.map(|rival| rival.any_new().negated())),
                )
            };
            let renamed = renamings.iter().enumerate().map(|(at, renaming)| {
                unless(renaming.preimage(pattern), &Pattern::of(&renaming.new), &renamings[..at])
            });
            Action::junction(false, renamed.chain([unless(action.clone(), pattern, renamings)]))
        }
        other => other.clone(),
    }
}

/// Whether all that `pattern` matches is an instance of `term`.
fn covers(term: &Term, pattern: &Pattern) -> bool {
    match (term, pattern) {
        (Term::Hole(_), _) => *pattern != Pattern::Rest,
        (Term::Node(name, terms), Pattern::Node(other, patterns)) if name == other => {
            let open = terms.last().is_some_and(is_rest);
            let fixed = &terms[..terms.len() - usize::from(open)];
            (patterns.len() == fixed.len() || open && patterns.len() > fixed.len())
                && fixed.iter().zip(patterns).all(|(term, pattern)| covers(term, pattern))
        }
        _ => false,
    }
}

/// Whether some instance of `term` can match `pattern`; if so, under which bindings and conditions.
fn unify<'a>(
    pattern: &'a Pattern,
    term: &'a Term,
    bindings: &mut Bindings<'a>,
    conditions: &mut Vec<Action>,
) -> bool {
    match (pattern, term) {
        (_, Term::Hole(name)) => bindings.push((name, std::slice::from_ref(pattern))),
        (Pattern::Any | Pattern::Rest, _) => {}
        (Pattern::Variable(variable), _) => conditions.push(Action::Is(*variable, term.clone())),
        (Pattern::Node(name, _), Term::Node(other, _)) if name != other => return false,
        (Pattern::Node(_, patterns), Term::Node(_, terms)) => {
            for at in 0..patterns.len().max(terms.len()) {
                match (patterns.get(at), terms.get(at)) {
                    (Some(Pattern::Rest), _) => break,
                    (_, Some(rest @ Term::Hole(name))) if is_rest(rest) => {
                        bindings.push((name, &patterns[at..]));
                        break;
                    }
                    (Some(pattern), Some(term)) if unify(pattern, term, bindings, conditions) => {}
                    _ => return false,
                }
            }
        }
    }
    true
}

fn instantiate(term: &Term, bindings: &Bindings) -> Vec<Pattern> {
    match term {
        Term::Hole(name) => match bindings.iter().find(|(hole, _)| hole == name) {
            Some((_, patterns)) => patterns.to_vec(),
            None => vec![Pattern::of(term)],
        },
        Term::Node(name, arguments) => {
            vec![Pattern::Node(
                name.clone(),
                arguments.iter().flat_map(|part| instantiate(part, bindings)).collect(),
            )]
        }
    }
}
