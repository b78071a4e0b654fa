//! Packing, reshaping, joining and the storage beneath an array.

use nd_core::ndarray::{Array3, array, s};
use nd_core::{Array, ArrayView, DType, ErrorKind, Order, time_series};
use nd_testkit::views::{samples, seeded};
use nd_testkit::{assert_same, counting};
use proptest::proptest;

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_packed_copy_has_the_same_elements_and_no_gaps(sample in samples()) {
        let view = sample.view();
        for order in [Order::C, Order::F] {
            let packed = view.pack(order).unwrap();
            assert_same("the copy", &packed, &view);
            assert!(packed.view().is_packed(order));
        }
        let any = view.pack_any_order().unwrap();
        assert_same("the copy in its own order", &any, &view);
        assert!(any.view().is_packed(view.order()));
    }

    #[test]
    fn reshaping_walks_both_shapes_in_the_order(sample in samples()) {
        let view = sample.view();
        let reversed: Vec<_> = (0..view.rank()).rev().collect();
        let transposed = view.clone().permute(&reversed).unwrap();
        for (order, walked) in [(Order::C, view.clone()), (Order::F, transposed)] {
            let flat = view.pack_any_order().unwrap().reshape(&[view.len()], order).unwrap();
            assert!(flat.view().scalars().eq(walked.scalars()));
            assert_same("reshaped back", &flat.reshape(view.shape(), order).unwrap(), &view);
        }
    }
}

#[test]
fn going_to_and_from_ndarray_copies_nothing() {
    let permuted = Array3::<f32>::zeros((2, 3, 4)).permuted_axes([2, 0, 1]);
    let start = permuted.as_ptr();
    let array = Array::from(permuted);
    assert_eq!(array.strides(), [1, 12, 4]);
    assert_eq!(array.typed::<f32>().unwrap().as_ptr(), start);
    assert_eq!(Array3::<f32>::try_from(array).unwrap().as_ptr(), start);
}

#[test]
fn a_view_with_gaps_keeps_its_own_order() {
    let columns = counting(DType::I32, &[4, 4], Order::F).into_typed::<i32>().unwrap();
    assert_eq!(
        ArrayView::from(columns.slice(s![..;2, 1..])).pack_any_order().unwrap().strides(),
        [1, 2]
    );
    assert_eq!(ArrayView::from(columns.slice(s![..;2, 1..])).storage(), None);
}

#[test]
fn storage_is_in_memory_order() {
    let matrix = array![[1, 2, 3], [4, 5, 6]];
    let by_columns = ArrayView::from(&matrix).pack(Order::F).unwrap();
    assert_same("storage", by_columns.view().storage().unwrap(), &array![1, 4, 2, 5, 3, 6]);
}

#[test]
fn one_buffer_is_filled_from_several() {
    let matrix = array![[1_u8, 2], [3, 4]];
    let vector = array![5_u8];
    let mut flat = Array::zeros(DType::U8, &[5], Order::C).unwrap();
    flat.view_mut().fill_from(&[(&matrix).into(), (&vector).into()], Order::F).unwrap();
    assert_same("filled", &flat, &array![1_u8, 3, 2, 4, 5]);

    assert_eq!(
        flat.view_mut().fill_from(&[(&matrix).into()], Order::C).unwrap_err().kind(),
        ErrorKind::Argument
    );
    assert_same("unchanged", &flat, &array![1_u8, 3, 2, 4, 5]);
}

#[test]
fn steps_outside_the_buffer_are_refused() {
    let flat = counting(DType::F32, &[6], Order::C);
    assert_same("the last step", flat.view().stepped(1, 2, 3).unwrap(), &array![2.0_f32, 4.0, 6.0]);
    for (offset, stride, count) in [(2, 2, 3), (0, 0, 2), (7, 1, 0), (1, usize::MAX, 3)] {
        assert_eq!(
            flat.view().stepped(offset, stride, count).unwrap_err().kind(),
            ErrorKind::Argument
        );
    }
}

#[test]
fn arrays_join_along_an_axis() {
    let left = array![[1], [2]];
    let right = array![[3, 4], [5, 6]];
    assert_same(
        "joined",
        &Array::concatenate(1, &[(&left).into(), right.t().into()]).unwrap(),
        &array![[1, 3, 5], [2, 4, 6]],
    );
    assert!(Array::concatenate(0, &[(&left).into(), (&right).into()]).is_err());
}

#[test]
fn time_series_fold_time_major() {
    let series = Array3::from_shape_fn((2, 3, 4), |(example, channel, step)| {
        100 * example + 10 * channel + step
    });
    let rows = time_series::to_rows(&series);
    assert_eq!(rows.row(3 * 2 + 1), array![103, 113, 123]);
    assert_eq!(time_series::from_rows(&rows, 2).unwrap(), series);
    assert!(time_series::from_rows(&rows, 3).is_err() && time_series::from_rows(&rows, 0).is_err());
}

#[test]
fn an_impossible_size_is_an_error() {
    assert_eq!(
        Array::zeros(DType::F64, &[1 << 28, 1 << 28], Order::C).unwrap_err().kind(),
        ErrorKind::Limit
    );
    assert!(Array::zeros(DType::F64, &[usize::MAX, 2], Order::C).is_err());
}

#[test]
fn values_change_in_place_by_index_and_in_memory_order() {
    let mut matrix = Array::zeros(DType::I32, &[2, 2], Order::F).unwrap();
    matrix.view_mut().into_storage().unwrap().assign(&array![1, 2, 3, 4]).unwrap();
    matrix.typed_mut::<i32>().unwrap()[[1, 1]] = 9;
    assert_same("changed", &matrix, &array![[1, 3], [2, 9]]);
}
