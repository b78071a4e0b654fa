//! Arrays to test with, and assertions on arrays.

use std::fmt::Display;

use nd_core::internal::{Buffer, Layout};
use nd_core::{Array, ArrayView, DType, Order, Scalar, Tolerance, compare};

/// 1, 2, 3 and so on in storage order, as the fixtures have them; for `bool`, every third is true.
pub fn counting(dtype: DType, shape: &[usize], order: Order) -> Array {
    let layout = Layout::packed(shape, order).unwrap();
    let value = |index: usize| {
        if dtype == DType::Bool {
            Scalar::Bool(index.is_multiple_of(3))
        } else {
            Scalar::UInt(index as u64 + 1)
        }
    };
    let values: Vec<_> = (0..layout.len()).map(value).collect();
    layout.array(Buffer::of_scalars(dtype, &values)).unwrap()
}

/// An endless run of numbers from 0 to 1 that depends only on the seed.
pub fn noise(seed: u64) -> impl Iterator<Item = f64> {
    let states = std::iter::successors(Some(seed), |state| {
        Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407))
    });
    states.skip(2).map(|state| (state >> 11) as f64 / (1_u64 << 53) as f64)
}

/// Asserts one type, one shape and the same values, down to the sign of zero.
#[track_caller]
pub fn assert_same<'a, 'b>(
    what: impl Display,
    actual: impl Into<ArrayView<'a>>,
    expected: impl Into<ArrayView<'b>>,
) {
    let actual = actual.into();
    let expected = expected.into();
    assert_eq!(actual.dtype(), expected.dtype(), "{what}: the type");
    assert_close(&what, &actual, &expected, 0.0);
    assert_eq!(signs_of_zeros(&actual), signs_of_zeros(&expected), "{what}: the signs of zeros");
}

fn signs_of_zeros(array: &ArrayView<'_>) -> Vec<bool> {
    let zeros = array.scalars().map(Scalar::to_f64).filter(|&value| value == 0.0);
    zeros.map(f64::is_sign_negative).collect()
}

/// Asserts one shape, and values that are at most `bound` apart, whatever their types.
#[track_caller]
pub fn assert_close<'a, 'b>(
    what: impl Display,
    actual: impl Into<ArrayView<'a>>,
    expected: impl Into<ArrayView<'b>>,
    bound: f64,
) {
    match compare(actual, expected, Tolerance::EXACT.with_absolute(bound)) {
        Ok(outcome) => assert!(outcome.is_equal(), "{what}: {}", outcome.worst().unwrap()),
        Err(error) => panic!("{what}: {error}"),
    }
}
