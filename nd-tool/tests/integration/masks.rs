//! `--mask`, `--layer` and the flags for a state.

use nd_files::nd_serde::ndarray::{Array2, Array3, array, s};
use nd_files::nd_serde::{npy, npz};
use nd_testkit::{assert_same, noise};

use crate::Sandbox;

/// Has `x.npy`, with two sequences of five steps.
fn with_sequences(models: &[&str]) -> (Sandbox, Array3<f32>) {
    let sandbox = Sandbox::with(models);
    let mut values = noise(1);
    let features = Array3::from_shape_simple_fn((2, 3, 5), || values.next().unwrap() as f32);
    npy::save(sandbox.path("x.npy"), &features).unwrap();
    (sandbox, features)
}

#[test]
fn a_mask_comes_as_an_array_or_a_table_and_is_named_if_it_does_not_fit() {
    let (sandbox, features) = with_sequences(&["layers/last-time-step.zip"]);
    npy::save(sandbox.path("cut.npy"), features.slice(s![.., .., ..3])).unwrap();
    npy::save(sandbox.path("mask.npy"), &Array2::from_shape_fn((2, 5), |(_, step)| step < 3))
        .unwrap();
    sandbox.write("mask.csv", "1;1;1;0;0\r\n1;1;1;0;0\r\n");
    let unpadded = sandbox.ok("predict last-time-step.zip cut.npy");
    for mask in ["mask.npy", "mask.csv"] {
        assert_eq!(
            sandbox.ok(&format!("predict last-time-step.zip x.npy --mask {mask}")),
            unpadded
        );
    }

    sandbox.write("short.csv", "1,1\n1,0\n");
    let (_, refusal) = sandbox.run("predict last-time-step.zip x.npy --mask short.csv", 1);
    assert!(
        ["short.csv", "[2, 2]", "[2, 3, 5]"].iter().all(|word| refusal.contains(word)),
        "{refusal}"
    );
    let (_, refusal) =
        sandbox.run("predict last-time-step.zip x.npy --mask mask.npy --mask mask.csv", 1);
    assert!(refusal.contains("2 masks"), "{refusal}");
}

#[test]
fn one_mask_goes_to_the_only_input_of_sequences() {
    let (sandbox, _) = with_sequences(&["masks/rows-beside-sequences.zip"]);
    npy::save(sandbox.path("rows.npy"), &Array2::<f32>::ones((2, 2))).unwrap();
    let mask = array![[1, 1, 1, 0, 0], [1, 0, 0, 0, 0]];
    npy::save(sandbox.path("mask.npy"), &mask).unwrap();
    npz::save(sandbox.path("named.npz"), [("series_mask", &mask)]).unwrap();

    let predict = |flags: &str| {
        sandbox.ok(&format!("predict rows-beside-sequences.zip rows.npy x.npy{flags}"))
    };
    assert_eq!(predict(" --mask mask.npy"), predict(" --mask named.npz"));
    assert_ne!(predict(" --mask mask.npy"), predict(""));
}

#[test]
fn a_model_of_rows_takes_a_mask_too() {
    let sandbox = Sandbox::with(&["layers/dense.zip"]);
    sandbox.write("rows.csv", "1,2,3,4\n1,2,3,4\n");
    npy::save(sandbox.path("mask.npy"), &array![1, 0]).unwrap();
    let printed = sandbox.ok("predict dense.zip rows.csv --mask mask.npy");
    let sum =
        |row: &str| row.split(',').map(|cell| cell.parse::<f32>().unwrap()).sum::<f32>().round();
    assert_eq!(printed.lines().map(sum).collect::<Vec<_>>(), [1.0, 0.0]);
}

#[test]
fn a_state_file_carries_a_sequence_from_call_to_call() {
    let (sandbox, features) = with_sequences(&["layers/graves-lstm.zip", "datasets/masked.bin"]);
    npy::save(sandbox.path("first.npy"), features.slice(s![.., .., ..4])).unwrap();
    npy::save(sandbox.path("last.npy"), features.slice(s![.., .., 4])).unwrap();
    sandbox.ok("predict graves-lstm.zip x.npy --output whole.npy");
    sandbox.ok("predict graves-lstm.zip first.npy --state-out state.npz");

    let resume = "predict graves-lstm.zip last.npy --state-in state.npz --state-out state.npz --output step.npy";
    sandbox.run(resume, 3);
    assert!(!sandbox.path("step.npy").exists());
    sandbox.ok(&format!("{resume} --force"));
    let whole = npy::load(sandbox.path("whole.npy")).unwrap().into_typed::<f32>().unwrap();
    assert_same(
        "the last step",
        &npy::load(sandbox.path("step.npy")).unwrap(),
        whole.slice(s![.., .., 4]),
    );

    let (_, refusal) = sandbox.run("predict graves-lstm.zip last.npy --state-in whole.npy", 1);
    assert!(refusal.contains("whole.npy") && refusal.contains("0_h [?, 2]"), "{refusal}");
    let (_, refusal) = sandbox.run("predict graves-lstm.zip masked.bin --state-out new.npz", 3);
    assert!(refusal.contains("padded"), "{refusal}");
}

#[test]
fn layers_come_in_the_order_given_and_what_follows_them_need_not_run() {
    let (sandbox, _) = with_sequences(&["layers/lstm.zip"]);
    sandbox.ok("predict lstm.zip x.npy --layer 1 --layer layer0 --output inner.npz");
    let tensors = &sandbox.json("inspect inner.npz")["tensors"];
    assert_eq!([0, 1].map(|index| tensors[index]["shape"].to_string()), ["[2,2]", "[2,2,5]"]);
    assert!(sandbox.run("predict lstm.zip x.npy --layer last", 2).1.contains("2 (layer2)"));

    let custom = |json: &[u8]| {
        nd_testkit::damage::replaced(
            json,
            "org.deeplearning4j.nn.conf.layers.OutputLayer",
            "com.example.Mine",
        )
    };
    sandbox.write(
        "custom.zip",
        nd_testkit::damage::model_with("layers/lstm.zip", "configuration.json", custom),
    );
    sandbox.run("convert custom.zip custom.onnx", 3);
    sandbox.ok("convert custom.zip custom.onnx --layer 0");
}
