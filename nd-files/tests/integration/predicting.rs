use std::io::{self, Read};
use std::sync::mpsc;

use nd_files::internal::predict_arriving;
use nd_files::nd_onnx::{PredictOptions, Predictor};
use nd_files::nd_serde::dataset::DataSet;
use nd_files::nd_serde::folder::{FolderWriter, Naming};
use nd_files::nd_serde::npy;
use nd_files::ndarray::{Array2, ArrayD, ShapeBuilder, s};
use nd_files::{Array, Code, Document, Format, OpenOptions, Release, predict};
use nd_testkit::{assert_same, fixture, noise};

use crate::{bytes_as, open, read};

fn model(name: &str) -> Document {
    open(Release::LATEST, &format!("layers/{name}.zip"))
}

/// What the model gives for the array in one call.
fn directly(name: &str, input: &ArrayD<f32>) -> Array {
    let path = fixture(Release::LATEST, &format!("layers/{name}.zip")).path;
    Predictor::load(path).unwrap().predict([input]).unwrap().remove(0)
}

fn random(shape: &[usize], seed: u64) -> ArrayD<f32> {
    let mut values = noise(seed);
    ArrayD::from_shape_simple_fn(shape, || values.next().unwrap() as f32)
}

fn document(array: &ArrayD<f32>) -> Document {
    let mut bytes = Vec::new();
    npy::write(&mut bytes, array).unwrap();
    read(bytes)
}

fn only_output(results: &Document) -> Array {
    let mut arrays: Vec<_> = results.arrays().map(|named| named.unwrap().1).collect();
    assert_eq!(arrays.len(), 1);
    arrays.remove(0)
}

fn says(results: &Document, text: &str) -> bool {
    results.warnings().iter().any(|warning| warning.message().contains(text))
}

#[test]
fn the_batch_size_and_the_order_change_no_bit() {
    let by_rows = random(&[23, 3, 5], 1);
    let mut by_columns = ArrayD::zeros(by_rows.raw_dim().f());
    by_columns.assign(&by_rows);
    let expected = directly("lstm", &by_rows);

    for input in [&by_rows, &by_columns] {
        for batch_size in [0, 1, 7, 23, 100] {
            let options = PredictOptions::new().with_batch_size(batch_size);
            let results = predict(&model("lstm"), &[document(input)], &options).unwrap();
            assert_same(format!("batches of {batch_size}"), &only_output(&results), &expected);
        }
    }
}

#[test]
fn results_too_long_for_memory_come_back_whole() {
    let input = random(&[140_000, 4], 2);
    let results = predict(&model("dense"), &[document(&input)], &PredictOptions::new()).unwrap();
    assert_same("rows", &only_output(&results), &directly("dense", &input));
}

#[test]
fn an_input_without_examples_is_refused() {
    let input = document(&ArrayD::zeros(vec![0, 4]));
    let error = predict(&model("dense"), &[input], &PredictOptions::new()).unwrap_err();
    assert_eq!(error.code(), Code::Mismatch, "{error}");
}

fn folder_of(batches: &[DataSet]) -> (tempfile::TempDir, Document) {
    let parent = tempfile::tempdir().unwrap();
    let path = parent.path().join("batches");
    let mut writer = FolderWriter::create(&path, Naming::default()).unwrap();
    for batch in batches {
        writer.push(batch).unwrap();
    }
    writer.finish().unwrap();
    (parent, Document::open(path).unwrap())
}

#[test]
fn a_folder_is_run_without_the_padding_that_joins_its_batches() {
    let batches = [random(&[2, 3, 2], 3), random(&[3, 3, 6], 4), random(&[1, 3, 2], 5)];
    let (_parent, folder) = folder_of(&batches.clone().map(DataSet::new));
    let folder = [folder];

    for name in ["last-time-step", "bidirectional"] {
        let results = predict(&model(name), &folder, &PredictOptions::new()).unwrap();
        assert!(!says(&results, "mask"), "{:?}", results.warnings());
        let joined = only_output(&results).into_typed::<f32>().unwrap();

        let mut expected = ArrayD::zeros(joined.shape());
        let mut start = 0;
        for batch in &batches {
            let alone = directly(name, batch).into_typed::<f32>().unwrap();
            let rows = start..start + alone.shape()[0];
            start = rows.end;
            match alone.shape() {
                [_, _, steps] => expected.slice_mut(s![rows, .., ..*steps]).assign(&alone),
                _ => expected.slice_mut(s![rows, ..]).assign(&alone),
            }
        }
        assert_eq!(joined, expected, "{name}");
        assert_eq!(says(&results, "zeros pad"), joined.ndim() == 3, "{name}");
    }
}

