use nd_serde::dataset::{self, DataSet};
use nd_serde::multi_dataset::{self, MultiDataSet};
use nd_serde::ndarray::{Array3, array};
use nd_serde::{Array, DType, ErrorKind, Order, Release, WriteOptions};
use nd_testkit::{Fixture, assert_same, counting, fixture, fixtures};

fn is_multi(fixture: &Fixture) -> bool {
    fixture.name.starts_with("multi")
}

#[test]
fn every_fixture_has_the_values_that_dl4j_reported_and_is_rewritten() {
    for fixture in fixtures("datasets").iter().filter(|fixture| fixture.path.is_file()) {
        let mut bytes = Vec::new();
        let examples = if is_multi(fixture) {
            multi_dataset::load(&fixture.path)
                .inspect(|data| drop(multi_dataset::write(&mut bytes, data)))
                .unwrap()
                .0
        } else {
            dataset::load(&fixture.path)
                .inspect(|data| drop(dataset::write(&mut bytes, data)))
                .unwrap()
                .0
        };
        let (found, expected) = (examples.to_named().unwrap(), fixture.tensors());
        assert!(
            found.iter().map(|(name, _)| name).eq(expected.iter().map(|(name, _)| name)),
            "{fixture}"
        );
        found.iter().zip(&expected).for_each(|((name, found), (_, expected))| {
            assert_same(format!("{fixture} {name}"), found, expected)
        });
        if let Some(names) = fixture.report["label_names"].as_array() {
            assert_eq!(*names, examples.extras.label_names, "{fixture}");
        }
        assert_eq!(
            examples.extras.metadata.is_some(),
            fixture.name.contains("metadata"),
            "{fixture}"
        );
        assert_eq!(
            examples.extras.labels_are_features,
            fixture.name.contains("autoencoder"),
            "{fixture}"
        );
        assert!(
            examples.written_by().is_none_or(|range| range.contains(fixture.release)),
            "{fixture}"
        );
        assert!(fixture.format() == "java" || bytes == fixture.bytes(), "{fixture}");
    }
}

#[test]
fn a_new_data_set_has_the_bytes_that_dl4j_writes() {
    for release in [Release::M2_1, Release::Beta3, Release::V0_9_1] {
        let options = WriteOptions::new().with_release(release);
        let parts = |name: &str| {
            let fixture = fixture(release, &format!("datasets/{name}.bin"));
            (
                fixture.tensors().into_iter().map(|(_, array)| array).collect::<Vec<_>>(),
                fixture.bytes(),
            )
        };
        let check = |data: nd_serde::Result<DataSet>, theirs: Vec<u8>| {
            let mut ours = Vec::new();
            dataset::write_with(&mut ours, &data.unwrap(), &options).unwrap();
            assert_eq!(ours, theirs, "{release}");
        };
        let fortran = |array: &Array| array.view().pack(Order::F).unwrap();

        let (arrays, theirs) = parts("masked");
        let labelled = DataSet::new(arrays[0].clone()).with_labels(fortran(&arrays[1])).unwrap();
        check(
            labelled
                .with_features_mask(arrays[2].clone())
                .unwrap()
                .with_labels_mask(arrays[3].clone()),
            theirs,
        );
        let (arrays, theirs) = parts("autoencoder");
        check(Ok(DataSet::new(arrays[0].clone()).with_features_as_labels()), theirs);
        check(Ok(DataSet::default()), parts("empty").1);
        if release == Release::M2_1 {
            let (arrays, theirs) = parts("names");
            check(
                DataSet::new(arrays[0].clone())
                    .with_label_names(["cat", "chèvre"])
                    .with_labels(arrays[1].clone()),
                theirs,
            );
        }

        let ((arrays, theirs), mut ours) = (parts("multi-gaps"), Vec::new());
        let multi = MultiDataSet::new(arrays[..2].to_vec(), [fortran(&arrays[2])]).unwrap();
        let multi = multi
            .with_features_mask(0, arrays[3].clone())
            .unwrap()
            .with_labels_mask(0, arrays[4].clone())
            .unwrap();
        multi_dataset::write_with(&mut ours, &multi, &options).unwrap();
        assert_eq!(ours, theirs, "{release}");
    }
}

