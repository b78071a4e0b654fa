//! How far one tensor lies from another, as a whole.

use std::iter::Sum;

use nd_core::internal::Slice;

/// Sums of squares: of the differences, and of each tensor's values.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Movement {
    distance: f64,
    left: f64,
    right: f64,
}

impl Movement {
    /// Takes the next run of each tensor.
    pub fn add(&mut self, left: Slice<'_>, right: Slice<'_>) {
        for (left, right) in left.to_f64s().into_iter().zip(right.to_f64s()) {
            self.distance += (left - right).powi(2);
            self.left += left * left;
            self.right += right * right;
        }
    }

    /// The Euclidean distance over the greater length; `None` if that is not a finite number.
    pub fn share(self) -> Option<f64> {
        let share = (self.distance / self.left.max(self.right)).sqrt();
        share.is_finite().then_some(share)
    }
}

impl Sum for Movement {
    fn sum<I: Iterator<Item = Self>>(movements: I) -> Self {
        movements.fold(Self::default(), |total, movement| Self {
            distance: total.distance + movement.distance,
            left: total.left + movement.left,
            right: total.right + movement.right,
        })
    }
}