#[test]
fn each_batch_of_a_folder_is_run_with_its_own_mask_or_none() {
    let [padded, unmasked] = [random(&[2, 3, 4], 6), random(&[2, 3, 5], 7)];
    let mask = Array2::from_shape_fn((2, 4), |(_, step)| f32::from(step < 2));
    let masked = DataSet::new(padded.clone()).with_features_mask(mask).unwrap();
    let (_parent, folder) = folder_of(&[masked, DataSet::new(unmasked.clone())]);

    let results = predict(&model("lstm"), &[folder], &PredictOptions::new()).unwrap();
    let joined = only_output(&results).into_typed::<f32>().unwrap();
    let cut = padded.slice(s![.., .., ..2]).into_dyn().to_owned();
    assert_same("masked", joined.slice(s![..2, ..]), &directly("lstm", &cut));
    assert_same("unmasked", joined.slice(s![2.., ..]), &directly("lstm", &unmasked));
}

#[test]
fn one_example_needs_no_batch_axis() {
    for (name, shape) in [("dense", &[1, 4][..]), ("lstm", &[1, 3, 5])] {
        let batch = random(shape, 8);
        let example = batch.clone().into_shape_with_order(&shape[1..]).unwrap();
        let results = predict(&model(name), &[document(&example)], &PredictOptions::new()).unwrap();
        assert_same(name, &only_output(&results), &directly(name, &batch));
    }
}

#[test]
fn a_wrong_checksum_after_the_last_batch_is_an_error() {
    // Long enough that opening it does not reach its end.
    let input = document(&ArrayD::from_elem(vec![100_000, 4], 1.5));
    let mut npz = bytes_as(&input, Format::Npz).unwrap();
    let last_value = npz.windows(4).rposition(|bytes| bytes == 1.5_f32.to_le_bytes()).unwrap();
    npz[last_value] ^= 1;

    let error = predict(&model("dense"), &[read(npz)], &PredictOptions::new()).unwrap_err();
    assert_eq!(error.code(), Code::Checksum, "{error}");
}

/// Gives one piece for each read, and notes how many answers there were by then.
struct Trickle<'a> {
    pieces: std::slice::Iter<'a, &'a [u8]>,
    log: mpsc::Sender<String>,
}

impl Read for Trickle<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let Some(piece) = self.pieces.next() else { return Ok(0) };
        self.log.send("read".into()).unwrap();
        out[..piece.len()].copy_from_slice(piece);
        Ok(piece.len())
    }
}

/// The reads and the answers, in the order that they came.
fn events_of(pieces: &[&[u8]]) -> Vec<String> {
    let (log, events) = mpsc::channel();
    let stream = Trickle { pieces: pieces.iter(), log: log.clone() };
    let answer = |results: Document| {
        log.send(format!("{} rows", results.tensors()[0].shape()[0])).unwrap();
        Ok(())
    };
    predict_arriving(&model("dense"), stream, &OpenOptions::new(), &PredictOptions::new(), answer)
        .unwrap();
    events.try_iter().collect()
}

#[test]
fn the_rows_of_a_pipe_are_answered_before_more_is_read() {
    let events = events_of(&[b"a,b,c,d\n", b"1,2,3,4\n5,6", b",7,8\n1,1,1,1\n", b"2,2,2,2"]);
    assert_eq!(events, ["read", "read", "1 rows", "read", "2 rows", "read", "1 rows"]);
}

#[test]
fn a_pipe_of_another_format_is_answered_once() {
    let input = document(&random(&[3, 4], 9));
    for format in [Format::Npy, Format::Nd4jText, Format::Json, Format::Base64] {
        let bytes = bytes_as(&input, format).unwrap();
        let lines: Vec<_> = bytes.split_inclusive(|&byte| byte == b'\n').collect();
        let mut events = events_of(&lines);
        events.retain(|event| event != "read");
        assert_eq!(events, ["3 rows"], "{format}");
    }
}
