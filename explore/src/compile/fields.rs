//! Reads variables from a packed state, and writes the state after a step.
//!
//! A step's stores are only listed, and later reads look through the list. So nothing has to be
//! undone, and a value has to fit its field only if the step fires.

use super::kernel::{Emitter, READ_ONLY, WRITABLE};
use super::values::Number;
use crate::backend::{Arithmetic, Backend};
use crate::packed::Field;
use crate::program::{ANY, Array, ArrayId, Binary, Var};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use std::collections::BTreeMap;

/// Beyond this many words, a call copies a state.
const LONGEST_INLINE_COPY: usize = 16;

pub(super) type Target = crate::backend::Target<Number>;

/// A word of the next state: `(value & !clear) | set`.
#[derive(Clone, Copy)]
struct Draft {
    value: Value,
    clear: u64,
    set: u64,
}

impl<'a> Emitter<'a> {
    pub(super) fn read_variable(&mut self, variable: Var) -> Number {
        let last = self.stores.iter().rposition(|store| store.0.is(variable));
        let mut number = match last {
            Some(at) => self.stores[at].1,
            None => self.read_source(variable),
        };
        for at in last.map_or(0, |at| at + 1)..self.stores.len() {
            if let (Target::Element(array, index), stored) = self.stores[at]
                && let Some(position) = self.position(array, variable)
            {
                let same = self.compare(Binary::Eq, index, position);
                number = self.select(same, stored, number);
            }
        }
        number
    }

    /// The element at an index that is not known yet. Out of range, the result is arbitrary.
    pub(super) fn read_element(&mut self, array: ArrayId, index: Number) -> Number {
        let elements = self.array(array);
        let field = self.layout.field(elements.first);
        let (word, shift) = self.locate(elements, index);
        let word = match word {
            None => self.word(field.word),
            Some(offset) => {
                let address = self.code.ins().iadd(self.source, offset);
                self.code.ins().load(I64, READ_ONLY, address, 0)
            }
        };
        let shifted = self.code.ins().ushr(word, shift);
        let mut number = self.decode(elements.first, shifted);
        for at in 0..self.stores.len() {
            let (position, stored) = match self.stores[at] {
                (Target::Variable(variable), stored) => (self.position(array, variable), stored),
                (Target::Element(other, index), stored) => {
                    ((other == array).then_some(index), stored)
                }
            };
            if let Some(position) = position {
                let same = self.compare(Binary::Eq, index, position);
                number = self.select(same, stored, number);
            }
        }
        number
    }

    /// Writes the state after the stores at `out`. A value that does not fit is trouble.
    pub(super) fn write_state(&mut self, out: Value) {
        let mut drafts: BTreeMap<u32, Draft> = BTreeMap::new();
        // From the first store into a word that is not known yet, the order in memory matters.
        let mut copied = false;
        let mut written = Vec::new();
        for at in 0..self.stores.len() {
            let (target, number) = self.stores[at];
            let (variable, word, shift) = match target {
                Target::Variable(variable) => {
                    if self.stores[at + 1..].iter().any(|later| later.0.is(variable)) {
                        continue;
                    }
                    (variable, None, None)
                }
                Target::Element(array, index) => {
                    let (word, shift) = self.locate(self.array(array), index);
                    (self.array(array).first, word, Some(shift))
                }
            };
            let field = self.layout.field(variable);
            let raw = self.encode(variable, number);
            if field.bits == 0 {
                continue;
            }
            written.push((field.word, word));
            if let Some(offset) = word {
                self.write_drafts(out, std::mem::take(&mut drafts), copied);
                copied = true;
                let address = self.code.ins().iadd(out, offset);
                let value = self.code.ins().load(I64, WRITABLE, address, 0);
                let draft = self.insert(Draft { value, clear: 0, set: 0 }, field, shift, raw);
                self.code.ins().store(WRITABLE, draft.value, address, 0);
                continue;
            }
            let draft = drafts.get(&field.word).copied().unwrap_or_else(|| {
                let value = match copied {
                    true => self.code.ins().load(I64, WRITABLE, out, 8 * field.word as i32),
                    false => self.word(field.word),
                };
                Draft { value, clear: 0, set: 0 }
            });
            drafts.insert(field.word, self.insert(draft, field, shift, raw));
        }
        self.write_drafts(out, drafts, copied);
        self.write_key(out, &written);
    }

    /// Keeps the number of each half into which nothing was written: to a word, or at an offset.
    fn write_key(&mut self, out: Value, written: &[(u32, Option<Value>)]) {
        let [left, right] = &self.layout.halves().collect::<Vec<_>>()[..] else { return };
        let place = self.layout.words() as u32;
        let (mut key, mut kept) = (self.word(place), u64::MAX);
        for &(word, offset) in written {
            let Some(offset) = offset else {
                kept &= !if left.words.contains(&(word as usize)) { left } else { right }.mask();
                continue;
            };
            let middle = 8 * left.words.end as i64;
            let on_left = self.code.ins().icmp_imm_u(IntCC::UnsignedLessThan, offset, middle);
            let [left, right] = [left, right].map(|half| self.word_constant(half.mask()));
            let other = self.code.ins().select(on_left, right, left);
            key = self.code.ins().band(key, other);
        }
        let key = self.code.ins().band_imm_u(key, kept as i64);
        self.code.ins().store(WRITABLE, key, out, 8 * place as i32);
    }

