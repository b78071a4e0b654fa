use nd_testkit::damage::{model_with, replaced};

use crate::Sandbox;

#[test]
fn a_model_becomes_onnx_or_no_file_at_all() {
    let sandbox = Sandbox::with(&["layers/dense.zip"]);
    let (_, notes) = sandbox.run("convert dense.zip dense.onnx --input-shape ?,4", 0);
    assert!(notes.contains("inputs are taken as they are"), "{notes}");
    assert!(sandbox.run("inspect dense.onnx", 0).0.contains("input float32 [batch, 4]"));

    let custom = |json: &[u8]| {
        replaced(json, "org.deeplearning4j.nn.conf.layers.OutputLayer", "com.example.Mine")
    };
    sandbox.write("custom.zip", model_with("layers/dense.zip", "configuration.json", custom));
    assert!(sandbox.run("convert custom.zip custom.onnx", 3).1.contains("Mine"));
    assert!(!sandbox.path("custom.onnx").exists());
}

#[cfg(not(feature = "predict"))]
#[test]
fn a_build_without_the_engine_says_how_to_get_it() {
    assert!(
        Sandbox::with(&[]).run("predict model.zip data.csv", 3).1.contains("--features predict")
    );
}

#[cfg(feature = "predict")]
#[test]
fn a_table_is_predicted_to_the_terminal_or_to_a_file() {
    let sandbox = Sandbox::with(&["layers/dense.zip"]);
    sandbox.write("data.csv", "a,b,c,d,kind\n1,2,3,4,x\n0,0,1,0.5,y\n");
    let printed = sandbox.ok("predict dense.zip data.csv --columns 0-3");
    let sums =
        printed.lines().map(|row| row.split(',').map(|cell| cell.parse::<f32>().unwrap()).sum());
    let sums: Vec<f32> = sums.collect();
    assert!(sums.len() == 2 && sums.iter().all(|sum| (sum - 1.0).abs() < 1e-6), "{printed}");

    sandbox.ok("predict dense.zip data.csv --columns 0-3 --output out.npz");
    assert_eq!(sandbox.json("inspect out.npz")["tensors"][0]["name"], "output_0");
    let (_, refusal) = sandbox.run("predict dense.zip data.csv --columns 0-2", 1);
    assert!(
        refusal.contains("data.csv") && refusal.contains("[2, 3] where the model takes [?, 4]"),
        "{refusal}"
    );
}

#[cfg(feature = "predict")]
#[test]
fn an_input_that_cannot_be_predicted_gets_advice() {
    use nd_files::nd_serde::ndarray::ArrayD;
    use nd_files::nd_serde::{npy, npz};

    let sandbox = Sandbox::with(&["layers/dense.zip", "layers/lstm.zip"]);
    let zeros = |shape: &[usize]| ArrayD::<f32>::zeros(shape);
    sandbox.write("labelled.csv", "1,2,3,4,0\n");
    npy::save(sandbox.path("row.npy"), &zeros(&[5])).unwrap();
    npy::save(sandbox.path("steps.npy"), &zeros(&[2, 17, 3])).unwrap();
    npz::save(sandbox.path("both.npz"), [("X", &zeros(&[1, 4])), ("y", &zeros(&[1]))]).unwrap();
    for (arguments, advice) in [
        ("dense.zip labelled.csv", "--columns"),
        ("dense.zip row.npy", "counts the examples"),
        ("dense.zip both.npz", "--tensor"),
        ("lstm.zip labelled.csv", "such as an npy"),
        ("lstm.zip steps.npy", "[batch, features, time]"),
    ] {
        let (_, refusal) = sandbox.run(&format!("predict {arguments}"), 1);
        assert!(refusal.contains(advice), "{refusal}");
    }
    assert_eq!(sandbox.ok("predict dense.zip both.npz --tensor X").lines().count(), 1);
}

