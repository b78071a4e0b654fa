//! Comparing arrays by value, within a tolerance.

use std::fmt;

use ndarray::Order;

use crate::layout::fastest_first;
use crate::slice::Slice;
use crate::{ArrayView, Code, Error, Result, Scalar};

/// How far apart two elements may be and still count as equal: within either bound.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tolerance {
    absolute: f64,
    relative: f64,
}

impl Tolerance {
    /// Only the same number is equal, whatever its type. NaN equals NaN, and -0 equals 0.
    pub const EXACT: Self = Self { absolute: 0.0, relative: 0.0 };

    /// Also allows `|a - b| <= bound`.
    #[must_use]
    pub const fn with_absolute(self, bound: f64) -> Self {
        Self { absolute: bound, ..self }
    }

    /// Also allows `|a - b| <= bound * max(|a|, |b|)`.
    #[must_use]
    pub const fn with_relative(self, bound: f64) -> Self {
        Self { relative: bound, ..self }
    }

    fn allows(self, distance: f64, left: Scalar, right: Scalar) -> bool {
        let magnitude = left.to_f64().abs().max(right.to_f64().abs());
        distance.is_finite() && distance <= self.absolute.max(self.relative * magnitude)
    }
}

/// The outcome of [`compare`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Comparison {
    mismatches: u64,
    max_abs_diff: f64,
    worst: Option<Mismatch>,
}

impl Comparison {
    /// Whether every pair of elements is within the tolerance.
    pub fn is_equal(&self) -> bool {
        self.mismatches == 0
    }

    /// How many pairs are not.
    pub fn mismatches(&self) -> u64 {
        self.mismatches
    }

    /// The largest distance of any pair, tolerated or not. NaN is infinitely far from a number.
    pub fn max_abs_diff(&self) -> f64 {
        self.max_abs_diff
    }

    /// The pair farthest apart among those outside the tolerance.
    pub fn worst(&self) -> Option<&Mismatch> {
        self.worst.as_ref()
    }
}

/// Two elements that differ, and their place.
#[derive(Clone, Debug, PartialEq)]
pub struct Mismatch {
    index: Vec<usize>,
    left: Scalar,
    right: Scalar,
}

impl Mismatch {
    /// The index in both arrays.
    pub fn index(&self) -> &[usize] {
        &self.index
    }

    /// The element of the first array.
    pub fn left(&self) -> Scalar {
        self.left
    }

    /// The element of the second array.
    pub fn right(&self) -> Scalar {
        self.right
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} against {} at {:?}", self.left, self.right, self.index)
    }
}

/// Compares two arrays of one shape by value. Their element types and layouts may differ.
///
/// ```
/// use nd_core::{Tolerance, compare, ndarray::array};
///
/// let (ours, theirs) = (array![[1.0_f32, 2.0], [3.0, 4.5]], array![[1_i64, 2], [3, 4]]);
/// let outcome = compare(&ours, &theirs, Tolerance::EXACT.with_absolute(0.1))?;
/// assert_eq!(outcome.worst().unwrap().to_string(), "4.5 against 4 at [1, 1]");
/// # Ok::<(), nd_core::Error>(())
/// ```
///
/// # Errors
///
/// If the shapes differ.
pub fn compare<'a, 'b>(
    left: impl Into<ArrayView<'a>>,
    right: impl Into<ArrayView<'b>>,
    tolerance: Tolerance,
) -> Result<Comparison> {
    let left = left.into();
    let right = right.into();
    if left.shape() != right.shape() {
        let message =
            format!("cannot compare the shapes {:?} and {:?}", left.shape(), right.shape());
        return Err(Error::new(Code::Argument, message));
    }

    let mut comparer = Comparer::new(left.shape(), Order::C, tolerance);
    comparer.push_all(left.scalars().zip(right.scalars()));
    Ok(comparer.finish())
}

/// Compares two arrays that arrive in pieces, both in one order.
#[derive(Debug)]
pub struct Comparer {
    shape: Vec<usize>,
    order: Order,
    tolerance: Tolerance,
    position: usize,
    worst_distance: f64,
    outcome: Comparison,
}

impl Comparer {
    /// Starts on two arrays of this shape, whose values will come in `order`.
    pub fn new(shape: &[usize], order: Order, tolerance: Tolerance) -> Self {
        let outcome = Comparison::default();
        Self { shape: shape.to_vec(), order, tolerance, position: 0, worst_distance: 0.0, outcome }
    }

    /// Takes the next run of each array; the runs have equal lengths.
    pub fn push(&mut self, left: Slice<'_>, right: Slice<'_>) {
        if left.dtype() == right.dtype() && left.as_bytes() == right.as_bytes() {
            self.position += left.len();
        } else {
            self.push_all(left.to_scalars().into_iter().zip(right.to_scalars()));
        }
    }

    /// The outcome for all that was pushed.
    pub fn finish(self) -> Comparison {
        self.outcome
    }

    fn push_all(&mut self, pairs: impl Iterator<Item = (Scalar, Scalar)>) {
        for (left, right) in pairs {
            if !left.is_same_number(right) {
                self.record(left, right);
            }
            self.position += 1;
        }
    }

    fn record(&mut self, left: Scalar, right: Scalar) {
        let distance = left.distance(right);
        let distance = if distance.is_nan() { f64::INFINITY } else { distance };
        self.outcome.max_abs_diff = self.outcome.max_abs_diff.max(distance);
        if self.tolerance.allows(distance, left, right) {
            return;
        }

        self.outcome.mismatches += 1;
        if distance > self.worst_distance {
            self.worst_distance = distance;
            self.outcome.worst = Some(Mismatch { index: self.index(), left, right });
        }
    }

    /// The index of the pair at the current position.
    fn index(&self) -> Vec<usize> {
        let mut index = vec![0; self.shape.len()];
        let mut rest = self.position;
        for axis in fastest_first(self.shape.len(), self.order) {
            index[axis] = rest % self.shape[axis];
            rest /= self.shape[axis];
        }
        index
    }
}
