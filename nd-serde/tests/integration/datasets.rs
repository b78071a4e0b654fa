//! Data sets and multi-data sets: their files, batching, shuffling and joining.

use nd_serde::dataset::{self, DataSet};
use nd_serde::internal::{Examples, HoldsExamples};
use nd_serde::multi_dataset::{self, MultiDataSet};
use nd_serde::ndarray::{Array3, array};
use nd_serde::{Array, DType, ErrorKind, Order, Release, WriteOptions};
use nd_testkit::{Fixture, assert_same, counting, fixture, fixtures};

/// Loads a fixture of either kind, and writes it again into `rewritten`.
fn load_and_rewrite(fixture: &Fixture, rewritten: &mut Vec<u8>) -> Examples {
    if fixture.name.starts_with("multi") {
        let data = multi_dataset::load(&fixture.path).unwrap();
        multi_dataset::write(rewritten, &data).unwrap();
        data.into_examples()
    } else {
        let data = dataset::load(&fixture.path).unwrap();
        dataset::write(rewritten, &data).unwrap();
        data.into_examples()
    }
}

#[test]
fn every_fixture_has_the_values_that_dl4j_reported_and_is_rewritten() {
    for fixture in fixtures("datasets").iter().filter(|fixture| fixture.path.is_file()) {
        let mut rewritten = Vec::new();
        let examples = load_and_rewrite(fixture, &mut rewritten);

        let parts = examples.to_named().unwrap();
        let reported = fixture.tensors();
        assert_eq!(parts.len(), reported.len(), "{fixture}");
        for ((name, array), (reported_name, expected)) in parts.iter().zip(&reported) {
            assert_eq!(name, reported_name, "{fixture}");
            assert_same(format!("{fixture} {name}"), array, expected);
        }

        let extras = &examples.extras;
        if let Some(names) = fixture.report["label_names"].as_array() {
            assert_eq!(*names, extras.label_names, "{fixture}");
        }
        assert_eq!(extras.metadata.is_some(), fixture.name.contains("metadata"), "{fixture}");
        assert_eq!(extras.labels_are_features, fixture.name.contains("autoencoder"), "{fixture}");
        if let Some(written_by) = examples.written_by() {
            assert!(written_by.contains(fixture.release), "{fixture}");
        }
        assert!(fixture.format() == "java" || rewritten == fixture.bytes(), "{fixture}");
    }
}

const WRITERS: [Release; 3] = [Release::M2_1, Release::Beta3, Release::V0_9_1];

/// The arrays that DL4J reported for a fixture.
fn arrays_of<const N: usize>(fixture: &Fixture) -> [Array; N] {
    let arrays: Vec<_> = fixture.tensors().into_iter().map(|(_, array)| array).collect();
    arrays.try_into().unwrap()
}

fn fortran(array: &Array) -> Array {
    array.view().pack(Order::F).unwrap()
}

fn assert_written_like(fixture: &Fixture, data: &DataSet) {
    let options = WriteOptions::new().with_release(fixture.release);
    let mut ours = Vec::new();
    dataset::write_with(&mut ours, data, &options).unwrap();
    assert_eq!(ours, fixture.bytes(), "{fixture}");
}

#[test]
fn a_new_data_set_has_the_bytes_that_dl4j_writes() -> nd_serde::Result<()> {
    for release in WRITERS {
        let masked = fixture(release, "datasets/masked.bin");
        let [features, labels, features_mask, labels_mask] = arrays_of(&masked);
        let data = DataSet::new(features)
            .with_labels(fortran(&labels))?
            .with_features_mask(features_mask)?
            .with_labels_mask(labels_mask)?;
        assert_written_like(&masked, &data);

        let autoencoder = fixture(release, "datasets/autoencoder.bin");
        let [features, _] = arrays_of(&autoencoder);
        assert_written_like(&autoencoder, &DataSet::new(features).with_features_as_labels());

        assert_written_like(&fixture(release, "datasets/empty.bin"), &DataSet::default());
    }

    let named = fixture(Release::M2_1, "datasets/names.bin");
    let [features, labels] = arrays_of(&named);
    let data = DataSet::new(features).with_label_names(["cat", "chèvre"]).with_labels(labels)?;
    assert_written_like(&named, &data);
    Ok(())
}

