//! From ONNX to a model: PyTorch's exports, and our own.

use std::collections::BTreeSet;

use nd_core::{Code, Release};
use nd_onnx::nd_model_io::NetworkKind;
use nd_onnx::{Array, ImportOptions, Model, Onnx, OnnxFile, Predictor, Result};
use nd_testkit::{Fixture, assert_close, exported, exports_folder, exports_in, fixtures};

/// The fixtures that the import refuses. `docs/from-onnx.md` lists their layers.
const LOST: [&str; 13] = [
    "capsules",
    "graph-attention",
    "graph-frozen-vertex",
    "hidden-format-of-mask",
    "learned-self-attention",
    "locally-connected-1d",
    "locally-connected-2d",
    "locally-connected-2d-square",
    "mask-zero",
    "recurrent-attention",
    "self-attention",
    "without-minibatches",
    "yolo",
];

fn import(network: &str) -> Model {
    OnnxFile::open(exported(network).path).unwrap().import().unwrap().into_model()
}

/// Each layer as `name class activation`.
fn layers(model: &Model) -> Vec<String> {
    let json: serde_json::Value = model.configuration().json().parse().unwrap();
    let simple_name = |object: &serde_json::Value| {
        object["@class"].as_str().unwrap_or_default().rsplit('.').next().unwrap().to_owned()
    };
    let describe = |conf: &serde_json::Value| {
        let layer = &conf["layer"];
        let classes = [layer, &layer["underlying"], &layer["activationFn"], &layer["lossFn"]];
        let words = [layer["layerName"].as_str().unwrap().to_owned()]
            .into_iter()
            .chain(classes.map(simple_name));
        words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
    };
    json["confs"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn a_saved_model_gives_what_pytorch_did_at_other_sizes() {
    for export in exports_in(&exports_folder()) {
        let imported = OnnxFile::open(&export.path).unwrap().import().unwrap();
        let model = Model::from_bytes(&imported.model().to_bytes().unwrap()).unwrap();
        let is_chain = model.configuration().kind() == NetworkKind::MultiLayerNetwork;
        assert_eq!(is_chain, export.is_chain, "{}", export.name);

        let run = nd_serde::npz::load(&export.run).unwrap();
        let part = |start| {
            run.iter().filter(move |(name, _)| name.starts_with(start)).map(|(_, array)| array)
        };
        let outputs = Predictor::new(model).unwrap().predict(part("input")).unwrap();
        assert_eq!(outputs.len(), part("output").count());
        for (found, expected) in outputs.iter().zip(part("output")) {
            assert_close(&export.name, found, expected, 1e-5);
        }
    }
}

#[test]
fn layers_keep_their_names_and_take_in_their_activations() {
    let classifier = [
        "0 DenseLayer ActivationReLU",
        "2 BatchNormalization ActivationIdentity",
        "4 OutputLayer ActivationSoftmax LossMCXENT",
    ];
    assert_eq!(layers(&import("classifier")), classifier);

    // The exporter has written out each step of both directions.
    let text = [
        "words EmbeddingSequenceLayer ActivationIdentity",
        "lstm LastTimeStep Bidirectional",
        "head OutputLayer ActivationSoftmax LossMCXENT",
    ];
    assert_eq!(layers(&import("text")), text);
}

#[test]
fn one_message_names_every_node_that_has_no_layer() {
    let error =
        OnnxFile::open(exports_folder().join("refused.onnx")).unwrap().import().unwrap_err();
    assert_eq!(error.code(), Code::Unsupported);
    for node in [
        "\"/first/GRU\" (GRU)",
        "\"/second/GRU\" (GRU)",
        "norm2/LayerNormalization",
        "(MatMul) computes",
    ] {
        assert!(error.message().contains(node), "{error}");
    }
    assert!(!error.message().contains("linear1"), "{error}");
}

/// What the model gives after its trip, and what it gave before.
fn round_trip(fixture: &Fixture) -> Result<[Vec<Array>; 2]> {
    let model = Model::load_with(&fixture.path, &fixture.written_by())?;
    let graph = Onnx::export(&model)?.to_bytes()?;
    let file = OnnxFile::read(graph.as_slice())?;

    let inputs = fixture.part("inputs");
    let fixed_sides = inputs.iter().fold(ImportOptions::new(), |options, (_, input)| {
        let sides = input.shape()[1..].iter().copied().map(Some);
        options.with_input_shape([None].into_iter().chain(sides))
    });
    let zip = file.import().or_else(|_| file.import_with(&fixed_sides))?.model().to_bytes()?;
    let predict = |model| {
        Predictor::new(model)
            .and_then(|predictor| predictor.predict(inputs.iter().map(|(_, input)| input)))
    };
    Ok([Model::from_bytes(&zip)?, model]
        .map(|model| predict(model).unwrap_or_else(|error| panic!("{fixture}: {error}"))))
}

#[test]
fn most_fixtures_survive_the_trip_through_onnx() {
    let all = ["layers", "between-layers"].into_iter().flat_map(fixtures);
    let runnable: Vec<_> = all.filter(|fixture| fixture.report.get("computed").is_some()).collect();

    let mut lost = Vec::new();
    for fixture in &runnable {
        match round_trip(fixture) {
            Ok([after, before]) => {
                assert_eq!(after.len(), before.len(), "{fixture}");
                for (after, before) in after.iter().zip(&before) {
                    assert_close(fixture.to_string(), after, before, 1e-5);
                }
            }
            Err(error) => {
                println!("{fixture}: {error}");
                lost.push(fixture);
            }
        }
    }

    println!("{} of {} are lost", lost.len(), runnable.len());
    let names: BTreeSet<_> =
        lost.iter().map(|fixture| fixture.name.trim_end_matches(".zip")).collect();
    assert_eq!(names, LOST.into());
    assert!(100 * lost.len() <= 20 * runnable.len());
    let count_latest = |fixtures: &[&Fixture]| {
        fixtures.iter().filter(|fixture| fixture.release == Release::LATEST).count()
    };
    assert!(100 * count_latest(&lost) <= 20 * count_latest(&Vec::from_iter(&runnable)));
}
