//! Each rule as a span, and what else a rule system has: added parts and laws.

use super::Deck;
use crate::check::quoted;
use crate::explain::figure::{Key, Link, Panel, figure};
use reglue_base::Result;
use reglue_export::draw::{Edge, Graph, Node, Picture, Shape, Tone, series};
use reglue_export::pictures;
use reglue_rules::{AddedProcess, Arrow, LawPattern, Mark, Rule, RuleSystem, Side};

/// Of one of the six panels of a square.
pub(super) const ASPECT: f64 = 1.3;
/// From K, to L and to R.
pub(super) const SPAN: [Link; 2] = [(1, 0, "", Tone::Plain), (1, 2, "", Tone::Plain)];
pub(super) const DELETED: Key = Key::Step(Tone::Deleted, "deleted");
pub(super) const NEW: Key = Key::Step(Tone::New, "new");
pub(super) const KEPT: Key = Key::State(Shape::Round, Tone::Kept, "kept");
pub(super) const MARKS: [Key; 3] = [
    Key::State(Shape::Box, Tone::Kept, "in: may be entered"),
    Key::State(Shape::Double, Tone::Kept, "exit: may be left"),
    Key::State(Shape::DoubleBox, Tone::Kept, "glue: both"),
];

/// A state of a rule. Square corners say that it may be entered, and a second outline that it may be left.
pub(super) fn state(rule: &Rule, state: usize, plain: bool) -> Node {
    let (shape, tone, tag) = match rule.states[state].mark {
        Mark::Deleted => (Shape::Round, Tone::Deleted, ""),
        Mark::New => (Shape::Round, Tone::New, ""),
        _ if plain => (Shape::Round, Tone::Kept, ""),
        Mark::In => (Shape::Box, Tone::Kept, "in"),
        Mark::Exit => (Shape::Double, Tone::Kept, "exit"),
        Mark::Glue => (Shape::DoubleBox, Tone::Kept, "glue"),
    };
    Node { shape, tone, tag: tag.into(), ..Node::new(rule.state_name(state)) }
}

/// Gives the image of each state of a rule a tone, and that state's name as a tag.
pub(super) fn tag_images(graph: &mut Graph, rule: &Rule, images: &[Option<usize>], tone: Tone) {
    for (state, at) in images.iter().enumerate().filter_map(|(state, at)| Some((state, (*at)?))) {
        let node = &mut graph.nodes[at];
        node.tag +=
            &format!("{}{}", if node.tag.is_empty() { "" } else { "," }, rule.state_name(state));
        node.tone = tone;
    }
}

/// Whether a state with this mark is in that pattern, or with none in both.
fn is_on(side: Option<Side>, mark: Mark) -> bool {
    match mark {
        Mark::Deleted => side == Some(Side::Left),
        Mark::New => side == Some(Side::Right),
        _ => true,
    }
}

fn edge(arrow: &Arrow, tone: Tone) -> Edge {
    Edge { tone, ..Edge::new(arrow.source, arrow.action.to_string(), arrow.target) }
}

/// L, K and R.
pub(super) fn span(rule: &Rule, plain: bool) -> Result<Vec<Picture>> {
    let graphs = [Some(Side::Left), None, Some(Side::Right)].map(|side| {
        let node = |at: usize| Node {
            hidden: !is_on(side, rule.states[at].mark),
            ..state(rule, at, plain)
        };
        let tone = if side == Some(Side::Left) { Tone::Deleted } else { Tone::New };
        let edges = side.iter().flat_map(|&side| rule.pattern(side)).map(|arrow| edge(arrow, tone));
        Graph {
            title: String::new(),
            nodes: (0..rule.states.len()).map(node).collect(),
            edges: edges.collect(),
        }
    });
    Ok(series(&graphs, ASPECT)?.into_iter().map(Picture::trimmed).collect())
}

pub(super) fn span_panels(span: Vec<Picture>) -> Vec<Panel> {
    let titles = [("L", "left pattern"), ("K", "interface"), ("R", "right pattern")];
    titles
        .into_iter()
        .zip(span)
        .map(|((title, remark), picture)| Panel::new(title, remark, picture))
        .collect()
}

