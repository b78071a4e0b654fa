use std::fs;

use nd_core::{Code, Release, Setting};
use nd_model_io::{Configuration, ndarray::Array1};
use nd_onnx::{ExportOptions, Model, Onnx};
use nd_testkit::damage::{model_with, replaced};
use nd_testkit::{fixture, fixtures};

use crate::model;

fn contains(bytes: &[u8], part: impl AsRef<[u8]>) -> bool {
    bytes.windows(part.as_ref().len()).any(|window| window == part.as_ref())
}

#[test]
fn every_fixture_is_exported_with_the_same_bytes_each_time() {
    for fixture in [fixtures("layers"), fixtures("models")].concat() {
        let model = Model::load_with(&fixture.path, &fixture.written_by()).unwrap();
        let export = || Onnx::export(&model).unwrap_or_else(|error| panic!("{fixture}: {error}"));
        assert_eq!(export().to_bytes().unwrap(), export().to_bytes().unwrap(), "{fixture}");
    }
}

#[test]
fn all_layers_that_cannot_be_expressed_are_named_at_once() {
    let zip = model_with("layers/dense.zip", "configuration.json", |json| {
        let json =
            replaced(json, "org.nd4j.linalg.activations.impl.ActivationTanH", "com.example.Wave");
        replaced(&json, "org.deeplearning4j.nn.conf.layers.OutputLayer", "com.example.Mine")
    });
    let error = Onnx::export(&Model::from_bytes(&zip).unwrap()).unwrap_err();
    assert_eq!(error.code(), Code::Unsupported);
    let text = error.to_string();
    assert!(
        text.contains("layer 0 (DenseLayer) has an activation that we cannot compute"),
        "{text}"
    );
    assert!(text.contains("Mine) is defined by Java code"), "{text}");
}

#[test]
fn a_shape_that_does_not_fit_is_shown_beside_the_right_one() {
    let options = ExportOptions::new().with_input_shape([None, Some(5)]);
    let error = Onnx::export_with(&model("layers/dense.zip"), &options).unwrap_err();
    let text = error.to_string();
    assert!(text.contains("input has the shape [?, 5] where the model takes [?, 4]"), "{text}");
}

#[test]
fn weights_that_can_be_read_in_two_ways_need_the_writer_named() {
    let unclear = fixtures("layers").into_iter().filter_map(|fixture| {
        Onnx::export(&Model::load(&fixture.path).unwrap()).err().map(|error| (fixture, error))
    });
    let unclear: Vec<_> = unclear.collect();
    assert!(!unclear.is_empty());
    for (fixture, error) in unclear {
        assert!(
            error.code() == Code::Ambiguous && error.hints()[0].setting() == Setting::WrittenBy,
            "{fixture}: {error}"
        );
    }
}

#[test]
fn the_normalizer_is_part_of_the_graph_or_its_absence_is_told() {
    let with = Onnx::export(&model("models/with-normalizer.zip")).unwrap();
    assert!(with.warnings().is_empty() && contains(&with.to_bytes().unwrap(), "normalizer_shift"));

    let options = ExportOptions::new().without_normalizer();
    let without = Onnx::export_with(&model("models/with-normalizer.zip"), &options).unwrap();
    assert!(
        without.warnings().is_empty()
            && !contains(&without.to_bytes().unwrap(), "normalizer_shift")
    );

    let bare = Onnx::export(&model("layers/dense.zip")).unwrap();
    assert!(bare.warnings()[0].message().contains("inputs are taken as they are"));
}

#[test]
fn external_weights_lie_beside_the_graph() {
    let json = String::from_utf8(
        nd_testkit::entries(&fixture(Release::LATEST, "layers/dense.zip").bytes()).remove(0).1,
    )
    .unwrap();
    let wide: Configuration = json.replace("\"nin\" : 4", "\"nin\" : 400").parse().unwrap();
    let model = Model::new(wide, Array1::from_elem(400 * 3 + 3 + 8, 0.5_f32)).unwrap();
    let onnx = Onnx::export_with(&model, &ExportOptions::new().with_external_data()).unwrap();

    let folder = tempfile::tempdir().unwrap();
    onnx.save(folder.path().join("m.onnx")).unwrap();
    assert_eq!(
        fs::read(folder.path().join("m.onnx.data")).unwrap(),
        0.5_f32.to_le_bytes().repeat(1200)
    );
    let graph = fs::read(folder.path().join("m.onnx")).unwrap();
    assert!(graph.len() < 1200 && contains(&graph, "m.onnx.data"));
    assert_eq!(onnx.to_bytes().unwrap_err().code(), Code::Unsupported);
}
