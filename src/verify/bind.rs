//! Giving the names in properties their meaning in one model.

use crate::model::Model;
use reglue_base::{Error, Result};
use reglue_logic::{Machine, Properties};
use reglue_slco::{Instance, Predicate};

/// Properties as they read for one model.
#[derive(Clone, Debug)]
pub struct Bound {
    /// With quantifiers over machines, `ended` and `deadlock_free` spelt out.
    pub properties: Properties,
    /// Each of [`Properties::predicates`], compiled.
    pub predicates: Vec<Predicate>,
}

/// Refuses an unknown machine, control state or variable, and a name that the model's files use for the silent label.
pub fn bind(model: &Model, properties: &Properties) -> Result<Bound> {
    let slco = match model {
        Model::Slco(slco) => slco,
        Model::Network(_, origin) | Model::Lts(_, origin) => {
            let properties = properties.with_machines(&[])?;
            if let Some(predicate) = properties.predicates().first() {
                let error = predicate
                    .place
                    .clone()
                    .error("only SLCO models have control states and variables");
                return Err(error
                    .help("on an .aut or .exp model, a property speaks of actions")
                    .into());
            }
            for mention in properties.mentions() {
                origin.refuse_silent_name(&mention.to_string(), &mention.place)?;
            }
            return Ok(Bound { properties, predicates: Vec::new() });
        }
    };
    let machine = |instance: &Instance| {
        let written = &slco.syntax().classes[instance.class].machines[instance.machine];
        Machine {
            name: instance.name.clone(),
            states: written.control_states().into_iter().map(ToString::to_string).collect(),
            finals: written.finals.iter().map(ToString::to_string).collect(),
        }
    };
    let machines: Vec<Machine> = slco.layout().instances.iter().map(machine).collect();
    let properties = properties.with_machines(&machines)?;
    let (mut predicates, mut errors) = (Vec::new(), Vec::new());
    for predicate in properties.predicates() {
        match slco.predicate(&predicate.place) {
            Ok(compiled) => predicates.push(compiled),
            Err(Error::Input(found)) => errors.extend(found),
            Err(limit) => return Err(limit),
        }
    }
    if errors.is_empty() { Ok(Bound { properties, predicates }) } else { Err(Error::Input(errors)) }
}
