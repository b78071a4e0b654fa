//! What a configuration says, and how a broken one is refused.

use nd_core::Code;
use nd_model_io::ndarray::Array1;
use nd_model_io::{Configuration, ErrorKind, Model, NetworkKind, Release};
use nd_testkit::fixture;
use serde_json::{Value, json};

use crate::{all_models, model, reworded};

fn agrees(derived: Option<&[Option<usize>]>, real: &[usize]) -> bool {
    let Some(derived) = derived else { return true };
    let mut sides = derived.iter().zip(real);
    derived.len() == real.len()
        && sides.all(|(derived, real)| derived.is_none_or(|side| side == *real))
}

#[test]
fn the_release_and_the_derived_shapes_agree_with_what_dl4j_ran() {
    for fixture in all_models() {
        let model = Model::load(&fixture.path).unwrap();
        let configuration = model.configuration();
        assert!(
            configuration.written_by().contains(fixture.release),
            "{fixture}: {}",
            configuration.written_by()
        );
        for (input, (_, array)) in configuration.inputs().zip(fixture.part("inputs")) {
            assert!(
                agrees(input.shape(), array.shape()),
                "{fixture}: {input:?} against {:?}",
                array.shape()
            );
        }
        for (name, (_, array)) in configuration.outputs().iter().zip(fixture.part("computed")) {
            let derived =
                configuration.layers().find(|layer| layer.name() == name).unwrap().output_shape();
            assert!(
                agrees(derived, array.shape())
                    && (derived.is_some() || fixture.name == "no-parameters.zip"),
                "{fixture}: {derived:?} against {:?}",
                array.shape()
            );
        }
    }
}

#[test]
fn both_dialects_describe_the_same_layers() {
    let describe = |release| {
        let model = model(release, "layers/convolution-flat-input.zip");
        let layers = model.configuration().layers().map(|layer| {
            format!(
                "{} {:?} {:?} {:?}",
                layer.type_name(),
                layer.activation(),
                layer.preprocessor(),
                layer.output_shape().unwrap()
            )
        });
        layers.collect::<Vec<_>>()
    };
    assert_eq!(
        describe(Release::M2_1)[1],
        "SubsamplingLayer None None [None, Some(2), Some(1), Some(2)]"
    );
    assert_eq!(describe(Release::V0_7_2), describe(Release::M2_1));
}

#[test]
fn wrappers_and_counters_are_shown() {
    let frozen = model(Release::V0_9_1, "models/adam-frozen.zip");
    let layers: Vec<_> = frozen
        .configuration()
        .layers()
        .map(|layer| (layer.type_name(), layer.is_frozen(), layer.updater()))
        .collect();
    assert_eq!(
        layers[..2],
        [
            ("FrozenLayer(DenseLayer)".into(), true, None),
            ("DenseLayer".into(), false, Some("Adam"))
        ]
    );
    assert_eq!(frozen.configuration().kind(), NetworkKind::MultiLayerNetwork);
    assert_eq!(frozen.configuration().iteration(), Some(3));
}

#[test]
fn broken_graphs_and_layers_say_where() {
    let cases = [
        (
            "layers/graph.zip",
            "\"deep\" : [ \"from_left\" ]",
            "\"deep\" : [ \"nowhere\" ]",
            "vertex deep refers to \"nowhere\", which is no input and no vertex",
        ),
        (
            "layers/graph.zip",
            "\"deep\" : [ \"from_left\" ]",
            "\"deep\" : [ \"sum\" ]",
            "vertex out_b lies on or behind a cycle",
        ),
        (
            "layers/dense.zip",
            "\"nout\" : 3",
            "\"nout\" : -3",
            "layer 0: nout should be a size, but is -3",
        ),
    ];
    for release in [Release::V0_9_1, Release::M2_1] {
        for (path, from, to, message) in cases {
            let error = Model::from_bytes(&reworded(release, path, from, to)).unwrap_err();
            assert_eq!(error.code(), Code::Configuration, "{error}");
            assert!(error.message().starts_with(message), "{error}");
        }
    }
}

