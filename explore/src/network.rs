//! Lowers a network of LTSs to a step program whose tables hold the transitions.

use crate::program::{Action, Binary, Expr, Part, Program, Statement, Step, TableId, Temp, Var};
use reglue_lts::{Label, Labels, Lts, Network};
use std::collections::BTreeMap;
use std::sync::Arc;

/// A law among known processes: the label of each, and the result.
type Rule<'a> = (Vec<Label>, &'a str);

impl Program {
    /// The program of a network. Variable `i` is the state of process `i`, and has its name.
    ///
    /// There is one step for each set of processes that act together, whose
    /// [`origin`](Step::origin) is the first of them. It assigns the variables of just those.
    pub fn from_network(network: &Network) -> Self {
        let mut program = Program::default();
        let mut groups: BTreeMap<Vec<usize>, Vec<Rule<'_>>> = BTreeMap::new();
        for (number, process) in network.processes.iter().enumerate() {
            let last = process.lts.state_count() as i32 - 1;
            program.add_variable(&process.name, 0..=last, process.lts.initial() as i32);
            if process.lts.edges().iter().any(|edge| edge.label == Label::TAU) {
                groups.insert(vec![number], vec![(vec![Label::TAU], Labels::TAU)]);
            }
        }
        for law in network.laws.iter().filter(|law| !law.participants.is_empty()) {
            let (members, labels) = law.participants.iter().copied().unzip();
            groups.entry(members).or_default().push((labels, &law.result));
        }
        for (members, mut rules) in groups {
            rules.sort_by_key(|rule| rule.0[0]);
            let lowering = Lowering { program: &mut program, body: Vec::new(), temps: 0 };
            let step = lowering.step(network, &members, &rules);
            program.steps.push(step);
        }
        program
    }
}

/// The transitions of one process that a group's laws use, each row sorted by key.
struct Rows {
    /// The labels in use, sorted. A key is a position here.
    labels: Vec<Label>,
    offsets: Vec<i32>,
    /// Each transition's key and target.
    entries: Vec<(i32, i32)>,
}

impl Rows {
    fn new(lts: &Lts, labels: impl Iterator<Item = Label>) -> Self {
        let mut labels: Vec<Label> = labels.collect();
        labels.sort_unstable();
        labels.dedup();
        let mut keys = vec![None; lts.labels().count()];
        (0..).zip(&labels).for_each(|(key, label)| keys[label.index()] = Some(key));
        let (mut offsets, mut entries) = (Vec::with_capacity(lts.state_count() + 1), Vec::new());
        offsets.push(0);
        for state in lts.states() {
            let start = entries.len();
            let row = lts.outgoing(state).iter();
            entries.extend(
                row.filter_map(|edge| Some((keys[edge.label.index()]?, edge.target as i32))),
            );
            entries[start..].sort_by_key(|entry| entry.0);
            offsets.push(entries.len() as i32);
        }
        Rows { labels, offsets, entries }
    }

    fn key(&self, label: Label) -> i32 {
        self.labels.partition_point(|&other| other < label) as i32
    }

    /// Where the transitions of each state and key start, if that table is small enough.
    fn offsets_by_key(&self) -> Option<Vec<i32>> {
        let size = (self.offsets.len() - 1) * self.labels.len();
        (size <= 4 * (self.entries.len() + self.offsets.len()) + (1 << 12)).then(|| {
            let starts = self.offsets.windows(2).flat_map(|bounds| {
                let row = &self.entries[bounds[0] as usize..bounds[1] as usize];
                (0..self.labels.len() as i32)
                    .map(move |key| bounds[0] + row.partition_point(|entry| entry.0 < key) as i32)
            });
            starts.chain([self.entries.len() as i32]).collect()
        })
    }
}

/// Builds the step of one group of processes.
struct Lowering<'a> {
    program: &'a mut Program,
    body: Vec<Statement>,
    temps: u32,
}

