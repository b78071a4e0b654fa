//! Changing the element type.

use nd_core::half::{bf16, f16};
use nd_core::ndarray::{arr1, array};
use nd_core::{Array, ArrayView, Code, DType, Element, Order};
use nd_testkit::{assert_close, assert_same, counting};

fn cast<S: Element, T: Element>(values: &[S]) -> Vec<T> {
    ArrayView::from(&arr1(values))
        .cast(T::DTYPE)
        .unwrap()
        .into_typed()
        .unwrap()
        .into_iter()
        .collect()
}

#[test]
fn small_whole_numbers_survive_every_cast() {
    let numeric = || DType::ALL.iter().copied().filter(|&dtype| dtype != DType::Bool);
    for (from, to) in numeric().flat_map(|from| numeric().map(move |to| (from, to))) {
        let original = counting(from, &[10, 12], Order::F);
        let cast = original.view().cast_exact(to).unwrap();
        assert_eq!(cast.dtype(), to);
        assert_close(format!("{from} to {to}"), &cast, &original, 0.0);
    }
}

#[test]
fn integers_truncate_and_saturate() {
    assert_eq!(cast::<f64, u8>(&[-1.5, 1.9, 256.0, f64::NAN, f64::INFINITY]), [0, 1, 255, 0, 255]);
    assert_eq!(cast::<i64, i16>(&[i64::MIN, -5, i64::MAX]), [i16::MIN, -5, i16::MAX]);
    assert_eq!(cast::<u64, i64>(&[u64::MAX]), [i64::MAX]);
    assert_eq!(cast::<i8, u64>(&[-1]), [0]);
}

#[test]
fn floats_round_once() {
    // Just above a tie, but by so little that rounding to `f32` first would make it one.
    assert_eq!(
        cast::<f64, f16>(&[1.0 + 2_f64.powi(-11) + 2_f64.powi(-40)]),
        [f16::from_f32(1.0 + 2_f32.powi(-10))]
    );
    assert_eq!(cast::<f64, f16>(&[1.0 + 2_f64.powi(-11)]), [f16::ONE]);
    assert_eq!(
        cast::<i64, bf16>(&[(1 << 60) + (1 << 52) + 1]),
        [bf16::from_f32(2_f32.powi(60) + 2_f32.powi(53))]
    );
    assert_eq!(cast::<i64, f32>(&[(1 << 60) + (1 << 36) + 1]), [2_f32.powi(60) + 2_f32.powi(37)]);
}

#[test]
fn floats_overflow_to_infinity_and_keep_the_sign_of_zero() {
    let narrow =
        ArrayView::from(&array![1e300, -70_000.0, -1e-300, f64::NAN]).cast(DType::F16).unwrap();
    assert_same(
        "half",
        &narrow,
        &array![f16::INFINITY, f16::NEG_INFINITY, f16::NEG_ZERO, f16::NAN],
    );
    assert_eq!(cast::<f64, bf16>(&[1e300]), [bf16::INFINITY]);
}

#[test]
fn anything_but_zero_is_true() {
    assert_eq!(cast::<f32, bool>(&[0.0, -0.0, 0.1, f32::NAN]), [false, false, true, true]);
    assert_eq!(cast::<bool, f32>(&[true, false]), [1.0, 0.0]);
}

#[test]
fn an_exact_cast_counts_what_would_change() {
    let error =
        Array::from(array![1.0, 1.5, 300.0, f64::NAN]).view().cast_exact(DType::I8).unwrap_err();
    assert_eq!(error.code(), Code::Lossy);
    assert_eq!(
        error.message(),
        "casting float64 to int8 rounded 1 value and replaced 2 values out of its range"
    );
}
