//! Tables that each hold one sequence.

use nd_files::ArrayView;
use nd_files::nd_serde::dataset::{self, DataSet};
use nd_files::ndarray::{ArrayD, array};

use crate::Sandbox;

fn values(array: Option<ArrayView<'_>>) -> ArrayD<f32> {
    array.unwrap().typed::<f32>().unwrap().to_owned()
}

/// Two runs, saved in two ways, of which the longer comes second only if 10 follows 9.
fn with_runs() -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("runs/run-9.csv", "x,y,state\n1,2,up\n");
    sandbox
        .write("runs/run-10.CSV", "\u{FEFF}Run 10\r\n\r\nX;Y;State\r\n3;4,5;up\r\n5;6,0;down\r\n");
    sandbox
}

fn packed(sandbox: &Sandbox, arguments: &str) -> DataSet {
    sandbox.ok(&format!("dataset pack {arguments} out.bin --force"));
    dataset::load(sandbox.path("out.bin")).unwrap()
}

#[test]
fn a_folder_of_tables_is_padded_and_masked() {
    let data = packed(&with_runs(), "runs --label-column state --one-hot");
    let features = array![[[1., 0.], [2., 0.]], [[3., 5.], [4.5, 6.]]];
    let labels = array![[[0., 0.], [1., 0.]], [[0., 1.], [1., 0.]]];
    let mask = array![[1., 0.], [1., 1.]].into_dyn();

    assert_eq!(data.label_names(), ["down", "up"]);
    assert_eq!(values(data.features()), features.into_dyn());
    assert_eq!(values(data.labels()), labels.into_dyn());
    assert_eq!(values(data.features_mask()), mask);
    assert_eq!(values(data.labels_mask()), mask);
}

#[test]
fn the_channels_may_come_last_and_the_label_from_the_last_row() {
    let data =
        packed(&with_runs(), "runs --label-column y --columns x --channels-last --last-label");
    assert_eq!(values(data.features()), array![[[1.], [0.]], [[3.], [5.]]].into_dyn());
    assert_eq!(values(data.labels()), array![[2.], [6.]].into_dyn());
    assert!(data.labels_mask().is_none());
}

#[test]
fn one_table_is_a_sequence_only_on_request() {
    let sandbox = with_runs();
    let arguments = "runs/run-10.CSV --label-column state --one-hot";
    assert_eq!(packed(&sandbox, arguments).features().unwrap().shape(), [2, 2]);

    let data = packed(&sandbox, &format!("{arguments} --sequences"));
    assert_eq!(data.features().unwrap().shape(), [1, 2, 2]);
    assert!(data.features_mask().is_none());
}

#[test]
fn subfolders_are_the_classes_of_sequences() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("moves/walk/1.csv", "1\n2\n");
    sandbox.write("moves/run/1.txt", "3\n");
    sandbox.write("moves/README", "Recorded on a treadmill.\n");

    let data = packed(&sandbox, "moves");
    assert_eq!(data.label_names(), ["run", "walk"]);
    assert_eq!(values(data.features()), array![[[3., 0.]], [[1., 2.]]].into_dyn());
    assert_eq!(values(data.labels()), array![[1., 0.], [0., 1.]].into_dyn());
}

#[test]
fn a_table_that_does_not_belong_is_named() {
    let faults =
        [("y,x,state\n1,2,up\n", "columns"), ("x,y,state\n1,?,up\n", "line 2"), ("", "run-11")];
    for (table, cause) in faults {
        let sandbox = with_runs();
        sandbox.write("runs/run-11.csv", table);
        let output = sandbox
            .command("dataset pack runs out.bin --label-column -1 --one-hot")
            .output()
            .unwrap();

        let error = String::from_utf8(output.stderr).unwrap();
        assert!(error.contains("run-11.csv") && error.contains(cause), "{error}");
        assert!(!output.status.success() && !sandbox.path("out.bin").exists());
    }
}

