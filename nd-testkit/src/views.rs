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
    let is_column_major = any::<bool>();
    let parts = (prop::sample::select(DType::ALL), cut_axes_in_any_order(), is_column_major);
    parts.prop_map(|(dtype, (cut_axes, axes), is_column_major)| {
        let (shape, cuts): (Vec<usize>, Vec<Slice>) = cut_axes.into_iter().unzip();
        let flat = counting(dtype, &[shape.iter().product()], Order::C);
        let array = flat.reshape(&shape, Order::column_major(is_column_major)).unwrap();
        Sample { array, cuts, axes }
    })
}

/// Up to six axes, and a permutation of them.
fn cut_axes_in_any_order() -> impl Strategy<Value = (Vec<(usize, Slice)>, Vec<usize>)> {
    prop::collection::vec(cut_axis(), 0..=6).prop_flat_map(|axes| {
        let order: Vec<_> = (0..axes.len()).collect();
        let reversed = order.iter().rev().copied().collect();
        let permutation =
            prop_oneof![Just(order.clone()), Just(reversed), Just(order).prop_shuffle()];
        (Just(axes), permutation)
    })
}

/// The length of an axis, and the part of it that the view takes.
fn cut_axis() -> impl Strategy<Value = (usize, Slice)> {
    let side = prop_oneof![1 => Just(0_usize), 20 => 1_usize..4];
    let whole = Just((0, 1));
    let start_and_step = (0_usize..2, prop::sample::select(&[1, 2, -1][..]));
    let cut = prop_oneof![3 => whole, 2 => start_and_step];

    (side, cut).prop_map(|(side, (start, step))| {
        let start = start.min(side.saturating_sub(1));
        (side, Slice::new(start as isize, None, step))
    })
}