#[test]
fn other_json_is_refused() {
    let kind = |text: &str| text.parse::<Configuration>().unwrap_err().kind();
    assert_eq!(
        ["{}", "[]", r#"{"confs": []}"#, r#"{"confs": [{"nIn": 4}]}"#].map(kind),
        [ErrorKind::Malformed, ErrorKind::Malformed, ErrorKind::Malformed, ErrorKind::Unsupported]
    );
}

#[test]
fn differences_name_the_layer_and_the_setting() {
    let original = Configuration::load(fixture(Release::M2_1, "layers/dense.zip").path).unwrap();
    let changed: Configuration = original
        .json()
        .replace("ActivationTanH", "ActivationReLU")
        .replace("\"iterationCount\" : 0", "\"iterationCount\" : 5")
        .parse()
        .unwrap();
    assert_eq!(
        original.differences(&changed),
        ["layer 0: activationFn is ActivationTanH against ActivationReLU"]
    );
    let longer = Configuration::load(fixture(Release::M2_1, "layers/batch-norm.zip").path).unwrap();
    assert_eq!(
        original.differences(&longer),
        ["layer 1 is OutputLayer against BatchNormalization", "layer 2 is only in the second"]
    );
}

/// Why a fixture's configuration is refused once it is changed.
fn refusal(path: &str, change: impl FnOnce(&mut Value)) -> String {
    let text = model(Release::M2_1, path).configuration().json().into_owned();
    let mut json = serde_json::from_str(&text).unwrap();
    change(&mut json);
    json.to_string().parse::<Configuration>().unwrap_err().message().to_owned()
}

#[test]
fn a_stored_order_cannot_move_a_vertex_behind_its_consumers() {
    let message = refusal("layers/graph.zip", |json| {
        json["topologicalOrderStr"].as_array_mut().unwrap().push("from_left".into());
    });
    assert_eq!(message, "topologicalOrderStr has a name twice");
}

#[test]
fn a_layer_with_weights_is_no_preprocessor() {
    let message = refusal("layers/dense.zip", |json| {
        json["inputPreProcessors"]["0"] = json["confs"][0]["layer"].clone();
    });
    assert_eq!(message, "layer 0: DenseLayer has parameters, so it is no preprocessor");
}

#[test]
fn a_shape_cannot_have_more_axes_than_an_array() {
    let message = refusal("layers/dense.zip", |json| {
        json["inputPreProcessors"]["0"] = json!({
        "@class": "org.deeplearning4j.preprocessors.PermutePreprocessor",
        "permutationIndices": (0..33).collect::<Vec<_>>(),
        });
    });
    assert!(message.contains("permutationIndices has 33 axes"), "{message}");
}

/// What validation has against a network of one layer, which has so many parameters.
fn fault_of(class: &str, mut layer: Value, parameter_count: usize) -> String {
    layer["@class"] = format!("org.deeplearning4j.nn.conf.layers.{class}").into();
    let configuration = json!({ "confs": [{ "layer": layer }] }).to_string().parse().unwrap();
    let model = Model::new(configuration, Array1::<f32>::zeros(parameter_count)).unwrap();

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.zip");
    model.save(&path).unwrap();

    let report = Model::validate(&path);
    assert!(!report.is_valid());
    report.issues()[0].message().to_owned()
}

#[test]
fn an_input_without_features_is_invalid() {
    let fault = fault_of("DenseLayer", json!({ "nin": 0, "nout": 3 }), 3);
    assert!(fault.ends_with("its input would be empty, with the shape [?, 0]"), "{fault}");
}

#[test]
fn faulty_settings_are_invalid_where_no_shape_is_known() {
    let fault = fault_of("GlobalPoolingLayer", json!({ "poolingType": "PNORM", "pnorm": 0 }), 0);
    assert!(fault.ends_with("pnorm should be above 0, but is 0"), "{fault}");
}
