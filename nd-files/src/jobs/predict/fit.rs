//! Inputs whose shapes are not quite what a model takes: what they mean, or what to do about them.

use nd_core::{Code, Error, Hint, Place, Setting, Warning};
use nd_io::Findings;
use nd_onnx::internal::Port;

/// A smaller square is more likely a few rows of the wrong width than a picture.
const SMALLEST_PICTURE_SIDE: usize = 8;

/// The shapes of a batch of one, if each array could be a single example of its input.
pub(super) fn as_one_example(given: &[Vec<usize>], wanted: &[Port]) -> Option<Vec<Vec<usize>>> {
    if given.len() != wanted.len() {
        return None;
    }
    given.iter().zip(wanted).map(|(given, input)| batch_of_one(given, input.shape())).collect()
}

fn batch_of_one(given: &[usize], wanted: Option<&[Option<usize>]>) -> Option<Vec<usize>> {
    let with_batch_axis = [&[1], given].concat();
    let Some(wanted) = wanted else { return Some(with_batch_axis) };
    if wanted.len() == with_batch_axis.len() {
        return Some(with_batch_axis);
    }

    // A grey picture has no channel axis, and its pixels may come or be wanted in one row.
    match (given, wanted) {
        (&[height, width], [_, Some(1), _, _]) => Some(vec![1, 1, height, width]),
        (&[height, width], [_, _, _, Some(1)]) => Some(vec![1, height, width, 1]),
        (&[height, width], [_, _]) if height == width && width >= SMALLEST_PICTURE_SIDE => {
            Some(vec![1, height.checked_mul(width)?])
        }
        (&[pixels], &[_, Some(1), height, width]) => {
            let [height, width] = picture_sides(pixels, height, width)?;
            Some(vec![1, 1, height, width])
        }
        (&[pixels], &[_, height, width, Some(1)]) => {
            let [height, width] = picture_sides(pixels, height, width)?;
            Some(vec![1, height, width, 1])
        }
        _ => None,
    }
}

/// A picture is square unless the model says otherwise.
fn picture_sides(pixels: usize, height: Option<usize>, width: Option<usize>) -> Option<[usize; 2]> {
    let [height, width] = [height, width].map(|side| side.unwrap_or(pixels.isqrt()));
    (height.checked_mul(width) == Some(pixels)).then_some([height, width])
}

/// Adding axes of length 1 needs no word, but regrouping the values is a guess.
pub(super) fn warn_of_reshaping(
    given: &[usize],
    taken_as: &[usize],
    place: &Place,
    findings: &Findings,
) {
    let long_sides = |shape: &[usize]| shape.iter().filter(|&&side| side != 1).count();
    if long_sides(given) != long_sides(taken_as) {
        let message = format!(
            "the array of the shape {given:?} is taken row by row as one picture, of the shape {taken_as:?}"
        );
        findings.warn(Warning::new(Code::Ambiguous, place.clone(), message));
    }
}

pub(super) fn warn_of_other_sides(
    given: &[Vec<usize>],
    wanted: &[Port],
    place: &Place,
    findings: &Findings,
) {
    for (shape, input) in given.iter().zip(wanted) {
        if let Some((axis, side)) = unexpected_side(shape, input) {
            let message = format!(
                "{} has the shape {shape:?}; the model runs on it, but was built for {side} along axis {axis}",
                input.name()
            );
            findings.warn(Warning::new(Code::Mismatch, place.clone(), message));
        }
    }
}

/// Adds what to do about the usual ways for one file not to fit a model's only input.
pub(super) fn advise(error: Error, given: &[Vec<usize>], wanted: &[Port], is_table: bool) -> Error {
    let (Code::Mismatch, [input]) = (error.code(), wanted) else { return error };
    let given = match given {
        [] => return error,
        [only] => only,
        _ => return error.with_hint(Hint::new(Setting::Tensor, "picks one of the file's arrays")),
    };
    let Some(shape) = input.shape() else { return error };
    if given.len() == shape.len() && unexpected_side(given, input).is_none() {
        return error;
    }

    let advice = match (&given[..], shape) {
        ([_, columns], [_, Some(width)]) if is_table && columns > width => {
            return error.with_hint(Hint::new(Setting::Columns, "picks the features"));
        }
        (_, [_, _, _, ..]) if is_table => {
            "a table has two axes, so give an array, such as an npy file"
        }
        (_, [_, Some(_), None]) => "sequences are [batch, features, time]",
        _ if given.len() < shape.len() => {
            "every axis is needed, even one of length 1, and the first counts the examples"
        }
        _ => return error,
    };
    Error::new(error.code(), format!("{}; {advice}", error.message()))
}

/// The first axis after the batch that is not as long as the model says, and the length that it says.
fn unexpected_side(given: &[usize], input: &Port) -> Option<(usize, usize)> {
    let wanted = input.shape().filter(|shape| shape.len() == given.len())?;
    (1..given.len()).find_map(|axis| {
        let side = wanted[axis]?;
        (side != given[axis]).then_some((axis, side))
    })
}

#[cfg(test)]
mod tests {
    use super::batch_of_one;

    #[test]
    fn a_grey_picture_takes_the_shape_that_the_model_wants() {
        let flat = [None, Some(784)];
        let channels_first = [None, Some(1), None, None];
        let channels_last = [None, Some(28), Some(28), Some(1)];
        for given in [&[784][..], &[28, 28]] {
            assert_eq!(batch_of_one(given, Some(&flat)).unwrap(), [1, 784]);
            assert_eq!(batch_of_one(given, Some(&channels_first)).unwrap(), [1, 1, 28, 28]);
            assert_eq!(batch_of_one(given, Some(&channels_last)).unwrap(), [1, 28, 28, 1]);
        }
    }

    #[test]
    fn a_few_rows_of_the_wrong_width_are_no_picture() {
        assert_eq!(batch_of_one(&[2, 2], Some(&[None, Some(4)])), None);
        assert_eq!(batch_of_one(&[10, 20], Some(&[None, Some(200)])), None);
    }
}
