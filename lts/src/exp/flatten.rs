//! From nested operators to one network: each part is the laws by which its processes fire.

use super::syntax::{self, Behaviour, Matching, Name, Operator, Selection, Vector};
use crate::action::on_one_gate;
use crate::file::has_extension;
use crate::{Label, Labels, Law, Network, Origin, Process, Silent, action_key, aut};
use reglue_base::{Budget, Diagnostic, Result, Source, Span};
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::Path;

/// The most participants in all the laws of one `par`.
const MOST_PARTICIPANTS: usize = 1 << 22;

/// The most processes in a network. The explorer recurses once for each that takes part in a step.
const MOST_PROCESSES: usize = 10_000;

/// Reads a network and its components.
pub fn read(path: &Path, silent: &Silent, budget: &Budget) -> Result<(Network, Origin)> {
    let (network, mut origin) = parse(&Source::read(path)?, silent, budget)?;
    origin.files.insert(0, path.to_owned());
    Ok((network, origin))
}

/// Parses a network, and reads its components from beside the source's path.
pub fn parse(source: &Source, silent: &Silent, budget: &Budget) -> Result<(Network, Origin)> {
    let (processes, names) = Default::default();
    let mut flattener =
        Flattener { source, silent, budget, processes, names, origin: silent.origin() };
    let laws = flattener.laws(&syntax::parse(source)?)?;
    Ok((Network { processes: flattener.processes, laws }, flattener.origin))
}

struct Flattener<'a> {
    source: &'a Source,
    silent: &'a Silent,
    budget: &'a Budget,
    processes: Vec<Process>,
    names: FxHashSet<String>,
    origin: Origin,
}

/// The laws of an operand, found by their results.
struct Operand {
    laws: Vec<Law>,
    by_gate: FxHashMap<String, Vec<usize>>,
    by_label: FxHashMap<String, Vec<usize>>,
}

impl Operand {
    fn new(laws: Vec<Law>) -> Self {
        let (mut by_gate, mut by_label) = <(FxHashMap<_, Vec<_>>, FxHashMap<_, Vec<_>>)>::default();
        for (position, law) in laws.iter().enumerate().filter(|(_, law)| law.result != Labels::TAU)
        {
            by_gate.entry(on_one_gate(&law.result).0.to_owned()).or_default().push(position);
            by_label.entry(action_key(&law.result).into_owned()).or_default().push(position);
        }
        Operand { laws, by_gate, by_label }
    }

    /// The positions of the laws that `name` stands for. A name with offers is a whole label anyway.
    fn find(&self, name: &str, matching: Matching) -> &[usize] {
        let found = match matching {
            Matching::Gate if is_gate(name) => self.by_gate.get(name),
            _ => self.by_label.get(&*action_key(name)),
        };
        found.map_or(&[], Vec::as_slice)
    }
}

fn is_gate(name: &str) -> bool {
    !name.contains('|') && on_one_gate(name).1.is_empty()
}

/// Equal for offers that differ only in the blanks before them or among arguments.
fn offers_key(label: &str) -> String {
    action_key(&format!("g{}", on_one_gate(label).1.trim_start())).into_owned()
}

/// `gate` with the offers of `label`.
fn on_gate(gate: &str, label: &str) -> String {
    if gate == Labels::TAU { gate.to_owned() } else { format!("{gate}{}", on_one_gate(label).1) }
}

