//! Splitting a block into the states that silently reach a slice and those that do not.

use super::Steady;
use super::slices::Key;
use fixedbitset::FixedBitSet;
use reglue_lts::State;

/// The bottom states that may lack a transition in the slice.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Suspects {
    All,
    Unchecked,
}

/// Empty between splits.
#[derive(Default)]
pub(super) struct Scratch {
    reaches: FixedBitSet,
    /// How many of a state's silent steps are known to lead to the part that does not reach the slice.
    lost: Vec<u32>,
    losers: Vec<State>,
}

impl Scratch {
    pub(super) fn new(states: usize) -> Self {
        Scratch {
            reaches: FixedBitSet::with_capacity(states),
            lost: vec![0; states],
            losers: Vec::new(),
        }
    }
}

/// The search for one part.
#[derive(Default)]
struct Part {
    states: Vec<State>,
    /// How many of them have had their predecessors looked at.
    closed: usize,
    /// The cost of finding them and of moving them.
    cost: usize,
}

impl Steady<'_> {
    pub(super) fn split(&mut self, key: Key, suspects: Suspects) {
        let Some(slice) = self.slices.find(key) else { return };
        let mut scratch = std::mem::take(&mut self.scratch);
        let cheaper = self.cheaper_part(slice, suspects, &mut scratch);
        self.scratch = scratch;
        if (1..self.sizes[key.block as usize] as usize).contains(&cheaper.len()) {
            self.move_out(key.block, &cheaper);
        }
    }

    /// Searches for both parts, always going on with the one that has cost less, until one is complete.
    fn cheaper_part(&self, slice: u32, suspects: Suspects, scratch: &mut Scratch) -> Vec<State> {
        let key = self.slices.key(slice);
        let mut sources =
            self.slices.transitions.items(slice).map(|transition| self.source[transition as usize]);
        let checked = self.checked.items(key.block).take_while(|_| suspects == Suspects::All);
        let mut bottoms = self.unchecked.items(key.block).chain(checked);
        let add = |part: &mut Part, state: State| {
            part.states.push(state);
            part.cost += self.lts.row(state).len() + self.incoming.row(state).len();
        };
        let (mut reaching, mut others) = (Part::default(), Part::default());
        let reaching_is_cheaper = loop {
            if reaching.cost < others.cost {
                reaching.cost += 1;
                let mut find = |part: &mut Part, state: State| {
                    if !scratch.reaches.put(state as usize) {
                        add(part, state);
                    }
                };
                if let Some(&state) = reaching.states.get(reaching.closed) {
                    reaching.closed += 1;
                    self.silent_sources(state, key.block)
                        .for_each(|source| find(&mut reaching, source));
                } else if let Some(source) = sources.next() {
                    find(&mut reaching, source);
                } else {
                    break true;
                }
            } else {
                others.cost += 1;
                let find = |part: &mut Part, state: State| {
                    if !self.slices.has(state, key) {
                        add(part, state);
                    }
                };
                if let Some(&state) = others.states.get(others.closed) {
                    others.closed += 1;
                    for source in self.silent_sources(state, key.block) {
                        scratch.losers.push(source);
                        scratch.lost[source as usize] += 1;
                        if scratch.lost[source as usize] == self.inert[source as usize] {
                            find(&mut others, source);
                        }
                    }
                } else if let Some(bottom) = bottoms.next() {
                    find(&mut others, bottom);
                } else {
                    break false;
                }
            }
        };
        reaching.states.iter().for_each(|&state| scratch.reaches.remove(state as usize));
        scratch.losers.drain(..).for_each(|state| scratch.lost[state as usize] = 0);
        if reaching_is_cheaper { reaching.states } else { others.states }
    }

    /// Makes a new block of some of the states of `old`.
    fn move_out(&mut self, old: u32, states: &[State]) {
        let (new, constellation) = (self.sizes.len() as u32, self.constellation(old));
        self.sizes.push(states.len() as u32);
        self.sizes[old as usize] -= states.len() as u32;
        if self.constellations.items(constellation).nth(1).is_none() {
            self.compound.push(constellation);
        }
        self.constellations.append(constellation, new);
        for &state in states {
            self.block[state as usize] = new;
            for part in [&mut self.upper, &mut self.checked, &mut self.unchecked] {
                if part.ring(state).is_some() {
                    part.append(new, state);
                }
            }
            for transition in self.lts.row(state).map(|position| position as u32) {
                self.place(
                    transition,
                    Key { block: new, ..self.slices.key(self.slices.of(transition)) },
                );
            }
        }
        // The sources of the silent steps that now cross between the parts.
        let crossing: Vec<State> = (states.iter())
            .flat_map(|&state| {
                self.silent_targets(state, old)
                    .map(move |_| state)
                    .chain(self.silent_sources(state, old))
            })
            .collect();
        for source in crossing {
            self.inert[source as usize] -= 1;
            self.note_if_bottom(source);
        }
    }
}