fn process(added: &AddedProcess) -> Graph {
    let node = |(at, (name, values)): (usize, &(String, Vec<String>))| {
        let tag = values.iter().map(|value| format!("${value}")).collect::<Vec<_>>().join(",");
        Node { initial: at == 0, tag, ..Node::new(name) }
    };
    Graph {
        title: added.name.clone(),
        nodes: added.states.iter().enumerate().map(node).collect(),
        edges: added.arrows.iter().map(|arrow| edge(arrow, Tone::Plain)).collect(),
    }
}

impl Deck<'_> {
    pub(super) fn rules(&mut self, system: &RuleSystem) -> Result<()> {
        system.rules.iter().try_for_each(|rule| self.rule(rule))?;
        let classes = system.additions.objects.iter().chain(&system.additions.extensions);
        let added: Vec<Graph> = system
            .processes
            .iter()
            .map(process)
            .chain(classes.flat_map(pictures::machines_of))
            .collect();
        for graphs in added.chunks(2) {
            let figure = super::models::gallery(&[graphs.to_vec()])?.remove(0);
            let slide =
                self.add(format!("Added: {}", quoted(graphs.iter().map(|graph| &graph.title))))?;
            slide
                .say("The transformation adds this beside the processes that its rules rewrite.")
                .show(figure, &[]);
        }
        let law = |law: &LawPattern| {
            let each = law
                .participants
                .iter()
                .map(|(member, action)| format!("{}.{action}", system.name_of(*member)));
            format!("{} -> {}", each.collect::<Vec<_>>().join(" * "), law.result)
        };
        let laws = Side::BOTH.map(|side| {
            (format!("{side} laws"), system.laws(side).iter().map(law).collect::<Vec<_>>())
        });
        let channels = [
            ("replaced channels", &system.additions.replaced),
            ("added channels", &system.additions.channels),
        ];
        let channels = channels.map(|(heading, all)| {
            (heading.to_owned(), all.iter().map(ToString::to_string).collect())
        });
        let lists = laws.into_iter().chain(channels).filter(|(_, lines)| !lines.is_empty());
        let table: Vec<_> = lists
            .map(|(heading, lines)| {
                (heading, lines.iter().map(|line| format!("`{line}`")).collect())
            })
            .collect();
        if !table.is_empty() {
            let (title, meaning) = match system.additions.is_empty() {
                true => (
                    "The laws",
                    "A law says which actions fire together, and under which label. An action in no law fires alone.",
                ),
                false => (
                    "The channels",
                    "A channel is replaced only if the rules rewrite every use of it.",
                ),
            };
            self.add(title)?.say(meaning).table = table;
        }
        Ok(())
    }

    fn rule(&mut self, rule: &Rule) -> Result<()> {
        let plain = self.plain;
        let keys = [if plain { &[KEPT][..] } else { &MARKS }, &[DELETED, NEW]].concat();
        let slide = self.add(format!("The rule `{}`", rule.name))?;
        slide.show(figure(span_panels(span(rule, plain)?), 3, &SPAN), &keys);
        slide.say("Where L is found in a model, it is replaced by R. The states of K are in both: they stay, and join R to the rest.");
        let marked =
            [(Mark::is_in as fn(Mark) -> bool, "lead into"), (Mark::is_exit, "lead out of")].map(
                |(is, verb)| match rule
                    .marked(is)
                    .map(|state| rule.state_name(state))
                    .collect::<Vec<_>>()
                {
                    names if names.is_empty() => format!("{verb} no state"),
                    names => format!("{verb} {}", quoted(names)),
                },
            );
        let conditions = quoted(rule.conditions.iter().map(|condition| condition.at.text()));
        let only = if conditions.is_empty() {
            String::new()
        } else {
            format!(" The rule applies only where {conditions}.")
        };
        if !plain {
            slide.say(format!("The rest of the process may {}.{only}", marked.join(", and ")));
        }
        Ok(())
    }
}
