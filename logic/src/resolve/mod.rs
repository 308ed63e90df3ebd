//! From syntax to formulas: gives each expression its sort, binds names, and expands macros and finite quantifiers.

mod actions;
mod data;
mod macros;
mod navigate;
mod predicates;
mod scope;
mod states;

pub(crate) use macros::Files;
pub use macros::LIBRARY;
pub use navigate::declarations_at;

use crate::action::Action;
use crate::formula::{Formula, Predicate};
use crate::syntax::{Expr, Item};
use crate::{MAX_NESTING, MAX_SIZE, Machine, Mention};
use reglue_base::{Diagnostic, Error, Location, Result};
use rustc_hash::FxHashMap;
use scope::Scope;

/// The predicate that every machine is in a final state.
const ENDED: &str = "ended";

/// Boxed, to keep the frames of the recursion small.
type Resolved<T> = std::result::Result<T, Box<Diagnostic>>;

/// One property, as resolved.
#[derive(Clone, Debug)]
pub(crate) struct Claim {
    pub(crate) name: Option<String>,
    pub(crate) place: Location,
    pub(crate) formula: Formula,
    /// Under `fair`, the assumptions.
    pub(crate) fair: Option<Vec<Formula>>,
}

/// What the properties of a file name.
#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    pub(crate) predicates: Vec<Predicate>,
    pub(crate) actions: Vec<Mention>,
    /// The first quantifier over machines.
    pub(crate) over_machines: Option<Location>,
}

struct Resolver<'a> {
    files: &'a Files,
    machines: Option<&'a [Machine]>,
    names: Names,
    predicate_numbers: FxHashMap<String, usize>,
    mentioned: rustc_hash::FxHashSet<Action>,
    /// The printed names of the enclosing fixpoint and machine variables.
    binders: Vec<String>,
    open_variables: usize,
    depth: usize,
    size: usize,
}

/// The properties of the last of `files`.
pub(crate) fn resolve(files: &Files, machines: Option<&[Machine]>) -> Result<(Vec<Claim>, Names)> {
    let mut resolver = Resolver {
        files,
        machines,
        names: Names::default(),
        predicate_numbers: FxHashMap::default(),
        mentioned: Default::default(),
        binders: Vec::new(),
        open_variables: 0,
        depth: 0,
        size: 0,
    };
    let (mut claims, mut errors) = (Vec::new(), Vec::new());
    let mut declared = FxHashMap::default();
    let file = files.files.last().expect("a file comes after its imports");
    let scope = Scope::outermost(&file.source);
    for item in &file.items {
        let Item::Property(property) = item else { continue };
        if let Some(name) = property.name
            && let Some(first) = declared.insert(scope.text(name), name)
        {
            let error = scope.origin(name).error("two properties have this name");
            errors.push(error.mark(scope.origin(first), "first here"));
        }
        let mut state = |expr| resolver.state(expr, &scope, false);
        let claim = state(&property.body).and_then(|formula| {
            let fair = property.fair.as_ref().map(|assumed| assumed.iter().map(state).collect());
            let name = property.name.map(|name| scope.text(name).to_owned());
            Ok(Claim { name, place: scope.origin(property.span), formula, fair: fair.transpose()? })
        });
        match claim {
            Ok(claim) => claims.push(claim),
            Err(error) => errors.push(*error),
        }
        if resolver.size > MAX_SIZE {
            break;
        }
    }
    if errors.is_empty() { Ok((claims, resolver.names)) } else { Err(Error::Input(errors)) }
}

impl<'a> Resolver<'a> {
    fn spend(&mut self, size: usize, expr: &Expr, scope: &Scope) -> Resolved<()> {
        self.size = self.size.saturating_add(size);
        if self.size > MAX_SIZE {
            let message = format!("the properties expand to more than {MAX_SIZE} operators");
            return Err(scope.origin(expr.span).error(message).into());
        }
        Ok(())
    }

    /// Runs `resolve` one level deeper.
    fn nested<T>(
        &mut self,
        expr: &Expr,
        scope: &Scope,
        resolve: impl FnOnce(&mut Self) -> Resolved<T>,
    ) -> Resolved<T> {
        if self.depth > MAX_NESTING {
            return Err(crate::too_deep(scope.origin(expr.span)).into());
        }
        self.depth += 1;
        let resolved = resolve(self);
        self.depth -= 1;
        resolved
    }
}

fn refuse<T>(expr: &Expr, scope: &Scope, message: &str, help: &str) -> Resolved<T> {
    Err(scope.origin(expr.span).error(message).help(help).into())
}

/// The text of a quotation, in which a backslash protects a quotation mark or a backslash.
fn unquoted(quotation: &str) -> String {
    let pieces = quotation[1..quotation.len() - 1].split("\\\\");
    pieces.map(|piece| piece.replace("\\\"", "\"")).collect::<Vec<_>>().join("\\")
}
