//! The crate's tests, in one program to save link time.

mod check;
mod meaning;
mod passes;
mod prove;
mod syntax;

use reglue_base::{Location, Source, Span};
use reglue_explore::{Interpreter, Program};
use reglue_lts::{Lts, LtsBuilder};
use reglue_slco::Model;
use std::collections::HashMap;

fn place(text: &str) -> Location {
    Source::new("test", text).at(Span::new(0, text.len()))
}

fn model(text: &str) -> Model {
    Model::parse(&Source::new("test.slco", text)).unwrap_or_else(|error| panic!("{error}"))
}

/// A model of one machine, which has the control states `S` and `T`.
fn one_machine(variables: &str, transitions: &str) -> String {
    format!(
        "model M {{ actions go classes C {{ variables {variables} ports P state machines
           SM {{ initial S states T transitions {transitions} }} }} objects c : C() }}"
    )
}

/// The program's LTS, in which errors and having ended are loops. `None` beyond `most` states.
fn behaviour(program: &Program, most: usize) -> Option<Lts> {
    let (mut interpreter, mut lts) = (Interpreter::new(program), LtsBuilder::default());
    let mut states = vec![program.initial()];
    let mut numbers = HashMap::from([(program.initial(), 0)]);
    for source in 0..most as u32 {
        let Some(state) = states.get(source as usize).cloned() else { return Some(lts.build(0)) };
        if interpreter.evaluate(&program.ended, &state) == Ok(1) {
            lts.add(source, "ended", source);
        }
        let Ok(moves) = interpreter.successors(&state) else {
            lts.add(source, "error", source);
            continue;
        };
        for taken in moves {
            let mut next = state.clone();
            taken.apply(&mut next);
            let target = *numbers.entry(next.clone()).or_insert_with(|| {
                states.push(next);
                states.len() as u32 - 1
            });
            lts.add(source, &taken.label, target);
        }
    }
    None
}
