use nd_normalize::ndarray::{Array2, array, s};
use nd_normalize::{
    DataSet, ErrorKind, Normalizer, ReadOptions, Release, Scheme, Statistics, WriteOptions,
};
use nd_testkit::{assert_close, assert_same, fixture, fixtures};

use crate::data_set;

#[test]
fn transform_and_revert_have_the_bits_of_dl4j() {
    for fixture in
        fixtures("normalizers").iter().filter(|fixture| fixture.report["data"].is_object())
    {
        let is_vgg = fixture.name.starts_with("vgg16");
        let normalizer = if is_vgg {
            Normalizer::vgg16(fixture.release)
        } else {
            Normalizer::load_with(&fixture.path, &fixture.written_by()).unwrap()
        };
        let check = |data: &DataSet, stage: &str| {
            let expected = fixture.part(stage);
            assert_eq!(data.0.parts().len(), expected.len());
            for ((name, found), (_, expected)) in data.0.to_named().unwrap().iter().zip(&expected) {
                let what = format!("{fixture} {stage} {name}");
                // This release divides by multiplying with the reciprocal.
                if fixture.release == Release::Beta3 {
                    assert_close(what, found, expected, 1e-5)
                } else {
                    assert_same(what, found, expected)
                }
            }
        };
        let mut data = data_set(fixture.part("data"));
        normalizer.transform(&mut data).unwrap();
        check(&data, "transformed");
        let mut data = data_set(fixture.part("transformed"));
        normalizer.revert(&mut data).unwrap();
        check(&data, "reverted");
    }
}

fn standardizer(has_labels: bool) -> Normalizer {
    let statistics = || Statistics::mean_std(array![1.0_f32, 2.0], array![2.0_f32, 4.0]).unwrap();
    let scheme =
        if has_labels { Scheme::standardize().with_labels() } else { Scheme::standardize() };
    Normalizer::from_statistics(scheme, [statistics()], has_labels.then(statistics)).unwrap()
}

#[test]
fn any_view_and_any_size_is_changed_in_place() {
    let mut wide = Array2::<f64>::from_elem((2, 4), 5.0);
    standardizer(false).transform_features(wide.slice_mut(s![.., ..;2])).unwrap();
    assert_eq!(wide, array![[2.0, 5.0, 0.75, 5.0], [2.0, 5.0, 0.75, 5.0]]);

    let mut long = Array2::<f64>::from_elem((300_001, 2), 5.0);
    standardizer(false).transform_features(&mut long).unwrap();
    assert!(long.as_slice().unwrap().chunks(2).all(|row| row == [2.0, 0.75]));
}

#[test]
fn predictions_are_reverted_only_if_labels_were_fitted() {
    let mut prediction = array![[2.0_f32, 0.75]];
    standardizer(false).revert_labels(&mut prediction).unwrap();
    assert_eq!(prediction, array![[2.0, 0.75]]);
    standardizer(true).revert_labels(&mut prediction).unwrap();
    assert_eq!(prediction, array![[5.0, 5.0]]);
}

#[test]
fn labels_that_are_the_features_are_normalized_once() {
    for has_labels in [false, true] {
        let mut data = DataSet::new(array![[5.0, 5.0]]).with_features_as_labels();
        standardizer(has_labels).transform(&mut data).unwrap();
        [data.features(), data.labels()]
            .into_iter()
            .for_each(|array| assert_same(has_labels, array.unwrap(), &array![[2.0, 0.75]]));
    }
}

#[test]
fn the_wrong_width_names_both_numbers_and_changes_nothing() {
    let mut data = DataSet::new(array![[5.0, 5.0]]).with_labels(array![[1.0, 1.0, 1.0]]).unwrap();
    let error = standardizer(true).transform(&mut data).unwrap_err();
    assert_eq!(
        error.message(),
        "labels: the normalizer has 2 features, but the data has 3 (its shape is [1, 3])"
    );
    assert_same("features", data.features().unwrap(), &array![[5.0, 5.0]]);
    assert_eq!(
        standardizer(false).transform_features(&mut array![1, 2]).unwrap_err().kind(),
        ErrorKind::Unsupported
    );
}

#[test]
fn a_constant_column_follows_the_release_and_survives_a_change_of_release() {
    let scaled = |normalizer: &Normalizer| {
        let mut row = array![0.0_f32, 3.0, 0.0];
        normalizer.transform_features(&mut row).map(|()| row[1].round()).unwrap()
    };
    let path = |release| fixture(release, "normalizers/standardize-float-rank2.bin").path;
    let (unsure, old) = (
        Normalizer::load(path(Release::Beta7)).unwrap(),
        Normalizer::load(path(Release::Beta3)).unwrap(),
    );
    assert!(unsure.warnings()[0].message().contains("--written-by") && old.warnings().is_empty());
    let told = Normalizer::load_with(
        path(Release::Beta7),
        &ReadOptions::new().with_written_by(Release::Beta7),
    )
    .unwrap();
    assert_eq!([&unsure, &told, &old].map(scaled), [1.0, 1e5, 1e5]);

    for (normalizer, release) in [(&old, Release::M2_1), (&unsure, Release::Beta3)] {
        let mut bytes = Vec::new();
        assert_eq!(
            normalizer
                .write_with(&mut bytes, &WriteOptions::new().with_release(release))
                .unwrap()
                .changes()
                .len(),
            1
        );
        assert_eq!(scaled(&Normalizer::read(bytes.as_slice()).unwrap()), scaled(normalizer));
    }
}
