//! What the textual exports share: names, expressions, and steps as conditions on the state before them.

mod names;
mod notation;
mod symbolic;

pub(crate) use names::{Namer, Sort, Words};
pub(crate) use notation::{Code, Level, Notation};
pub(crate) use symbolic::{Symbolic, all, any, bounds, exact_bounds, not};

use reglue_base::{Diagnostic, Result};
use reglue_explore::{Binary, Expr, Statement};
use reglue_slco::{Model, Scope};

/// Appends a line to a `String`.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {{
        $out.push_str(&format!($($format)*));
        $out.push('\n');
    }};
}
pub(crate) use put;

/// A step of a model's program.
pub(crate) struct Step<'a> {
    model: &'a Model,
    number: usize,
    pub(crate) step: &'a reglue_explore::Step,
    /// The machine that moves, or sends.
    pub(crate) instance: usize,
    /// False if it is proved that its statements raise no error.
    pub(crate) can_fail: bool,
}

pub(crate) fn steps(model: &Model) -> Vec<Step<'_>> {
    let scopes_of = |class| Scope::of_machines(class).map(|(_, scope)| scope).collect();
    let scopes: Vec<Vec<Scope>> = model.syntax().classes.iter().map(scopes_of).collect();
    let scope = |instance: usize| {
        let instance = &model.layout().instances[instance];
        &scopes[instance.class][instance.machine]
    };
    let describe = |(number, step)| {
        let mut sites = model.sites(number).peekable();
        let instance = sites.peek().map_or(0, |site| site.instance);
        let can_fail =
            sites.any(|site| site.statement.is_some_and(|own| scope(site.instance).can_fail(own)));
        Step { model, number, step, instance, can_fail }
    };
    model.program().steps.iter().enumerate().map(describe).collect()
}

impl<'a> Step<'a> {
    /// Its statements, for a comment of one line in any language.
    pub(crate) fn caption(&self) -> String {
        let each = self.model.sites(self.number).map(|site| {
            let statement = site.statement.map_or("no statement".into(), ToString::to_string);
            format!("{}: {statement}", self.model.layout().instances[site.instance].name)
        });
        let lost = if self.model.loses_message(self.number) { " (lost)" } else { "" };
        comment(&(each.collect::<Vec<_>>().join(" with ") + lost))
    }

    /// Whether each machine that takes part is where the step starts.
    pub(crate) fn places(&self) -> impl Iterator<Item = Expr> + use<'a> {
        self.step.from.iter().map(|&(control, state)| Expr::binary(Binary::Eq, control, state))
    }

    /// Runs some of its statements on the state before it.
    pub(crate) fn run(&self, statements: &[Statement]) -> Result<Symbolic<'a>> {
        Symbolic::run(self.model.program(), statements, self.can_fail).ok_or_else(|| {
            let places = self.model.sites(self.number).filter_map(|site| site.location());
            places.fold(too_large(), |error, place| error.mark(place.clone(), "")).into()
        })
    }
}

pub(crate) fn too_large() -> Diagnostic {
    Diagnostic::error("this is too large to export as one expression")
        .help("split it into several statements")
}

/// Printable ASCII that can end no comment and start no escape.
pub(crate) fn comment(text: &str) -> String {
    let plain =
        deunicode::deunicode(text).replace(|c: char| !(' '..='~').contains(&c) || c == '\\', "_");
    plain.replace("*/", "* /").replace("/*", "/ *").replace("??", "? ?")
}
