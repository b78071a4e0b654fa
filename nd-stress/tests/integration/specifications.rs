//! Corners of other people's formats. The verdicts are those of NumPy, safetensors, gzip and Java.

use nd_core::{Code, DType};
use nd_files::nd_model_io::Model;
use nd_files::nd_onnx::Onnx;
use nd_files::nd_serde::npy;
use nd_files::validate_stream;
use nd_testkit::damage::model_with;

use crate::{gzip, latest};

fn is_valid(file: &[u8]) -> bool {
    validate_stream(file).is_valid()
}

#[test]
fn an_npy_header_is_any_python_dictionary_of_the_three_keys() {
    let read = |header: &str| {
        let file =
            [b"\x93NUMPY\x01\0", &[header.len() as u8, 0][..], header.as_bytes(), &[0; 8]].concat();
        npy::read(file.as_slice()).map(|array| array.dtype()).ok()
    };
    for (descr, dtype) in [
        ("<f", DType::F32),
        ("d", DType::F64),
        ("?", DType::Bool),
        ("B", DType::U8),
        ("int16", DType::I16),
    ] {
        assert_eq!(
            read(&format!("{{'descr':'{descr}','fortran_order':False,'shape':(1,)}}")),
            Some(dtype)
        );
    }
    assert!(read("{u'shape':(1L,),\tu'descr':u'<f4',\nu'fortran_order':False\t}").is_some());
    assert!(read("{'descr':'<f4','fortran_order':False,'shape':(1)}").is_none());
    assert!(read("{'descr':'<f4','fortran_order':False,'shape':(1,),'more':1}").is_none());
}

#[test]
fn safetensors_has_only_text_as_metadata_and_nothing_after_its_data() {
    let file = |metadata: &str, len: usize| {
        let header = format!(
            r#"{{"__metadata__":{metadata},"a":{{"dtype":"F32","shape":[1],"data_offsets":[0,4]}}}}"#
        );
        [&(header.len() as u64).to_le_bytes()[..], header.as_bytes(), &vec![0; len]].concat()
    };
    assert!(is_valid(&file(r#"{"k":"v"}"#, 4)) && is_valid(&file("null", 4)));
    assert!(!is_valid(&file(r#"{"k":1}"#, 4)) && !is_valid(&file("null", 5)));
}

#[test]
fn a_gzip_may_have_several_members_and_end_in_zeros() {
    let array = latest("arrays/float32.npy");
    let members = [gzip(&array[..50]), gzip(&[]), gzip(&array[50..])].concat();
    assert!(is_valid(&[&members[..], &[0; 100]].concat()));
    assert!(!is_valid(&[&members[..], b"something else"].concat()));
}

#[test]
fn a_java_stream_may_start_with_a_reset() {
    let stream = latest("arrays/float32.java");
    assert!(is_valid(&[&stream[..4], &[0x79], &stream[4..]].concat()));
}

#[test]
fn onnx_has_no_nameless_output() {
    let nameless = |json: &[u8]| String::from_utf8_lossy(json).replace("\"out_a\"", "\"\"").into();
    let model = Model::from_bytes(&model_with("layers/graph.zip", "configuration.json", nameless));
    assert_eq!(Onnx::export(&model.unwrap()).unwrap_err().code(), Code::Unsupported);
}