impl Flattener<'_> {
    fn laws(&mut self, behaviour: &Behaviour) -> Result<Vec<Law>> {
        let (matching, operator, operands) = match behaviour {
            Behaviour::File(name) => return self.component(name),
            Behaviour::Composed { matching, operator, operands } => (*matching, operator, operands),
        };
        let mut operands: Vec<Operand> = operands
            .iter()
            .map(|operand| self.laws(operand).map(Operand::new))
            .collect::<Result<_>>()?;
        let mut laws = match operator {
            Operator::Vectors(vectors) => self.vectors(vectors, &operands, matching)?,
            Operator::Together(names) => self.together(names, &operands, matching)?,
            Operator::Hide(selection) => {
                let hidden = self.select(selection, &operands[0], matching)?;
                let laws = operands.remove(0).laws.into_iter().zip(hidden);
                laws.map(
                    |(law, hidden)| {
                        if hidden { Law { result: Labels::TAU.into(), ..law } } else { law }
                    },
                )
                .collect()
            }
            Operator::Cut(selection) => {
                let cut = self.select(selection, &operands[0], matching)?;
                let laws = operands.remove(0).laws.into_iter().zip(cut);
                laws.filter(|(_, cut)| !cut).map(|(law, _)| law).collect()
            }
            Operator::Rename(pairs) => self.rename(pairs, &operands[0], matching)?,
        };
        let mut seen = FxHashSet::default();
        laws.retain(|law| seen.insert(law.clone()));
        self.budget.check_time()?;
        Ok(laws)
    }

    fn component(&mut self, file: &Name) -> Result<Vec<Law>> {
        let path = self.source.sibling(&file.text);
        let place = self.source.at(file.span);
        if has_extension(&path, "bcg") || has_extension(&path, "exp") {
            return Err(place.error("a component must be an `.aut` file").into());
        }
        if self.processes.len() == MOST_PROCESSES {
            return Err(place
                .error(format!("a network has at most {MOST_PROCESSES} processes"))
                .into());
        }
        if let Err(cause) = path.metadata() {
            return Err(place.error(format!("cannot read {}: {cause}", path.display())).into());
        }
        let (lts, origin) = aut::read(&path, self.silent, self.budget)?;
        let (mut name, index) = (origin.process_name(), self.processes.len());
        while !self.names.insert(name.clone()) {
            name = format!("{name}_{}", index + 1);
        }
        self.origin.files.extend(origin.files);
        self.origin.silent_names.extend(origin.silent_names);
        let mut alone = Network::from(Process { name, lts });
        self.processes.append(&mut alone.processes);
        alone.laws.iter_mut().for_each(|law| law.participants[0].0 = index);
        Ok(alone.laws)
    }

    fn label<'n>(&mut self, name: &'n Name) -> Result<&'n str> {
        let label = self.silent.read(&name.text, &mut self.origin);
        Ok(label.map_err(|cause| self.source.at(name.span).error(cause))?)
    }

    /// The laws of `operand` that `name` stands for, with a warning if there are none.
    fn find<'o>(
        &mut self,
        name: &Name,
        operand: &'o Operand,
        matching: Matching,
    ) -> Result<&'o [usize]> {
        let label = self.label(name)?;
        let place = self.source.at(name.span);
        if label == Labels::TAU {
            let problem = place.error(format!(
                "`{label}` is the silent step, which always fires alone",
                label = name.text
            ));
            return Err(problem.help("`--silent` says which labels are silent").into());
        }
        let found = operand.find(label, matching);
        if found.is_empty() {
            if [".*", "\\(", "[0-9]"].iter().any(|pattern| label.contains(pattern)) {
                return Err(place
                    .error("regular expressions are not supported: list the gates or labels")
                    .into());
            }
            let warning = place.warning(format!("`{label}` is not an action of this operand"));
            self.warn(warning, label, operand);
        }
        Ok(found)
    }

    fn warn(&mut self, warning: Diagnostic, label: &str, operand: &Operand) {
        const MOST_WARNINGS: usize = 20;
        if self.origin.warnings.len() < MOST_WARNINGS {
            self.origin
                .warnings
                .push(warning.suggest(label, operand.by_gate.keys().map(String::as_str)));
        }
    }

    fn select(
        &mut self,
        selection: &Selection,
        operand: &Operand,
        matching: Matching,
    ) -> Result<Vec<bool>> {
        let mut selected: Vec<bool> =
            operand.laws.iter().map(|law| selection.all_but && law.result != Labels::TAU).collect();
        for name in &selection.names {
            for &position in self.find(name, operand, matching)? {
                selected[position] = !selection.all_but;
            }
        }
        Ok(selected)
    }

    fn rename(
        &mut self,
        pairs: &[(Name, Name)],
        operand: &Operand,
        matching: Matching,
    ) -> Result<Vec<Law>> {
        let mut laws = operand.laws.clone();
        // Backwards, so that the first pair that matches has the last word.
        for (old, new) in pairs.iter().rev() {
            let new = self.label(new)?;
            let keeps_offers = matching == Matching::Gate && is_gate(self.label(old)?);
            for &position in self.find(old, operand, matching)? {
                let old = &operand.laws[position].result;
                laws[position].result =
                    if keeps_offers { on_gate(new, old) } else { new.to_owned() };
            }
        }
        Ok(laws)
    }

    fn vectors(
        &mut self,
        vectors: &[Vector],
        operands: &[Operand],
        matching: Matching,
    ) -> Result<Vec<Law>> {
        let mut joint = Joint::default();
        for Vector { entries, result, span } in vectors {
            let place = self.source.at(*span);
            if entries.len() != operands.len() {
                let (found, wanted) = (entries.len(), operands.len());
                return Err(place
                    .error(format!("the vector has {found} entries, for {wanted} operands"))
                    .into());
            }
            let result = self.label(result)?;
            let mut parties = Vec::new();
            for (entry, operand) in entries.iter().zip(operands) {
                parties.extend(entry.as_ref().map(|name| (name, operand)));
            }
            let mut matching = matching;
            for (name, _) in &parties {
                matching = if is_gate(self.label(name)?) { matching } else { Matching::Label };
            }
            match parties[..] {
                [] => return Err(place.error("the vector names no action").into()),
                [(name, _)] if result == Labels::TAU && self.label(name)? == Labels::TAU => {
                    continue;
                }
                _ => {}
            }
            let mut choices = Vec::new();
            for (name, operand) in parties {
                choices.push((operand, self.find(name, operand, matching)?));
            }
            joint.add(&choices, result, matching).ok_or_else(|| self.too_many(*span))?;
        }
        let silent = operands
            .iter()
            .flat_map(|operand| &operand.laws)
            .filter(|law| law.result == Labels::TAU);
        joint.laws.extend(silent.cloned());
        Ok(joint.laws)
    }

    fn together(
        &mut self,
        names: &[Name],
        operands: &[Operand],
        matching: Matching,
    ) -> Result<Vec<Law>> {
        let mut joint = Joint::default();
        let mut alone: Vec<Vec<bool>> =
            operands.iter().map(|operand| vec![true; operand.laws.len()]).collect();
        for name in names {
            let label = self.label(name)?;
            let mut choices = Vec::new();
            for (operand, alone) in operands.iter().zip(&mut alone) {
                let found = self.find(name, operand, matching)?;
                found.iter().for_each(|&position| alone[position] = false);
                choices.push((operand, found));
            }
            let matching = if is_gate(label) { matching } else { Matching::Label };
            joint.add(&choices, label, matching).ok_or_else(|| self.too_many(name.span))?;
        }
        let all = operands.iter().flat_map(|operand| &operand.laws).zip(alone.concat());
        joint.laws.extend(all.filter(|(_, alone)| *alone).map(|(law, _)| law.clone()));
        Ok(joint.laws)
    }

    fn too_many(&self, span: Span) -> Diagnostic {
        self.source.at(span).error(format!(
            "the network flattens to laws with more than {MOST_PARTICIPANTS} participants in all"
        ))
    }
}

