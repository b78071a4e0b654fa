//! Writing documents in their own format and in others.

use std::fs;

use nd_files::nd_serde::dataset::{self, DataSet};
use nd_files::nd_serde::folder::{FolderWriter, Naming};
use nd_files::nd_word2vec::LoadOptions;
use nd_files::ndarray::Array2;
use nd_files::{
    Code, ConvertOptions, DType, Document, Format, OpenOptions, Output, Release, Tolerance,
    WriteOptions,
};
use nd_testkit::{assert_same, fixture, fixtures};

use crate::{bytes_as, open, read};

#[test]
fn a_binary_file_in_its_own_format_keeps_its_bytes() {
    for fixture in ["records", "arrays", "datasets", "normalizers"].map(fixtures).concat() {
        if fixture.path.is_file()
            && fixture.format() != "csv"
            && fixture.report["refused"].is_null()
        {
            let document = read(fixture.bytes());
            assert_eq!(
                bytes_as(&document, document.format()).unwrap(),
                fixture.bytes(),
                "{fixture}"
            );
        }
    }
}

#[test]
fn an_array_passes_through_every_format_unchanged() {
    let formats = [
        Format::Npy,
        Format::Nd4jText,
        Format::Npz,
        Format::Json,
        Format::Safetensors,
        Format::Aeron,
        Format::Base64,
        Format::BinarySerde,
        Format::Kryo,
        Format::Nd4j,
    ];
    for path in [
        "arrays/permuted.binary-serde",
        "arrays/float64.java",
        "arrays/int64.json",
        "arrays/scalar.java",
    ] {
        let original = open(Release::M2_1, path);
        let last = formats.into_iter().fold(open(Release::M2_1, path), |document, format| {
            read(bytes_as(&document, format).unwrap())
        });
        assert!(original.diff(&last, Tolerance::EXACT).unwrap().is_equal(), "{path}");
    }
}

#[test]
fn named_tensors_convert_back_into_what_they_came_from() {
    let cases = [
        ("datasets/table.bin", Format::DataSet),
        ("normalizers/standardize-float-rank4.bin", Format::Normalizer),
        ("normalizers/multi-standardize-double.bin", Format::Normalizer),
    ];
    for (path, format) in cases {
        for through in [Format::Npz, Format::Safetensors] {
            let exported = read(bytes_as(&open(Release::M2_1, path), through).unwrap());
            assert_eq!(
                bytes_as(&exported, format).unwrap(),
                fixture(Release::M2_1, path).bytes(),
                "{path}"
            );
        }
    }
    let gaps = open(Release::M2_1, "datasets/multi-gaps.bin");
    let back =
        read(bytes_as(&read(bytes_as(&gaps, Format::Npz).unwrap()), Format::MultiDataSet).unwrap());
    assert!(gaps.diff(&back, Tolerance::EXACT).unwrap().is_equal());
}

#[test]
fn a_conversion_says_what_it_loses() {
    let lost = |path: &str, options: ConvertOptions| {
        let saved = open(Release::M2_1, path)
            .convert(Output::stream(&mut Vec::new()), &options.with_format(Format::Npz))
            .unwrap();
        saved.warnings().iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")
    };
    assert_eq!(
        lost("datasets/metadata-and-names.bin", ConvertOptions::new()),
        "npz has no place for the label names; npz has no place for the example metadata"
    );
    assert!(
        lost("normalizers/min-max-float-rank2.bin", ConvertOptions::new()).contains("-0.3,1.1")
    );
    assert_eq!(
        lost("arrays/int16.json", ConvertOptions::new().with_dtype(DType::I8)),
        "array: casting int16 to int8 replaced 4 values out of its range"
    );
    assert_eq!(lost("arrays/int16.json", ConvertOptions::new().with_dtype(DType::F32)), "");
}

