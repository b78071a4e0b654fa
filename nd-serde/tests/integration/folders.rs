//! Folders of batches, in each layout.

use std::fs;

use nd_serde::ErrorKind;
use nd_serde::dataset::{self, DataSet};
use nd_serde::folder::{Folder, FolderWriter, Naming};
use nd_serde::multi_dataset::{self, MultiDataSet};
use nd_serde::ndarray::array;
use nd_testkit::{assert_same, fixtures};

/// The fixtures' ids count up from the smallest UUID of version 4.
const FIRST_ID: u128 = (0x4000 << 64) | (1 << 63);

fn batch(number: u8) -> DataSet {
    DataSet::new(array![[number]]).with_labels(array![[0_u8]]).unwrap()
}

fn numbers(folder: &Folder) -> Vec<u8> {
    folder
        .datasets()
        .map(|batch| batch.unwrap().features().unwrap().typed::<u8>().unwrap()[[0, 0]])
        .collect()
}

#[test]
fn the_pairs_of_every_release_read_and_are_written_alike() {
    for fixture in fixtures("datasets").iter().filter(|fixture| fixture.path.is_dir()) {
        let batches: Vec<_> =
            Folder::open(&fixture.path).unwrap().datasets().map(Result::unwrap).collect();
        let joined = DataSet::join(&batches).unwrap();
        let expected = fixture.tensors();
        assert_same(fixture, joined.features().unwrap(), &expected[0].1);
        assert_same(fixture, joined.labels().unwrap(), &expected[1].1);

        let mut writer = FolderWriter::temporary(Naming::Pairs).unwrap();
        for (number, batch) in (0..).zip(&batches) {
            writer.push_with_id(batch, FIRST_ID + number).unwrap();
        }
        let ours = writer.finish().unwrap();
        for theirs in fs::read_dir(&fixture.path).unwrap().map(Result::unwrap) {
            assert_eq!(
                fs::read(ours.path().join(theirs.file_name())).unwrap(),
                fs::read(theirs.path()).unwrap(),
                "{fixture}"
            );
        }
    }
}

#[test]
fn numbered_files_sort_by_number_and_a_temporary_folder_goes_away() {
    let mut writer = FolderWriter::temporary(Naming::Numbered).unwrap();
    for number in 0..12 {
        writer.push(&batch(number)).unwrap();
    }
    let folder = writer.finish().unwrap();
    let path = folder.path().to_owned();
    assert!(path.join("dataset-11.bin").is_file());
    assert_eq!(numbers(&Folder::open(&path).unwrap()), (0..12).collect::<Vec<_>>());
    drop(folder);
    assert!(!path.exists());
}

#[test]
fn random_ids_differ_and_pairs_refuse_masks() {
    let mut writer = FolderWriter::temporary(Naming::Pairs).unwrap();
    writer.push(&batch(0)).unwrap();
    writer.push(&batch(1)).unwrap();
    let masked = batch(2).with_labels_mask(array![[1_u8]]).unwrap();
    assert_eq!(writer.push(&masked).unwrap_err().kind(), ErrorKind::Unsupported);

    let folder = writer.finish().unwrap();
    assert_eq!(numbers(&folder), [0, 1]);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 4);
}

#[test]
fn a_spark_export_reads_without_its_bookkeeping() {
    let export = tempfile::tempdir().unwrap();
    let [data, paths] = ["data", "paths"].map(|name| export.path().join("master/7").join(name));
    for (folder, name) in
        [(&data, ".mds_0-1a2b_0.bin.crc"), (&paths, "part-00000"), (&paths, "_SUCCESS")]
    {
        fs::create_dir_all(folder).unwrap();
        fs::write(folder.join(name), "x").unwrap();
    }
    for number in [10, 9] {
        let batch = MultiDataSet::new([array![[number]].into()], []).unwrap();
        multi_dataset::save(data.join(format!("mds_0-1a2b_{number}.bin")), &batch).unwrap();
    }

    let folder = Folder::open(export.path()).unwrap();
    let numbers: Vec<_> = folder
        .multi_datasets()
        .map(|batch| batch.unwrap().features(0).unwrap().typed::<i32>().unwrap()[[0, 0]])
        .collect();
    assert_eq!(numbers, [9, 10]);
    assert!(folder.warnings().is_empty());
}

#[test]
fn a_stray_file_is_a_warning_but_a_damaged_batch_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    dataset::save(folder.path().join("dataset-0.bin"), &batch(0)).unwrap();
    fs::write(folder.path().join("notes.txt"), "hello").unwrap();
    assert_eq!(Folder::open(folder.path()).unwrap().warnings().len(), 1);
    assert!(
        FolderWriter::replace(folder.path(), Naming::Numbered).is_err(),
        "the notes would be lost"
    );

    fs::write(folder.path().join("dataset-1.bin"), "").unwrap();
    assert!(Folder::open(folder.path()).unwrap_err().to_string().contains("dataset-1.bin"));
}

#[test]
fn a_folder_takes_multi_data_sets() {
    let inputs = [array![[1_u8]].into(), array![[2_u8]].into()];
    let mut writer = FolderWriter::temporary(Naming::Numbered).unwrap();
    writer.push_multi(&MultiDataSet::new(inputs, [array![[3_u8]].into()]).unwrap()).unwrap();
    let folder = writer.finish().unwrap();
    let batch = folder.multi_datasets().next().unwrap().unwrap();
    assert_same("second input", batch.features(1).unwrap(), &array![[2_u8]]);
}