#[test]
fn a_cut_file_or_the_other_kind_is_an_error() {
    let bytes = fixture(Release::M2_1, "datasets/metadata-and-names.bin").bytes();
    assert!((0..bytes.len()).all(|len| {
        dataset::read(&bytes[..len]).is_err_and(|error| error.kind() == ErrorKind::Malformed)
    }));
    assert!(
        dataset::load(fixture(Release::M2_1, "datasets/multi.bin").path)
            .unwrap_err()
            .message()
            .contains("MultiDataSet")
    );
}

#[test]
fn metadata_is_left_out_for_a_release_that_could_not_load_it() {
    let (data, mut bytes) =
        (dataset::load(fixture(Release::Beta3, "datasets/metadata.bin").path).unwrap(), Vec::new());
    let saved =
        dataset::write_with(&mut bytes, &data, &WriteOptions::new().with_release(Release::M2_1))
            .unwrap();
    assert!(saved.warnings()[0].message().contains("metadata"));
    let bare = dataset::read(bytes.as_slice()).unwrap();
    assert_eq!(bare.metadata(), None);
    assert_eq!(
        bare.clone().with_metadata(data.metadata().unwrap().to_vec()).unwrap().metadata(),
        data.metadata()
    );
    assert!(bare.with_metadata(vec![1, 2, 3]).is_err());
}

#[test]
fn batches_keep_the_last_short_one_and_join_again() {
    let data = DataSet::new(counting(DType::F32, &[5, 2, 3], Order::F))
        .with_labels(counting(DType::I32, &[5, 1], Order::C))
        .unwrap();
    let batches: Vec<_> = data.batches(2).unwrap().map(Result::unwrap).collect();
    assert_eq!(batches.iter().map(DataSet::len).collect::<Vec<_>>(), [2, 2, 1]);
    let joined = DataSet::join(&batches).unwrap();
    assert_same("features", joined.features().unwrap(), data.features().unwrap());
    assert_same("labels", joined.labels().unwrap(), data.labels().unwrap());
    assert!(joined.features_mask().is_none() && data.batches(0).is_err());
    assert!(data.with_labels(array![[1], [2]]).is_err());
}

#[test]
fn shorter_sequences_are_padded_and_masked() {
    let of_length = |steps| DataSet::new(Array3::<f32>::ones((1, 1, steps)) * 7.0);
    let joined = DataSet::join(&[
        of_length(2),
        of_length(3).with_features_mask(array![[0.0_f32, 1.0, 1.0]]).unwrap(),
    ])
    .unwrap();
    assert_same(
        "features",
        joined.features().unwrap(),
        &array![[[7.0_f32, 7.0, 0.0]], [[7.0, 7.0, 7.0]]],
    );
    assert_same(
        "mask",
        joined.features_mask().unwrap(),
        &array![[1.0_f32, 1.0, 0.0], [0.0, 1.0, 1.0]],
    );
    assert!(DataSet::join(&[of_length(2), DataSet::new(array![[1.0_f32]])]).is_err());
}

#[test]
fn a_shuffle_keeps_rows_together_and_depends_only_on_the_seed() {
    let rows = || counting(DType::U8, &[8, 1], Order::C);
    let data = DataSet::new(rows()).with_labels(rows()).unwrap();
    let order = |seed| {
        let shuffled = data.shuffled(seed).unwrap();
        assert_same("labels", shuffled.labels().unwrap(), shuffled.features().unwrap());
        shuffled.features().unwrap().typed::<u8>().unwrap().iter().copied().collect::<Vec<_>>()
    };
    // Users rely on a seed giving the same order in every version.
    assert_eq!(order(1), [1, 4, 8, 2, 3, 7, 6, 5]);
    assert_ne!(order(1), order(2));
}
