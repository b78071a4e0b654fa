//! Loading, editing and saving model zips, sound and damaged.

use std::io::{self, Cursor, Read, Seek, SeekFrom};

use nd_core::{Code, Order};
use nd_model_io::ndarray::Array1;
use nd_model_io::{
    Configuration, DType, Model, ModelArchive, Normalizer, ReadOptions, Release, SaveOptions,
};
use nd_testkit::{assert_same, counting, fixture, noise, tensors_in};

use crate::{all_models, entries, model, rezipped};

#[test]
fn loading_and_saving_keeps_every_entry() {
    for fixture in all_models() {
        let original = entries(&fixture.bytes());

        let saved = Model::load(&fixture.path).unwrap().to_bytes().unwrap();
        assert_eq!(entries(&saved), original, "{fixture}");

        let mut copied = Vec::new();
        ModelArchive::open(&fixture.path).unwrap().write(&mut copied).unwrap();
        assert_eq!(entries(&copied), original, "{fixture}");
    }
}

#[test]
fn a_new_model_has_the_entries_that_dl4j_writes() {
    let fixture = fixture(Release::Beta7, "models/adam-graph.zip");
    let original = Model::load(&fixture.path).unwrap();
    let copy = |vector: nd_model_io::ArrayView<'_>| vector.pack(Order::C).unwrap();
    let mut packed =
        Model::new(original.configuration().json().parse().unwrap(), copy(original.coefficients()))
            .unwrap();
    packed.set_updater_state(copy(original.updater_state().unwrap().unwrap())).unwrap();
    assert_eq!(entries(&packed.to_bytes().unwrap()), entries(&fixture.bytes()));

    let mut lean = Vec::new();
    packed.write_with(&mut lean, &SaveOptions::new().without_updater()).unwrap();
    assert_eq!(entries(&lean), entries(&fixture.bytes())[..2]);
    assert!(Model::read(lean.as_slice()).unwrap().updater_state().unwrap().is_none());
}

#[test]
fn a_model_without_parameters_has_its_marker() {
    let configuration = model(Release::M2_1, "models/no-parameters.zip").configuration().clone();
    let packed = Model::from_params(configuration, Vec::<(&str, &Array1<f32>)>::new()).unwrap();
    assert_eq!(
        entries(&packed.to_bytes().unwrap())[1..],
        entries(&fixture(Release::Beta7, "models/no-parameters.zip").bytes())[1..]
    );
}

struct Counting<'a> {
    stream: Cursor<&'a [u8]>,
    bytes_read: &'a mut usize,
}

impl Read for Counting<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.stream.read(out)?;
        *self.bytes_read += count;
        Ok(count)
    }
}

impl Seek for Counting<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.stream.seek(to)
    }
}

#[test]
fn opening_an_archive_leaves_the_weights_packed() {
    let small = model(Release::M2_1, "layers/embedding.zip");
    let text = small.configuration().json().replace("\"nin\" : 5", "\"nin\" : 100000");
    let weights: Array1<f64> = noise(1).take(300_000).collect();
    let bytes = Model::new(text.parse().unwrap(), weights).unwrap().to_bytes().unwrap();

    let mut bytes_read = 0;
    let stream = Counting { stream: Cursor::new(&bytes), bytes_read: &mut bytes_read };
    let count = ModelArchive::new(stream).unwrap().configuration().parameter_count();
    assert_eq!(count, Some(300_000));
    assert!(bytes_read < bytes.len() / 10, "{bytes_read} of {} bytes", bytes.len());
    assert_eq!(Configuration::read(bytes.as_slice()).unwrap().json(), text);
}

#[test]
fn an_archive_can_replace_its_own_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model");
    let original = fixture(Release::M2_1, "models/with-normalizer.zip").bytes();
    std::fs::write(&path, &original).unwrap();
    let mut archive = ModelArchive::open(&path).unwrap();
    assert!(archive.entry("objects/labels").unwrap().unwrap().starts_with(b"\xAC\xED"));
    assert!(archive.remove_entry("objects/labels").unwrap());
    assert!(archive.remove_normalizer());
    assert!(!archive.remove_updater());
    assert!(archive.remove_entry("coefficients.bin").is_err());
    archive.save(&path).unwrap();
    assert_eq!(entries(&std::fs::read(&path).unwrap()), entries(&original)[..2]);
}

#[test]
fn the_normalizer_of_every_release_is_typed() {
    for fixture in all_models().iter().filter(|fixture| fixture.name == "with-normalizer.zip") {
        let normalizer = Model::load(&fixture.path).unwrap().normalizer().unwrap().unwrap();
        let expected = tensors_in(&fixture.report["normalizer"]);
        let statistics = normalizer.to_named();
        assert_eq!(statistics.len(), expected.len());
        for ((_, statistic), (_, expected)) in statistics.iter().zip(&expected) {
            assert_same(fixture, statistic, expected);
        }
    }
}

