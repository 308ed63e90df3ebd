//! How machine code reaches the state and the tables, and notes faults.

use super::fields::Target;
use super::kernel::{Emitter, READ_ONLY};
use super::values::{Number, Pattern, Truth};
use crate::backend::{Arithmetic, Backend};
use crate::program::{ANY, Binary, Program, Statement, TableId, Var, hull};
use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::types::{I8, I32, I64};

impl<'a> Backend<'a> for Emitter<'a> {
    fn program(&self) -> &'a Program {
        self.program
    }

    fn temps(&mut self) -> &mut [Number] {
        &mut self.temps
    }

    fn reached(&mut self) -> &mut Truth {
        &mut self.active
    }

    fn raise(&mut self, fault: Truth) {
        let raised = self.and(self.active, fault);
        if raised.known() != Some(false) {
            let (before, raised) = (self.code.use_var(self.trouble), self.flag(raised));
            let after = self.code.ins().bor(before, raised);
            self.code.def_var(self.trouble, after);
        }
    }

    /// The index is clamped where it is used.
    fn check_index(&mut self, index: Number, length: usize) -> Option<Number> {
        let outside = self.outside(index, 0, length as i32 - 1);
        self.raise(outside);
        (outside.known() != Some(true)).then_some(index)
    }

    fn read(&mut self, target: Target) -> Number {
        match target {
            Target::Variable(variable) => self.read_variable(variable),
            Target::Element(array, index) => self.read_element(array, index),
        }
    }

    fn read_entry(&mut self, table: TableId, index: Number) -> Number {
        const SHORT: usize = 1 << 12;
        let (table, index) = (&self.program.tables[table.index()], self.value(index));
        let index = self.clamp(index, table.len());
        let index = self.code.ins().uextend(I64, index);
        let offset = self.code.ins().ishl_imm_u(index, 2);
        let address = self.code.ins().iadd_imm_u(offset, table.as_ptr().expose_provenance() as i64);
        let entry = self.code.ins().load(I32, READ_ONLY, address, 0);
        Number::new(entry, if table.len() > SHORT { ANY } else { hull(table) })
    }

    fn store(&mut self, target: Target, number: Number) {
        self.stores.push((target, number));
    }

    fn try_out(&mut self, rival: &[Statement]) -> Truth {
        let before = (self.active, self.trouble, self.temps.clone());
        let (stores, none) = (self.stores.len(), self.code.ins().iconst(I8, 0));
        (self.active, self.trouble) = (Truth::TRUE, self.code.declare_var(I8));
        self.code.def_var(self.trouble, none);
        rival.iter().for_each(|statement| self.execute(statement));
        let faulty = Truth::of(self.code.use_var(self.trouble));
        let ready = self.or(self.active, faulty);
        self.stores.truncate(stores);
        (self.active, self.trouble, self.temps) = before;
        ready
    }

    fn holds(&mut self, variable: Var, value: i32) -> Truth {
        let field = self.layout.field(variable);
        let stored = self.stores.iter().any(|store| match store.0 {
            Target::Variable(other) => other == variable,
            Target::Element(array, _) => self.position(array, variable).is_some(),
        });
        if stored || field.bits == 0 || self.control.is_some_and(|known| known.0 == variable) {
            let number = self.read_variable(variable);
            return self.compare(Binary::Eq, number, Number::constant(value));
        }
        let Some(raw) = field.encode(value) else { return Truth::False };
        let (word, mask) = (self.word(field.word), field.mask() << field.shift);
        Truth::All(Some(Pattern { word, mask, bits: raw << field.shift }), None)
    }
}