#[test]
fn a_new_multi_data_set_has_the_bytes_that_dl4j_writes() -> nd_serde::Result<()> {
    for release in WRITERS {
        let fixture = fixture(release, "datasets/multi-gaps.bin");
        let [first, second, labels, features_mask, labels_mask] = arrays_of(&fixture);
        let data = MultiDataSet::new([first, second], [fortran(&labels)])?
            .with_features_mask(0, features_mask)?
            .with_labels_mask(0, labels_mask)?;

        let mut ours = Vec::new();
        multi_dataset::write_with(&mut ours, &data, &WriteOptions::new().with_release(release))?;
        assert_eq!(ours, fixture.bytes(), "{fixture}");
    }
    Ok(())
}

#[test]
fn a_cut_file_or_the_other_kind_is_an_error() {
    let bytes = fixture(Release::M2_1, "datasets/metadata-and-names.bin").bytes();
    for len in 0..bytes.len() {
        assert_eq!(dataset::read(&bytes[..len]).unwrap_err().kind(), ErrorKind::Malformed, "{len}");
    }

    let multi = fixture(Release::M2_1, "datasets/multi.bin");
    assert!(dataset::load(multi.path).unwrap_err().message().contains("MultiDataSet"));
}

#[test]
fn metadata_is_left_out_for_a_release_that_could_not_load_it() {
    let data = dataset::load(fixture(Release::Beta3, "datasets/metadata.bin").path).unwrap();
    let options = WriteOptions::new().with_release(Release::M2_1);
    let mut bytes = Vec::new();
    let saved = dataset::write_with(&mut bytes, &data, &options).unwrap();
    assert!(saved.warnings()[0].message().contains("metadata"));

    let bare = dataset::read(bytes.as_slice()).unwrap();
    assert_eq!(bare.metadata(), None);

    let restored = bare.clone().with_metadata(data.metadata().unwrap().to_vec()).unwrap();
    assert_eq!(restored.metadata(), data.metadata());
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
    let masked = of_length(3).with_features_mask(array![[0.0_f32, 1.0, 1.0]]).unwrap();
    let joined = DataSet::join(&[of_length(2), masked]).unwrap();

    let features = array![[[7.0_f32, 7.0, 0.0]], [[7.0, 7.0, 7.0]]];
    let mask = array![[1.0_f32, 1.0, 0.0], [0.0, 1.0, 1.0]];
    assert_same("features", joined.features().unwrap(), &features);
    assert_same("mask", joined.features_mask().unwrap(), &mask);
    assert!(DataSet::join(&[of_length(2), DataSet::new(array![[1.0_f32]])]).is_err());
}

#[test]
fn a_joined_mask_covers_the_longest_batch_even_if_that_has_none() {
    let of_length = |steps| DataSet::new(Array3::<f32>::ones((1, 1, steps)));
    let masked = of_length(2).with_features_mask(array![[0.0_f32, 1.0]]).unwrap();
    let joined = DataSet::join(&[masked, of_length(3)]).unwrap();

    let mask = array![[0.0_f32, 1.0, 0.0], [1.0, 1.0, 1.0]];
    assert_same("mask", joined.features_mask().unwrap(), &mask);
}

#[test]
fn sequences_with_their_channels_last_are_padded_along_axis_1() {
    let of_length = |steps| DataSet::new(Array3::<f32>::ones((1, steps, 2)));
    let masked = of_length(2).with_features_mask(array![[0.0_f32, 1.0]]).unwrap();
    let joined = DataSet::join(&[masked, of_length(1), of_length(3)]).unwrap();

    let mask = array![[0.0_f32, 1.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 1.0]];
    assert_same("mask", joined.features_mask().unwrap(), &mask);
    let shortest = joined.features().unwrap().slice_axis(0, 1..2).unwrap();
    assert_same("features", shortest, &array![[[1.0_f32, 1.0], [0.0, 0.0], [0.0, 0.0]]]);
    assert!(joined.warnings().is_empty());
}

#[test]
fn a_mask_shows_that_batches_differ_in_their_channels_and_not_their_steps() {
    let of_width = |channels| DataSet::new(Array3::<f32>::ones((1, channels, 2)));
    let masked = of_width(3).with_features_mask(array![[0.0_f32, 1.0]]).unwrap();
    assert!(DataSet::join(&[masked, of_width(4)]).is_err());
    assert_eq!(DataSet::join(&[of_width(3), of_width(4)]).unwrap().warnings().len(), 1);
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