#[test]
fn a_format_that_cannot_hold_the_data_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let for_old =
        ConvertOptions::new().with_write_options(WriteOptions::new().with_release(Release::V0_9_1));
    let cases = [
        ("arrays/fortran.json", "out.csv", ConvertOptions::new()),
        ("arrays/int64.json", "out.bin", for_old),
        ("datasets/table.bin", "out.npy", ConvertOptions::new()),
    ];
    for (path, name, options) in cases {
        assert_eq!(
            open(Release::M2_1, path)
                .convert(Output::path(folder.path().join(name)), &options)
                .unwrap_err()
                .code(),
            Code::Unsupported,
            "{path}"
        );
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn a_further_gz_compresses_and_a_file_is_replaced_only_on_request() {
    let folder = tempfile::tempdir().unwrap();
    let original = open(Release::M2_1, "datasets/masked.bin");
    let path = folder.path().join("OUT.NPZ.GZ");
    original.convert(Output::path(&path), &ConvertOptions::new()).unwrap();
    assert!(fs::read(&path).unwrap().starts_with(&[0x1F, 0x8B]));
    assert!(original.diff(&Document::open(&path).unwrap(), Tolerance::EXACT).unwrap().is_equal());
    assert_eq!(
        original.convert(Output::path(&path), &ConvertOptions::new()).unwrap_err().code(),
        Code::Exists
    );
    original.convert(Output::path(&path).replacing(), &ConvertOptions::new()).unwrap();
}

#[test]
fn a_failed_checksum_stops_every_conversion() {
    let mut bytes = fixture(Release::M2_1, "models/adam.zip").bytes();
    let last_directory_entry = bytes.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    bytes[last_directory_entry + 16] ^= 1;
    assert_eq!(bytes_as(&read(&bytes), Format::Model).unwrap_err().code(), Code::Checksum);
    assert!(bytes_as(&read(&bytes), Format::Npz).is_ok(), "the damage is in the updater");
}

#[test]
fn word_vectors_are_copied_unless_reading_mends_them() {
    let lenient = OpenOptions::new().with_vectors(LoadOptions::new().with_leniency());
    let rewritten = |text: &str| {
        let document = Document::read_with(text.as_bytes(), &lenient).unwrap();
        String::from_utf8(bytes_as(&document, document.format()).unwrap()).unwrap()
    };

    let sound = "2 2\nday 1.50 2.5\nnight 3.5 4.5\n";
    assert_eq!(rewritten(sound), sound);
    for flawed in
        ["3 2\nday 1.50 2.5\nnight 3.5 4.5\n", "3 2\nday 1.50 2.5\nnight 3.5 4.5\nday 0 0\n"]
    {
        let text = rewritten(flawed);
        assert!(text.starts_with("2 2\n") && text.lines().count() == 3, "{text}");
    }
}

#[test]
fn a_folder_joins_in_order_whatever_the_size_of_its_labels() {
    // Small labels are read along with the features, and large ones in a pass of their own.
    for (count, label_width) in [(700, 2), (9, 170_000)] {
        let batch = |number: usize| {
            let value = |(row, column)| (7 * number + 3 * row + column) as f32;
            let counting = |width| Array2::from_shape_fn((1 + number % 2, width), value);
            DataSet::new(counting(3)).with_labels(counting(label_width)).unwrap()
        };
        let batches: Vec<_> = (0..count).map(batch).collect();
        let mut writer = FolderWriter::temporary(Naming::Numbered).unwrap();
        for batch in &batches {
            writer.push(batch).unwrap();
        }
        let folder = writer.finish().unwrap();

        let bytes = bytes_as(&Document::open(folder.path()).unwrap(), Format::DataSet).unwrap();
        let joined = dataset::read(bytes.as_slice()).unwrap();
        let expected = DataSet::join(&batches).unwrap();
        assert_same(count, joined.features().unwrap(), expected.features().unwrap());
        assert_same(count, joined.labels().unwrap(), expected.labels().unwrap());
    }
}
