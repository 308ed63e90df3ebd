//! Lowers statements to steps: communication, loss and priorities.

use super::expr::message;
use super::{Edge, Lowering, StepOrigin};
use crate::layout::Queue;
use crate::syntax::{Channel, ChannelKind, Name, StatementKind, Type};
use reglue_base::Diagnostic;
use reglue_explore::{Action, Binary, Expr, Part, Place, Statement, Step, Var};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// A way in which a statement can fire, priorities aside.
struct Way<'a> {
    /// The statement, or a send and then its receive.
    edges: Vec<&'a Edge<'a>>,
    /// These run to their end exactly when it is ready.
    ready: Vec<Statement>,
    /// What it then does.
    effect: Vec<Statement>,
    action: Action,
    loses_message: bool,
}

impl<'a> Way<'a> {
    fn new(
        edge: &'a Edge<'a>,
        ready: Vec<Statement>,
        effect: Vec<Statement>,
        action: Action,
    ) -> Self {
        Way { edges: vec![edge], ready, effect, action, loses_message: false }
    }
}

pub(super) fn lower(lowering: &Lowering) -> Result<(Vec<Step>, Vec<StepOrigin>), Diagnostic> {
    let ways = Ways::new(lowering).all()?;
    let mut competing: FxHashMap<(Var, i32), Vec<(i32, &Way)>> = FxHashMap::default();
    for way in &ways {
        for edge in &way.edges {
            let ranked = edge.priority.map(|priority| (priority, way));
            competing.entry(lowering.at_source(edge)).or_default().extend(ranked);
        }
    }
    competing.values_mut().for_each(|rivals| rivals.sort_by_key(|&(priority, _)| priority));

    let (mut steps, mut origins, mut size) = (Vec::new(), Vec::new(), 0);
    for way in &ways {
        let from: Vec<(Var, i32)> = way.edges.iter().map(|edge| lowering.at_source(edge)).collect();
        // Rivals are tried first, so that an outranked transition raises no error.
        let mut body = Vec::new();
        for (edge, here) in way.edges.iter().zip(&from) {
            let outranks = |(rank, _): &&(i32, &Way)| edge.priority.is_some_and(|own| *rank < own);
            for (_, rival) in competing[here].iter().take_while(outranks) {
                let partner = (rival.edges.iter().map(|edge| lowering.at_source(edge)))
                    .filter(|there| there != here)
                    .map(|(control, state)| {
                        Statement::Require(Expr::binary(Binary::Eq, control, state))
                    });
                body.push(Statement::Unless(partner.chain(rival.ready.iter().cloned()).collect()));
                size += 1 + rival.ready.len();
            }
        }
        lowering.refuse_beyond_limit(size, "tests of priority")?;
        body.extend(way.ready.iter().chain(&way.effect).cloned());
        let moved = way.edges.iter().zip(&from).filter(|(edge, _)| edge.source != edge.target);
        body.extend(moved.map(|(edge, &(control, _))| Statement::assign(control, edge.target)));
        steps.push(Step { origin: origins.len() as u32, from, body, action: way.action.clone() });
        let positions = way.edges.iter().map(|edge| edge.position).collect();
        origins.push(StepOrigin { positions, loses_message: way.loses_message });
    }
    Ok((steps, origins))
}

impl Lowering<'_> {
    fn at_source(&self, edge: &Edge) -> (Var, i32) {
        (self.layout.instances[edge.position.instance].control, edge.source)
    }
}

fn split_after_tests(mut body: Vec<Statement>) -> (Vec<Statement>, Vec<Statement>) {
    let last_test = body.iter().rposition(|statement| matches!(statement, Statement::Require(_)));
    let effect = body.split_off(last_test.map_or(0, |at| at + 1));
    (body, effect)
}

struct Ways<'a> {
    lowering: &'a Lowering<'a>,
    /// The receives on each lane, by signal.
    receives: FxHashMap<(usize, &'a Name), Vec<&'a Edge<'a>>>,
    quoted_strings: Arc<[String]>,
}

impl<'a> Ways<'a> {
    fn new(lowering: &'a Lowering<'a>) -> Self {
        let mut receives: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for edge in lowering.edges.iter().filter(|edge| !edge.sends()) {
            if let Some(key) = edge.lane.zip(edge.signal()) {
                receives.entry(key).or_default().push(edge);
            }
        }
        let layout = &lowering.layout;
        let quoted =
            (0..layout.strings.len() as i32).map(|at| layout.show_value(&Type::String, at));
        Ways { lowering, receives, quoted_strings: quoted.collect() }
    }