impl Lowering<'_> {
    /// The first member picks a transition, that picks a law, and the others follow the law.
    fn step(mut self, network: &Network, members: &[usize], rules: &[Rule<'_>]) -> Step {
        let mut rule = Expr::Const(0);
        for (position, &member) in members.iter().enumerate() {
            let labels = || rules.iter().map(|rule| rule.0[position]);
            let rows = Rows::new(&network.processes[member].lts, labels());
            let state = Var(member as u32);
            let entry = if position == 0 {
                let entry = self.choose_in_row(&rows.offsets, state.into());
                rule = self.choose_rule(&rows, entry, rules);
                entry
            } else {
                let key = self.lookup(labels().map(|label| rows.key(label)), rule.clone());
                self.choose_by_key(&rows, state, key)
            };
            let target = self.lookup(rows.entries.iter().map(|entry| entry.1), entry.into());
            self.body.push(Statement::assign(state, target));
        }
        let name = if rules.iter().all(|other| other.1 == rules[0].1) {
            Part::Text(rules[0].1.to_owned())
        } else {
            Part::Listed(rules.iter().map(|rule| rule.1.to_owned()).collect(), rule)
        };
        let action = Action { name, arguments: Vec::new() };
        Step { origin: members[0] as u32, from: Vec::new(), body: self.body, action }
    }

    fn choose_rule(&mut self, rows: &Rows, entry: Temp, rules: &[Rule<'_>]) -> Expr {
        let key = self.lookup(rows.entries.iter().map(|entry| entry.0), entry.into());
        if rows.labels.len() == rules.len() {
            return key;
        }
        let starts =
            rows.labels.iter().map(|&label| rules.partition_point(|rule| rule.0[0] < label));
        let offsets: Vec<i32> = starts.chain([rules.len()]).map(|start| start as i32).collect();
        self.choose_in_row(&offsets, key).into()
    }

    fn choose_by_key(&mut self, rows: &Rows, state: Var, key: Expr) -> Temp {
        if rows.labels.len() == 1 {
            return self.choose_in_row(&rows.offsets, state.into());
        }
        if let Some(offsets) = rows.offsets_by_key() {
            let start = Expr::binary(Binary::Mul, state, rows.labels.len() as i32);
            let row = self.define(Expr::binary(Binary::Add, start, key));
            return self.choose_in_row(&offsets, row.into());
        }
        let offsets = self.program.add_table(&rows.offsets[..]);
        let keys = rows.entries.iter().map(|entry| entry.0).collect::<Arc<[i32]>>();
        let keys = self.program.add_table(keys);
        let longest = rows.offsets.windows(2).map(|row| row[1] - row[0]).max().unwrap_or(0);
        let (key, end) = (self.define(key), self.define(Expr::lookup(offsets, plus(state, 1))));
        let [from, to] = [Binary::Lt, Binary::Le].map(|before| {
            let start = self.define(Expr::lookup(offsets, state));
            self.skip_while(keys, (start, end, longest), before, key);
            start.into()
        });
        self.choose(from, to)
    }

    /// An unrolled binary search: moves `at` past the entries whose key is `before` `key`.
    fn skip_while(
        &mut self,
        keys: TableId,
        (at, end, longest): (Temp, Temp, i32),
        before: Binary,
        key: Temp,
    ) {
        for stride in (0..=longest.max(1).ilog2()).rev().map(|bit| 1 << bit) {
            let inside = Expr::binary(Binary::Le, plus(at, stride), end);
            let early = Expr::binary(before, Expr::lookup(keys, plus(at, stride - 1)), key);
            let skip = Expr::binary(Binary::And, inside, early);
            self.body.push(Statement::assign(at, Expr::select(skip, plus(at, stride), at)));
        }
    }

    fn choose_in_row(&mut self, offsets: &[i32], row: Expr) -> Temp {
        let offsets = self.program.add_table(offsets);
        self.choose(Expr::lookup(offsets, row.clone()), Expr::lookup(offsets, plus(row, 1)))
    }

    fn choose(&mut self, from: Expr, to: Expr) -> Temp {
        let temp = self.fresh();
        self.body.push(Statement::Choose { temp, from, to });
        temp
    }

    fn define(&mut self, value: Expr) -> Temp {
        let temp = self.fresh();
        self.body.push(Statement::assign(temp, value));
        temp
    }

    fn fresh(&mut self) -> Temp {
        self.temps += 1;
        Temp(self.temps - 1)
    }

    fn lookup(&mut self, entries: impl Iterator<Item = i32> + Clone, index: Expr) -> Expr {
        let first = entries.clone().next().unwrap_or(0);
        if entries.clone().all(|entry| entry == first) {
            return Expr::Const(first);
        }
        Expr::lookup(self.program.add_table(entries.collect::<Arc<[i32]>>()), index)
    }
}

fn plus(value: impl Into<Expr>, more: i32) -> Expr {
    Expr::binary(Binary::Add, value, more)
}

#[cfg(test)]
mod tests {
    use crate::{Interpreter, Program};
    use fastrand::Rng;
    use reglue_lts::random::{self, for_each_seed};
    use reglue_lts::{Label, Law, Network, Process};

    fn network(rng: &mut Rng, states: u32, labels: usize) -> Network {
        let names: Vec<String> = (0..labels).map(|number| format!("a{number}")).collect();
        let names: Vec<&str> = names.iter().map(String::as_str).chain(["tau"]).collect();
        let processes: Vec<Process> = (0..rng.usize(1..=3))
            .map(|number| Process {
                name: format!("p{number}"),
                lts: random::lts(rng, states, &names),
            })
            .collect();
        let mut laws = Vec::new();
        for _ in 0..rng.usize(..8 * labels) {
            let mut participants = Vec::new();
            for (number, process) in processes.iter().enumerate() {
                if rng.u8(..3) > 0 && process.lts.labels().count() > 1 {
                    let label = Label(rng.u32(1..process.lts.labels().count() as u32));
                    participants.push((number, label));
                }
            }
            if !participants.is_empty() {
                laws.push(Law { participants, result: names[rng.usize(..names.len())].into() });
            }
        }
        Network { processes, laws }
    }

    fn transitions_by_definition(network: &Network, state: &[i32]) -> Vec<(String, Vec<i32>)> {
        let silent = (0..state.len())
            .map(|number| Law { participants: vec![(number, Label::TAU)], result: "tau".into() });
        let mut all = Vec::new();
        for law in network.laws.iter().cloned().chain(silent) {
            let mut targets = vec![state.to_vec()];
            for &(number, label) in &law.participants {
                let row = network.processes[number].lts.outgoing(state[number] as u32);
                let partial = std::mem::take(&mut targets);
                for edge in row.iter().filter(|edge| edge.label == label) {
                    for mut target in partial.clone() {
                        target[number] = edge.target as i32;
                        targets.push(target);
                    }
                }
            }
            all.extend(targets.into_iter().map(|target| (law.result.clone(), target)));
        }
        all
    }

    #[test]
    fn a_lowered_network_has_the_transitions_of_its_laws() {
        for_each_seed(200, |rng| {
            // Many states and labels force the binary search.
            let (states, labels) = if rng.u8(..4) == 0 { (400, 60) } else { (5, 3) };
            let network = network(rng, states, labels);
            let program = Program::from_network(&network);
            let mut interpreter = Interpreter::new(&program);
            for _ in 0..50 {
                let state: Vec<i32> = program
                    .variables
                    .iter()
                    .map(|process| rng.i32(process.range.clone()))
                    .collect();
                let mut found: Vec<_> = (interpreter.successors(&state).unwrap().into_iter())
                    .map(|taken| {
                        let mut target = state.clone();
                        taken.apply(&mut target);
                        (taken.label, target)
                    })
                    .collect();
                let mut expected = transitions_by_definition(&network, &state);
                found.sort();
                expected.sort();
                assert_eq!(found, expected);
            }
        });
    }
}
