//! The labels of one process, as a rule reads them.

use crate::report::Naming;
use crate::rewrite::{Alphabet, Legend};
use crate::terms::{self, Values};
use crate::{Action, Rule};
use reglue_lts::{Label, Network, Process, State, Term};

/// A process with the structure of its labels.
pub(crate) struct Component<'a> {
    pub(crate) process: &'a Process,
    pub(super) terms: Vec<Term>,
    /// How many transitions have each label.
    pub(super) occurrences: Vec<usize>,
}

impl<'a> Component<'a> {
    pub(crate) fn new(process: &'a Process) -> Self {
        let labels = process.lts.labels();
        let mut occurrences = vec![0; labels.count()];
        process.lts.edges().iter().for_each(|edge| occurrences[edge.label.index()] += 1);
        Component {
            process,
            terms: labels.iter().map(|(_, name)| terms::of_label(name)).collect(),
            occurrences,
        }
    }

    /// Whether some transition has this label.
    pub(super) fn has(&self, label: Label) -> bool {
        self.occurrences[label.index()] > 0
    }

    pub(super) fn visible_labels(&self) -> impl Iterator<Item = Label> {
        self.process
            .lts
            .labels()
            .iter()
            .map(|(label, _)| label)
            .filter(|&label| label != Label::TAU && self.has(label))
    }

    pub(super) fn name(&self, label: Label) -> &str {
        self.process.lts.labels().name(label)
    }

    pub(crate) fn for_rule<'b>(&'b self, rule: &'b Rule) -> Reading<'b> {
        Reading { rule, component: self }
    }
}

/// A process goes by its name, or else by its position.
pub(super) fn legend(network: &Network, index: usize) -> Legend {
    let Process { name, lts } = &network.processes[index];
    let namesakes = network.processes.iter().filter(|other| other.name == *name).count();
    let is_usable =
        namesakes == 1 && name.chars().all(|c| c.is_alphanumeric() || "_.-/".contains(c));
    let addresses = is_usable.then(|| name.clone()).into_iter().chain([(index + 1).to_string()]);
    Legend {
        process: if namesakes == 1 { name.clone() } else { format!("{name} ({})", index + 1) },
        addresses: addresses.filter(|_| network.processes.len() > 1).collect(),
        states: Vec::new(),
        labels: lts.labels().iter().map(|(_, name)| name.to_owned()).collect(),
    }
}

impl Naming for Component<'_> {
    fn process(&self) -> String {
        self.process.name.clone()
    }

    fn state(&self, state: State) -> String {
        format!("state {state}")
    }

    fn transition(&self, position: u32) -> String {
        let (source, edge) =
            self.process.lts.transitions().nth(position as usize).expect("a position in the LTS");
        format!("the transition ({source}, \"{}\", {})", self.name(edge.label), edge.target)
    }
}

/// The label of a right transition in one match.
pub(crate) enum RightLabel {
    /// One of the process's own, under the laws that it has.
    Kept(Label),
    /// An opaque action that the left pattern does not have.
    Opaque(Term),
    /// An action that only the right laws will govern.
    Fresh(Term),
}

pub(crate) struct Reading<'a> {
    rule: &'a Rule,
    component: &'a Component<'a>,
}

impl Reading<'_> {
    fn bind(&self, arrow: usize, label: Label, values: &mut Values) -> bool {
        let subject = &self.component.terms[label.index()];
        match &self.rule.left[arrow].action {
            Action::Silent => label == Label::TAU,
            Action::Opaque(any @ Term::Hole(_)) => terms::bind(any, subject, values),
            Action::Label(term) | Action::Opaque(term) => {
                label != Label::TAU && terms::bind(term, subject, values)
            }
            Action::Statement(_) => false,
        }
    }
}

impl Alphabet for Reading<'_> {
    type Instance = Vec<RightLabel>;

    fn may_fit(&mut self, arrow: usize, label: Label) -> bool {
        self.component.has(label) && self.bind(arrow, label, &mut Values::new())
    }

    fn instance(&mut self, labels: &[Label]) -> Option<Vec<RightLabel>> {
        let mut values = Values::new();
        let matched = |term: &Term| {
            labels.iter().copied().find(|label| self.component.terms[label.index()] == *term)
        };
        // Two spellings of one action may have different laws, so a match uses just one.
        let one_spelling =
            |label: &Label| matched(&self.component.terms[label.index()]) == Some(*label);
        if !labels
            .iter()
            .enumerate()
            .all(|(arrow, label)| self.bind(arrow, *label, &mut values) && one_spelling(label))
        {
            return None;
        }
        let right = self.rule.right.iter().map(|arrow| {
            match arrow
                .action
                .term()
                .map(|term| terms::substitute(term, &values))
                .filter(|term| !terms::is_tau(term))
            {
                None => RightLabel::Kept(Label::TAU),
                Some(term) if matches!(arrow.action, Action::Label(_)) => RightLabel::Fresh(term),
                Some(term) => matched(&term).map_or(RightLabel::Opaque(term), RightLabel::Kept),
            }
        });
        Some(right.collect())
    }

    fn spell(&self, instance: &Vec<RightLabel>) -> Vec<String> {
        let spell = |label: &RightLabel| match label {
            RightLabel::Kept(label) => self.component.name(*label).to_owned(),
            RightLabel::Opaque(term) | RightLabel::Fresh(term) => term.to_string(),
        };
        instance.iter().map(spell).collect()
    }
}
