//! The results as a Markdown table. A ratio above 1 is in reglue's favour.

use crate::measure::Measurement;
use std::fmt;

pub(crate) const HEADER: &str = "| job | time | memory | beside | their time / ours | their memory / ours |\n| --- | ---: | ---: | --- | ---: | ---: |";
const PEERS: [&str; 3] = ["SPIN", "merc", "mCRL2"];

pub(crate) struct Row {
    pub(crate) name: String,
    pub(crate) ours: Measurement,
    pub(crate) rivals: Vec<(&'static str, Measurement)>,
}

/// The first number of an answer such as `1,024 states, ...`.
pub(crate) fn our_states(run: &Measurement) -> Option<u64> {
    run.output.split_once(" state")?.0.replace(',', "").parse().ok()
}

impl Row {
    /// Whether reglue answered, and no peer answered otherwise.
    pub(crate) fn is_sound(&self) -> bool {
        matches!(self.ours.status, Some(0 | 1))
            && self.rivals.iter().all(|(_, run)| !self.contradicts(run))
    }

    fn contradicts(&self, peer: &Measurement) -> bool {
        let states = peer
            .output
            .strip_prefix("states ")
            .and_then(|rest| rest.split(' ').next()?.parse().ok());
        let related = peer.output.lines().find_map(|line| line.parse::<bool>().ok());
        states.is_some_and(|states| Some(states) != our_states(&self.ours))
            || related.is_some_and(|related| related != (self.ours.status == Some(0)))
    }

    /// Time against the fastest rival and memory against the leanest. One that was stopped counts with what it had used.
    pub(crate) fn ratios(&self) -> Option<[f64; 2]> {
        let counted = || {
            self.rivals
                .iter()
                .map(|(_, run)| run)
                .filter(|run| matches!(run.status, None | Some(0)))
        };
        let seconds = counted().map(|run| run.seconds).reduce(f64::min)?;
        let bytes = counted().map(|run| run.peak_bytes).reduce(f64::min)?;
        self.is_sound().then_some([seconds / self.ours.seconds, bytes / self.ours.peak_bytes])
    }

    /// Whether the ratios are against other tools.
    pub(crate) fn has_peers(&self) -> bool {
        self.rivals.iter().any(|(name, _)| PEERS.contains(name))
    }

    /// The command, and the size if the name gives one.
    pub(crate) fn group(&self) -> String {
        let words: Vec<&str> = self.name.split(' ').collect();
        let size = words.last().filter(|word| ["small", "medium", "large"].contains(word));
        size.map_or(words[0].into(), |size| format!("{}, {size}", words[0]))
    }
}

fn time(run: &Measurement) -> String {
    match run.status {
        None => format!("over {:.0} s", run.seconds),
        Some(2..) => format!("failed ({})", run.output.lines().next().unwrap_or_default()),
        _ if run.seconds < 1e-3 => format!("{:.0} µs", run.seconds * 1e6),
        _ if run.seconds < 1.0 => format!("{:.1} ms", run.seconds * 1e3),
        _ => format!("{:.2} s", run.seconds),
    }
}

fn memory(run: &Measurement) -> String {
    format!("{:.0} MiB", run.peak_bytes / f64::from(1 << 20))
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rivals = self.rivals.iter().map(|(name, run)| {
            format!(
                "{name} {}, {}{}",
                time(run),
                memory(run),
                if self.contradicts(run) { ", ANOTHER ANSWER" } else { "" }
            )
        });
        let rivals = rivals.collect::<Vec<_>>().join("; ");
        let [faster, leaner] = self
            .ratios()
            .map_or_else(Default::default, |ratios| ratios.map(|ratio| format!("{ratio:.2}")));
        write!(
            f,
            "| {} | {} | {} | {rivals} | {faster} | {leaner} |",
            self.name,
            time(&self.ours),
            memory(&self.ours)
        )
    }
}

/// The ratios against peers, for each group of jobs.
pub(crate) fn by_group(rows: &[Row]) -> Vec<(String, Vec<[f64; 2]>)> {
    let mut groups: Vec<(String, Vec<[f64; 2]>)> = Vec::new();
    for (row, ratios) in
        rows.iter().filter(|row| row.has_peers()).filter_map(|row| Some((row, row.ratios()?)))
    {
        match groups.iter_mut().find(|(name, _)| *name == row.group()) {
            Some((_, all)) => all.push(ratios),
            None => groups.push((row.group(), vec![ratios])),
        }
    }
    groups
}

pub(crate) fn geometric_mean(ratios: &[[f64; 2]], column: usize) -> f64 {
    (ratios.iter().map(|pair| pair[column].ln()).sum::<f64>() / ratios.len() as f64).exp()
}

pub(crate) fn print_means(rows: &[Row]) {
    println!(
        "\n| against peers | jobs | time: geometric mean | least | memory: geometric mean | least |"
    );
    println!("| --- | ---: | ---: | ---: | ---: | ---: |");
    for (name, ratios) in by_group(rows) {
        let [faster, leaner] = [0, 1].map(|column| {
            let least = ratios.iter().map(|pair| pair[column]).fold(f64::INFINITY, f64::min);
            format!("{:.2} | {least:.2}", geometric_mean(&ratios, column))
        });
        println!("| {name} | {} | {faster} | {leaner} |", ratios.len());
    }
}
