//! Describing, taking apart, packing and editing models.

use nd_files::nd_core::ndarray;
use nd_files::nd_serde::npz;
use serde_json::{Value, json};

use crate::Sandbox;

#[test]
fn a_model_is_described_for_people_and_for_programs() {
    let sandbox = Sandbox::with(&["models/adam.zip", "models/with-normalizer.zip"]);
    let text = sandbox.ok("inspect adam.zip");
    assert!(
        text.contains("normalizer  none in this file")
            && text
                .contains("  0      DenseLayer   input   tanh        [N, 3]     15  W[4,3] b[3]\n"),
        "{text}"
    );
    let described = sandbox.json("inspect adam.zip");
    assert_eq!(
        [&described["parameters"], &described["updater"], &described["normalizer"]],
        [&json!(23), &json!({ "types": ["Adam"] }), &Value::Null]
    );
    assert_eq!(described["layers"][1]["type"], "OutputLayer");
    assert_eq!(sandbox.json("inspect with-normalizer.zip")["normalizer"]["kind"], "standardize");

    sandbox.write("bare", sandbox.ok("inspect adam.zip --config"));
    assert_eq!(sandbox.json("inspect bare")["layers"], described["layers"]);
}

#[test]
fn a_model_is_taken_apart_and_packed_again() {
    let sandbox = Sandbox::with(&["models/adam-graph.zip"]);
    sandbox.ok("convert adam-graph.zip configuration.json");
    for weights in ["all.npz", "all.safetensors"] {
        sandbox.ok(&format!("convert adam-graph.zip {weights} --updater"));
        sandbox.ok(&format!(
            "model pack packed.zip --config configuration.json --weights {weights} --force"
        ));
        sandbox.ok("diff adam-graph.zip packed.zip --updater");
    }
    sandbox.ok("convert adam-graph.zip some.npz --tensor deep_*");
    assert!(
        sandbox
            .run("model pack wrong.zip --config configuration.json --weights some.npz", 1)
            .1
            .contains("some.npz: from_left_W is missing")
    );
}

#[test]
fn an_edit_changes_only_what_it_is_asked_to() {
    let sandbox =
        Sandbox::with(&["models/adam.zip", "layers/dense.zip", "models/with-normalizer.zip"]);
    sandbox.ok("convert dense.zip bias.npz --tensor 1_b");
    sandbox
        .ok("model edit adam.zip edited.zip --weights bias.npz --normalizer with-normalizer.zip");
    sandbox.ok("diff edited.zip dense.zip --tensor 1_b");
    sandbox.ok("diff edited.zip adam.zip --updater --tensor 0_* --tensor 1_b/*");

    sandbox.ok("model edit edited.zip edited.zip --strip-updater --dtype float64 --force");
    let described = sandbox.json("inspect edited.zip");
    assert_eq!(
        (&described["entries"], &described["tensors"][0]["dtype"]),
        (&json!(["configuration.json", "coefficients.bin", "normalizer.bin"]), &json!("float64"))
    );
    assert!(
        sandbox
            .run("diff adam.zip dense.zip", 1)
            .0
            .contains("layer 0: iupdater is Adam against Sgd")
    );
}

