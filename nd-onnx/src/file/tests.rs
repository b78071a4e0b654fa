//! One test for each way to refuse a file.

use std::fs;

use nd_core::ndarray::array;
use nd_core::{Array, Code, Limit, Limits, ReadOptions};
use prost::Message;

use super::OnnxFile;
use crate::proto::{self, Entry, Graph, Node, Tensor, ValueInfo};

fn node(operator: &str, inputs: &[&str], output: &str) -> Node {
    let input = inputs.iter().map(|&name| name.to_owned()).collect();
    Node { op_type: operator.into(), input, output: vec![output.into()], ..Node::default() }
}

fn weights() -> Array {
    array![1.0_f32, 2.0].into()
}

/// `y = relu(x + w)`, after an edit.
fn file(edit: impl FnOnce(&mut Graph)) -> Vec<u8> {
    let mut graph = Graph {
        node: vec![node("Add", &["x", "w"], "sum"), node("Relu", &["sum"], "y")],
        initializer: vec![Tensor::of_array("w", &weights())],
        input: vec![ValueInfo::floats("x".into(), None)],
        output: vec![ValueInfo::floats("y".into(), None)],
        ..Graph::default()
    };
    edit(&mut graph);
    let opset_import = vec![proto::OperatorSet { version: proto::OPSET }];
    proto::Model {
        ir_version: proto::IR_VERSION,
        graph: Some(graph),
        opset_import,
        ..Default::default()
    }
    .encode_to_vec()
}

#[track_caller]
fn assert_refused(edit: impl FnOnce(&mut Graph), code: Code, words: &str) {
    let error = OnnxFile::read(file(edit).as_slice()).unwrap_err();
    assert!(error.code() == code && error.message().contains(words), "{error:?}");
}

fn external(graph: &mut Graph, entries: &[(&str, &str)]) {
    let entry = |&(key, value): &(&str, &str)| Entry { key: key.into(), value: value.into() };
    for tensor in &mut graph.initializer {
        tensor.raw_data.clear();
        tensor.data_location = proto::EXTERNAL;
        tensor.external_data = entries.iter().map(entry).collect();
    }
}

#[test]
fn nodes_are_put_in_running_order() {
    let file = OnnxFile::read(file(|graph| graph.node.reverse()).as_slice()).unwrap();
    assert_eq!(file.graph.node[0].op_type, "Add");
    assert_eq!(file.constants["w"].load().unwrap(), weights());
}

#[test]
fn each_name_is_defined_once_and_before_its_use() {
    assert_refused(|graph| graph.node[0].input[0] = "y".into(), Code::Structure, "cycle");
    assert_refused(|graph| graph.initializer.clear(), Code::Structure, "reads \"w\"");
    assert_refused(|graph| graph.node[0].output[0] = "x".into(), Code::Structure, "twice");
    assert_refused(|graph| drop(graph.node.pop()), Code::Structure, "the output \"y\"");
}

#[test]
fn a_tensor_has_the_bytes_of_its_shape() {
    let with_side = |side| move |graph: &mut Graph| graph.initializer[0].dims = vec![side];
    assert_refused(with_side(1 << 40), Code::Shape, "but it has 8");
    assert_refused(with_side(1), Code::Shape, "takes 4 bytes");
    assert_refused(with_side(-2), Code::Shape, "is no shape");
}

#[test]
fn no_cut_file_is_taken_for_a_whole_one() {
    let whole = file(|_| {});
    for len in 0..whole.len() {
        assert_eq!(OnnxFile::read(&whole[..len]).unwrap_err().code(), Code::Truncated, "{len}");
    }
}

#[test]
fn graphs_nest_only_so_deep() {
    let nested = file(|graph| {
        let body = graph.clone();
        graph.node[1].set("body", body);
    });
    let options = ReadOptions::new().with_limits(Limits::default().with(Limit::Depth, 5));
    assert!(OnnxFile::read(nested.as_slice()).is_ok());
    assert_eq!(OnnxFile::read_with(nested.as_slice(), &options).unwrap_err().code(), Code::Limit);
}

#[test]
fn external_data_are_whole_and_lie_in_the_folder() {
    let outer = tempfile::tempdir().unwrap();
    let folder = outer.path().join("model");
    let data = [vec![0; 4], Tensor::of_array("w", &weights()).raw_data].concat();
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("data"), &data).unwrap();
    fs::write(outer.path().join("outside"), &data).unwrap();

    let open = |bytes: Vec<u8>| {
        fs::write(folder.join("model.onnx"), bytes).unwrap();
        OnnxFile::open(folder.join("model.onnx"))
    };
    let with = |entries: &[(&str, &str)]| open(file(|graph| external(graph, entries)));
    let refusal = |location: &str| with(&[("location", location)]).unwrap_err().to_string();

    let whole = with(&[("location", "data"), ("offset", "4")]).unwrap();
    assert_eq!(whole.constants["w"].load().unwrap(), weights());

    assert!(refusal("../outside").contains("outside the graph's folder"));
    assert!(
        refusal(outer.path().join("outside").to_str().unwrap()).contains("outside the graph's")
    );
    assert!(refusal("absent").contains("no file beside the graph"));
    assert!(refusal(".").contains("no file beside the graph"));
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../outside", folder.join("link")).unwrap();
        assert!(refusal("link").contains("outside the graph's folder"));
    }

    let beyond = with(&[("location", "data"), ("offset", "8"), ("length", "8")]);
    assert_eq!(beyond.unwrap_err().code(), Code::Truncated);
    let shared = open(file(|graph| {
        graph.initializer.push(Tensor::of_array("twin", &weights()));
        external(graph, &[("location", "data")]);
    }));
    assert!(shared.unwrap_err().message().contains("overlap"));
    assert_refused(
        |graph| external(graph, &[("location", "data")]),
        Code::Unsupported,
        "beside it",
    );
}