    fn all(&self) -> Result<Vec<Way<'a>>, Diagnostic> {
        let (mut all, mut size) = (Vec::new(), 0);
        for edge in &self.lowering.edges {
            let ways = self.of(edge);
            size += ways.iter().map(|way| 1 + way.ready.len() + way.effect.len()).sum::<usize>();
            self.lowering.refuse_beyond_limit(size, "statements")?;
            all.extend(ways);
        }
        Ok(all)
    }

    fn of(&self, edge: &'a Edge<'a>) -> Vec<Way<'a>> {
        let Some(signal) = edge.signal() else { return vec![self.local(edge)] };
        let Some(number) = edge.lane else { return Vec::new() };
        let lane = &self.lowering.lanes[number];
        let channel = &self.lowering.model.channels[lane.channel];
        let queue = lane.queue.map(|queue| &self.lowering.layout.queues[queue]);
        match (channel.kind, queue) {
            (ChannelKind::Synchronous, _) if edge.sends() => {
                (self.receives.get(&(number, signal)).into_iter().flatten())
                    .filter(|receive| receive.position.instance != edge.position.instance)
                    .map(|receive| self.joint(edge, receive, channel, signal))
                    .collect()
            }
            (ChannelKind::Buffered { capacity, lossy }, Some(queue)) => {
                let Ok(code) = queue.signals.binary_search(&signal.text) else { return Vec::new() };
                let buffer = Buffer { queue, capacity: capacity as i32, code: code as i32 };
                if !edge.sends() {
                    let ready = [buffer.peek(), self.body(edge, &channel.types)].concat();
                    let action = self.label("receive", channel, signal);
                    return vec![Way::new(edge, ready, buffer.pop(), action)];
                }
                let (offer, action) =
                    (self.body(edge, &channel.types), self.label("send", channel, signal));
                let room =
                    Statement::Require(Expr::binary(Binary::Lt, queue.length, buffer.capacity));
                let push = [offer.clone(), buffer.push()].concat();
                let kept = Way::new(edge, vec![room], push, action.clone());
                let lost = Way { loses_message: true, ..Way::new(edge, Vec::new(), offer, action) };
                std::iter::once(kept).chain(lossy.then_some(lost)).collect()
            }
            _ => Vec::new(),
        }
    }

    fn local(&self, edge: &'a Edge<'a>) -> Way<'a> {
        let (ready, effect) = split_after_tests(self.body(edge, &[]));
        let action = match edge.statement.map(|statement| &statement.kind) {
            Some(StatementKind::Action(name)) => Action::new(&name.text, []),
            _ => Action::tau(),
        };
        Way::new(edge, ready, effect, action)
    }

    fn joint(
        &self,
        send: &'a Edge<'a>,
        receive: &'a Edge<'a>,
        channel: &Channel,
        signal: &Name,
    ) -> Way<'a> {
        let both = [send, receive].map(|edge| self.body(edge, &channel.types));
        let (ready, effect) = split_after_tests(both.concat());
        let action = self.label("comm", channel, signal);
        Way { edges: vec![send, receive], ready, effect, action, loses_message: false }
    }

    fn body(&self, edge: &Edge, types: &[Type]) -> Vec<Statement> {
        let names = self.lowering.names(edge);
        edge.statement.map(|statement| names.body(statement, types)).unwrap_or_default()
    }

    fn label(&self, verb: &str, channel: &Channel, signal: &Name) -> Action {
        let values = message().zip(&channel.types).map(|(temp, ty)| match ty {
            Type::Boolean => Part::Boolean(temp.into()),
            Type::String => Part::Listed(self.quoted_strings.clone(), temp.into()),
            _ => Part::Number(temp.into()),
        });
        let fixed = [&channel.name, signal].map(|name| Part::Text(name.text.clone()));
        Action::new(verb, fixed.into_iter().chain(values))
    }
}

/// A queue, as a statement with one signal uses it.
struct Buffer<'a> {
    queue: &'a Queue,
    capacity: i32,
    /// The signal's position in [`Queue::signals`].
    code: i32,
}

impl Buffer<'_> {
    fn resize(&self, by: Binary) -> Statement {
        Statement::assign(self.queue.length, Expr::binary(by, self.queue.length, 1))
    }

    fn push(&self) -> Vec<Statement> {
        let free: Expr = if self.capacity == 1 { 0.into() } else { self.queue.length.into() };
        let signal = self.queue.signal.map(|array| (array, Expr::from(self.code)));
        let values = self.queue.values.iter().copied().zip(message().map(Expr::from));
        (signal.into_iter().chain(values))
            .map(|(array, value)| Statement::Assign(Place::Element(array, free.clone()), value))
            .chain([self.resize(Binary::Add)])
            .collect()
    }

    /// Waits for the oldest message to have the signal, and reads its values.
    fn peek(&self) -> Vec<Statement> {
        let present = Expr::binary(Binary::Gt, self.queue.length, 0);
        let wanted = self
            .queue
            .signal
            .map(|array| Expr::binary(Binary::Eq, Expr::element(array, 0), self.code));
        let values = message().zip(&self.queue.values);
        ([present].into_iter().chain(wanted).map(Statement::Require))
            .chain(values.map(|(temp, &array)| Statement::assign(temp, Expr::element(array, 0))))
            .collect()
    }

    fn pop(&self) -> Vec<Statement> {
        let shift = |array, place: i32| {
            let next =
                if place + 1 < self.capacity { Expr::element(array, place + 1) } else { 0.into() };
            Statement::Assign(Place::Element(array, place.into()), next)
        };
        (self.queue.signal.iter().chain(&self.queue.values))
            .flat_map(|&array| (0..self.capacity).map(move |place| shift(array, place)))
            .chain([self.resize(Binary::Sub)])
            .collect()
    }
}
