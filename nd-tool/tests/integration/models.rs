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
