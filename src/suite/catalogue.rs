//! The list of the built-in transformations.

use crate::transform::{self, BUILT_IN};
use reglue_base::Result;
use serde::Serialize;
use std::fmt;

/// Built-in transformations. Displays and serialises as the report of `reglue list`.
#[derive(Clone, Debug, Serialize)]
pub struct Catalogue {
    transformations: Vec<Listed>,
}

#[derive(Clone, Debug, Serialize)]
struct Listed {
    name: String,
    /// Each with `= default` if it has one.
    parameters: Vec<String>,
    description: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
}

/// All built-in transformations, or the one that is called `name` with its source.
pub fn catalogue(name: Option<&str>) -> Result<Catalogue> {
    let mut transformations = Vec::new();
    for wanted in
        name.map_or_else(|| BUILT_IN.iter().map(|(name, _)| *name).collect(), |name| vec![name])
    {
        for entry in transform::built_in(wanted)?.entries()? {
            let parameters = entry.parameters.into_iter().map(|(name, default)| {
                default.into_iter().fold(name, |name, value| format!("{name} = {value}"))
            });
            let source = name.map(|_| entry.name.source.text().to_owned());
            transformations.push(Listed {
                name: entry.name.text().to_owned(),
                parameters: parameters.collect(),
                description: entry.comment,
                source,
            });
        }
    }
    Ok(Catalogue { transformations })
}

impl fmt::Display for Catalogue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Listed { name, parameters, description, source } in &self.transformations {
            if let Some(source) = source {
                return f.write_str(source);
            }
            let parameters = if parameters.is_empty() {
                String::new()
            } else {
                format!("({})", parameters.join(", "))
            };
            writeln!(f, "{name}{parameters}")?;
            description.lines().try_for_each(|line| writeln!(f, "    {line}"))?;
        }
        Ok(())
    }
}
