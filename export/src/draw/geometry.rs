//! Points, rectangles and curves.

use std::ops::{Add, Mul, Sub};

/// A position, with `y` growing downward.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    /// From the left.
    pub x: f64,
    /// From the top.
    pub y: f64,
}

/// An upright rectangle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    /// Its top left corner.
    pub corner: Point,
    /// Its width.
    pub width: f64,
    /// Its height.
    pub height: f64,
}

impl Add for Point {
    type Output = Point;

    fn add(self, other: Point) -> Point {
        Point { x: self.x + other.x, y: self.y + other.y }
    }
}

impl Sub for Point {
    type Output = Point;

    fn sub(self, other: Point) -> Point {
        Point { x: self.x - other.x, y: self.y - other.y }
    }
}

impl Mul<f64> for Point {
    type Output = Point;

    fn mul(self, factor: f64) -> Point {
        Point { x: self.x * factor, y: self.y * factor }
    }
}

impl Point {
    /// The point with these coordinates.
    pub const fn new(x: f64, y: f64) -> Self {
        Point { x, y }
    }

    pub(super) fn dot(self, other: Point) -> f64 {
        self.x * other.x + self.y * other.y
    }

    pub(super) fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    pub(super) fn unit(self) -> Point {
        self * (1.0 / self.length().max(f64::EPSILON))
    }

    /// A quarter turn to the left: rightward becomes upward.
    pub(super) fn turned(self) -> Point {
        Point { x: self.y, y: -self.x }
    }
}

impl Rect {
    /// The rectangle of this size around a point.
    pub fn around(centre: Point, (width, height): (f64, f64)) -> Self {
        Rect { corner: centre - Point::new(width, height) * 0.5, width, height }
    }

    /// The least one that holds these points.
    pub(super) fn of(points: impl IntoIterator<Item = Point>) -> Self {
        let spread =
            points.into_iter().map(|point| (point, point)).reduce(|(low, high), (it, _)| {
                (
                    Point::new(low.x.min(it.x), low.y.min(it.y)),
                    Point::new(high.x.max(it.x), high.y.max(it.y)),
                )
            });
        let (corner, far) = spread.unwrap_or_default();
        Rect { corner, width: far.x - corner.x, height: far.y - corner.y }
    }

    /// Its middle.
    pub fn centre(self) -> Point {
        self.corner + Point::new(self.width, self.height) * 0.5
    }

    /// Its bottom right corner.
    pub fn far(self) -> Point {
        self.corner + Point::new(self.width, self.height)
    }

    pub(super) fn grown(self, margin: f64) -> Self {
        Rect::around(self.centre(), (self.width + 2.0 * margin, self.height + 2.0 * margin))
    }

    pub(super) fn overlaps(self, other: Rect) -> bool {
        let (a, b) = (self.corner, other.corner);
        a.x < b.x + other.width
            && b.x < a.x + self.width
            && a.y < b.y + other.height
            && b.y < a.y + self.height
    }

    /// Whether some part of a straight line lies inside.
    fn meets(self, from: Point, to: Point) -> bool {
        let across = (to - from).turned();
        let reach = (across.x.abs() * self.width + across.y.abs() * self.height) / 2.0;
        across.dot(self.centre() - from).abs() <= reach && self.overlaps(Rect::of([from, to]))
    }

    /// Where a ray from inside crosses its outline, whose corners have this radius.
    pub(super) fn exit(self, radius: f64, from: Point, direction: Point) -> Point {
        let is_inside = |distance: f64| {
            let off = from + direction * distance - self.centre();
            let beyond = |off: f64, size: f64| (off.abs() - size / 2.0 + radius).max(0.0);
            Point::new(beyond(off.x, self.width), beyond(off.y, self.height)).length() <= radius
        };
        let (mut inside, mut outside) = (0.0, self.width + self.height);
        while outside - inside > 0.1 {
            let middle = (inside + outside) / 2.0;
            *if is_inside(middle) { &mut inside } else { &mut outside } = middle;
        }
        from + direction * inside
    }
}

/// A cubic Bézier curve, followed in straight pieces. The default is no curve, and meets nothing.
#[derive(Clone, Default)]
pub(super) struct Wire {
    pub(super) curve: [Point; 4],
    pub(super) points: Vec<Point>,
    bounds: Rect,
}

impl Wire {
    pub(super) fn new(curve: [Point; 4]) -> Self {
        const PIECES: u8 = 12;
        let points: Vec<Point> =
            (0..=PIECES).map(|at| along(curve, f64::from(at) / f64::from(PIECES))).collect();
        Wire { curve, bounds: Rect::of(points.iter().copied()).grown(0.01), points }
    }

    fn pieces(&self) -> impl Iterator<Item = [Point; 2]> {
        self.points.array_windows().copied()
    }

    pub(super) fn meets(&self, rect: Rect) -> bool {
        self.bounds.overlaps(rect) && self.pieces().any(|[from, to]| rect.meets(from, to))
    }

    pub(super) fn crosses(&self, other: &Wire) -> bool {
        self.bounds.overlaps(other.bounds)
            && self.pieces().any(|own| other.pieces().any(|it| cross(own, it)))
    }
}

/// The point of a cubic Bézier curve at `t`, which runs from 0 to 1.
pub(super) fn along([a, b, c, d]: [Point; 4], t: f64) -> Point {
    let rest = 1.0 - t;
    a * rest.powi(3) + b * (3.0 * t * rest * rest) + c * (3.0 * t * t * rest) + d * t.powi(3)
}

/// Whether two straight lines cross, each strictly between its ends.
pub(super) fn cross([a, b]: [Point; 2], [c, d]: [Point; 2]) -> bool {
    let side = |from: Point, to: Point, it: Point| {
        (to.x - from.x) * (it.y - from.y) - (to.y - from.y) * (it.x - from.x)
    };
    side(a, b, c) * side(a, b, d) < 0.0 && side(c, d, a) * side(c, d, b) < 0.0
}
