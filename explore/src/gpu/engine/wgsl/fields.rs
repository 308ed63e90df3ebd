//! Reads variables from a packed state, and writes the state after a step.
//!
//! A step's stores are only listed, and later reads look through the list. So nothing has to be
//! undone, and a value has to fit its field only if it ends up in a successor.

use super::steps::Writer;
use super::values::{Known, Number, Truth};
use crate::backend::{Arithmetic, Backend};
use crate::packed::Field;
use crate::program::{Binary, Program, Statement, TableId, Var};

pub(super) type Target = crate::backend::Target<Number>;

/// Where a target lies, as WGSL.
struct Location {
    field: Field,
    word: String,
    /// Whether `word` is a constant.
    fixed: bool,
    shift: String,
}

impl<'a> Backend<'a> for Writer<'a> {
    fn program(&self) -> &'a Program {
        self.program
    }

    fn temps(&mut self) -> &mut [Number] {
        &mut self.temps
    }

    fn reached(&mut self) -> &mut Truth {
        &mut self.reached
    }

    fn raise(&mut self, fault: Truth) {
        let raised = self.and(self.reached, fault);
        self.faulty = self.or(self.faulty, raised);
    }

    fn check_index(&mut self, index: Number, length: usize) -> Option<Number> {
        let outside = self.outside(index, 0, length as i32 - 1);
        self.raise(outside);
        (outside != Known(true)).then(|| self.select(outside, Known(0), index))
    }

    fn read(&mut self, target: Target) -> Number {
        let last = self.stores.iter().rposition(|store| store.0 == target);
        let mut number = match last {
            Some(at) => self.stores[at].1,
            None => self.read_source(target),
        };
        for at in last.map_or(0, |at| at + 1)..self.stores.len() {
            let (other, stored) = self.stores[at];
            let same = self.coincide(target, other);
            number = self.select(same, stored, number);
        }
        number
    }

    fn read_entry(&mut self, table: TableId, index: Number) -> Number {
        let start = self.table_starts[table.index()];
        self.name(format_args!("tables[{start}u + u32({index})]"))
    }

    fn store(&mut self, target: Target, number: Number) {
        self.stores.push((target, number));
    }

    fn try_out(&mut self, rival: &[Statement]) -> Truth {
        let (before, stores) = ((self.reached, self.faulty, self.temps.clone()), self.stores.len());
        (self.reached, self.faulty) = (Known(true), Known(false));
        rival.iter().for_each(|statement| self.execute(statement));
        let ready = self.or(self.reached, self.faulty);
        self.stores.truncate(stores);
        (self.reached, self.faulty, self.temps) = before;
        ready
    }

    fn holds(&mut self, variable: Var, value: i32) -> Truth {
        let current = self.read(Target::Variable(variable));
        self.compare(Binary::Eq, current, Known(value))
    }
}

impl Writer<'_> {
    /// Writes the stores into the successor. A value that does not fit counts as a fault.
    pub(super) fn put_stores(&mut self) {
        for at in 0..self.stores.len() {
            let target = self.stores[at].0;
            if self.stores[at + 1..].iter().any(|later| later.0 == target) {
                continue;
            }
            let (Location { field, word, fixed, shift }, last) =
                (self.locate(target), self.read(target));
            let offset = self.calculate(Binary::Sub, last, Known(field.base));
            let raw = if field.wraps { self.low_byte(offset) } else { offset };
            let declared =
                &self.program.variables[target.representative(self.program).index()].range;
            let mask = field.mask();
            if mask < declared.end().abs_diff(*declared.start()).into() {
                let misfit = self.outside(raw, 0, mask as i32);
                self.raise(misfit);
            }
            if field.bits > 0 {
                let (put, raw) = (if fixed { "put" } else { "put_anywhere" }, unsigned(raw));
                self.line(format_args!(
                    "{put}({word}, spread({mask}u, {shift}), spread({raw}, {shift}));"
                ));
            }
        }
    }

    fn read_source(&mut self, target: Target) -> Number {
        let Location { field, word, fixed, shift } = self.locate(target);
        if field.bits == 0 {
            return Known(field.decode(0));
        }
        let word =
            if fixed { format!("word({word})") } else { format!("queue_load(position, {word})") };
        let raw = self.name(format_args!("i32(gather({word}, {shift}) & {}u)", field.mask()));
        let sum = self.calculate(Binary::Add, raw, Known(field.base));
        if field.wraps { self.low_byte(sum) } else { sum }
    }

    fn coincide(&mut self, left: Target, right: Target) -> Truth {
        match (left, right) {
            (Target::Element(array, index), Target::Element(other, second)) if array == other => {
                self.compare(Binary::Eq, index, second)
            }
            (Target::Element(array, index), Target::Variable(variable))
            | (Target::Variable(variable), Target::Element(array, index)) => {
                let array = &self.program.arrays[array.index()];
                match variable.0.wrapping_sub(array.first.0) {
                    at if at < array.length => self.compare(Binary::Eq, index, Known(at as i32)),
                    _ => Known(false),
                }
            }
            _ => Known(left == right),
        }
    }

    fn locate(&self, target: Target) -> Location {
        let field = self.layout.field(target.representative(self.program));
        let (word, shift) = (format!("{}u", field.word), format!("{}u", field.shift));
        let Target::Element(array, index) = target else {
            return Location { field, word, fixed: true, shift };
        };
        let (bits, each) = (field.bits, field.per_word);
        if self.program.arrays[array.index()].length <= each {
            let shift = format!("{shift} + u32({index}) * {bits}u");
            return Location { field, word, fixed: true, shift };
        }
        let word = format!("{word} + u32({index}) / {each}u");
        Location { field, word, fixed: false, shift: format!("u32({index}) % {each}u * {bits}u") }
    }
}

/// The bits of `number`, as a `u32`.
pub(super) fn unsigned(number: Number) -> String {
    match number {
        Known(value) => format!("{}u", value as u32),
        _ => format!("u32({number})"),
    }
}
