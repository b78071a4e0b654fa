//! Every format that holds one array.

use nd_serde::ndarray::{Array2, arr0, array};
use nd_serde::{Array, ArrayView, DType, ErrorKind, Order, Release, Result, Saved, WriteOptions};
use nd_serde::{aeron, base64, binary_serde, csv, java, json, kryo, nd4j, nd4j_text, npy};
use nd_testkit::views::{samples, seeded};
use nd_testkit::{assert_close, assert_same, counting, fixture, fixtures};
use proptest::proptest;

fn read(format: &str, bytes: &[u8]) -> Result<Array> {
    match format {
        "nd4j" => nd4j::read(bytes),
        "nd4j-text" => nd4j_text::read(bytes),
        "binary-serde" => binary_serde::read(bytes),
        "aeron" => aeron::read(bytes),
        "kryo" => kryo::read(bytes),
        "base64" => base64::read(bytes),
        "json" | "json-base64" => json::read(bytes),
        "java" => java::read(bytes),
        "npy" => npy::read(bytes),
        "csv" => csv::read(bytes),
        _ => panic!("{format}"),
    }
}

fn write(
    format: &str,
    bytes: &mut Vec<u8>,
    array: ArrayView<'_>,
    release: Option<Release>,
) -> Result<Saved> {
    let options = &WriteOptions::new().with_release(release);
    match format {
        "nd4j-text" => nd4j_text::write_with(bytes, array, options),
        "binary-serde" => binary_serde::write_with(bytes, array, options),
        "aeron" => aeron::write_with(bytes, array, options),
        "kryo" => kryo::write_with(bytes, array, options),
        "base64" => base64::write_with(bytes, array, options),
        "json" => json::write_with(bytes, array, options),
        "json-base64" => json::base64::write_with(bytes, array, options),
        "npy" => npy::write_with(bytes, array, options),
        _ => panic!("{format}"),
    }
}

#[test]
fn every_fixture_has_the_values_that_dl4j_reported() {
    for fixture in fixtures("arrays") {
        let outcome = read(fixture.format(), &fixture.bytes());
        if let Some(word) = fixture.report["refused"].as_str() {
            let Err(error) = outcome else { panic!("{fixture} was not refused") };
            assert_eq!(error.kind(), ErrorKind::Unsupported, "{fixture}");
            assert!(error.message().contains(word), "{fixture}");
            continue;
        }

        let array = outcome.unwrap_or_else(|error| panic!("{fixture}: {error}"));
        let (_, reported) = fixture.tensors().remove(0);
        let expected = match fixture.name.split_once('.').unwrap() {
            // DL4J prints these as signed.
            ("uint64", "nd4j-text") => array![[0_i64, 1, 1], [100, -2, -1]].into(),
            // This form has no type, and DL4J prints -0 as 0.
            (_, "nd4j-text") => {
                assert_close(&fixture, &array, &reported, 0.0);
                continue;
            }
            (_, "json-list") => {
                reported.into_cast(DType::F64).unwrap().reshape(&[8], Order::C).unwrap()
            }
            (_, "json-buffer" | "csv") => reported.into_cast(DType::F64).unwrap(),
            _ => reported,
        };
        assert_same(&fixture, &array, &expected);
    }
}

#[test]
fn a_new_array_has_the_bytes_that_dl4j_writes() {
    let cases = [
        (
            Release::M2_1,
            "float32.base64 float32.json-base64 int64.json float64.json bool.json scalar.json empty.json int8.binary-serde",
        ),
        (
            Release::M2_1,
            "fortran.nd4j-text column.nd4j-text scalar.nd4j-text empty.nd4j-text int32.nd4j-text bool.nd4j-text",
        ),
        (Release::Beta7, "float32.kryo float16.binary-serde permuted.binary-serde"),
        (Release::Beta3, "float64.binary-serde fortran.binary-serde float32.base64"),
        (Release::V0_9_1, "float64.binary-serde fortran.binary-serde float32.json-base64"),
    ];
    for (release, names) in cases {
        for name in names.split(' ') {
            assert_written_like(release, name);
        }
    }
}

fn assert_written_like(release: Release, name: &str) {
    let fixture = fixture(release, &format!("arrays/{name}"));
    let (_, format) = name.split_once('.').unwrap();
    let array = if name == "fortran.nd4j-text" {
        counting(DType::F32, &[2, 3, 2], Order::F)
    } else {
        read(format, &fixture.bytes()).unwrap()
    };

    let mut ours = Vec::new();
    write(format, &mut ours, array.view(), Some(release)).unwrap();
    // Java gives the smallest double one digit more than it needs.
    let theirs = fixture.bytes().escape_ascii().to_string().replace("4.9E-324", "5.0E-324");
    assert_eq!(ours.escape_ascii().to_string(), theirs, "{fixture}");
}