#[cfg(feature = "predict")]
#[test]
fn a_pipe_gets_each_answer_before_it_sends_the_next_row() {
    use std::io::{BufRead, BufReader, Write};
    use std::process::Stdio;

    let sandbox = Sandbox::with(&["layers/dense.zip"]);
    let rows = ["1,2,3,4\n", "0,0,1,0.5\n", "9,8,7,6\n"];
    sandbox.write("data.csv", rows.concat());
    let expected = sandbox.ok("predict dense.zip data.csv --threads 1 --batch-size 2");

    let mut command = sandbox.command("predict dense.zip -");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    let mut questions = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap());
    let mut printed = String::new();
    for row in rows {
        questions.write_all(row.as_bytes()).unwrap();
        answers.read_line(&mut printed).unwrap();
    }
    drop(questions);

    assert!(child.wait().unwrap().success());
    assert_eq!(printed, expected);
}

#[cfg(feature = "predict")]
#[test]
fn an_error_in_the_last_batch_leaves_no_output() {
    let sandbox = Sandbox::with(&["layers/embedding.zip"]);
    sandbox.write("indices.csv", "0\n1\n2\n1\n1000\n");
    let (_, refusal) =
        sandbox.run("predict embedding.zip indices.csv --batch-size 2 -o out.csv", 1);
    assert!(refusal.contains("indices.csv") && refusal.contains("1000"), "{refusal}");
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 2);
}

#[cfg(feature = "predict")]
#[test]
fn an_output_that_would_be_refused_is_so_before_the_model_is_read() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("taken.npy", "");
    for (output, cause) in [("taken.npy", "--force"), ("out.xyz", "--to")] {
        let done = sandbox.command(&format!("predict none.zip none.csv -o {output}")).output();
        let refusal = String::from_utf8(done.unwrap().stderr).unwrap();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

/// Up to 0.9.1, flattening ignores the sides that it states.
#[cfg(feature = "predict")]
#[test]
fn an_image_of_other_sides_is_predicted_with_a_warning() {
    use nd_files::nd_serde::ndarray::Array4;
    use nd_files::nd_serde::npy;

    let sandbox = Sandbox::with(&[]);
    sandbox.write(
        "old.zip",
        nd_testkit::fixture(nd_files::Release::V0_9_1, "layers/dense.zip").bytes(),
    );
    let mut json: serde_json::Value =
        serde_json::from_str(&sandbox.ok("inspect old.zip --config")).unwrap();
    json["inputPreProcessors"]["0"] = serde_json::json!({ "cnnToFeedForward": { "inputHeight": 2, "inputWidth": 2, "numChannels": 1 } });
    sandbox.write("flat.json", json.to_string());
    sandbox.ok("model pack flat.zip --config flat.json --weights old.zip");
    for (shape, is_odd) in [([1, 1, 2, 2], false), ([1, 1, 4, 1], true)] {
        npy::save(sandbox.path("image.npy"), &Array4::<f32>::zeros(shape)).unwrap();
        let (_, notes) = sandbox.run("predict flat.zip image.npy", 0);
        assert_eq!(notes.contains("built for 2 along axis 2"), is_odd, "{notes}");
    }
}

#[test]
fn a_variance_that_dl4j_would_take_for_a_logarithm_is_warned_of() {
    let sandbox = Sandbox::with(&["layers/batch-norm-variance.zip"]);
    let stored = sandbox.ok("inspect batch-norm-variance.zip --config");
    let mut json: serde_json::Value = serde_json::from_str(&stored).unwrap();
    for conf in json["confs"].as_array_mut().unwrap() {
        conf["variables"] = serde_json::json!([]);
    }
    sandbox.write("before-init.json", json.to_string());
    sandbox.ok("model pack packed.zip --config before-init.json --weights batch-norm-variance.zip");
    sandbox.ok("convert packed.zip mended.zip --release 1.0.0-M2.1");

    for (model, is_misread) in [("batch-norm-variance", false), ("packed", true), ("mended", false)]
    {
        let report = sandbox.ok(&format!("validate {model}.zip"));
        assert_eq!(report.contains("log10stdev"), is_misread, "{model}: {report}");
    }
}
