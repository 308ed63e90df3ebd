//! The hull of a set of values, and the field that holds it.

use super::Field;
use crate::program::Bounds;
use std::ops::RangeInclusive;

const BYTE: RangeInclusive<i32> = 0..=255;

/// The least and greatest of some values, both as they are and with their low byte read as signed.
///
/// The second keeps a byte narrow whose values are small but for the marker 255.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Span {
    plain: (i32, i32),
    signed: (i8, i8),
}

impl Span {
    pub(super) const EMPTY: Span = Span { plain: (i32::MAX, i32::MIN), signed: (i8::MAX, i8::MIN) };

    pub(super) fn of(value: i32) -> Self {
        Span { plain: (value, value), signed: (value as i8, value as i8) }
    }

    pub(super) fn between((least, greatest): Bounds) -> Self {
        let small = least >= i8::MIN.into() && greatest <= i8::MAX.into();
        let signed = if small { (least as i8, greatest as i8) } else { (i8::MIN, i8::MAX) };
        Span { plain: (least, greatest), signed }
    }

    /// Adds the values of `other`, and says whether that changed anything.
    #[inline]
    pub(super) fn absorb(&mut self, other: Span) -> bool {
        let before = *self;
        self.plain = (self.plain.0.min(other.plain.0), self.plain.1.max(other.plain.1));
        self.signed = (self.signed.0.min(other.signed.0), self.signed.1.max(other.signed.1));
        *self != before
    }

    /// The fewest bits for those of the values that are `declared`.
    pub(super) fn bits(self, declared: &RangeInclusive<i32>) -> u32 {
        let (least, greatest) = self.within(declared);
        let plain = bits_between(least, greatest);
        let signed = bits_between(self.signed.0.into(), self.signed.1.into());
        if *declared == BYTE { plain.min(signed) } else { plain }
    }

    /// A field of `bits` bits, at least [`Span::bits`], that holds the values. It is not yet placed.
    pub(super) fn field(self, declared: &RangeInclusive<i32>, bits: u32) -> Field {
        let field = Field { bits, base: *declared.start(), ..Field::default() };
        let (least, greatest) = self.within(declared);
        if bits >= bits_between(*declared.start(), *declared.end()) {
            return field;
        }
        if bits < bits_between(least, greatest) {
            return Field { base: self.signed.0.into(), wraps: true, ..field };
        }
        let (least, greatest, mask) = (i64::from(least), i64::from(greatest), field.mask() as i64);
        let lowest = i64::from(*declared.start());
        // Values tend to grow, so most of the room to spare goes above them.
        let base = if lowest == 0 && greatest <= mask {
            0
        } else {
            least - (mask - (greatest - least)) / 4
        };
        Field { base: base.clamp(lowest, i64::from(*declared.end()) - mask) as i32, ..field }
    }

    fn within(self, declared: &RangeInclusive<i32>) -> (i32, i32) {
        (self.plain.0.max(*declared.start()), self.plain.1.min(*declared.end()))
    }
}

pub(super) fn bits_between(least: i32, greatest: i32) -> u32 {
    u32::BITS - greatest.abs_diff(least).leading_zeros()
}
