//! Arithmetic without branches, on numbers whose bounds are known, which spares most checks.

use super::kernel::Emitter;
use crate::backend::Arithmetic;
use crate::program::{Binary, Bounds, Unary};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{AbiParam, InstBuilder, Signature, Type, Value};

/// A 32-bit value, and bounds that hold whether or not the step has been blocked.
#[derive(Clone, Copy)]
pub(super) struct Number {
    /// `None` for a constant.
    value: Option<Value>,
    pub(super) least: i32,
    pub(super) greatest: i32,
}

impl Number {
    pub(super) fn constant(value: i32) -> Self {
        Number { value: None, least: value, greatest: value }
    }

    pub(super) fn new(value: Value, (least, greatest): Bounds) -> Self {
        Number { value: Some(value).filter(|_| least != greatest), least, greatest }
    }

    pub(super) fn known(self) -> Option<i32> {
        self.value.is_none().then_some(self.least)
    }

    pub(super) fn bounds(self) -> Bounds {
        (self.least, self.greatest)
    }
}

/// Says that `word & mask == bits`.
#[derive(Clone, Copy)]
pub(super) struct Pattern {
    pub(super) word: Value,
    pub(super) mask: u64,
    pub(super) bits: u64,
}

/// A truth value. Tests of several fields in one word merge into one comparison.
#[derive(Clone, Copy)]
pub(super) enum Truth {
    False,
    /// Whatever is present holds.
    All(Option<Pattern>, Option<Value>),
}

impl Truth {
    pub(super) const TRUE: Truth = Truth::All(None, None);

    pub(super) fn constant(holds: bool) -> Self {
        if holds { Truth::TRUE } else { Truth::False }
    }

    pub(super) fn of(flag: Value) -> Self {
        Truth::All(None, Some(flag))
    }

    pub(super) fn known(self) -> Option<bool> {
        match self {
            Truth::False => Some(false),
            Truth::All(None, None) => Some(true),
            Truth::All(..) => None,
        }
    }
}

impl Emitter<'_> {
    pub(super) fn value(&mut self, number: Number) -> Value {
        let constant = i64::from(number.least as u32);
        number.value.unwrap_or_else(|| self.code.ins().iconst(I32, constant))
    }

    /// The number, zero-extended to 64 bits.
    pub(super) fn wide(&mut self, number: Number) -> Value {
        let value = self.value(number);
        self.code.ins().uextend(I64, value)
    }

    /// A byte that is 0 or 1.
    pub(super) fn flag(&mut self, truth: Truth) -> Value {
        let code = &mut self.code;
        let Truth::All(pattern, flag) = truth else { return code.ins().iconst(I8, 0) };
        let matched = pattern.map(|Pattern { word, mask, bits }| {
            let masked = code.ins().band_imm_u(word, mask as i64);
            code.ins().icmp_imm_u(IntCC::Equal, masked, bits as i64)
        });
        match (matched, flag) {
            (Some(matched), Some(flag)) => code.ins().band(matched, flag),
            _ => matched.or(flag).unwrap_or_else(|| code.ins().iconst(I8, 1)),
        }
    }

    /// Calls an `extern "C"` function.
    pub(super) fn call(&mut self, function: *const (), arguments: &[Value], result: Type) -> Value {
        let code = &mut self.code;
        let mut signature = Signature::new(code.func.signature.call_conv);
        let types = arguments.iter().map(|&argument| code.func.dfg.value_type(argument));
        signature.params.extend(types.map(|of| AbiParam::new(of).sext()));
        signature.returns.push(AbiParam::new(result));
        let signature = code.import_signature(signature);
        let address = code.ins().iconst(I64, function.expose_provenance() as i64);
        let call = code.ins().call_indirect(signature, address, arguments);
        code.inst_results(call)[0]
    }
}