#[cfg(feature = "predict")]
#[test]
fn tables_are_run_as_the_arrays_of_their_steps() {
    use nd_files::nd_serde::npy;
    use nd_files::ndarray::s;

    let sandbox = Sandbox::with(&["layers/lstm.zip", "layers/time-last.zip"]);
    sandbox.write("runs/9.csv", "1,2,3\n");
    sandbox.write("runs/10.csv", "a;b;c\n0,5;0;1\n2;1;0,25\n");
    let steps_first = array![[[1., 2., 3.], [0., 0., 0.]], [[0.5, 0., 1.], [2., 1., 0.25]]];
    npy::save(sandbox.path("mask.npy"), &array![[1., 0.], [1., 1.]]).unwrap();

    for (model, axes) in [("lstm.zip", [0, 2, 1]), ("time-last.zip", [0, 1, 2])] {
        let batch = steps_first.view().permuted_axes(axes);
        npy::save(sandbox.path("batch.npy"), batch).unwrap();
        npy::save(sandbox.path("one.npy"), batch.slice(s![1.., .., ..])).unwrap();

        let answer = |inputs| sandbox.ok(&format!("predict {model} {inputs}"));
        assert_eq!(answer("runs"), answer("batch.npy --mask mask.npy"));
        assert_eq!(answer("runs/9.csv runs/10.csv"), answer("runs"));
        assert_eq!(answer("runs/10.csv"), answer("one.npy"));

        let table = std::fs::File::open(sandbox.path("runs/10.csv")).unwrap();
        let piped = sandbox.command(&format!("predict {model} -")).stdin(table).output().unwrap();
        assert_eq!(String::from_utf8(piped.stdout).unwrap(), answer("one.npy"));
    }

    let (_, error) = sandbox.run("predict lstm.zip runs --columns 0-1", 1);
    assert!(error.contains("3 features") && error.contains("[1, 2]"), "{error}");
}

#[cfg(feature = "predict")]
#[test]
fn tables_are_scored_as_the_data_set_that_they_pack_into() {
    let models = ["layers/graves-lstm.zip", "layers/time-last.zip", "layers/last-time-step.zip"];
    let sandbox = Sandbox::with(&models);
    sandbox.write("runs/0/a.csv", "1,2,3,0\n");
    sandbox.write("runs/1/a.csv", "0.5,0,1,1\n2,1,0.25,0\n-3,1,-2,1\n");
    let confusion = |arguments: &str| {
        let scores = sandbox.json(&format!("evaluate {arguments} --task classification"));
        serde_json::from_value::<[[u64; 2]; 2]>(scores["outputs"][0]["confusion"].clone()).unwrap()
    };
    let true_counts = |confusion: [[u64; 2]; 2]| confusion.map(|row| row[0] + row[1]);

    for (model, layout, counts) in [
        ("graves-lstm.zip", "--sequences", [2, 2]),
        ("time-last.zip", "--channels-last", [2, 2]),
        ("last-time-step.zip", "--last-label", [1, 1]),
    ] {
        packed(&sandbox, &format!("runs --label-column 3 --one-hot {layout}"));
        let of_tables = confusion(&format!("{model} runs --label-column 3"));
        assert_eq!(of_tables, confusion(&format!("{model} out.bin")), "{model}");
        assert_eq!(true_counts(of_tables), counts, "{model}");

        let by_folder = confusion(&format!("{model} runs --columns 0-2"));
        assert_eq!(true_counts(by_folder), [1, 1], "{model}");
    }
}

#[test]
fn batches_with_their_channels_last_are_joined_along_their_steps() {
    let sandbox = with_runs();
    let arguments = "runs --label-column state --one-hot --channels-last";
    let whole = packed(&sandbox, arguments);
    sandbox.ok(&format!("dataset pack {arguments} batches --batch-size 1"));

    let (_, warnings) = sandbox.run("convert batches joined.bin", 0);
    assert!(warnings.contains("channels last"), "{warnings}");
    let joined = dataset::load(sandbox.path("joined.bin")).unwrap();
    assert_eq!(
        values(joined.features()),
        array![[[1., 2.], [0., 0.]], [[3., 4.5], [5., 6.]]].into_dyn()
    );
    assert_eq!(values(joined.labels()), values(whole.labels()));
    assert_eq!(values(joined.features_mask()), values(whole.features_mask()));
    assert_eq!(values(joined.labels_mask()), values(whole.labels_mask()));
}
