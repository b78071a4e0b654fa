//! `nd evaluate`, and the answers of `nd predict` that people can read.

use expect_test::expect;
use serde_json::{Value, json};

use crate::Sandbox;

/// `echo.zip` predicts its three features.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::with(&["scores/ties-and-unclear-labels.zip"]);
    sandbox.write("echo.zip", sandbox.read("ties-and-unclear-labels.zip"));
    sandbox.write("names.txt", "\u{FEFF}dog\r\nsea lion\r\nhen\r\n");
    sandbox.write("rows.csv", "0.7,0.2,0.1\n0.1,0.3,0.6\n");
    sandbox
}

#[test]
fn a_classifier_is_scored_for_people_and_for_programs() {
    let sandbox = sandbox();
    sandbox.write("test.csv", "a,b,c,kind\n1,0,0,dog\n0,1,0,dog\n0,1,0,sea lion\n0,1,0,hen\n");
    let command = "evaluate echo.zip test.csv --label-column kind --labels names.txt";
    expect![[r"
        classification on 4 examples
          accuracy   0.5000  2 of 4 right
          precision  0.6667  mean of 2 of the 3 classes
          recall     0.5000  mean of the 3 classes
          F1         0.5833  mean of 2 of the 3 classes

        classes
          class     count  precision  recall      F1
          dog           2     1.0000  0.5000  0.6667
          sea lion      1     0.3333  1.0000  0.5000
          hen           1          -  0.0000       -

        confusion: rows are the true classes, columns the predicted
                    dog  sea lion  hen
          dog         1         1    0
          sea lion    0         1    0
          hen         0         1    0
    "]]
    .assert_eq(&sandbox.ok(command));

    let scores = &sandbox.json(command)["outputs"][0];
    assert_eq!(scores["accuracy"], 0.5);
    assert_eq!(scores["confusion"], json!([[1, 1, 0], [0, 1, 0], [0, 1, 0]]));
}

#[test]
fn a_flag_overrides_the_loss() {
    let sandbox = sandbox();
    sandbox.write("test.csv", "1,0,0,1,0,0\n0,1,0,0,0,1\n");
    let command = "evaluate echo.zip test.csv --label-column 3-5";
    assert_eq!(sandbox.json(command)["outputs"][0]["accuracy"], 0.5);
    let scores = sandbox.json(&format!("{command} --task regression"));
    assert_eq!(scores["outputs"][0]["mse"], json!([0.0, 0.5, 0.5]));
}

#[test]
fn data_without_labels_is_told_what_it_lacks() {
    let sandbox = sandbox();
    let (printed, refusal) = sandbox.run("evaluate echo.zip rows.csv --json", 2);
    assert!(refusal.contains("--label-column"), "{refusal}");
    assert_eq!(serde_json::from_str::<Value>(&printed).unwrap()["code"], "argument");

    sandbox.ok("convert rows.csv rows.npy");
    assert!(sandbox.run("evaluate echo.zip rows.npy", 1).1.contains("labelled data"));
}

#[test]
fn the_best_classes_are_printed_by_name() {
    let sandbox = sandbox();
    assert_eq!(sandbox.ok("predict echo.zip rows.csv"), "0.7,0.2,0.1\n0.1,0.3,0.6\n");
    assert_eq!(
        sandbox.ok("predict echo.zip rows.csv --top 1"),
        "0  class 0 0.7000\n1  class 2 0.6000\n"
    );
    assert_eq!(
        sandbox.ok("predict echo.zip rows.csv --top 2 --labels names.txt -o all.npy"),
        "0  dog      0.7000  sea lion 0.2000\n1  hen      0.6000  sea lion 0.3000\n"
    );
    assert!(sandbox.path("all.npy").exists());

    let last_line = |arguments| sandbox.ok(arguments).lines().last().unwrap().to_owned();
    assert_eq!(
        last_line("predict echo.zip rows.csv --labels names.txt --json"),
        r#"{"example":1,"top":[{"class":2,"name":"hen","probability":0.6}]}"#
    );
    assert_eq!(
        last_line("predict echo.zip rows.csv --json"),
        r#"{"example":1,"output_0":[0.1,0.3,0.6]}"#
    );
}

#[test]
fn a_sequence_gets_a_line_for_each_step_and_a_picture_none() {
    let sandbox = Sandbox::with(&[
        "scores/channels-last-steps.zip",
        "scores/channels-last-steps.bin",
        "scores/pixels.zip",
        "scores/pixels.bin",
    ]);
    let printed = sandbox.ok("predict channels-last-steps.zip channels-last-steps.bin --top 9");
    assert_eq!(printed.lines().count(), 12 * 5);
    assert!(printed.lines().all(|line| line.matches("class").count() == 3), "{printed}");
    assert!(sandbox.run("predict pixels.zip pixels.bin --top 1", 3).1.contains("[3, 2, 4]"));
}

#[test]
fn steps_that_only_pad_a_sequence_get_no_line() {
    let sandbox = Sandbox::with(&["scores/steps.zip"]);
    sandbox.write("long.csv", "1,2\n3,4\n5,6\n");
    sandbox.write("short.csv", "1,2\n");
    sandbox.write("mask.csv", "0,1,1\n");
    let steps = |inputs: &str| {
        let printed = sandbox.ok(&format!("predict steps.zip {inputs} --top 1 --json"));
        let step = |line| serde_json::from_str::<Value>(line).unwrap()["step"].take();
        printed.lines().map(step).collect::<Vec<_>>()
    };
    assert_eq!(steps("short.csv long.csv"), [0, 0, 1, 2]);
    assert_eq!(steps("long.csv --mask mask.csv"), [1, 2]);
}

#[test]
fn a_normalizer_beside_a_model_does_what_one_within_it_does() {
    let sandbox =
        Sandbox::with(&["scores/standardized-labels.zip", "scores/standardized-labels.bin"]);
    sandbox.ok("convert standardized-labels.zip scaler.bin --part normalizer");
    sandbox.ok("model edit standardized-labels.zip bare.zip --strip-normalizer");

    for command in ["predict", "evaluate"] {
        let run = |model: &str| sandbox.ok(&format!("{command} {model} standardized-labels.bin"));
        assert_eq!(run("bare.zip --normalizer scaler.bin"), run("standardized-labels.zip"));
        assert_ne!(run("bare.zip"), run("standardized-labels.zip"));
    }

    sandbox.ok("convert standardized-labels.zip within.onnx");
    sandbox.ok("convert bare.zip beside.onnx --normalizer scaler.bin");
    assert_eq!(sandbox.read("beside.onnx"), sandbox.read("within.onnx"));
    sandbox.ok("convert bare.zip joined.zip --normalizer scaler.bin");
    sandbox.ok("diff joined.zip standardized-labels.zip");
}

#[test]
fn the_name_of_a_column_of_zeros_and_ones_is_no_class() {
    use nd_files::nd_serde::dataset;

    let sandbox = Sandbox::with(&["scores/one-sigmoid.zip", "scores/one-sigmoid.bin"]);
    let data = dataset::load(sandbox.path("one-sigmoid.bin")).unwrap();
    dataset::save(sandbox.path("named.bin"), &data.with_label_names(["is_spam"])).unwrap();

    let scores = |data| sandbox.json(&format!("evaluate one-sigmoid.zip {data}"));
    assert_eq!(scores("named.bin"), scores("one-sigmoid.bin"));
}
