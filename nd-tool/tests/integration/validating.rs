//! `validate`, and what becomes of damaged or unusual files.

use std::fs;

use serde_json::{Value, json};

use crate::Sandbox;

#[test]
fn the_status_and_the_json_give_the_verdict() {
    let sandbox = Sandbox::with(&["models/with-normalizer.zip", "samediff/adam.fb"]);
    sandbox.write("cut.zip", &sandbox.read("with-normalizer.zip")[..900]);
    for (arguments, status, valid, format, code) in [
        ("with-normalizer.zip", 0, json!(true), json!("model"), "java-object"),
        ("with-normalizer.zip --deny java-object", 1, json!(false), json!("model"), "java-object"),
        ("with-normalizer.zip --deny warnings", 1, json!(false), json!("model"), "java-object"),
        ("adam.fb --dtype float64,int8", 1, json!(false), json!("samediff"), "dtype"),
        ("adam.fb --as npy", 1, json!(false), json!("npy"), "unknown-format"),
        ("cut.zip", 1, json!(false), json!("model"), "truncated"),
        ("absent", 3, Value::Null, Value::Null, "io"),
    ] {
        let (text, _) = sandbox.run(&format!("validate {arguments} --json"), status);
        let report: Value = serde_json::from_str(&text).unwrap();
        assert_eq!((&report["valid"], &report["format"]), (&valid, &format), "{text}");
        assert_eq!(report["issues"][0]["code"], code, "{text}");
        assert_eq!(report["path"], arguments.split(' ').next().unwrap());
    }
    sandbox.run("validate adam.fb --deny nonsense", 2);
}

#[test]
fn a_folder_is_walked_and_counted() {
    let sandbox = Sandbox::with(&["models/adam.zip", "samediff/adam.fb"]);
    fs::create_dir(sandbox.path("more")).unwrap();
    sandbox.write("more/page.zip", "<html>Not found</html>");
    assert!(sandbox.run("validate .", 1).0.ends_with("\n3 in all: 2 valid, 1 of another kind\n"));
    assert!(
        sandbox
            .run("inspect .", 1)
            .0
            .ends_with("\n3 in all: 1 model, 1 samediff, 1 of another kind\n")
    );
    for command in ["validate", "inspect"] {
        let (lines, notes) = sandbox.run(&format!("{command} . --json"), 1);
        assert_eq!(
            lines.lines().filter(|line| serde_json::from_str::<Value>(line).is_ok()).count(),
            3
        );
        assert_eq!(lines.lines().count(), 3);
        assert!(notes.contains("3 in all"), "{notes}");
    }
}

#[test]
fn a_cut_model_is_salvaged_only_on_request() {
    let sandbox = Sandbox::with(&["models/adam.zip"]);
    let whole = sandbox.read("adam.zip");
    sandbox.write("cut.zip", &whole[..whole.len() - 280]);
    assert!(sandbox.run("convert cut.zip out.zip", 1).1.contains("--salvage"));
    assert!(
        sandbox.run("convert cut.zip out.zip --salvage", 0).1.contains("updaterState.bin: lost")
    );
    sandbox.ok("validate out.zip --deny warnings");
    sandbox.ok("diff adam.zip out.zip");

    let weights = whole.windows(16).position(|name| name == b"coefficients.bin").unwrap();
    sandbox.write("short.zip", &whole[..weights + 40]);
    assert!(
        sandbox.run("convert short.zip none.zip --salvage", 1).1.contains("the weights are lost")
    );
    assert!(!sandbox.path("none.zip").exists());
    sandbox.ok("convert short.zip configuration.json --salvage");
}

#[test]
fn samediff_is_described_and_exported() {
    let sandbox = Sandbox::with(&["samediff/adam.fb"]);
    let described = sandbox.json("inspect adam.fb");
    assert_eq!((&described["kind"], &described["losses"]), (&json!("samediff"), &json!(["loss"])));
    assert_eq!(described["placeholders"][0]["shape"], json!([null, 3]));
    sandbox.ok("convert adam.fb all.npz --updater");
    assert!(sandbox.ok("inspect all.npz").contains("w/M"));
    sandbox.ok("diff adam.fb all.npz --updater");
}

#[test]
fn a_string_in_a_model_is_shown_and_is_no_java_object() {
    let sandbox = Sandbox::with(&["streams/string-entry.zip"]);
    sandbox.ok("validate string-entry.zip --deny java-object");
    assert!(sandbox.ok("inspect string-entry.zip").contains("objects/schema: sepal,petal"));
    let described = sandbox.json("inspect string-entry.zip");
    assert_eq!(described["strings"], json!({ "objects/schema": "sepal,petal" }));
}
