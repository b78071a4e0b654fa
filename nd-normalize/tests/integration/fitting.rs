//! Fitting statistics to data.

use nd_normalize::ndarray::{Array2, Array3, Array4, Axis, array};
use nd_normalize::{
    Array, ArrayView, DType, DataSet, Fitter, Kind, MultiDataSet, Normalizer, Scheme, Strategy,
};
use nd_testkit::{assert_same, noise};

fn fitted<'a>(scheme: Scheme, batches: impl IntoIterator<Item: Into<ArrayView<'a>>>) -> Normalizer {
    let mut fitter = Fitter::new(scheme);
    for batch in batches {
        fitter.add_features(batch).unwrap();
    }
    fitter.finish().unwrap()
}

fn statistics(normalizer: &Normalizer) -> Vec<Vec<f64>> {
    normalizer
        .to_named()
        .iter()
        .map(|(_, array)| array.scalars().map(nd_core::Scalar::to_f64).collect())
        .collect()
}

/// The mean and the deviation of numbers that are whole multiples of `unit`, by integer arithmetic.
fn exact(column: &[f64], unit: f64) -> [f64; 2] {
    let count = column.len() as i128;
    let origin = (column[0] / unit) as i128;
    let steps = || column.iter().map(|value| (value / unit) as i128 - origin);
    let sum: i128 = steps().sum();
    let squares: i128 = steps().map(|step| step * step).sum();

    let mean = (sum + origin * count) as f64 / count as f64;
    let deviation = ((count * squares - sum * sum) as f64).sqrt() / count as f64;
    [mean * unit, deviation * unit]
}

const ROWS: usize = 4096;

/// Multiples of `unit`: a large offset with a little noise, a mean near zero, and a wide spread.
fn hard_columns(unit: f64) -> Array2<f64> {
    const CENTERS: [f64; 3] = [1e6, 0.0, 300.0];
    const SPREADS: [f64; 3] = [1.0, 9.0, 999.0];

    let mut noise = noise(1);
    Array2::from_shape_fn((ROWS, 3), |(_, column)| {
        let value = CENTERS[column] + (noise.next().unwrap() - 0.5) * SPREADS[column];
        value.div_euclid(unit) * unit
    })
}

#[test]
fn statistics_are_right_to_the_last_places_however_the_data_is_cut() {
    for (dtype, unit, last_place) in [
        (DType::F64, 2_f64.powi(-33), f64::EPSILON),
        (DType::F32, 2_f64.powi(-4), f64::from(f32::EPSILON)),
    ] {
        let doubles = hard_columns(unit);
        let data = ArrayView::from(&doubles).cast_exact(dtype).unwrap();

        for size in [1, 7, 1000, ROWS] {
            let batch_at =
                |start| data.view().slice_axis(0, start..ROWS.min(start + size)).unwrap();
            let batches = (0..ROWS).step_by(size).map(batch_at);
            let means_and_deviations = statistics(&fitted(Scheme::standardize(), batches));

            for (column, values) in doubles.columns().into_iter().enumerate() {
                let truths = exact(&values.to_vec(), unit);
                for (statistic, truth) in means_and_deviations.iter().zip(truths) {
                    let ours = statistic[column];
                    assert!(
                        (ours - truth).abs() <= 2.0 * last_place * truth.abs(),
                        "{dtype} by {size}, column {column}: {ours} against {truth}"
                    );
                }
            }
        }
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let data = Array2::from_shape_vec((30_000, 75), noise(2).take(30_000 * 75).collect()).unwrap();
    let fit_on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| statistics(&fitted(Scheme::standardize(), [&data])))
    };
    assert_eq!(fit_on(1), fit_on(3));
}

#[test]
fn shards_merge_also_through_their_state() {
    let data = Array2::from_shape_vec((10, 2), noise(3).take(20).collect()).unwrap();
    for scheme in [Scheme::standardize(), Scheme::min_max(0.0, 1.0)] {
        let mut whole = Fitter::new(scheme.clone());
        for shard in data.axis_chunks_iter(Axis(0), 4) {
            let mut part = Fitter::new(scheme.clone());
            part.add_features(shard).unwrap();
            whole.merge(&Fitter::from_state(scheme.clone(), part.state()).unwrap()).unwrap();
        }
        assert_eq!(
            statistics(&whole.finish().unwrap()),
            statistics(&fitted(scheme, data.axis_chunks_iter(Axis(0), 4)))
        );
        assert!(whole.merge(&Fitter::new(Scheme::min_max(0.0, 2.0))).is_err());
    }
}

