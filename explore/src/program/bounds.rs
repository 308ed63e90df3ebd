//! Bounds on the result of an operator, from bounds on its operands.

use super::Binary;

/// The least and the greatest value.
pub(crate) type Bounds = (i32, i32);

/// No bounds.
pub(crate) const ANY: Bounds = (i32::MIN, i32::MAX);

/// The bounds of some values.
pub(crate) fn hull(values: &[i32]) -> Bounds {
    let first = values.first().copied().unwrap_or(0);
    values
        .iter()
        .fold((first, first), |(least, greatest), &next| (least.min(next), greatest.max(next)))
}

impl Binary {
    /// Bounds on the result, where there is no fault.
    pub(crate) fn bounds(self, left: Bounds, right: Bounds) -> Bounds {
        let [a, b, c, d] = [left.0, left.1, right.0, right.1].map(i64::from);
        let (least, greatest) = match self {
            Binary::Add => (a + c, b + d),
            Binary::Sub => (a - d, b - c),
            Binary::Mul => {
                let mut corners = [a * c, a * d, b * c, b * d];
                corners.sort_unstable();
                (corners[0], corners[3])
            }
            Binary::Div if c == d && c > 0 => (a / c, b / c),
            Binary::Rem if c == d && c > 0 => (a.clamp(1 - c, 0), b.clamp(0, c - 1)),
            Binary::Div | Binary::Rem | Binary::Pow => return ANY,
            _ => (0, 1),
        };
        i32::try_from(least).ok().zip(i32::try_from(greatest).ok()).unwrap_or(ANY)
    }
}