impl Arithmetic for Emitter<'_> {
    type Number = Number;
    type Truth = Truth;

    fn constant(value: i32) -> Number {
        Number::constant(value)
    }

    fn known(number: Number) -> Option<i32> {
        number.known()
    }

    fn and(&mut self, left: Truth, right: Truth) -> Truth {
        let (Truth::All(first, left), Truth::All(second, right)) = (left, right) else {
            return Truth::False;
        };
        let (pattern, other) = match (first, second) {
            (Some(first), Some(second)) if first.word == second.word => {
                if (first.bits ^ second.bits) & first.mask & second.mask != 0 {
                    return Truth::False;
                }
                let (mask, bits) = (first.mask | second.mask, first.bits | second.bits);
                (Some(Pattern { mask, bits, ..first }), None)
            }
            (Some(_), Some(_)) => (second, Some(self.flag(Truth::All(first, None)))),
            _ => (first.or(second), None),
        };
        let flags = [left, right, other].into_iter().flatten();
        Truth::All(pattern, flags.reduce(|all, flag| self.code.ins().band(all, flag)))
    }

    fn or(&mut self, left: Truth, right: Truth) -> Truth {
        match (left.known(), right.known()) {
            (Some(false), _) | (_, Some(true)) => right,
            (Some(true), _) | (_, Some(false)) => left,
            _ => {
                let (left, right) = (self.flag(left), self.flag(right));
                Truth::of(self.code.ins().bor(left, right))
            }
        }
    }

    fn not(&mut self, truth: Truth) -> Truth {
        if let Some(holds) = truth.known() {
            return Truth::constant(!holds);
        }
        let flag = self.flag(truth);
        Truth::of(self.code.ins().icmp_imm_u(IntCC::Equal, flag, 0))
    }

    fn select(&mut self, condition: Truth, then: Number, otherwise: Number) -> Number {
        if let Some(holds) = condition.known() {
            return if holds { then } else { otherwise };
        }
        let (least, greatest) =
            (then.least.min(otherwise.least), then.greatest.max(otherwise.greatest));
        let (flag, then, otherwise) =
            (self.flag(condition), self.value(then), self.value(otherwise));
        Number::new(self.code.ins().select(flag, then, otherwise), (least, greatest))
    }

    fn zero_or_one(&mut self, truth: Truth) -> Number {
        if let Some(holds) = truth.known() {
            return Number::constant(holds.into());
        }
        let flag = self.flag(truth);
        Number::new(self.code.ins().uextend(I32, flag), (0, 1))
    }

    fn compare(&mut self, operator: Binary, left: Number, right: Number) -> Truth {
        let apart = left.greatest < right.least || right.greatest < left.least;
        let same = left.known().is_some() && left.known() == right.known();
        let (test, always, never) = match operator {
            Binary::Gt => return self.compare(Binary::Lt, right, left),
            Binary::Ge => return self.compare(Binary::Le, right, left),
            Binary::Eq => (IntCC::Equal, same, apart),
            Binary::Ne => (IntCC::NotEqual, apart, same),
            Binary::Lt => {
                (IntCC::SignedLessThan, left.greatest < right.least, left.least >= right.greatest)
            }
            _ => {
                let test = IntCC::SignedLessThanOrEqual;
                (test, left.greatest <= right.least, left.least > right.greatest)
            }
        };
        if always || never {
            return Truth::constant(always);
        }
        let (left, right) = (self.value(left), self.value(right));
        Truth::of(self.code.ins().icmp(test, left, right))
    }

    fn outside(&mut self, number: Number, least: i32, greatest: i32) -> Truth {
        if least > greatest || number.greatest < least || number.least > greatest {
            return Truth::TRUE;
        }
        if number.least >= least && number.greatest <= greatest {
            return Truth::False;
        }
        let offset = self.calculate(Binary::Sub, number, Number::constant(least));
        let (offset, span) = (self.value(offset), i64::from(greatest.abs_diff(least)));
        Truth::of(self.code.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, offset, span))
    }

    fn low_byte(&mut self, number: Number) -> Number {
        match number.known() {
            Some(value) => Number::constant(Unary::Byte.apply(value)),
            None if number.least >= 0 && number.greatest <= 0xff => number,
            None => {
                let value = self.value(number);
                Number::new(self.code.ins().band_imm_u(value, 0xff), (0, 0xff))
            }
        }
    }

    fn calculate(&mut self, operator: Binary, left: Number, right: Number) -> Number {
        match (operator, left.known(), right.known()) {
            (_, Some(left), Some(right)) => {
                return Number::constant(operator.apply(left, right).unwrap_or(0));
            }
            (Binary::Add | Binary::Sub, _, Some(0)) | (Binary::Mul, _, Some(1)) => return left,
            _ => {}
        }
        let (x, y) = (self.value(left), self.value(right));
        let (safe, natural) = (right.known().is_some_and(|divisor| divisor > 0), left.least >= 0);
        let code = &mut self.code;
        let result = match operator {
            Binary::Add => code.ins().iadd(x, y),
            Binary::Sub => code.ins().isub(x, y),
            Binary::Mul => code.ins().imul(x, y),
            Binary::Div if safe && natural => code.ins().udiv(x, y),
            Binary::Rem if safe && natural => code.ins().urem(x, y),
            Binary::Div if safe => code.ins().sdiv(x, y),
            Binary::Rem if safe => code.ins().srem(x, y),
            Binary::Div | Binary::Rem => {
                // In 64 bits, and with another divisor for zero, the processor cannot trap.
                let one = code.ins().iconst(I32, 1);
                let y = code.ins().select(y, y, one);
                let (x, y) = (code.ins().sextend(I64, x), code.ins().sextend(I64, y));
                let divide = operator == Binary::Div;
                let result = if divide { code.ins().sdiv(x, y) } else { code.ins().srem(x, y) };
                code.ins().ireduce(I32, result)
            }
            _ => {
                extern "C" fn power(base: i32, exponent: i32) -> i32 {
                    Binary::Pow.apply(base, exponent).unwrap_or(0)
                }
                self.call(power as *const (), &[x, y], I32)
            }
        };
        Number::new(result, operator.bounds(left.bounds(), right.bounds()))
    }
}
