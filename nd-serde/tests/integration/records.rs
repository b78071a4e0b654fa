//! `Nd4j.write`.

use nd_core::Setting;
use nd_serde::nd4j::{self, Compression, Record};
use nd_serde::ndarray::{Array1, array};
use nd_serde::{Array, DType, ErrorKind, Order, ReadOptions, Release, WriteOptions};
use nd_testkit::views::{samples, seeded};
use nd_testkit::{assert_close, assert_same, counting, fixture, fixtures};
use proptest::proptest;

fn written(record: &Record, release: impl Into<Option<Release>>) -> nd_serde::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    record.write_with(&mut bytes, &WriteOptions::new().with_release(release))?;
    Ok(bytes)
}

#[test]
fn every_type_and_layout_of_every_era_reads_and_is_rewritten() {
    for fixture in fixtures("records") {
        let bytes = fixture.bytes();
        let mut rewritten = Vec::new();
        let mut stream = bytes.as_slice();
        for (layout, expected) in fixture.tensors() {
            let record = Record::read(&mut stream).unwrap();
            assert_same(format!("{fixture} {layout}"), record.view(), &expected);
            assert!(record.written_by().unwrap().contains(fixture.release), "{fixture}");
            record.write(&mut rewritten).unwrap();
            assert_eq!(
                rewritten.len() + stream.len(),
                bytes.len(),
                "{fixture} {layout}: a read took too much"
            );
        }
        assert_eq!(rewritten, bytes, "{fixture}");
    }
}

/// Builds a layout of the fixtures from nothing but values.
fn new_record(layout: &str, expected: &Array, release: Release) -> Option<Vec<u8>> {
    let permuted = |shape: &[usize], order, axes: &[usize]| {
        let array = counting(expected.dtype(), shape, order);
        let options = WriteOptions::new().with_release(release);
        let mut bytes = Vec::new();
        nd4j::write_with(&mut bytes, array.view().permute(axes).unwrap(), &options).unwrap();
        Some(bytes)
    };

    match layout {
        "f" => permuted(expected.shape(), Order::F, &[0, 1, 2]),
        "transposed" => permuted(&[2, 3], Order::C, &[1, 0]),
        // We pack these for older releases, which can compute wrongly with them.
        "permuted" if release < Release::Beta4 => None,
        "permuted" => permuted(&[2, 3, 2], Order::C, &[2, 0, 1]),
        "permuted-ones" => permuted(&[2, 1, 3, 2], Order::C, &[2, 1, 0, 3]),
        "row-f" | "ones-f" => {
            written(&Record::from(expected.clone()).with_order(Order::F), release).ok()
        }
        _ => Some(written(&expected.clone().into(), release).unwrap()),
    }
}

