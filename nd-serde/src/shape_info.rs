//! ND4J's shape record: the rank, the shape, the strides, an extra word, a step and the order.

use nd_core::internal::Layout;
use nd_core::{Code, DType, Error, Limit, Limits, Order, Release, Result};

use crate::element_types::ElementType;

const EMPTY_FLAG: i64 = 8;
const C_ORDER: i64 = b'c' as i64;
const F_ORDER: i64 = b'f' as i64;

/// What the word after the strides holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExtraWord {
    /// An offset or nothing, as up to 1.0.0-beta3.
    Offset,
    /// The element type and whether the array is empty.
    Flags,
}

/// A parsed shape record.
#[derive(Clone, Debug)]
pub struct ShapeInfo {
    /// The shape and the strides.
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

    /// Parses the words of a record.
    ///
    /// # Errors
    ///
    /// If they are no shape record, or its rank is over the limit.
    pub fn parse(words: &[i64], extra_word: ExtraWord, limits: &Limits) -> Result<Self> {
        let &[rank, ref axes @ .., extra, _step, order] = words else {
            let message = format!("a shape record has at least 4 words, not {}", words.len());
            return Err(Error::new(Code::Structure, message));
        };
        // Builds after 1.0.0-M2.1 give a scalar one dummy axis.
        let axes = if rank == 0 && axes.len() == 2 { &[] } else { axes };
        if i128::from(rank) * 2 != axes.len() as i128 {
            let message =
                format!("a shape record of {} words cannot have rank {rank}", words.len());
            return Err(Error::new(Code::Structure, message));
        }
        if !Self::is_order(order) {
            let message = format!("the shape record ends with {order}, not with 99 (c) or 102 (f)");
            return Err(Error::new(Code::Structure, message));
        }
        limits.check(Limit::Rank, rank as u64, "the rank")?;

        let (shape, strides) = axes.split_at(axes.len() / 2);
        let is_flagged_empty = extra_word == ExtraWord::Flags && extra & EMPTY_FLAG != 0;
        let is_shapeless = is_flagged_empty && shape.is_empty();
        let layout = if is_shapeless {
            Layout::packed(&[0], Order::C)?
        } else {
            strided_layout(shape, strides)?
        };
        Ok(Self { layout, extra, is_shapeless })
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
        let extra = if !has_flags {
            0
        } else if layout.is_empty() {
            element.flags | EMPTY_FLAG
        } else {
            element.flags
        };

        let no_step = if has_flags { 0 } else { -1 };
        let step = if layout.is_packed(order) && !layout.is_empty() { 1 } else { no_step };
        let order_word = if order.is_row_major() { C_ORDER } else { F_ORDER };

        let mut words = axis_words(layout, order);
        words.extend([extra, step, order_word]);
        words
    }
}

/// The rank, the shape and the strides, with which a record of any era starts.
pub(crate) fn axis_words(layout: &Layout, order: Order) -> Vec<i64> {
    let shape = layout.shape();
    let mut words = vec![shape.len() as i64];
    words.extend(shape.iter().map(|&side| side as i64));
    words.extend(strides(layout, order).into_iter().map(|stride| stride as i64));
    words
}

/// The strides that ND4J gives a gapless array, those of axes of length 1 included.
fn strides(layout: &Layout, order: Order) -> Vec<usize> {
    let shape = layout.shape();
    if layout.is_empty() || !layout.is_packed(order) {
        return layout.strides().to_vec();
    }
    if matches!(shape, [1, _] | [_, 1]) {
        return vec![1, 1];
    }
    let faster_sides =
        |axis: usize| if order.is_row_major() { &shape[axis + 1..] } else { &shape[..axis] };
    (0..shape.len()).map(|axis| faster_sides(axis).iter().product()).collect()
}

/// Checks a shape that was stored as signed numbers.
pub(crate) fn unsigned_shape(shape: &[i64]) -> Result<Vec<usize>> {
    let sides = shape.iter().map(|&side| usize::try_from(side)).collect::<Result<_, _>>();
    sides.map_err(|_| Error::new(Code::Shape, format!("the shape {shape:?} has a negative side")))
}

/// Checks a shape and its strides that were stored as signed numbers.
pub(crate) fn strided_layout(shape: &[i64], strides: &[i64]) -> Result<Layout> {
    let sides = unsigned_shape(shape)?;
    let bad_strides = || {
        let message = format!("the strides {strides:?} leave the buffer of the shape {shape:?}");
        Error::new(Code::Shape, message)
    };
    if strides.len() != sides.len() {
        return Err(bad_strides());
    }

    let is_empty = sides.contains(&0);
    let mut steps = Vec::new();
    for (&side, &stride) in sides.iter().zip(strides) {
        // A stride that is never taken may be any number.
        let stride = if side > 1 && !is_empty { stride } else { 1 };
        steps.push(usize::try_from(stride).map_err(|_| bad_strides())?);
    }
    Layout::strided(sides, steps)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_stride_that_is_taken_has_to_be_sound() {
        assert!(strided_layout(&[1, 3], &[-1, 1]).is_ok());
        assert!(strided_layout(&[0, 3], &[-1, -1]).is_ok());
        assert_eq!(strided_layout(&[2, 3], &[-3, 1]).unwrap_err().code(), Code::Shape);
        assert_eq!(strided_layout(&[2, 3], &[1]).unwrap_err().code(), Code::Shape);
    }

    #[test]
    fn rank_0_is_a_scalar_unless_flags_say_that_it_is_empty() {
        let words = [0, EMPTY_FLAG, 1, C_ORDER];
        let parse = |extra_word| ShapeInfo::parse(&words, extra_word, &Limits::default()).unwrap();
        assert_eq!(parse(ExtraWord::Flags).layout.len(), 0);
        assert_eq!(parse(ExtraWord::Offset).layout.len(), 1);
    }
}
