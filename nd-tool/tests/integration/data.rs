//! Tables, data sets and normalizers.

use serde_json::json;

use crate::Sandbox;

fn with_table() -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("table.csv", "Pets\r\nname;age;weight;kind\r\n=Rex;1;10,5;dog\r\n\"Tom; Jr\";3;4,5;cat\r\nBo;2;7,5;dog\r\n");
    sandbox
}

#[test]
fn a_table_becomes_a_data_set_or_a_folder_of_batches() {
    let sandbox = with_table();
    let pack =
        "dataset pack table.csv OUT --label-column kind --columns age,weight --one-hot --shuffle 5";
    assert_eq!(sandbox.ok(&pack.replace("OUT", "all.bin")), "0\tcat\n1\tdog\n");
    sandbox.ok(&pack.replace("OUT", "batches --batch-size 2"));
    let folder = sandbox.json("inspect batches");
    assert_eq!(
        (&folder["kind"], &folder["batches"], &folder["label_names"]),
        (&json!("dataset-folder"), &json!(2), &json!(["cat", "dog"]))
    );
    sandbox.ok("diff all.bin batches");

    sandbox.run(&pack.replace("OUT", "batches --batch-size 3"), 3);
    sandbox.ok(&pack.replace("OUT", "batches --batch-size 3 --force"));
    assert_eq!(sandbox.json("inspect batches")["batches"], 1);
    assert!(
        sandbox
            .run("dataset pack table.csv x.bin --label-column kind --one-hot", 1)
            .1
            .contains("line 3, column 1")
    );
}

#[test]
fn applying_to_a_table_passes_the_header_and_other_columns_through() {
    let sandbox = with_table();
    sandbox
        .ok("normalizer fit table.csv --columns 1-2 --kind min-max --range -1,1 --output scaler");
    sandbox.ok("normalizer apply scaler table.csv scaled.csv --columns 1-2");
    let scaled =
        "name;age;weight;kind\n'=Rex;-1,0;1,0;dog\n\"Tom; Jr\";1,0;-1,0;cat\nBo;0,0;0,0;dog\n";
    assert_eq!(String::from_utf8(sandbox.read("scaled.csv")).unwrap(), scaled);
    sandbox.ok("normalizer apply scaler scaled.csv back.csv --columns 1-2 --revert");
    sandbox.ok("diff table.csv back.csv --columns 1-2");
    assert!(sandbox.ok("inspect scaler").contains("min-max, onto -1 to 1, features only"));

    assert!(
        sandbox
            .run("normalizer apply scaler table.csv wrong.csv --columns 1", 1)
            .1
            .contains("has 2 features, but the data has 1")
    );
    assert!(!sandbox.path("wrong.csv").exists());
}

#[test]
fn a_folder_is_fitted_and_normalized_batch_by_batch() {
    let sandbox = with_table();
    sandbox.ok("dataset pack table.csv raw --label-column weight --columns age --batch-size 2");
    sandbox.ok("normalizer fit raw --kind standardize --labels --output scaler.bin");
    sandbox.ok("normalizer apply scaler.bin raw scaled");
    for tensor in sandbox.json("inspect scaled --stats")["tensors"].as_array().unwrap() {
        assert!(
            tensor["stats"]["mean"] == 0.0
                && (tensor["stats"]["std"].as_f64().unwrap() - 1.0).abs() < 1e-6,
            "{tensor}"
        );
    }
    sandbox.ok("convert scaled predictions.npy --tensor labels");
    sandbox.ok("normalizer apply scaler.bin predictions.npy weights.out --labels --revert");
    assert_eq!(sandbox.json("inspect weights.out")["format"], "npy");
    assert_eq!(sandbox.ok("convert weights.out - --to csv"), "10.5\n4.5\n7.5\n");
}

#[test]
fn fitting_warns_of_nan_by_the_columns_name() {
    let sandbox = Sandbox::with(&["datasets/multi.bin"]);
    sandbox.write("table.csv", "a,b\n1,2\n3,nan\n");
    assert!(
        sandbox
            .run("normalizer fit table.csv --kind standardize --output n.bin", 0)
            .1
            .contains("NaN in the column b")
    );
    sandbox.ok("normalizer fit multi.bin --kind min-max --output multi.norm");
    assert_eq!(sandbox.json("inspect multi.norm")["normalizer"]["kind"], "multi-min-max");
}

#[test]
fn each_command_says_once_how_it_read_a_table() {
    let sandbox = with_table();
    let note = "note: table.csv: read 3 rows of 4 columns, delimiter semicolon, decimal comma, header on line 2, 1 line passed over (1)\n";
    for command in [
        "inspect table.csv",
        "validate table.csv",
        "convert table.csv x.npy",
        "diff table.csv x.npy",
        "dataset pack table.csv x.bin --label-column age",
        "normalizer fit table.csv --kind standardize --output scaler",
        "normalizer apply scaler table.csv scaled.csv",
    ] {
        let (_, messages) = sandbox.run(&format!("{command} --exclude-columns name,kind"), 0);
        assert_eq!(messages.matches(note).count(), 1, "{command}: {messages}");
    }
}

#[test]
fn inspect_lists_the_columns_of_a_table_with_text() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("table.csv", "name,age,weight\nRex,1,n.a.\nTom,3,4.5\n2 pets\n");
    let inspect = "inspect table.csv --skip-footer 1 --missing-markers n.a.";

    let description = sandbox.json(inspect);
    let columns = json!([
        { "name": "name", "type": "text", "missing": 0 },
        { "name": "age", "type": "integer", "missing": 0 },
        { "name": "weight", "type": "float", "missing": 1 },
    ]);
    assert_eq!(description["table"]["columns"], columns);
    assert_eq!(description["tensors"][0]["shape"], json!([2, 1]));

    let (text, messages) = sandbox.run(inspect, 0);
    assert!(text.lines().any(|line| line.split_whitespace().eq(["2", "weight", "float", "1"])));
    assert!(messages.contains(r#"missing values: "name", "weight""#), "{messages}");
}