    fn write_drafts(&mut self, out: Value, drafts: BTreeMap<u32, Draft>, copied: bool) {
        let words = self.layout.words();
        if !copied && words > LONGEST_INLINE_COPY {
            let count = self.code.ins().iconst(I64, words as i64);
            self.call(super::native::copy_words as *const (), &[out, self.source, count], I64);
        } else if !copied {
            for word in (0..words as u32).filter(|word| !drafts.contains_key(word)) {
                let value = self.word(word);
                self.code.ins().store(WRITABLE, value, out, 8 * word as i32);
            }
        }
        for (word, draft) in drafts {
            let value = self.settle(draft);
            self.code.ins().store(WRITABLE, value, out, 8 * word as i32);
        }
    }

    /// `draft` with `raw` in `field`, or in the field like it at bit `shift`.
    fn insert(&mut self, draft: Draft, field: Field, shift: Option<Value>, raw: Number) -> Draft {
        let mask = field.mask() << field.shift;
        if let (None, Some(raw)) = (shift, raw.known()) {
            let bits = u64::from(raw as u32) << field.shift & mask;
            return Draft { clear: draft.clear | mask, set: draft.set & !mask | bits, ..draft };
        }
        let kept = match shift {
            None => {
                self.settle(Draft { clear: draft.clear | mask, set: draft.set & !mask, ..draft })
            }
            Some(shift) => {
                let (value, mask) = (self.settle(draft), self.word_constant(field.mask()));
                let mask = self.code.ins().ishl(mask, shift);
                self.code.ins().band_not(value, mask)
            }
        };
        let shift = shift.unwrap_or_else(|| self.word_constant(field.shift.into()));
        let raw = self.wide(raw);
        let bits = self.code.ins().ishl(raw, shift);
        Draft { value: self.code.ins().bor(kept, bits), clear: 0, set: 0 }
    }

    fn settle(&mut self, Draft { mut value, clear, set }: Draft) -> Value {
        if clear != set {
            value = self.code.ins().band_imm_u(value, !clear as i64);
        }
        if set != 0 { self.code.ins().bor_imm_u(value, set as i64) } else { value }
    }

    fn read_source(&mut self, variable: Var) -> Number {
        let field = self.layout.field(variable);
        match self.control {
            Some((control, value)) if control == variable => Number::constant(value),
            _ if field.bits == 0 => Number::constant(field.decode(0)),
            _ => {
                let word = self.word(field.word);
                let shifted = self.code.ins().ushr_imm_u(word, i64::from(field.shift));
                self.decode(variable, shifted)
            }
        }
    }

    /// The value of a field like that of `variable`, in the low bits of `shifted`.
    fn decode(&mut self, variable: Var, shifted: Value) -> Number {
        let field = self.layout.field(variable);
        let low = self.code.ins().ireduce(I32, shifted);
        let raw = self.code.ins().band_imm_u(low, field.mask() as i64);
        let raw = Number::new(raw, ANY);
        let sum = self.calculate(Binary::Add, raw, Number::constant(field.base));
        if field.wraps {
            return self.low_byte(sum);
        }
        let declared = *self.program.variables[variable.index()].range.end();
        let greatest = field.base.saturating_add_unsigned(field.mask() as u32).min(declared);
        Number::new(self.value(sum), (field.base, greatest))
    }

    fn encode(&mut self, variable: Var, number: Number) -> Number {
        let field = self.layout.field(variable);
        let offset = self.calculate(Binary::Sub, number, Number::constant(field.base));
        let raw = if field.wraps { self.low_byte(offset) } else { offset };
        let declared = &self.program.variables[variable.index()].range;
        if field.mask() < declared.end().abs_diff(*declared.start()).into() {
            let misfit = self.outside(raw, 0, field.mask() as i32);
            self.raise(misfit);
        }
        raw
    }

    /// The byte offset of an element's word, unless the array lies in one, and its first bit.
    fn locate(&mut self, array: &Array, index: Number) -> (Option<Value>, Value) {
        let field = self.layout.field(array.first);
        let (mut index, mut offset) = (self.value(index), None);
        if array.length > field.per_word && field.bits > 0 {
            let inside = self.clamp(index, array.length as usize);
            let word = self.code.ins().udiv_imm_u(inside, i64::from(field.per_word));
            let before = self.code.ins().imul_imm_u(word, i64::from(field.per_word));
            index = self.code.ins().isub(inside, before);
            let word = self.code.ins().iadd_imm_u(word, i64::from(field.word));
            let word = self.code.ins().uextend(I64, word);
            offset = Some(self.code.ins().ishl_imm_u(word, 3));
        }
        let scaled = self.code.ins().imul_imm_u(index, i64::from(field.bits));
        (offset, self.code.ins().iadd_imm_u(scaled, i64::from(field.shift)))
    }

    /// An index that is safe for memory whatever the step has computed.
    pub(super) fn clamp(&mut self, index: Value, length: usize) -> Value {
        let last = self.code.ins().iconst(I32, length as i64 - 1);
        self.code.ins().umin(index, last)
    }

    pub(super) fn word(&mut self, word: u32) -> Value {
        let load = || self.code.ins().load(I64, READ_ONLY, self.source, 8 * word as i32);
        *self.words.entry(word).or_insert_with(load)
    }

    fn word_constant(&mut self, bits: u64) -> Value {
        self.code.ins().iconst(I64, bits as i64)
    }

    pub(super) fn array(&self, array: ArrayId) -> &'a Array {
        &self.program.arrays[array.index()]
    }

    pub(super) fn position(&self, array: ArrayId, variable: Var) -> Option<Number> {
        let position = variable.0.wrapping_sub(self.array(array).first.0);
        (position < self.array(array).length).then(|| Number::constant(position as i32))
    }
}

impl Target {
    fn is(self, variable: Var) -> bool {
        matches!(self, Target::Variable(other) if other == variable)
    }
}
