//! What is known of a tensor's shape before the graph runs.

use nd_model_io::internal::network::{Dims, Shown};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Side {
    Fixed(usize),
    /// The axis has one entry for each example, in their order.
    Batch,
    Open,
}

pub(crate) type Shape = Vec<Side>;

impl Side {
    pub const ONE: Self = Self::Fixed(1);

    pub fn fixed(self) -> Option<usize> {
        if let Self::Fixed(length) = self { Some(length) } else { None }
    }

    /// An axis whose length follows from this one's.
    pub fn map(self, length_from: impl FnOnce(usize) -> usize) -> Self {
        self.fixed().map(length_from).into()
    }

    pub fn plus(self, added: Self) -> Self {
        self.fixed().zip(added.fixed()).map(|(a, b)| a.saturating_add(b)).into()
    }

    pub fn times(self, factor: Self) -> Self {
        match (self, factor) {
            (side, Self::ONE) | (Self::ONE, side) => side,
            _ => self.fixed().zip(factor.fixed()).map(|(a, b)| a.saturating_mul(b)).into(),
        }
    }
}

impl From<Option<usize>> for Side {
    fn from(length: Option<usize>) -> Self {
        length.map_or(Self::Open, Self::Fixed)
    }
}

pub(crate) fn of_lengths(lengths: &[usize]) -> Shape {
    lengths.iter().copied().map(Side::Fixed).collect()
}

pub(super) fn cells(shape: &[Side]) -> Side {
    shape.iter().copied().fold(Side::ONE, Side::times)
}

pub(super) fn dims(shape: &[Side]) -> Dims {
    shape.iter().map(|side| side.fixed()).collect()
}

/// `[?, 3]`
pub(super) fn shown(shape: &[Side]) -> String {
    Shown(&dims(shape)).to_string()
}