#[test]
fn masked_steps_do_not_count_and_images_pool_their_pixels() {
    let series = Array3::from_shape_vec((2, 1, 2), vec![1.0_f32, 3.0, 5.0, 999.0]).unwrap();
    let mut fitter = Fitter::new(Scheme::min_max(0.0, 1.0));
    fitter.add(&DataSet::new(series).with_features_mask(array![[1, 1], [1, 0]]).unwrap()).unwrap();
    assert_eq!(statistics(&fitter.finish().unwrap()), [[1.0], [5.0]]);

    let images = Array4::from_shape_fn((2, 2, 1, 2), |(_, channel, _, column)| {
        100 * channel as u8 + 2 * column as u8
    });
    let normalizer = fitted(Scheme::standardize(), [&images]);
    assert_same("means", normalizer.to_named()[0].1.view(), &array![[1.0_f32, 101.0]]);
    assert_eq!(statistics(&normalizer)[1], [1.0, 1.0]);
}

#[test]
fn constant_columns_get_the_floor_of_dl4j() {
    let data = array![[0.0_f32, 300.0], [0.0, 300.0]];
    assert_eq!(statistics(&fitted(Scheme::standardize(), [&data]))[1], [f64::from(1e-5_f32); 2]);
    assert_eq!(
        statistics(&fitted(Scheme::min_max(0.0, 1.0), [&data]))[1],
        [f64::from(1e-5_f32), 300.0]
    );
}

#[test]
fn multi_data_sets_give_the_multi_forms() {
    let column = || Array::from(array![[1.0], [3.0]]);
    let data = MultiDataSet::new([column(), column()], [column()]).unwrap();
    let check = |scheme, kind, first_of_each_pair: &[&str]| {
        let mut fitter = Fitter::new(scheme);
        fitter.add(&data).unwrap();
        let normalizer = fitter.finish().unwrap();

        let names: Vec<_> =
            normalizer.to_named().into_iter().step_by(2).map(|(name, _)| name).collect();
        assert_eq!(normalizer.kind(), kind);
        assert_eq!(names, first_of_each_pair);
    };

    let all = ["features_0_mean", "features_1_mean", "labels_0_mean"];
    check(Scheme::standardize().with_labels(), Kind::MultiStandardize, &all);
    let second_only = Scheme::min_max(0.0, 1.0).with_input(0, Strategy::NONE);
    check(second_only, Kind::Hybrid, &["features_1_min"]);
}

#[test]
fn no_data_is_an_error_and_nan_is_a_warning() {
    let mut fitter = Fitter::new(Scheme::standardize());
    assert!(fitter.finish().is_err());
    fitter.add_features(&Array2::<f32>::zeros((0, 3))).unwrap();
    assert!(fitter.finish().unwrap_err().message().contains("no data"));

    fitter.add_features(&array![[1.0, 2.0, f64::NAN]]).unwrap();
    assert!(fitter.finish().unwrap().warnings()[0].message().contains("NaN in column 2"));
    assert_eq!(
        fitter.add_features(&array![[1.0]]).unwrap_err().message(),
        "features: the data so far had 3 features, but this has 1"
    );
    assert!(
        Fitter::new(Scheme::standardize().with_labels()).add(&DataSet::new(array![[1.0]])).is_err()
    );
}

#[test]
fn bare_labels_are_fitted_by_their_own_strategy() {
    let mut fitter = Fitter::new(Scheme::standardize().with_output(0, Strategy::min_max(0.0, 1.0)));
    fitter.add_features(&array![[1.0], [3.0]]).unwrap();
    fitter.add_labels(&array![[10.0], [30.0]]).unwrap();
    assert_eq!(statistics(&fitter.finish().unwrap()), [[2.0], [1.0], [10.0], [30.0]]);
}
