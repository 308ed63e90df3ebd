//! The critical pairs of a rule system, each as its smallest overlap with both matches in it.

use super::rules::ASPECT;
use super::{Deck, capitalised, counted};
use crate::explain::figure::{Key, Panel, figure};
use reglue_base::Result;
use reglue_export::draw::{Edge, Graph, Node, Shape, Tone, series};
use reglue_rules::critical::{Answer, Clash, CriticalPair, Overlap, Placement, analyse};
use reglue_rules::{Rule, RuleSystem};

/// How many pairs of one rule system are drawn.
const MOST_DRAWN: usize = 12;
const KEYS: [Key; 3] = [
    Key::Step(Tone::Matched, "matched"),
    Key::State(Shape::Round, Tone::Kept, "in both matches"),
    Key::Step(Tone::Offending, "the conflict"),
];

fn graph(overlap: &Overlap, tone: Tone) -> Graph {
    let nodes = overlap.states.iter().map(|state| Node { tone, ..Node::new(&state.name) });
    let edges = overlap
        .steps
        .iter()
        .map(|it| Edge { tone, ..Edge::new(it.source, it.action.to_string(), it.target) });
    Graph { title: String::new(), nodes: nodes.collect(), edges: edges.collect() }
}

fn matched(overlap: &Overlap, rule: &Rule, placement: &Placement) -> Graph {
    let mut graph = graph(overlap, Tone::Faint);
    super::rules::tag_images(&mut graph, rule, &placement.states, Tone::Matched);
    placement.steps.iter().for_each(|&step| graph.edges[step].tone = Tone::Matched);
    graph
}

fn clashing(pair: &CriticalPair) -> Graph {
    let mut graph = graph(&pair.overlap, Tone::Plain);
    let [first, second] = &pair.overlap.matches;
    for &state in first.states.iter().filter(|it| second.states.contains(it)).flatten() {
        graph.nodes[state].tone = Tone::Kept;
    }
    match pair.clash {
        Clash::Step(step) => graph.edges[step].tone = Tone::Offending,
        Clash::Deleted(state) | Clash::Entered(state) | Clash::Left(state) => {
            graph.nodes[state].tone = Tone::Offending
        }
    }
    graph
}

impl Deck<'_> {
    pub(super) fn conflicts(&mut self, system: &RuleSystem) -> Result<()> {
        let pairs = analyse(system, self.budget)?.pairs;
        for (number, pair) in (1..=MOST_DRAWN).zip(&pairs) {
            let (overlap, [first, second]) =
                (&pair.overlap, pair.rules.map(|rule| &system.rules[rule]));
            let graphs = [
                matched(overlap, first, &overlap.matches[0]),
                clashing(pair),
                matched(overlap, second, &overlap.matches[1]),
            ];
            let titles =
                [(first.name.as_str(), "one match"), ("overlap", ""), (&second.name, "another")];
            let panels = titles
                .into_iter()
                .zip(series(&graphs, ASPECT * 0.6)?)
                .map(|((title, remark), it)| Panel::new(title, remark, it));
            let consequence = match pair.changes_result {
                Answer::No => "Only one is applied, but either gives the same result.",
                Answer::May => "Only one is applied, and the result may depend on which.",
                Answer::Yes => "Only one is applied, and the result depends on which.",
            };
            let rest = pairs
                .len()
                .checked_sub(MOST_DRAWN)
                .filter(|&rest| number == MOST_DRAWN && rest > 0);
            let rest = rest
                .map(|rest| format!(" `reglue lint` lists {}.", counted(rest, "further pair")))
                .unwrap_or_default();
            let slide = self.add(format!("Critical pair {number} of {}", pairs.len()))?;
            slide.say(capitalised(&pair.describe(system)) + ".").say(format!(
                "This is the smallest graph in which that happens. {consequence}{rest}"
            ));
            slide.show(
                figure(panels.collect(), 3, &[(0, 1, "", Tone::Plain), (2, 1, "", Tone::Plain)]),
                &KEYS,
            );
        }
        Ok(())
    }
}
