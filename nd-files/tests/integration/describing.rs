//! Recognising files, and what a document says of itself.

use nd_files::nd_serde::ndarray::array;
use nd_files::nd_serde::{dataset, npy};
use nd_files::{
    DescribeOptions, Document, ErrorKind, Format, Kind, OpenOptions, Release, Tolerance,
};
use nd_testkit::damage::model_with;
use nd_testkit::{assert_same, fixture, fixtures};

use crate::{open, read};

#[test]
fn the_content_decides_the_format_of_every_fixture() {
    let all =
        ["records", "arrays", "datasets", "normalizers", "layers", "models"].map(fixtures).concat();
    for fixture in all.iter().filter(|fixture| fixture.report["refused"].is_null()) {
        let document = if fixture.path.is_dir() {
            Document::open(&fixture.path)
        } else {
            Document::read(fixture.bytes().as_slice())
        };
        let document = document.unwrap_or_else(|error| panic!("{fixture}: {error}"));
        // These are also the bytes of a data set that has only features.
        let expected = if fixture.name == "float32.kryo" { "dataset" } else { fixture.format() };
        assert_eq!(document.format().name(), expected, "{fixture}");
        assert!(
            document.written_by().is_none_or(|range| range.contains(fixture.release)),
            "{fixture}: {:?}",
            document.written_by()
        );
        assert_eq!(
            document.arrays().map(Result::unwrap).count(),
            fixture.tensors().len(),
            "{fixture}"
        );
    }
}

#[test]
fn data_sets_and_folders_have_their_tensors_by_name() {
    for fixture in fixtures("datasets") {
        let document = Document::open(&fixture.path).unwrap();
        for ((name, array), (expected_name, expected)) in
            document.arrays().map(Result::unwrap).zip(fixture.tensors())
        {
            assert_eq!(name, expected_name);
            assert_same(format!("{fixture} {name}"), &array, &expected);
        }
    }
    assert_eq!(open(Release::M2_1, "datasets/pairs").kind(), Kind::DataSetFolder);
}

#[test]
fn a_selection_takes_names_and_patterns() {
    let path = fixture(Release::M2_1, "models/adam.zip").path;
    let document = Document::open_with(
        &path,
        &OpenOptions::new().with_updater().with_tensors(["1_b", "*_W/*"]),
    )
    .unwrap();
    assert_eq!(
        document.tensors().iter().map(|tensor| tensor.name()).collect::<Vec<_>>(),
        ["1_b", "0_W/m", "0_W/v", "1_W/m", "1_W/v"]
    );
    let model = nd_files::nd_model_io::Model::load(&path).unwrap();
    assert_same(
        "a late tensor",
        &document.arrays().next().unwrap().unwrap().1,
        model.param("1_b").unwrap(),
    );
    assert_eq!(
        Document::open_with(&path, &OpenOptions::new().with_tensors(["2_b"])).unwrap_err().kind(),
        ErrorKind::Argument
    );
}

#[test]
fn statistics_cover_the_finite_values_and_count_the_rest() {
    let of = |array: nd_files::Array| {
        let mut bytes = Vec::new();
        npy::write(&mut bytes, &array).unwrap();
        read(bytes).statistics().unwrap().remove(0)
    };
    let mixed = of(array![0.0, 2.0, 2.0, 4.0, f64::NAN, f64::INFINITY].into());
    assert_eq!(
        (mixed.range(), mixed.mean(), mixed.std()),
        (Some((0.0, 4.0)), Some(2.0), Some(2_f64.sqrt()))
    );
    assert_eq!((mixed.nans(), mixed.infinities(), mixed.zeros()), (1, 1, 1));
    assert_eq!([0, 8, 15].map(|bin| mixed.histogram()[bin]), [1, 2, 1]);
    assert_eq!(of(array![f64::MAX, f64::MIN].into()).std(), Some(f64::MAX));
    assert_eq!(of(array![f32::NAN].into()).mean(), None);
}

#[test]
fn a_diff_pairs_tensors_across_formats_and_layouts() {
    let fortran = open(Release::M2_1, "arrays/fortran.binary-serde");
    let json = open(Release::M2_1, "arrays/fortran.json");
    assert!(fortran.diff(&json, Tolerance::EXACT).unwrap().is_equal());

    let diff = read("1,2\n3,4\n").diff(&read("1;2\n3,5;4\n"), Tolerance::EXACT).unwrap();
    let comparison = diff.tensors()[0].comparison().unwrap();
    assert_eq!(
        (diff.is_equal(), comparison.max_abs_diff(), comparison.worst().unwrap().index()),
        (false, 0.5, &[1, 0][..])
    );

    let diff = open(Release::M2_1, "datasets/table.bin")
        .diff(&open(Release::M2_1, "datasets/masked.bin"), Tolerance::EXACT)
        .unwrap();
    let shown = diff
        .tensors()
        .iter()
        .map(|tensor| (tensor.name(), tensor.left().is_some(), tensor.comparison().is_some()));
    assert!(shown.eq([
        ("features", true, false),
        ("labels", true, false),
        ("features_mask", false, false),
        ("labels_mask", false, false)
    ]));
}

#[test]
fn data_sets_that_follow_their_lengths_are_joined() {
    let bytes = fixture(Release::V0_9_1, "datasets/table.bin").bytes();
    let document = read([&(bytes.len() as u32).to_be_bytes(), &*bytes].concat().repeat(2));
    assert_eq!((document.batch_count(), document.tensors()[0].shape()), (Some(2), &[8, 3][..]));
    assert_eq!(
        dataset::read(crate::bytes_as(&document, Format::DataSet).unwrap().as_slice())
            .unwrap()
            .len(),
        8
    );
}

#[test]
fn prose_and_noise_are_of_no_known_format() {
    for text in [
        &b""[..],
        b"Dear reader,\nthis is page 1\nof a letter.\n",
        b"\x00\x01\x02\x03 4,5",
        b"{\"a\": 1}",
    ] {
        assert_eq!(
            Document::read(text).unwrap_err().code().name(),
            "unknown-format",
            "{}",
            text.escape_ascii()
        );
    }
}

#[test]
fn json_behind_a_comment_or_a_fence_is_called_that() {
    let cases = [
        ("// the network\n{\n  \"confs\": [1, 2],\n  \"seed\": 3\n}\n", "a comment"),
        ("/* the\n array */ [1, 2, 3]", "a comment"),
        (
            "```json\r\n{\r\n  \"shape\": [1, 2],\r\n  \"data\": [3, 4]\r\n}\r\n```\r\n",
            "a Markdown fence",
        ),
        ("```\n[[1, 2],\n [3, 4]]\n```\n", "a Markdown fence"),
    ];
    for (text, preface) in cases {
        let error = Document::read(text.as_bytes()).unwrap_err();
        assert!(error.message().contains(&format!("JSON behind {preface}")), "{text}: {error}");
    }
    assert_eq!(read("# sizes\n[mm],[kg]\n1,2\n").format(), Format::Csv);
}

#[test]
fn a_description_has_its_findings_and_leaves_the_document_alone() {
    let with_nan = |bytes: &[u8]| [&bytes[..bytes.len() - 4], &f32::NAN.to_be_bytes()].concat();
    let document = read(model_with("models/adam.zip", "coefficients.bin", with_nan));
    let json = serde_json::json!(document.describe(&DescribeOptions::new()).unwrap());

    assert_eq!(json["layers"][1]["type"], "OutputLayer");
    assert_eq!(json["warnings"], serde_json::json!(["NaN or infinity in 1 value of 1_b"]));
    assert_eq!(document.warnings(), []);
}
