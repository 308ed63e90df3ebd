//! One line of an `.aut` file, however it is spaced.

use crate::action::unquoted;
use crate::{Lts, State};

/// The first line.
#[derive(Clone, Copy)]
pub(super) struct Header {
    pub(super) initial: State,
    pub(super) transitions: usize,
    pub(super) states: u32,
}

pub(super) fn header(line: &[u8]) -> Result<Header, String> {
    let expected = "expected the header, `des (initial state, transitions, states)`";
    let text = text(line)?.trim_start_matches('\u{feff}').trim_start();
    if text.contains('\r') {
        return Err("lines must end in LF or CRLF, not in CR alone".into());
    }
    let rest = text.get(..3).filter(|word| word.eq_ignore_ascii_case("des")).map(|_| &text[3..]);
    let (initial, transitions, states) = rest.and_then(fields).ok_or(expected)?;
    let count = |field: &str, what: &str| match number(field).ok_or(expected)? {
        count @ ..=Lts::CAPACITY => Ok(count as u32),
        _ => Err(format!("the header claims {field} {what}, and the most is {}", Lts::CAPACITY)),
    };
    let (transitions, states) = (count(transitions, "transitions")?, count(states, "states")?);
    Ok(Header { initial: state(initial, states)?, transitions: transitions as usize, states })
}

/// `None` for a blank line.
pub(super) fn transition(line: &[u8], states: u32) -> Result<Option<(State, &str, State)>, String> {
    let text = text(line)?;
    if text.is_empty() {
        return Ok(None);
    }
    let (source, label, target) =
        fields(text).ok_or("expected a transition, `(source, \"label\", target)`")?;
    let name = unquoted(label);
    if name.len() == label.len() && label.matches('"').count() % 2 == 1 {
        return Err("the label's quotes do not pair up".into());
    }
    // Two transitions run together would otherwise pass for one with a long label.
    if name.contains(')') && name.split("\",").skip(1).any(starts_another) {
        return Err("expected one transition on each line".into());
    }
    Ok(Some((state(source, states)?, name, state(target, states)?)))
}

fn starts_another(after_label: &str) -> bool {
    after_label.split_once(')').is_some_and(|(target, rest)| {
        number(target.trim()).is_some() && rest.trim_start().starts_with('(')
    })
}

fn text(line: &[u8]) -> Result<&str, String> {
    std::str::from_utf8(line)
        .map(str::trim)
        .map_err(|_| "this is not UTF-8 text: save the file as UTF-8".into())
}

/// The three fields of `(a, b, c)`. The middle one may hold commas.
fn fields(text: &str) -> Option<(&str, &str, &str)> {
    let (first, rest) = text.trim_start().strip_prefix('(')?.strip_suffix(')')?.split_once(',')?;
    let (middle, last) = rest.rsplit_once(',')?;
    Some((first.trim(), middle.trim(), last.trim()))
}

fn number(field: &str) -> Option<u64> {
    let digits = !field.is_empty() && field.bytes().all(|byte| byte.is_ascii_digit());
    digits.then(|| field.parse().unwrap_or(u64::MAX))
}

fn state(field: &str, states: u32) -> Result<State, String> {
    match number(field) {
        Some(state) if state < states.into() => Ok(state as State),
        Some(_) => {
            Err(format!("there is no state {field}: the header declares {states}, numbered from 0"))
        }
        None if field.contains('/') => Err("probabilistic states are not supported".into()),
        None => Err("expected the number of a state".into()),
    }
}