#[test]
fn names_from_a_file_reach_neither_the_terminal_nor_mermaid_raw() {
    let sandbox = Sandbox::with(&["layers/graph.zip"]);
    sandbox.write(
        "evil",
        sandbox
            .ok("inspect graph.zip --config")
            .replace("\"deep\"", r#""\u001b[2J\u009b\"]; click""#),
    );
    for arguments in ["inspect evil", "inspect evil --json", "inspect evil --graph"] {
        assert!(!sandbox.ok(arguments).contains(['\u{1B}', '\u{9B}']), "{arguments}");
    }
    let graph = sandbox.ok("inspect evil --graph");
    assert!(
        graph.starts_with("flowchart TD\n  n0([\"left<br>[N, 4]\"])")
            && graph.contains("#27;[2J#155;#34;]#59; click"),
        "{graph}"
    );
}

#[test]
fn learning_rates_and_schedules_are_shown() {
    let sandbox = Sandbox::with(&["models/sgd.zip"]);
    let mut json: Value = serde_json::from_str(&sandbox.ok("inspect sgd.zip --config")).unwrap();
    json["iterationCount"] = 25.into();
    json["confs"][0]["layer"]["iupdater"]["learningRateSchedule"] = json!({
        "@class": "org.nd4j.linalg.schedule.StepSchedule",
        "scheduleType": "ITERATION", "initialValue": 0.5, "decayRate": 0.5, "step": 10,
    });
    json["confs"][0]["layer"]["regularization"] = json!([{
        "@class": "org.nd4j.linalg.learning.regularization.L2Regularization",
        "l2": { "@class": "org.nd4j.linalg.schedule.FixedSchedule", "value": 0.25 },
    }]);
    sandbox.write("scheduled.json", json.to_string());

    let text = sandbox.ok("inspect scheduled.json");
    assert!(text.contains("learning rate 0.125 (StepSchedule by iteration: "), "{text}");
    assert!(text.contains("l2 0.25, in layer 0"), "{text}");

    let training = &sandbox.json("inspect scheduled.json")["layers"][0]["training"];
    assert_eq!(training["weights"]["learning_rate"]["value"], 0.125);
    assert_eq!(training["weights"]["regularization"]["l2"]["value"], 0.25);
    assert_eq!(training["biases"]["regularization"], json!({}));
}

#[test]
fn the_parts_of_a_model_come_out_as_they_go_in() {
    let sandbox = Sandbox::with(&["models/adam.zip", "models/with-normalizer.zip"]);
    sandbox.ok("convert adam.zip configuration.json");
    sandbox.ok("convert adam.zip flat.npy --part weights");
    sandbox.ok("convert adam.zip state.bin --part updater");
    assert_eq!(sandbox.json("inspect flat.npy")["tensors"][0]["shape"], json!([23]));

    let pack =
        "model pack new.zip --config configuration.json --weights flat.npy --updater state.bin";
    assert_eq!(sandbox.run(pack, 0).1, "");
    sandbox.ok("diff adam.zip new.zip --updater");

    sandbox.ok("convert with-normalizer.zip statistics.npz --part normalizer");
    assert_eq!(sandbox.json("inspect statistics.npz")["tensors"][0]["name"], "features_mean");
}

#[test]
fn doubtful_weights_are_pointed_out() {
    let sandbox = Sandbox::with(&["models/adam.zip"]);
    let edit_with = |arrays: &[(&str, f32)], status| {
        let biases = arrays.iter().map(|&(name, value)| (name, ndarray::arr1(&[value; 3])));
        let biases: Vec<_> = biases.collect();
        let views = biases.iter().map(|(name, values)| (name, values));
        npz::save(sandbox.path("weights.npz"), views).unwrap();
        sandbox.run("model edit adam.zip new.zip --weights weights.npz --force", status).1
    };

    assert!(edit_with(&[("0_b", f32::NAN)], 0).contains("NaN or infinity in 3 values of 0_b"));
    assert!(edit_with(&[], 0).contains("warning: weights.npz: this file holds no arrays"));
    assert!(edit_with(&[("0_B", 1.0)], 1).contains("no 0_B; it has 0_b, 0_W, 1_W, 1_b"));
}

#[test]
fn a_models_normalizer_writes_the_format_that_is_named() {
    let sandbox = Sandbox::with(&["models/with-normalizer.zip"]);
    sandbox.write("raw.csv", "1,2,3,4\n5,6,7,8\n");
    sandbox.ok("normalizer apply with-normalizer.zip raw.csv by-extension.npy");
    sandbox.ok("normalizer apply with-normalizer.zip raw.csv named.csv --to npy");
    assert_eq!(sandbox.read("named.csv"), sandbox.read("by-extension.npy"));
}

#[test]
fn packing_a_bare_configuration_does_not_advise_packing() {
    let sandbox = Sandbox::with(&["models/adam.zip"]);
    sandbox.ok("convert adam.zip configuration.json");
    assert!(sandbox.run("inspect configuration.json", 0).1.contains("`nd model pack`"));

    let pack = "model pack new.zip --config configuration.json --weights adam.zip";
    assert_eq!(sandbox.run(pack, 0).1, "");
}

#[test]
fn a_model_that_does_not_fit_into_one_array_points_to_its_flat_vector() {
    let sandbox = Sandbox::with(&["models/adam.zip", "datasets/table.bin"]);
    let (_, error) = sandbox.run("convert adam.zip flat.npy", 3);
    assert!(error.contains("--part weights") && error.contains("--tensor 0_W"), "{error}");
    assert!(!sandbox.run("convert table.bin flat.npy", 3).1.contains("--part"));
}

#[test]
fn an_export_names_the_entries_that_it_leaves_out() {
    let sandbox = Sandbox::with(&["models/with-normalizer.zip"]);
    let (_, messages) = sandbox.run("convert with-normalizer.zip model.onnx", 0);
    assert!(messages.contains("onnx has no place for the entry objects/labels"), "{messages}");
    assert!(!messages.contains("normalizer.bin"), "{messages}");
}
