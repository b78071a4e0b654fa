//! What `inspect` says beyond names and shapes.

use std::fs;

use nd_files::Release;
use nd_files::nd_model_io::Model;
use nd_files::ndarray::Array1;
use nd_testkit::fixture;
use serde_json::{Value, json};

use crate::Sandbox;

/// Adds `diverged.zip`, whose last weight is NaN.
fn with_diverged_model() -> Sandbox {
    let sandbox = Sandbox::with(&["models/adam.zip"]);
    let mut model = Model::load(sandbox.path("adam.zip")).unwrap();
    let mut weights = Array1::<f32>::ones(model.coefficients().len());
    *weights.last_mut().unwrap() = f32::NAN;
    model.set_coefficients(&weights).unwrap();
    model.save(sandbox.path("diverged.zip")).unwrap();
    sandbox
}

#[test]
fn weights_that_are_not_finite_get_a_warning() {
    let sandbox = with_diverged_model();
    sandbox.write("words", "a 1 inf\nb NaN 2\n");
    for (file, warning) in [("diverged.zip", "in 1 value of 1_b"), ("words", "in 2 values")] {
        for flags in ["", " --stats"] {
            let (_, errors) = sandbox.run(&format!("inspect {file}{flags}"), 0);
            assert!(errors.contains(&format!("NaN or infinity {warning}")), "{errors}");
        }
    }
    assert_eq!(sandbox.json("inspect adam.zip")["warnings"], json!([]));
}

#[test]
fn a_folder_gets_one_line_for_each_file() {
    let sandbox = with_diverged_model();
    sandbox.write("paper", "%PDF-1.7");
    let (text, _) = sandbox.run("inspect .", 1);

    let lines: Vec<_> = text.lines().collect();
    let parameters = sandbox.json("inspect adam.zip")["parameters"].to_string();
    assert_eq!(lines.len(), 6, "{text}");
    assert!(lines[1].contains("model") && lines[1].matches("[N, ").count() == 2, "{text}");
    assert!(lines[1].ends_with(&parameters), "{text}");
    assert!(lines[2].ends_with("1: non-finite"), "{text}");
    assert!(lines[3].ends_with("other: a PDF document"), "{text}");
    assert_eq!(lines[5], "3 in all: 2 model, 1 of another kind; 1 warning: 1 non-finite");
    assert_eq!(sandbox.run("inspect . --json", 1).0.lines().count(), 3);
}

#[test]
fn a_file_of_another_kind_is_not_called_invalid() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("paper", "%PDF-1.7");
    let (text, _) = sandbox.run("validate .", 1);
    assert!(text.contains("another kind of file (a PDF document)"), "{text}");
    assert!(!text.contains("invalid"), "{text}");
    assert!(sandbox.run("validate paper --json", 1).0.contains(r#""valid":false"#));
    assert!(sandbox.run("validate paper --as model", 1).0.contains("invalid"));
}

#[test]
fn batches_are_counted_by_their_shapes() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("table", "x,y\n1,2\n3,4\n5,6\n7,8\n9,0\n");
    sandbox.ok("dataset pack table batches --label-column y --batch-size 2");
    assert_eq!(fs::read_dir(sandbox.path("batches")).unwrap().count(), 3);

    let text = sandbox.ok("inspect batches");
    assert!(text.contains("2 of features [2, 1], labels [2, 1]"), "{text}");
    assert!(text.contains("1 of features [1, 1], labels [1, 1]"), "{text}");
    assert_eq!(sandbox.json("inspect batches")["examples"], 5);
}

#[test]
fn vectors_are_said_to_have_unit_length_or_not() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("unit", "a 0.6 0.8\nb 0.7071 0.7071\npadding 0 0\n");
    sandbox.write("raw", "a 0.6 0.8\nb 3 4\n");
    assert_eq!(sandbox.json("inspect unit")["unit_length"], true);
    assert!(sandbox.ok("inspect raw").contains("no: from 1 to 5"));
}

#[test]
fn help_is_wrapped_to_the_terminal() {
    let help = Sandbox::with(&[]).command("diff --help").env("COLUMNS", "60").output().unwrap();
    let help = String::from_utf8(help.stdout).unwrap();
    assert_eq!(help.lines().find(|line| line.trim_end().len() > 60), None);
}

#[test]
fn the_strings_of_a_graph_are_shown() {
    let sandbox = Sandbox::with(&["samediff/strings.fb"]);
    let variables = sandbox.json("inspect strings.fb")["variables"].clone();
    let first =
        variables.as_array().unwrap().iter().find_map(|variable| variable["strings"][0].as_str());
    assert!(sandbox.ok("inspect strings.fb").contains(&format!("= {:?}", first.unwrap())));
}

/// In the text, in the JSON, and in the line of its folder.
fn assert_warns(sandbox: &Sandbox, file: &str, code: &str, message: &str) {
    let (_, messages) = sandbox.run(&format!("inspect {file}"), 0);
    assert!(messages.contains(message), "{messages}");
    let warnings = sandbox.json(&format!("inspect {file}"))["warnings"].to_string();
    assert!(warnings.contains(message), "{warnings}");

    let triage = sandbox.ok("inspect .");
    let line = triage.lines().find(|line| line.contains(file)).unwrap();
    assert!(line.contains(code), "{triage}");
}

#[test]
fn a_model_that_later_releases_compute_otherwise_gets_a_warning() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("old.zip", fixture(Release::Beta3, "layers/convolution-1d.zip").bytes());
    assert_warns(&sandbox, "old.zip", "compatibility", "--release 1.0.0-M2.1 converts it");
}

#[test]
fn a_model_whose_sizes_do_not_fit_gets_a_warning() {
    let sandbox = Sandbox::with(&["models/adam.zip"]);
    let mut network: Value =
        serde_json::from_str(&sandbox.ok("inspect adam.zip --config")).unwrap();
    network["confs"][1]["layer"]["nin"] = 5.into();
    sandbox.write("misfit.json", network.to_string());

    let report: Value =
        serde_json::from_str(&sandbox.run("validate misfit.json --json", 1).0).unwrap();
    let fault = &report["issues"][0];
    assert_eq!(fault["severity"], "error");
    assert_warns(
        &sandbox,
        "misfit.json",
        fault["code"].as_str().unwrap(),
        fault["message"].as_str().unwrap(),
    );
}

#[test]
fn a_graph_says_whether_its_order_was_inferred() {
    let sandbox = Sandbox::with(&["layers/graph.zip", "layers/dense.zip"]);
    sandbox.write("old.zip", fixture(Release::V0_9_1, "layers/graph.zip").bytes());
    assert_eq!(sandbox.json("inspect old.zip")["order_inferred"], true);
    assert_eq!(sandbox.json("inspect graph.zip")["order_inferred"], false);
    assert_eq!(sandbox.json("inspect dense.zip").get("order_inferred"), None);
}
