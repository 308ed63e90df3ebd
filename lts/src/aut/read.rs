//! Reading an `.aut` file: threads take blocks of lines in turn, parse them at once, and hand them in in turn.

use super::block::{Block, Fault, Run};
use super::line::{self, Header};
use crate::rearrange::{Piece, rearrange};
use crate::{Edge, Label, Labels, Lts, Origin, Silent, action_key, memory};
use reglue_base::{Budget, Error, Result, Source, Span, is_standard_stream, open, unreadable};
use rustc_hash::FxHashMap;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::sync::{Condvar, Mutex};

const BLOCK_BYTES: u64 = if cfg!(test) { 64 } else { 1 << 18 };
const LONGEST_LINE: u64 = 1 << 20;
/// Fewer transitions are read sooner than threads start.
const WORTH_THREADS: usize = if cfg!(test) { 20 } else { 40_000 };
/// A header is believed up to this many transitions or states; past that, the lines must bear it out.
const BELIEVED: usize = 1 << 24;
const NO_PANIC: &str = "no reader panics";

/// Reads a file, which may be packed. The path `-` is standard input.
pub fn read(path: &Path, silent: &Silent, budget: &Budget) -> Result<(Lts, Origin)> {
    if is_standard_stream(path) {
        return parse(Path::new("standard input"), open(path)?, silent, budget);
    }
    let (lts, origin) = parse(path, open(path)?, silent, budget)?;
    Ok((lts, Origin { files: vec![path.to_owned()], ..origin }))
}

/// Reads `.aut` text from anywhere. Messages call it `name`.
pub fn parse(
    name: &Path,
    text: impl Read + Send,
    silent: &Silent,
    budget: &Budget,
) -> Result<(Lts, Origin)> {
    let mut input = Input { text: BufReader::new(text), blocks: 0, ended: false };
    let (mut first_line, mut lines) = (Vec::new(), 0);
    while matches!(first_line.trim_ascii(), b"" | b"\xef\xbb\xbf") {
        first_line.clear();
        lines += 1;
        if input.finish_line(&mut first_line).map_err(|cause| unreadable(name, &cause))? == 0 {
            break;
        }
    }
    let at_header = |cause| at_line(name, &first_line, lines, cause);
    let header = line::header(&first_line).map_err(at_header)?;
    let expected = header.transitions.min(BELIEVED);
    let gathered = Mutex::new(Gathered {
        name,
        header,
        silent,
        budget,
        blocks: 0,
        lines,
        edges: memory::with_capacity(expected),
        runs: memory::with_capacity(expected),
        labels: Labels::default(),
        by_key: FxHashMap::from_iter([(Labels::TAU.to_owned(), Label::TAU)]),
        origin: silent.origin(),
        failure: None,
    });
    let (input, turn) = (Mutex::new(input), Condvar::new());
    let work = || work(&input, &gathered, &turn, header.states);
    if header.transitions < WORTH_THREADS {
        work();
    } else {
        rayon::in_place_scope(|scope| {
            // Beyond these, threads only wait for the input.
            (1..rayon::current_num_threads().min(8)).for_each(|_| scope.spawn(|_| work()));
            work();
        });
    }
    let Gathered { edges, runs, labels, origin, failure, .. } =
        gathered.into_inner().expect(NO_PANIC);
    failure.map_or(Ok(()), Err)?;
    if edges.len() != header.transitions {
        let (claimed, found) = (header.transitions, edges.len());
        let hint = if found < claimed { ": is it cut off?" } else { "" };
        return Err(at_header(format!(
            "the header claims {claimed} transitions, but the file has {found}{hint}"
        )));
    }
    let (offsets, edges) = rows(state_count(header, &runs, &edges), runs, edges, budget)?;
    Ok((Lts::from_rows(header.initial, labels, offsets, edges), origin))
}

fn work(input: &Mutex<Input<impl Read>>, gathered: &Mutex<Gathered>, turn: &Condvar, states: u32) {
    let (mut block, mut shared_labels) = (Block::default(), Vec::new());
    loop {
        let Some((number, filled)) = input.lock().expect(NO_PANIC).next_block(&mut block.text)
        else {
            return;
        };
        let parsed = block.parse(states);
        let mut all = (turn
            .wait_while(gathered.lock().expect(NO_PANIC), |all| all.blocks != number))
        .expect(NO_PANIC);
        if all.failure.is_none() {
            all.failure = (filled.map_err(|cause| unreadable(all.name, &cause)))
                .and_then(|()| all.add(&mut block, parsed, &mut shared_labels))
                .err();
        }
        all.blocks += 1;
        turn.notify_all();
        if all.failure.is_some() {
            return;
        }
    }
}

struct Input<R> {
    text: BufReader<R>,
    blocks: usize,
    ended: bool,
}

impl<R: Read> Input<R> {
    /// Fills `block` with whole lines, and gives its number.
    fn next_block(&mut self, block: &mut Vec<u8>) -> Option<(usize, io::Result<()>)> {
        if self.ended {
            return None;
        }
        block.clear();
        let rest = (&mut self.text)
            .take(BLOCK_BYTES)
            .read_to_end(block)
            .and_then(|_| self.finish_line(block));
        self.ended = !matches!(rest, Ok(1..));
        self.blocks += 1;
        Some((self.blocks - 1, rest.map(drop)))
    }

