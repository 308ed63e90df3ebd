//! Checks channels, and the sends and receives on their ports.

use super::{Checker, Declared};
use crate::Scope;
use crate::syntax::{
    Argument, Channel, ChannelKind, Class, Dialect, End, Expr, Model, Name, Object, Statement,
    StatementKind,
};
use reglue_base::Diagnostic;
use rustc_hash::{FxHashMap, FxHashSet};

const MAX_CAPACITY: u32 = 1024;

/// The values that a send offers or a receive takes, as expressions.
fn values(statement: &Statement) -> Vec<Expr> {
    let as_expr = |argument: &Argument| match argument {
        Argument::Store(target) => Expr::Variable(target.clone()),
        Argument::Match(value) => value.clone(),
    };
    match &statement.kind {
        StatementKind::Send { arguments, .. } => arguments.clone(),
        StatementKind::Receive { arguments, .. } => arguments.iter().map(as_expr).collect(),
        _ => Vec::new(),
    }
}

impl Checker {
    /// Transformations of version 1.0 add values to messages and leave the channel's `()` as it was.
    pub(super) fn infer_channel_types(&mut self, model: &mut Model) {
        if model.dialect != Dialect::One {
            return;
        }
        let classes = Declared::new("class", &model.classes, |class| &class.name);
        let objects = Declared::new("object", &model.objects, |object| &object.name);
        for channel in model.channels.iter_mut().filter(|channel| channel.types.is_empty()) {
            let types_at = |end: &End| {
                let object = objects.by_name.get(&*end.object.text)?;
                let class = classes.by_name.get(&*object.class.text)?;
                Scope::of_machines(class).find_map(|(machine, scope)| {
                    let first = machine.statements().find(|each| each.port() == Some(&end.port))?;
                    values(first).iter().map(|value| scope.type_of(value)).collect()
                })
            };
            channel.types =
                types_at(&channel.from).or_else(|| types_at(&channel.to)).unwrap_or_default();
            if !channel.types.is_empty() {
                let message =
                    format!("`{}` is declared without values, but carries some", channel.name);
                self.report(
                    channel.name.at.warning(message).help(format!("it is read as `{channel}`")),
                );
            }
        }
    }

    pub(super) fn channels(
        &mut self,
        channels: &[Channel],
        objects: &Declared<Object>,
        classes: &Declared<Class>,
    ) {
        self.declare("channel", channels, |channel| &channel.name);
        let (mut taken, mut ports) = (FxHashSet::default(), FxHashMap::default());
        let mut attached: FxHashMap<(&Name, &Name), Vec<(&Channel, &End)>> = FxHashMap::default();
        for channel in channels {
            channel.types.iter().for_each(|ty| self.plain_type(ty));
            if let ChannelKind::Buffered { capacity, .. } = channel.kind
                && !(1..=MAX_CAPACITY).contains(&capacity)
            {
                self.report(
                    channel.name.at.error(format!("a buffer has 1 to {MAX_CAPACITY} places")),
                );
            }
            for end in [&channel.from, &channel.to] {
                if let Some(first) = taken.replace(end) {
                    let twice = end.port.at.error(format!("the port `{end}` is connected twice"));
                    self.report(first.port.at.mark(twice, "first here"));
                }
                let Some(object) = self.find(objects, &end.object) else { continue };
                let Some(class) = classes.by_name.get(&*object.class.text) else { continue };
                let declare = || Declared::new("port", &class.ports, |name| name);
                self.find(ports.entry(&class.name).or_insert_with(declare), &end.port);
                attached.entry((&class.name, &end.port)).or_default().push((channel, end));
            }
        }
        let mut classes: Vec<&Class> = classes.by_name.values().copied().collect();
        classes.sort_by_key(|class| &class.name.text);
        let scopes = classes
            .iter()
            .flat_map(|class| Scope::of_machines(class).map(move |each| (class, each)));
        for (class, (machine, scope)) in scopes {
            for statement in machine.statements() {
                let ends = statement.port().and_then(|port| attached.get(&(&class.name, port)));
                for (channel, end) in ends.into_iter().flatten() {
                    self.communication(statement, &scope, channel, end);
                }
            }
        }
    }

    fn communication(
        &mut self,
        statement: &Statement,
        scope: &Scope,
        channel: &Channel,
        end: &End,
    ) {
        let name = &channel.name;
        let report = &mut |problem: Diagnostic| {
            self.report(name.at.mark(statement.at.mark(problem, ""), "the channel"));
        };
        let (values, wanted) = (values(statement), channel.types.len());
        if values.len() != wanted {
            let plural = if wanted == 1 { "" } else { "s" };
            let message = format!("`{name}` carries {wanted} value{plural}, not {}", values.len());
            return report(Diagnostic::error(message));
        }
        values
            .iter()
            .zip(&channel.types)
            .for_each(|(value, ty)| scope.check_fits(value, ty, report));
        let sends = matches!(statement.kind, StatementKind::Send { .. });
        if !channel.two_way && sends != (*end == channel.from) {
            let (object, to) = (&end.object, &channel.to);
            let message =
                format!("this is never ready in `{object}`: `{name}` only leads to `{to}`");
            report(Diagnostic::warning(message));
        }
    }
}
