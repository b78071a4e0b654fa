use std::fs;

use nd_testkit::{exported, exports_folder};

use crate::Sandbox;

#[test]
fn a_graph_becomes_a_model_with_a_normalizer_for_an_older_release() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("in.onnx", fs::read(exported("classifier").path).unwrap());
    sandbox.write("data.csv", "1,2,3,4\n2,4,6,8\n");
    sandbox.ok("normalizer fit data.csv --kind standardize --output scale.bin");

    let convert = "convert in.onnx out.zip --normalizer scale.bin --release 1.0.0-beta7";
    let (_, notes) = sandbox.run(convert, 0);
    assert!(notes.contains("differ from the graph's by at most"), "{notes}");
    let description = sandbox.ok("inspect out.zip");
    assert!(description.contains("standardize") && description.contains("beta7"), "{description}");
    sandbox.ok("validate out.zip");
}

#[test]
fn a_graph_that_is_refused_leaves_no_file() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("in.onnx", fs::read(exports_folder().join("refused.onnx")).unwrap());
    sandbox.ok("validate in.onnx");
    assert!(sandbox.run("convert in.onnx out.zip", 3).1.contains("(GRU)"));
    assert!(!sandbox.path("out.zip").exists());
}