#[test]
fn a_new_array_has_the_bytes_that_dl4j_writes() {
    for fixture in fixtures("records") {
        let bytes = fixture.bytes();
        let mut stream = bytes.as_slice();
        for (layout, expected) in fixture.tensors() {
            let theirs = written(&Record::read(&mut stream).unwrap(), None).unwrap();
            // A report says NaN, and not which one.
            let expected = if layout == "extremes" {
                nd4j::read(theirs.as_slice()).unwrap()
            } else {
                expected
            };
            if let Some(ours) = new_record(&layout, &expected, fixture.release) {
                assert_eq!(ours, theirs, "{fixture} {layout}");
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_view_comes_back(sample in samples()) {
        let mut bytes = Vec::new();
        nd4j::write(&mut bytes, sample.view()).unwrap();
        let record = Record::read(bytes.as_slice()).unwrap();
        assert_same("the array", record.view(), sample.view());
        assert_eq!(written(&record, None).unwrap(), bytes);
    }
}

#[test]
fn compressed_records_are_rewritten_with_their_payload() {
    for fixture in fixtures("arrays") {
        if fixture.format() == "nd4j" && fixture.report["refused"].is_null() {
            let record = Record::load(&fixture.path).unwrap();
            assert_eq!(written(&record, None).unwrap(), fixture.bytes(), "{fixture}");
        }
    }
}

#[test]
fn lossy_codecs_give_the_values_of_dl4j_and_say_what_they_lose() {
    let reported = |codec: &str| {
        fixture(Release::Beta3, &format!("arrays/{codec}-float32.nd4j")).tensors().remove(0).1
    };
    let options = WriteOptions::new().with_release(Release::Beta3);

    for codec in ["float16", "float8", "int8", "uint8", "int16", "threshold"] {
        let compression: Compression = codec.parse().unwrap();
        let record = Record::from(reported("gzip")).with_compression(compression);
        let mut bytes = Vec::new();
        let saved = record.write_with(&mut bytes, &options).unwrap();
        assert!(saved.warnings()[0].message().contains("changed"), "{codec}");
        assert_same(codec, &nd4j::read(bytes.as_slice()).unwrap(), &reported(codec));

        let refusal = written(&record, None).unwrap_err();
        assert_eq!(refusal.hints()[0].setting(), Setting::Release);
    }
}

#[test]
fn a_read_can_ask_for_another_type() {
    for name in ["float16", "float64"] {
        let fixture = fixture(Release::M2_1, &format!("records/{name}.bin"));
        let floats =
            nd4j::read_with(fixture.bytes().as_slice(), &ReadOptions::new().with_dtype(DType::F32))
                .unwrap();
        assert_same(name, &floats, &counting(DType::F32, &[2, 3, 2], Order::C));
    }
}

#[test]
fn a_large_array_comes_back_from_a_file_and_from_a_stream() {
    let large = Array1::from_iter(0..1_200_003_i64);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("large.bin");
    nd4j::save(&path, &large).unwrap();
    assert!(nd4j::load(&path).unwrap() == large.clone().into());
    assert!(nd4j::read(std::fs::File::open(&path).unwrap()).unwrap() == large.into());
}

#[test]
fn what_a_release_cannot_hold_is_refused_or_reported() {
    let refusal = |array: Array, release| written(&array.into(), release).unwrap_err();
    assert_eq!(refusal(array![[1_i64]].into(), Release::V0_9_1).kind(), ErrorKind::Unsupported);
    assert_eq!(
        refusal(Array1::<f32>::zeros(0).into(), Release::Beta3).kind(),
        ErrorKind::Unsupported
    );

    let mut bytes = Vec::new();
    let saved = nd4j::write_with(
        &mut bytes,
        &array![1.0, 2.0],
        &WriteOptions::new().with_release(Release::V0_9_1),
    )
    .unwrap();
    assert!(saved.changes()[0].contains("[2] became [1, 2]"));
    assert_close("the row", &nd4j::read(bytes.as_slice()).unwrap(), &array![[1.0, 2.0]], 0.0);
}

/// A float matrix of 2 by 3, with the 64-bit word at this offset replaced.
fn with_word(offset: usize, word: i64) -> Vec<u8> {
    let mut bytes = written(&counting(DType::F32, &[2, 3], Order::C).into(), None).unwrap();
    bytes[offset..offset + 8].copy_from_slice(&word.to_be_bytes());
    bytes
}

const SHAPE: usize = 40;
const STRIDES: usize = 56;
const COUNT: usize = 114;

#[test]
fn damage_is_named_with_its_file_and_offset() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bad.bin");
    let cases = [
        (
            with_word(COUNT, 1 << 40),
            "byte 129: expected 4398046511104 bytes for 1099511627776 values of float32, but the data ends after 24",
        ),
        (with_word(COUNT, -1), "byte 114: the buffer's count cannot be -1"),
        (
            with_word(STRIDES, 4),
            "byte 0: the strides [4, 1] of the shape [2, 3] reach index 6, but the buffer holds 6",
        ),
        (
            with_word(STRIDES, -3),
            "byte 0: the strides [-3, 1] leave the buffer of the shape [2, 3]",
        ),
        (with_word(SHAPE, 3), "byte 0: the shape [3, 3] needs 9 values, but the buffer holds 6"),
        (
            with_word(SHAPE, i64::MAX),
            "byte 0: the shape [9223372036854775807, 3] or its strides are too large to be real",
        ),
        (
            [with_word(SHAPE, 2), vec![7]].concat(),
            "byte 153: the data ends here, but the file goes on for 1 byte",
        ),
    ];
    for (bytes, message) in cases {
        std::fs::write(&path, bytes).unwrap();
        let error = nd4j::load(&path).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Malformed);
        assert_eq!(error.to_string(), format!("{}, {message}", path.display()));
    }

    // A stream has no length to check a count against, so memory grows only with the data.
    assert_eq!(
        nd4j::read(with_word(COUNT, 1 << 50).as_slice()).unwrap_err().kind(),
        ErrorKind::Malformed
    );
}

#[test]
fn a_buffer_longer_than_its_array_is_kept() {
    for bytes in [with_word(SHAPE, 1), with_word(STRIDES, 0)] {
        let record = Record::read(bytes.as_slice()).unwrap();
        assert_eq!(record.view().typed::<f32>().unwrap()[[record.view().shape()[0] - 1, 2]], 3.0);
        assert_eq!(written(&record, None).unwrap(), bytes);
    }
}
