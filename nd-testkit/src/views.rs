//! Random views for property tests: transposed, permuted, sliced, stepped and reshaped, of rank 0 to 6.

use nd_core::ndarray::{Axis, Slice};
use nd_core::{Array, ArrayView, DType, Order, map_typed};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::counting;

/// A quick run that is the same every time.
pub fn seeded() -> ProptestConfig {
    ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// An array, and how to look at it.
#[derive(Clone, Debug)]
pub struct Sample {
    array: Array,
    cuts: Vec<Slice>,
    axes: Vec<usize>,
}

impl Sample {
    /// The view.
    pub fn view(&self) -> ArrayView<'_> {
        let mut view = self.array.view();
        for (axis, &cut) in self.cuts.iter().enumerate() {
            view = ArrayView(map_typed!(view.0, view => view.slice_axis_move(Axis(axis), cut)));
        }
        view.permute(&self.axes).unwrap()
    }
}

/// Any element type, any small shape, any layout.
pub fn samples() -> impl Strategy<Value = Sample> {
    let side = prop_oneof![1 => Just(0_usize), 20 => 1_usize..4];
    let cut =
        prop_oneof![3 => Just((0, 1)), 2 => (0_usize..2, prop::sample::select(&[1, 2, -1][..]))];
    let axes = prop::collection::vec((side, cut), 0..=6).prop_flat_map(|axes| {
        let order: Vec<_> = (0..axes.len()).collect();
        let reversed = order.iter().rev().copied().collect();
        (Just(axes), prop_oneof![Just(order.clone()), Just(reversed), Just(order).prop_shuffle()])
    });
    (prop::sample::select(DType::ALL), axes, any::<bool>()).prop_map(
        |(dtype, (sides, axes), is_fortran)| {
            let shape: Vec<_> = sides.iter().map(|(side, _)| *side).collect();
            let array = counting(dtype, &[shape.iter().product()], Order::C)
                .reshape(&shape, Order::column_major(is_fortran))
                .unwrap();
            let cuts = sides
                .iter()
                .map(|&(side, (start, step))| {
                    Slice::new(start.min(side.saturating_sub(1)) as isize, None, step)
                })
                .collect();
            Sample { array, cuts, axes }
        },
    )
}
