//! What a transformation is to preserve, and what that can see.

use crate::relate::Hiding;
use crate::verify::Properties;
use reglue_base::{Diagnostic, Result};
use reglue_logic::Sight;
use reglue_lts::Relation;
use reglue_rules::{Look, Observer, Renaming};

/// What a transformation is to preserve.
#[derive(Clone, Debug)]
pub enum Goal {
    /// Each of these properties.
    Properties(Properties),
    /// All behaviour but these actions, up to divergence-preserving branching bisimilarity.
    Behaviour(Hiding),
}

impl Goal {
    /// A property decides for itself what is hidden, so `hiding` may name only actions that it cannot see.
    pub fn new(properties: Option<Properties>, hiding: Hiding) -> Result<Self> {
        let Some(properties) = properties else { return Ok(Goal::Behaviour(hiding)) };
        let abstraction = properties.abstraction();
        for name in hiding.names() {
            let mention = properties.mentions().iter().find(|mention| mention.name == name);
            if mention.is_some() || abstraction.of_label(name) != Sight::Hidden {
                let problem = Diagnostic::error(format!(
                    "`{name}` cannot be hidden, since the property can tell it from a silent step"
                ));
                let problem = mention.into_iter().fold(problem, |problem, mention| {
                    problem.mark(mention.place.clone(), "named here")
                });
                return Err(problem
                    .help("with a property, all that it cannot see is hidden anyway")
                    .into());
            }
        }
        Ok(Goal::Properties(properties))
    }

    /// The properties, if there are any.
    pub fn properties(&self) -> Option<&Properties> {
        if let Goal::Properties(properties) = self { Some(properties) } else { None }
    }

    /// The abstraction and the relation that preserve it.
    pub fn observer(&self) -> Observer {
        match self {
            Goal::Behaviour(hiding) => Observer::hiding(Relation::DpBranching, hiding.clone()),
            Goal::Properties(properties) => {
                let abstraction = properties.abstraction();
                Observer::new(properties.need().relation, move |label| {
                    match if label.has_holes() {
                        abstraction.of_term(label)
                    } else {
                        abstraction.of_label(&label.to_string())
                    } {
                        Sight::Hidden => Look::Hidden,
                        Sight::Visible(class) => Look::Class(class.to_string()),
                        Sight::Differs => Look::Varies,
                    }
                })
            }
        }
    }

    /// Whether comparing transition systems can show that it is preserved.
    pub fn allows_relations(&self) -> bool {
        self.properties().is_none_or(|properties| properties.beyond_relations().is_none())
    }
}

/// The properties as they read after each of `renamings` in turn.
pub(super) fn read_under(properties: &Properties, renamings: &[Renaming]) -> Result<Properties> {
    renamings.iter().filter(|renaming| !renaming.pairs.is_empty()).try_fold(
        properties.clone(),
        |properties, renaming| {
            let pairs = renaming
                .pairs
                .iter()
                .cloned()
                .map(|(new, old)| reglue_logic::Renaming { new, old });
            properties.read_under(&pairs.collect::<Vec<_>>())
        },
    )
}
