//! Guards that are never true, given the variables that nothing changes.

use reglue_base::Diagnostic;
use reglue_slco::Scope;
use reglue_slco::syntax::{Class, Expr, Initial, Name, Object, Role, Statement, Type, Variable};
use rustc_hash::{FxHashMap, FxHashSet};

/// A guard with the type and length of each variable, which is all that a proof about it uses.
type TypedGuard = (Expr, Vec<(Type, Option<u32>)>);

pub(super) struct Guards<'a> {
    written: FxHashSet<*const Variable>,
    /// The variables of the class that some object starts differently.
    overridden: FxHashSet<&'a Name>,
    /// Whether each guard so far is never true.
    known: FxHashMap<TypedGuard, bool>,
}

impl<'a> Guards<'a> {
    pub(super) fn new(class: &Class, objects: &[&'a Object]) -> Self {
        let overridden = objects.iter().flat_map(|object| &object.initials).map(|(name, _)| name);
        Guards {
            written: super::variables(class, Role::Written),
            overridden: overridden.collect(),
            known: FxHashMap::default(),
        }
    }

    pub(super) fn never_true(
        &mut self,
        statement: &Statement,
        scope: &Scope,
    ) -> Option<Diagnostic> {
        let (mut guard, mut constants) = (statement.guard()?.clone(), Vec::new());
        guard.walk_mut(&mut |part| {
            let Some((name, value)) =
                part.as_name().and_then(|name| Some((name, self.constant(name, scope)?)))
            else {
                return;
            };
            let fact = format!("nothing changes `{name}`, which is {value}");
            constants.extend((!constants.contains(&fact)).then_some(fact));
            *part = value;
        });
        let mut kinds = Vec::new();
        guard.names(&mut |_, name| {
            kinds.extend(scope.find(name).map(|it| (it.variable.ty.clone(), it.variable.length)))
        });
        let proved = |(guard, _): &(Expr, _)| scope.truth(guard) == Some(false);
        self.known.entry((guard, kinds)).or_insert_with_key(proved).then(|| {
            let warning = statement.at.warning("this guard is never true");
            constants.into_iter().fold(warning, Diagnostic::help)
        })
    }

    fn constant(&self, name: &Name, scope: &Scope) -> Option<Expr> {
        let visible = scope.find(name)?;
        let is_fixed = !self.written.contains(&&raw const *visible.variable)
            && (visible.own || !self.overridden.contains(name));
        let Variable { ty, initial, .. } = Some(visible.variable).filter(|_| is_fixed)?;
        match (ty, initial) {
            (Type::Integer | Type::Byte, None) => Some(Expr::Integer(0)),
            (Type::Boolean, None) => Some(Expr::Boolean(true)),
            (Type::Integer, Some(Initial::Value(value @ Expr::Integer(_))))
            | (Type::Byte, Some(Initial::Value(value @ Expr::Integer(0..=255))))
            | (Type::Boolean, Some(Initial::Value(value @ Expr::Boolean(_)))) => {
                Some(value.clone())
            }
            _ => None,
        }
    }
}