#[test]
fn a_new_normalizer_comes_last_and_is_checked_against_the_input() {
    let mut model = model(Release::M2_1, "models/with-normalizer.zip");
    let file = fixture(Release::M2_1, "normalizers/min-max-float-rank2.bin");
    model.set_normalizer(&Normalizer::load(&file.path).unwrap()).unwrap();
    let mut bytes = Vec::new();
    assert_eq!(
        model.write(&mut bytes).unwrap().warnings()[0].message(),
        "the normalizer has 3 features, but the network's input has 4"
    );
    assert_eq!(entries(&bytes)[3..], [("normalizer.bin".to_owned(), file.bytes())]);
}

#[test]
fn an_unreadable_normalizer_or_updater_does_not_block_the_weights() {
    let bytes = rezipped(Release::M2_1, "models/adam.zip", |entries| {
        entries[2].1.truncate(130);
        entries.push(("normalizer.bin".into(), b"garbage".into()));
    });
    let mut loaded = Model::from_bytes(&bytes).unwrap();
    assert_same(
        "the weights",
        loaded.coefficients(),
        model(Release::M2_1, "models/adam.zip").coefficients(),
    );
    assert_eq!(loaded.warnings()[0].place().entry(), Some("updaterState.bin"));
    assert!(loaded.updater_state().is_err());
    assert!(loaded.normalizer().is_err());
    assert!(loaded.to_bytes().is_err());

    loaded.remove_updater();
    assert_eq!(entries(&loaded.to_bytes().unwrap())[2].1, b"garbage");
}

#[test]
fn damage_names_the_file_the_entry_and_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.zip");
    let changed =
        |change: fn(&mut crate::Entries)| rezipped(Release::M2_1, "layers/dense.zip", change);
    let mut flipped = changed(|_| {});
    let last_weight = flipped.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap() - 1;
    flipped[last_weight] ^= 1;
    let cases = [
        (
            changed(|entries| drop(entries.remove(1))),
            Code::MissingEntry,
            ": a model needs the entry coefficients.bin, but this zip holds configuration.json",
        ),
        (
            changed(|entries| entries[1].1.truncate(150)),
            Code::Truncated,
            ", entry coefficients.bin, byte 113: expected 92 bytes for 23 values of float32",
        ),
        (
            changed(|entries| entries[1].1.clear()),
            Code::Truncated,
            ", entry coefficients.bin: the entry is empty",
        ),
        (
            changed(|entries| entries[0].1.truncate(30)),
            Code::Truncated,
            ", entry configuration.json, line 2, column 28: the JSON is cut off",
        ),
        (
            flipped,
            Code::Checksum,
            ", entry coefficients.bin, byte 0: the entry is damaged: its CRC is",
        ),
        (
            changed(|_| {})[..500].to_vec(),
            Code::Truncated,
            ", byte 500: the zip does not end with a sound directory",
        ),
    ];
    for (bytes, code, message) in cases {
        std::fs::write(&path, bytes).unwrap();
        let error = Model::load(&path).unwrap_err();
        assert_eq!(error.code(), code, "{error}");
        assert!(error.to_string().starts_with(&format!("{}{message}", path.display())), "{error}");
    }
}

#[test]
fn a_wrong_length_gives_both_counts() {
    let configuration = model(Release::M2_1, "layers/dense.zip").configuration().clone();
    let error = Model::new(configuration, counting(DType::F32, &[22], Order::C)).unwrap_err();
    assert_eq!(
        error.message(),
        "the configuration needs 23 parameters, but the flat vector has 22"
    );
    let error = model(Release::M2_1, "models/adam.zip")
        .set_updater_state(counting(DType::F32, &[23], Order::C))
        .unwrap_err();
    assert_eq!(
        error.message(),
        "the configuration needs an updater state of 46 values, but this has 23"
    );
}

#[test]
fn a_cast_changes_the_vectors_and_the_stated_type() {
    let original = model(Release::M2_1, "models/adam.zip");
    let mut half = original.clone();
    half.cast(DType::F16).unwrap();
    let mut bytes = Vec::new();
    assert!(half.write(&mut bytes).unwrap().warnings()[0].message().contains("rounded"));

    let half = Model::from_bytes(&bytes).unwrap();
    assert_eq!(half.dtype(), DType::F16);
    assert_eq!(half.configuration().dtype(), DType::F16);
    assert_eq!(half.updater_state().unwrap().unwrap().dtype(), DType::F16);
    assert_eq!(half.configuration().differences(original.configuration()), [""; 0]);

    let path = fixture(Release::M2_1, "models/half.zip").path;
    let wide = Model::load_with(path, &ReadOptions::new().with_dtype(DType::F32)).unwrap();
    assert_eq!(wide.dtype(), DType::F32);
    assert_eq!(wide.configuration().dtype(), DType::F32);
}