/// The laws that the vectors of one `par` give.
#[derive(Default)]
struct Joint {
    laws: Vec<Law>,
    participants: usize,
}

impl Joint {
    /// Adds a law for each way to choose one law from each party. `None` past the limit.
    fn add(
        &mut self,
        choices: &[(&Operand, &[usize])],
        result: &str,
        matching: Matching,
    ) -> Option<()> {
        let offers = |law: &Law| {
            if matching == Matching::Gate { offers_key(&law.result) } else { String::new() }
        };
        let mut partners = Vec::new();
        for (operand, positions) in &choices[1..] {
            let mut by_offers: FxHashMap<String, Vec<&Law>> = FxHashMap::default();
            for law in positions.iter().map(|&position| &operand.laws[position]) {
                by_offers.entry(offers(law)).or_default().push(law);
            }
            partners.push(by_offers);
        }
        let (first, positions) = choices[0];
        for law in positions.iter().map(|&position| &first.laws[position]) {
            let key = offers(law);
            let Some(partners) =
                partners.iter().map(|party| party.get(&key)).collect::<Option<Vec<_>>>()
            else {
                continue;
            };
            let mut ways: Vec<Vec<(usize, Label)>> = vec![law.participants.clone()];
            for party in partners {
                let mut size = self.participants;
                let longer = ways.iter().flat_map(|way| {
                    party.iter().map(move |law| [&way[..], &law.participants].concat())
                });
                ways = longer
                    .map(|way| {
                        size += way.len();
                        (size <= MOST_PARTICIPANTS).then_some(way)
                    })
                    .collect::<Option<_>>()?;
            }
            self.participants += ways.iter().map(Vec::len).sum::<usize>();
            let result = if matching == Matching::Gate {
                on_gate(result, &law.result)
            } else {
                result.to_owned()
            };
            self.laws.extend(
                ways.into_iter().map(|participants| Law { participants, result: result.clone() }),
            );
        }
        (self.participants <= MOST_PARTICIPANTS).then_some(())
    }
}
