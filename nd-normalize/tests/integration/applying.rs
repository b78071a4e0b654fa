//! Transforming and reverting.

use nd_core::Setting;
use nd_normalize::ndarray::{Array2, array, s};
use nd_normalize::{
    DataSet, ErrorKind, Normalizer, ReadOptions, Release, Scheme, Statistics, WriteOptions,
};
use nd_serde::internal::HoldsExamples;
use nd_testkit::{Fixture, assert_close, assert_same, fixture, fixtures};

use crate::data_set;

/// Compares a data set with what DL4J reported for a stage.
fn assert_stage(fixture: &Fixture, stage: &str, data: &DataSet) {
    let parts = data.examples().to_named().unwrap();
    let reported = fixture.part(stage);
    assert_eq!(parts.len(), reported.len());

    for ((name, array), (_, expected)) in parts.iter().zip(&reported) {
        let what = format!("{fixture} {stage} {name}");
        // This release divides by multiplying with the reciprocal.
        if fixture.release == Release::Beta3 {
            assert_close(what, array, expected, 1e-5);
        } else {
            assert_same(what, array, expected);
        }
    }
}

#[test]
fn transform_and_revert_have_the_bits_of_dl4j() {
    for fixture in fixtures("normalizers") {
        if !fixture.report["data"].is_object() {
            continue;
        }
        let normalizer = if fixture.name.starts_with("vgg16") {
            Normalizer::vgg16(fixture.release)
        } else {
            Normalizer::load_with(&fixture.path, &fixture.written_by()).unwrap()
        };

        let mut data = data_set(fixture.part("data"));
        normalizer.transform(&mut data).unwrap();
        assert_stage(&fixture, "transformed", &data);

        let mut data = data_set(fixture.part("transformed"));
        normalizer.revert(&mut data).unwrap();
        assert_stage(&fixture, "reverted", &data);
    }
}

fn statistics() -> Statistics {
    Statistics::mean_std(array![1.0_f32, 2.0], array![2.0_f32, 4.0]).unwrap()
}

fn standardizer() -> Normalizer {
    Normalizer::from_statistics(Scheme::standardize(), [statistics()], []).unwrap()
}

fn standardizer_with_labels() -> Normalizer {
    let scheme = Scheme::standardize().with_labels();
    Normalizer::from_statistics(scheme, [statistics()], [statistics()]).unwrap()
}

#[test]
fn any_view_and_any_size_is_changed_in_place() {
    let mut wide = Array2::<f64>::from_elem((2, 4), 5.0);
    standardizer().transform_features(wide.slice_mut(s![.., ..;2])).unwrap();
    assert_eq!(wide, array![[2.0, 5.0, 0.75, 5.0], [2.0, 5.0, 0.75, 5.0]]);

    let mut long = Array2::<f64>::from_elem((300_001, 2), 5.0);
    standardizer().transform_features(&mut long).unwrap();
    assert!(long.as_slice().unwrap().chunks(2).all(|row| row == [2.0, 0.75]));
}

#[test]
fn predictions_are_reverted_only_if_labels_were_fitted() {
    let mut prediction = array![[2.0_f32, 0.75]];
    standardizer().revert_labels(&mut prediction).unwrap();
    assert_eq!(prediction, array![[2.0, 0.75]]);
    standardizer_with_labels().revert_labels(&mut prediction).unwrap();
    assert_eq!(prediction, array![[5.0, 5.0]]);
}

#[test]
fn labels_that_are_the_features_are_normalized_once() {
    for normalizer in [standardizer(), standardizer_with_labels()] {
        let mut data = DataSet::new(array![[5.0, 5.0]]).with_features_as_labels();
        normalizer.transform(&mut data).unwrap();
        assert_same("features", data.features().unwrap(), &array![[2.0, 0.75]]);
        assert_same("labels", data.labels().unwrap(), &array![[2.0, 0.75]]);
    }
}

#[test]
fn the_wrong_width_names_both_numbers_and_changes_nothing() {
    let mut data = DataSet::new(array![[5.0, 5.0]]).with_labels(array![[1.0, 1.0, 1.0]]).unwrap();
    let error = standardizer_with_labels().transform(&mut data).unwrap_err();
    assert_eq!(
        error.message(),
        "labels: the normalizer has 2 features, but the data has 3 (its shape is [1, 3])"
    );
    assert_same("features", data.features().unwrap(), &array![[5.0, 5.0]]);
    assert_eq!(
        standardizer().transform_features(&mut array![1, 2]).unwrap_err().kind(),
        ErrorKind::Unsupported
    );
}

#[test]
fn a_constant_column_follows_the_release_and_survives_a_change_of_release() {
    let scaled = |normalizer: &Normalizer| {
        let mut row = array![0.0_f32, 3.0, 0.0];
        normalizer.transform_features(&mut row).unwrap();
        row[1].round()
    };
    let path = |release| fixture(release, "normalizers/standardize-float-rank2.bin").path;

    let unsure = Normalizer::load(path(Release::Beta7)).unwrap();
    assert_eq!(unsure.warnings()[0].hints()[0].setting(), Setting::WrittenBy);
    let old = Normalizer::load(path(Release::Beta3)).unwrap();
    assert!(old.warnings().is_empty());
    let options = ReadOptions::new().with_written_by(Release::Beta7);
    let told = Normalizer::load_with(path(Release::Beta7), &options).unwrap();
    assert_eq!([&unsure, &told, &old].map(scaled), [1.0, 1e5, 1e5]);

    for (normalizer, release) in [(&old, Release::M2_1), (&unsure, Release::Beta3)] {
        let options = WriteOptions::new().with_release(release);
        let mut bytes = Vec::new();
        let saved = normalizer.write_with(&mut bytes, &options).unwrap();
        assert_eq!(saved.changes().len(), 1);
        assert_eq!(scaled(&Normalizer::read(bytes.as_slice()).unwrap()), scaled(normalizer));
    }
}
