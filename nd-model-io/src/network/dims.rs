//! Shapes of which some sides are not known, and where the channels lie in them.

use std::fmt;

use nd_core::internal::list;

/// ND4J's operations index a side with a Java `int`.
pub(super) const LONGEST_SIDE: usize = i32::MAX as usize;

/// ND4J's arrays have no more axes than this.
pub(super) const HIGHEST_RANK: usize = 32;

/// A shape, batch included, in which `None` is a side that can vary or is unknown.
pub type Dims = Vec<Option<usize>>;

/// Where the channels of a sequence, an image or a volume lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channels {
    First,
    Last,
}

impl Channels {
    /// The axis of the channels in a shape of this rank.
    pub fn axis(self, rank: usize) -> usize {
        match self {
            Self::First => 1,
            Self::Last => rank - 1,
        }
    }

    /// The axis of the steps in a batch of sequences, and the first spatial axis in general.
    pub fn time_axis(self) -> usize {
        match self {
            Self::First => 2,
            Self::Last => 1,
        }
    }

    /// Where they lie in a batch of sequences, if only their number is known.
    pub fn of_sequences(dims: &[Option<usize>]) -> Option<Self> {
        match dims {
            [_, Some(_), None] => Some(Self::First),
            [_, None, Some(_)] => Some(Self::Last),
            _ => None,
        }
    }

    /// Puts a shape together.
    pub fn dims(
        self,
        batch: Option<usize>,
        channels: Option<usize>,
        space: impl IntoIterator<Item = Option<usize>>,
    ) -> Dims {
        let mut dims = vec![batch];
        dims.extend(space);
        dims.insert(self.axis(dims.len() + 1), channels);
        dims
    }

    /// The number of channels in a shape that has two axes or more.
    pub fn count(self, dims: &[Option<usize>]) -> Option<usize> {
        dims[self.axis(dims.len())]
    }

    /// The sides that are neither the batch nor the channels.
    pub fn space(self, dims: &[Option<usize>]) -> &[Option<usize>] {
        match self {
            Self::First => &dims[2..],
            Self::Last => &dims[1..dims.len() - 1],
        }
    }

    /// Any shape with these channels and this many spatial axes.
    pub(super) fn any(self, channels: Option<usize>, spatial_rank: usize) -> Dims {
        self.dims(None, channels, vec![None; spatial_rank])
    }

    /// What a layer that keeps its channels needs, given what its consumers need.
    pub(super) fn passed_back(self, after: Option<Dims>, spatial_rank: usize) -> Dims {
        let after = after.filter(|dims| dims.len() == spatial_rank + 2);
        self.any(after.and_then(|dims| self.count(&dims)), spatial_rank)
    }
}

/// A shape in a message: `[?, 3, 28, 28]`.
#[derive(Debug)]
pub struct Shown<'d>(pub &'d [Option<usize>]);

impl fmt::Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let side = |side: &Option<usize>| side.map_or("?".into(), |side| side.to_string());
        write!(f, "[{}]", list(self.0.iter().map(side)))
    }
}

/// Any number of rows of this width.
pub(super) fn rows(width: impl Into<Option<usize>>) -> Dims {
    vec![None, width.into()]
}

pub(super) fn known(sides: &[usize]) -> Dims {
    sides.iter().copied().map(Some).collect()
}

/// The product of the sides, if all are known. It saturates, so that a check of size refuses it.
pub(super) fn cells(sides: &[Option<usize>]) -> Option<usize> {
    sides.iter().try_fold(1_usize, |product, &side| Some(product.saturating_mul(side?)))
}

/// The least that the product of the sides can be.
pub(super) fn least_cells(sides: &[Option<usize>]) -> usize {
    sides.iter().flatten().fold(1, |product, &side| product.saturating_mul(side))
}

/// Whether two sides can be the same.
pub(super) fn agree(a: Option<usize>, b: Option<usize>) -> bool {
    a.is_none() || b.is_none() || a == b
}

/// Whether two shapes can be the same.
pub(super) fn fit(a: &[Option<usize>], b: &[Option<usize>]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| agree(a, b))
}

/// Fills in the sides that only `source` knows.
pub(super) fn complete(dims: &mut Dims, source: &[Option<usize>]) {
    for (side, &known_side) in dims.iter_mut().zip(source) {
        *side = side.or(known_side);
    }
}
