//! Comparing arrays.

use nd_core::ndarray::array;
use nd_core::{Scalar, Tolerance, compare};

#[test]
fn exact_comparison_goes_by_value() {
    let narrow = array![f32::NAN, -0.0, 0.5];
    let wide = array![f64::NAN, 0.0, 0.5];
    assert!(compare(&narrow, &wide, Tolerance::EXACT).unwrap().is_equal());

    // As `f64`, these two would be the same.
    let outcome = compare(&array![i64::MAX], &array![2_f64.powi(63)], Tolerance::EXACT).unwrap();
    assert_eq!((outcome.is_equal(), outcome.max_abs_diff()), (false, 1.0));
}

#[test]
fn the_worst_element_is_named() {
    let outcome = compare(
        &array![[1.0, 2.0], [3.0, 4.0]],
        array![[1.1, 5.0], [2.0, 4.0]].t(),
        Tolerance::EXACT,
    )
    .unwrap();
    let worst = outcome.worst().unwrap();
    assert_eq!(
        (outcome.mismatches(), worst.index(), worst.left(), worst.right()),
        (2, &[1, 0][..], Scalar::Float(3.0), Scalar::Float(5.0))
    );
}

#[test]
fn either_bound_will_do() {
    let left = array![0.0, 1000.0];
    let right = array![0.01, 1001.0];
    let is_equal = |tolerance| compare(&left, &right, tolerance).unwrap().is_equal();
    assert!(!is_equal(Tolerance::EXACT.with_absolute(0.1)));
    assert!(!is_equal(Tolerance::EXACT.with_relative(0.01)));
    assert!(is_equal(Tolerance::EXACT.with_absolute(0.1).with_relative(0.01)));
}

#[test]
fn no_tolerance_covers_nan_or_infinity() {
    let outcome = compare(
        &array![f64::NAN, f64::INFINITY],
        &array![1.0, 1.0],
        Tolerance::EXACT.with_relative(9.0),
    )
    .unwrap();
    assert_eq!((outcome.mismatches(), outcome.max_abs_diff()), (2, f64::INFINITY));
    assert!(compare(&array![1], &array![[1]], Tolerance::EXACT).is_err());
}
