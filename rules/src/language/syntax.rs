//! A `.rules` file as written. Names and embedded SLCO are places in the source.

use reglue_base::{Diagnostic, Location};
use reglue_lts::Term;

pub(super) enum Item {
    Import(Location),
    Definition(Definition),
}

pub(super) struct Definition {
    pub(super) at: Location,
    pub(super) name: Location,
    pub(super) parameters: Vec<(Location, Option<Label>)>,
    pub(super) body: Body,
    pub(super) expectations: Vec<Expectation>,
}

pub(super) enum Body {
    Rules(Vec<Part>),
    Sequence(Vec<Call>),
}

/// An action label, or a value.
#[derive(Clone)]
pub(super) struct Label {
    pub(super) term: Term,
    pub(super) quoted: bool,
    pub(super) at: Location,
}

pub(super) type Setting = (Location, Label);

pub(super) struct Call {
    pub(super) is_pass: bool,
    pub(super) name: Location,
    pub(super) settings: Vec<Setting>,
}

pub(super) enum Part {
    Rule(Rule),
    Process { name: Location, initial: Location, arrows: Vec<Arrow> },
    Laws(crate::Side, Vec<Law>),
    ReplaceChannel(Location),
    AddChannel(Location),
    AddObject(Location),
    AddTo(Location),
    StandsFor { new: Label, old: Label },
}

pub(super) struct Rule {
    pub(super) name: Location,
    /// The object, and the machine if one is named.
    pub(super) host: Option<(Location, Option<Location>)>,
    pub(super) clauses: Vec<Clause>,
}

pub(super) enum Clause {
    Marks(crate::Mark, Vec<Location>),
    Opaque(Vec<Label>),
    Where(Vec<Condition>),
    Pattern(crate::Side, Location, Vec<Arrow>),
}

pub(super) struct Condition {
    pub(super) negated: bool,
    pub(super) name: Location,
    pub(super) arguments: Vec<Label>,
    pub(super) at: Location,
}

/// A state, with the values that it remembers.
pub(super) type State = (Location, Option<Vec<Location>>);

pub(super) struct Arrow {
    pub(super) source: State,
    pub(super) target: State,
    /// What stands between the braces.
    pub(super) body: Option<Location>,
    pub(super) at: Location,
}

pub(super) struct Law {
    pub(super) participants: Vec<(Location, Label)>,
    pub(super) result: Label,
    pub(super) at: Location,
}

pub(super) struct Expectation {
    pub(super) claim: crate::Claim,
    pub(super) subject: crate::Subject,
    pub(super) hiding: Vec<Label>,
    pub(super) settings: Vec<Setting>,
    pub(super) model: Option<Location>,
    pub(super) at: Location,
}

/// Splits a definition's entries into its body and its expectations.
pub(super) fn split<T>(entries: Vec<Result<T, Expectation>>) -> (Vec<T>, Vec<Expectation>) {
    let (mut body, mut expectations) = (Vec::new(), Vec::new());
    for entry in entries {
        match entry {
            Ok(part) => body.push(part),
            Err(expectation) => expectations.push(expectation),
        }
    }
    (body, expectations)
}

/// A name with arguments, or a metavariable.
pub(super) fn term(name: &str, arguments: Vec<Label>) -> Term {
    match name.strip_prefix('$') {
        Some(hole) if arguments.is_empty() => Term::Hole(hole.to_owned()),
        _ => Term::Node(name.to_owned(), arguments.into_iter().map(Label::into_argument).collect()),
    }
}

impl Label {
    /// A name with any arguments. It must be one that can have arguments in a model's label too.
    pub(super) fn call(
        name: &Location,
        arguments: Vec<Label>,
        at: Location,
    ) -> Result<Self, Diagnostic> {
        let in_a_model = Term::parse(&format!("{}(x)", name.text()));
        if let Some(first) = arguments.first()
            && crate::terms::arguments(&in_a_model).is_empty()
        {
            let problem =
                first.at.clone().error(format!("`{}` cannot have arguments", name.text()));
            return Err(
                problem.help("only a name of letters, digits and `_` can, and no metavariable")
            );
        }
        Ok(Label { term: term(name.text(), arguments), quoted: false, at })
    }

    /// As an argument, a string keeps its quotes, as it does in a model's labels.
    fn into_argument(self) -> Term {
        if self.quoted { Term::leaf(format!("\"{}\"", self.at.text())) } else { self.term }
    }
}
