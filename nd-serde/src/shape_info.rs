//! ND4J's shape record: the rank, the shape, the strides, an extra word, a step and the order.

#![allow(missing_docs, clippy::missing_errors_doc)]

use nd_core::internal::Layout;
use nd_core::{Code, DType, Error, Limit, Limits, Order, Release, Result};

use crate::element_types::ElementType;

const EMPTY_FLAG: i64 = 8;
const C_ORDER: i64 = b'c' as i64;
const F_ORDER: i64 = b'f' as i64;

/// A parsed shape record.
#[derive(Clone, Debug)]
pub struct ShapeInfo {
    pub layout: Layout,
    /// An offset up to 1.0.0-beta, nothing in beta2 and beta3, and flags from beta4 on.
    pub extra: i64,
    /// Whether this is `Nd4j.empty()`, which has rank 0 and yet no element. Its shape here is `[0]`.
    pub is_shapeless: bool,
}

impl ShapeInfo {
    /// How many words a record of this rank has.
    pub fn word_count(rank: usize) -> usize {
        2 * rank + 4
    }

    /// Whether a word is one that ends a record.
    pub fn is_order(word: i64) -> bool {
        word == C_ORDER || word == F_ORDER
    }

    pub fn parse(words: &[i64], has_flags: bool, limits: &Limits) -> Result<Self> {
        let malformed = |message: String| Err(Error::new(Code::Structure, message));
        let [rank, axes @ .., extra, _step, order] = words else {
            return malformed(format!("a shape record has at least 4 words, not {}", words.len()));
        };
        // Builds after 1.0.0-M2.1 give a scalar one dummy axis.
        let axes = if *rank == 0 && axes.len() == 2 { &[] } else { axes };
        if i128::from(*rank) * 2 != axes.len() as i128 {
            return malformed(format!(
                "a shape record of {} words cannot have rank {rank}",
                words.len()
            ));
        }
        if !Self::is_order(*order) {
            return malformed(format!(
                "the shape record ends with {order}, not with 99 (c) or 102 (f)"
            ));
        }
        limits.check(Limit::Rank, *rank as u64, "the rank")?;
        let (shape, strides) = axes.split_at(axes.len() / 2);
        let is_shapeless = has_flags && shape.is_empty() && extra & EMPTY_FLAG != 0;
        let layout = if is_shapeless {
            Layout::packed(&[0], Order::C)?
        } else {
            strided_layout(shape, strides)?
        };
        Ok(Self { layout, extra: *extra, is_shapeless })
    }

    /// The element type that the flags name, if they name one.
    pub fn dtype(&self) -> Option<DType> {
        ElementType::flagged(self.extra).map(|element| element.dtype)
    }

    /// Whether the flags say that there are no elements, whatever the shape.
    pub fn is_flagged_empty(&self) -> bool {
        self.extra & EMPTY_FLAG != 0
    }

    /// The words that `release` writes for a gapless array.
    pub(crate) fn words(
        layout: &Layout,
        order: Order,
        element: ElementType,
        release: Release,
    ) -> Vec<i64> {
        let has_flags = release >= Release::Beta4;
        let extra = if has_flags {
            element.flags | if layout.is_empty() { EMPTY_FLAG } else { 0 }
        } else {
            0
        };
        let step = match (layout.is_packed(order) && !layout.is_empty(), has_flags) {
            (true, _) => 1,
            (false, true) => 0,
            (false, false) => -1,
        };
        let mut words = vec![layout.shape().len() as i64];
        words.extend(layout.shape().iter().chain(&strides(layout, order)).map(|&word| word as i64));
        words.extend([extra, step, if order.is_row_major() { C_ORDER } else { F_ORDER }]);
        words
    }
}

/// The strides that ND4J gives a gapless array, those of axes of length 1 included.
pub(crate) fn strides(layout: &Layout, order: Order) -> Vec<usize> {
    let shape = layout.shape();
    if layout.is_empty() || !layout.is_packed(order) {
        return layout.strides().to_vec();
    }
    if matches!(shape, [1, _] | [_, 1]) {
        return vec![1, 1];
    }
    let faster =
        |axis: usize| if order.is_row_major() { &shape[axis + 1..] } else { &shape[..axis] };
    (0..shape.len()).map(|axis| faster(axis).iter().product()).collect()
}

/// Checks a shape that was stored as signed numbers.
pub(crate) fn unsigned_shape(shape: &[i64]) -> Result<Vec<usize>> {
    let sides = shape.iter().map(|&side| usize::try_from(side)).collect::<Result<_, _>>();
    sides.map_err(|_| Error::new(Code::Shape, format!("the shape {shape:?} has a negative side")))
}

/// Checks a shape and its strides that were stored as signed numbers.
pub(crate) fn strided_layout(shape: &[i64], strides: &[i64]) -> Result<Layout> {
    let sides = unsigned_shape(shape)?;
    let is_stepped = |side: usize| side > 1 && !sides.contains(&0);
    let steps = (sides.iter().zip(strides))
        .map(
            |(&side, &stride)| {
                if is_stepped(side) { usize::try_from(stride).ok() } else { Some(1) }
            },
        )
        .collect::<Option<Vec<_>>>()
        .filter(|_| strides.len() == sides.len())
        .ok_or_else(|| {
            Error::new(
                Code::Shape,
                format!("the strides {strides:?} leave the buffer of the shape {shape:?}"),
            )
        })?;
    Layout::strided(sides, steps)
}