fn assert_comes_back_or_is_refused(format: &str, view: &ArrayView<'_>) {
    let mut bytes = Vec::new();
    if let Err(error) = write(format, &mut bytes, view.clone(), None) {
        let may_refuse = match format {
            "binary-serde" | "aeron" => view.is_empty(),
            "json" => matches!(view.dtype(), DType::BF16 | DType::U16 | DType::U32 | DType::U64),
            _ => false,
        };
        assert!(may_refuse && bytes.is_empty(), "{format}: {error}");
        assert_eq!(error.kind(), ErrorKind::Unsupported, "{format}: {error}");
        return;
    }

    let array = read(format, &bytes).unwrap();
    let changes_type = format == "nd4j-text" || (format == "npy" && view.dtype() == DType::BF16);
    if changes_type {
        assert_close(format, &array, view, 0.0);
    } else {
        assert_same(format, &array, view);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_view_comes_back_or_is_refused(sample in samples()) {
        let formats =
            ["nd4j-text", "binary-serde", "aeron", "kryo", "base64", "json", "json-base64", "npy"];
        for format in formats {
            assert_comes_back_or_is_refused(format, &sample.view());
        }
    }
}

#[test]
fn a_scalar_an_empty_array_and_one_element_stay_distinct() {
    for array in [
        Array::from(arr0(7.0)),
        array![7.0].into(),
        array![[7.0]].into(),
        Array2::<f64>::zeros((0, 1)).into(),
    ] {
        for format in ["nd4j-text", "kryo", "base64", "json", "json-base64", "npy"] {
            let mut bytes = Vec::new();
            write(format, &mut bytes, array.view(), None).unwrap();
            assert_same(format, &read(format, &bytes).unwrap(), &array);
        }
    }
}

#[test]
fn a_cut_file_is_never_an_array() {
    let names = [
        "fortran.binary-serde",
        "float32.aeron",
        "gzip-float32.nd4j",
        "float32.npy",
        "fortran.java",
        "fortran.json",
        "float32.base64",
        "fortran.nd4j-text",
    ];
    for fixture in names.map(|name| fixture(Release::M2_1, &format!("arrays/{name}"))) {
        let bytes = fixture.bytes();
        let needed = match fixture.format() {
            "base64" => bytes.len() - 3,
            "nd4j-text" => bytes.len() - 1,
            _ => bytes.len(),
        };
        for len in 0..needed {
            assert_eq!(
                read(fixture.format(), &bytes[..len]).map_err(|error| error.kind()),
                Err(ErrorKind::Malformed),
                "{fixture} cut to {len}"
            );
        }
    }
}

#[test]
fn text_needs_every_value_and_no_more() {
    let text = |data: &str| {
        let header = "\"filefrom\": \"dl4j\",\r\n\"ordering\": \"c\",\r\n\"shape\":\t[1, 2],";
        let file = format!("\u{FEFF}{{\r\n{header}\r\n\"data\":\r\n{data}\r\n}}");
        nd4j_text::read(file.as_bytes())
    };
    assert_same("lower case", &text("[[1e-3,2.5E+2]]").unwrap(), &array![[0.001, 250.0]]);
    assert_same(
        "decimal commas",
        &text("[[1,500000000000000000E0, -2,500000000000000000E-1]]").unwrap(),
        &array![[1.5, -0.25]],
    );
    assert_close(
        "another charset",
        &text("[[NaN, -?]]").unwrap(),
        &array![[f64::NAN, f64::NEG_INFINITY]],
        0.0,
    );
    assert_eq!(
        text("[[1]]").unwrap_err().to_string(),
        "line 7: the shape [1, 2] needs 2 values, but the text has 1"
    );
    assert_eq!(
        text("[[1, 2, 3]]").unwrap_err().to_string(),
        "line 7: the shape [1, 2] needs 2 values, but the text has 3"
    );
    assert_eq!(text("[[1, x]]").unwrap_err().to_string(), "line 6: \"x\" is no number");
}

#[test]
fn json_values_must_fit_their_type_and_shape() {
    let message = |text: &str| json::read(text.as_bytes()).unwrap_err().message().to_owned();
    assert_eq!(
        message(r#"{"dataType":"UBYTE","shape":[2],"data":[1,300]}"#),
        "value 1 of the data is no uint8"
    );
    assert!(
        message(r#"{"dataType":"UINT16","shape":[2],"data":[]}"#)
            .contains("DL4J leaves out the values")
    );
}

#[test]
fn serde_adapters_serve_a_users_struct() {
    #[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
    struct Message {
        #[serde(with = "json")]
        text: Array2<f32>,
        #[serde(with = "json::base64")]
        packed: Array,
    }
    let message = Message { text: array![[0.1, f32::INFINITY]], packed: array![u64::MAX].into() };
    let text = serde_json::to_string(&message).unwrap();
    assert!(text.starts_with(r#"{"text":{"dataType":"FLOAT","shape":[1,2],"data":[0.1,"Infinity"]},"packed":{"array":"ABBN"#), "{text}");
    assert_eq!(serde_json::from_str::<Message>(&text).unwrap(), message);
}

#[test]
fn a_typed_json_type_may_have_any_case() {
    let array = json::read(&br#"{"dataType": "Float", "shape": [1], "data": [2]}"#[..]).unwrap();
    assert_eq!(array.dtype(), nd_core::DType::F32);
}

#[test]
fn text_with_exponents_and_decimal_commas_is_read() {
    let text = r#"{"filefrom": "dl4j", "ordering": "c", "shape": [2, 2], "data":
        [[1,500000000000000000E0,2,250000000000000000E1],
         [-3,500000000000000000E-1,4,750000000000000000E0]]}"#;
    let expected = nd_serde::ndarray::array![[1.5, 22.5], [-0.35, 4.75]];
    assert_eq!(nd_serde::nd4j_text::read(text.as_bytes()).unwrap(), expected.into());
}