    fn finish_line(&mut self, text: &mut Vec<u8>) -> io::Result<usize> {
        match (&mut self.text).take(LONGEST_LINE).read_until(b'\n', text)? {
            length if length as u64 == LONGEST_LINE => {
                Err(io::Error::other("a line is longer than 1 MiB"))
            }
            length => Ok(length),
        }
    }
}

/// The blocks handed in so far.
struct Gathered<'a> {
    name: &'a Path,
    header: Header,
    silent: &'a Silent,
    budget: &'a Budget,
    blocks: usize,
    lines: usize,
    edges: Vec<Edge>,
    runs: Vec<Run>,
    labels: Labels,
    by_key: FxHashMap<String, Label>,
    origin: Origin,
    failure: Option<Error>,
}

impl Gathered<'_> {
    /// `shared_labels` maps the labels of the block's thread to those of the system.
    fn add(
        &mut self,
        block: &mut Block,
        parsed: std::result::Result<(), Fault>,
        shared_labels: &mut Vec<Label>,
    ) -> Result<()> {
        let (name, lines) = (self.name, self.lines);
        let located = |(offset, cause): Fault| {
            let (before, rest) = block.text.split_at(offset);
            at_line(name, rest, lines + 1 + memchr::memchr_iter(b'\n', before).count(), cause)
        };
        for (label, offset) in block.new_labels.drain(..) {
            let label = (self.silent.read(&label, &mut self.origin))
                .map_err(|cause| located((offset, cause.into())))?;
            let known = self.by_key.entry(action_key(label).into_owned());
            shared_labels.push(*known.or_insert_with(|| self.labels.intern(label)));
        }
        parsed.map_err(located)?;
        let before = self.edges.len();
        if before + block.edges.len() > Lts::CAPACITY as usize {
            return Err(located((0, format!("there are more than {} transitions", Lts::CAPACITY))));
        }
        self.lines += block.lines;
        self.runs
            .extend(block.runs.iter().map(|run| Run { start: run.start + before as u32, ..*run }));
        self.edges.extend(
            block
                .edges
                .iter()
                .map(|edge| Edge { label: shared_labels[edge.label.index()], ..*edge }),
        );
        const BLOCKS_BETWEEN_CHECKS: usize = 128;
        if (self.blocks + 1).is_multiple_of(BLOCKS_BETWEEN_CHECKS) {
            self.budget.check()?;
        }
        Ok(self.budget.report("reading", self.header.states.into(), self.edges.len() as u64)?)
    }
}

/// As the header says, unless it claims millions of states beyond the last that occurs.
fn state_count(header: Header, runs: &[Run], edges: &[Edge]) -> usize {
    let claimed = header.states as usize;
    if claimed <= BELIEVED + edges.len() {
        return claimed;
    }
    let named = runs.iter().map(|run| run.source).chain(edges.iter().map(|edge| edge.target));
    named.fold(header.initial, u32::max) as usize + 1
}

/// Groups the transitions by source, which most files already have done.
fn rows(
    states: usize,
    runs: Vec<Run>,
    mut edges: Vec<Edge>,
    budget: &Budget,
) -> Result<(Vec<u32>, Vec<Edge>)> {
    budget.reserve(4 * states as u64)?;
    let mut offsets: Vec<u32> = memory::zeroed(states + 2);
    let ends = runs.iter().skip(1).map(|run| run.start).chain([edges.len() as u32]);
    for (run, end) in runs.iter().zip(ends) {
        offsets[run.source as usize + 2] += end - run.start;
    }
    let mut total = 0;
    for offset in &mut offsets {
        total += *offset;
        *offset = total;
    }
    if runs.is_sorted_by_key(|run| run.source) {
        offsets.remove(0);
        return Ok((offsets, edges));
    }
    // Each run becomes a piece where it lies. Until the next one is met, its length is its start.
    let mut pieces: Vec<Piece> =
        runs.into_iter().map(|run| Piece { length: run.start, to: run.source }).collect();
    for index in 0..pieces.len() {
        let end = pieces.get(index + 1).map_or(edges.len() as u32, |next| next.length);
        let Piece { length: start, to: source } = pieces[index];
        let next = &mut offsets[source as usize + 1];
        pieces[index] = Piece { length: end - start, to: *next };
        *next += end - start;
    }
    rearrange(&mut edges, pieces, budget)?;
    offsets.pop();
    Ok((offsets, edges))
}

/// An error at the line that `text` starts with.
fn at_line(path: &Path, text: &[u8], number: usize, cause: String) -> Error {
    const SHOWN: usize = 200;
    let text = String::from_utf8_lossy(&text[..text.len().min(SHOWN)]);
    let source = Source::excerpt(path, text.lines().next().unwrap_or_default(), number);
    source.at(Span::new(0, source.text().len())).error(cause).into()
}
