//! The classes that a model thinks most likely.

use std::cmp::Ordering;

use nd_core::ndarray::Axis;
use nd_core::{ArrayView, Code, DType, Error, Result};

/// A class, and how likely a model thinks it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Guess {
    class: usize,
    probability: f32,
}

impl Guess {
    /// The position of the class in the model's output, and so among its [names](crate::ClassNames).
    pub fn class(self) -> usize {
        self.class
    }

    /// The model's output for it.
    pub fn probability(self) -> f32 {
        self.probability
    }
}

/// The `k` best classes for each row of a classifier's output, the best first.
///
/// Of equal classes the first comes first, and NaN comes last. A single column is the probability
/// of the second of two classes.
///
/// ```
/// use nd_files::{ndarray::array, top_classes};
///
/// let best = top_classes(&array![[0.1, 0.7, 0.2]], 2)?;
/// assert_eq!((best[0][0].class(), best[0][0].probability()), (1, 0.7));
/// assert_eq!(best[0][1].class(), 2);
/// # Ok::<(), nd_files::Error>(())
/// ```
///
/// # Errors
///
/// If the output does not have two axes.
pub fn top_classes<'a>(output: impl Into<ArrayView<'a>>, k: usize) -> Result<Vec<Vec<Guess>>> {
    let output = output.into().cast(DType::F32)?.into_typed::<f32>()?;
    if output.ndim() != 2 || output.shape()[1] == 0 {
        let message = format!("expected rows of classes, not the shape {:?}", output.shape());
        return Err(Error::new(Code::Mismatch, message));
    }
    Ok(output.lanes(Axis(1)).into_iter().map(|row| best_of(&row.to_vec(), k)).collect())
}

pub(crate) fn best_of(row: &[f32], k: usize) -> Vec<Guess> {
    if let &[second] = row {
        return best_of(&[1.0 - second, second], k);
    }

    let guess = |(class, &probability)| Guess { class, probability };
    let mut guesses: Vec<_> = row.iter().enumerate().map(guess).collect();
    if k < guesses.len() {
        guesses.select_nth_unstable_by(k, best_first);
        guesses.truncate(k);
    }
    guesses.sort_unstable_by(best_first);
    guesses
}

fn best_first(left: &Guess, right: &Guess) -> Ordering {
    let nan_last = || left.probability.is_nan().cmp(&right.probability.is_nan());
    let by_probability = right.probability.partial_cmp(&left.probability).unwrap_or_else(nan_last);
    by_probability.then(left.class.cmp(&right.class))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn classes(row: &[f32], k: usize) -> Vec<usize> {
        best_of(row, k).into_iter().map(Guess::class).collect()
    }

    #[test]
    fn ties_keep_their_order_and_nan_comes_last() {
        assert_eq!(classes(&[f32::NAN, 0.25, 0.5, 0.25], 9), [2, 1, 3, 0]);
        assert_eq!(classes(&[f32::NAN, 0.25, 0.5, 0.25], 2), [2, 1]);
    }

    #[test]
    fn one_column_is_two_classes_as_in_the_scores() {
        assert_eq!([0.2, 0.5, 0.8].map(|score| classes(&[score], 1)[0]), [0, 0, 1]);
    }
}
