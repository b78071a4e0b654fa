//! Running and scoring SameDiff graphs, and their exports.

use nd_files::nd_serde::{npy, npz};
use nd_files::{DType, Release};
use nd_testkit::{Fixture, assert_close, fixture};
use serde_json::json;

use crate::Sandbox;

/// A sandbox with a graph, and with each of its inputs as `NAME.npy`.
fn with_graph(name: &str) -> (Sandbox, Fixture) {
    let path = format!("graphs/{name}.fb");
    let sandbox = Sandbox::with(&[&path]);
    let graph = fixture(Release::LATEST, &path);
    for (name, input) in graph.part("inputs") {
        npy::save(sandbox.path(&format!("{name}.npy")), &input).unwrap();
    }
    (sandbox, graph)
}

#[track_caller]
fn assert_predicts(sandbox: &Sandbox, arguments: &str, graph: &Fixture) {
    sandbox.ok(&format!("predict {arguments} --output out.npy --force"));
    let output = npy::load(sandbox.path("out.npy")).unwrap();
    assert_close(arguments, &output, &graph.part("computed")[0].1, 1e-5);
}

#[test]
fn a_graph_predicts_from_arrays_and_tables_in_any_batches() {
    let (sandbox, graph) = with_graph("classifier");
    sandbox.ok("convert x_6x4.npy x.csv");
    for input in ["x_6x4.npy", "x.csv", "x_6x4.npy --batch-size 4"] {
        assert_predicts(&sandbox, &format!("classifier.fb {input}"), &graph);
    }
    sandbox.ok("convert classifier.fb classifier.onnx");
    assert_predicts(&sandbox, "classifier.onnx x.csv", &graph);

    let (_, complaint) = sandbox.run("predict classifier.fb", 2);
    assert!(complaint.contains("there is no input for x_6x4"), "{complaint}");
}

#[test]
fn a_mask_is_an_input_and_a_file_may_have_more_arrays_than_are_asked_for() {
    let (sandbox, graph) = with_graph("masked-mean");
    let mut arrays = graph.part("inputs");
    arrays.push(("label".into(), arrays[0].1.clone()));
    npz::save(
        sandbox.path("all.npz"),
        arrays.iter().map(|(name, array)| (name.as_str(), array.view())),
    )
    .unwrap();

    for inputs in ["all.npz", "x_2x3x4.npy mask_2x4.npy", "x_2x3x4.npy --mask mask_2x4.npy"] {
        assert_predicts(&sandbox, &format!("masked-mean.fb {inputs}"), &graph);
    }
}

#[test]
fn booleans_keep_their_type_from_batch_to_batch() {
    let (sandbox, graph) = with_graph("logic");
    let variable = graph.report["cases"]["gt-scalar"][0].as_str().unwrap();
    sandbox.ok(&format!(
        "predict logic.fb halves_6x4.npy --layer {variable} --batch-size 4 -o out.npy"
    ));

    let output = npy::load(sandbox.path("out.npy")).unwrap();
    let (_, expected) =
        graph.part("computed").into_iter().find(|(name, _)| name == variable).unwrap();
    assert_eq!((output.dtype(), output), (DType::Bool, expected));
}

#[test]
fn a_sum_of_all_examples_is_not_joined_from_batches() {
    let (sandbox, graph) = with_graph("reductions");
    let variable = graph.report["cases"]["sum-of-all"][0].as_str().unwrap();
    let command = format!("predict reductions.fb x_2x3x4.npy --layer {variable}");
    assert_eq!(sandbox.ok(&command).lines().count(), 1);
    let (_, complaint) = sandbox.run(&format!("{command} --batch-size 1"), 3);
    assert!(complaint.contains("no axis of examples"), "{complaint}");
}

#[test]
fn a_classifier_is_scored_on_its_own_best_classes() {
    let (sandbox, graph) = with_graph("classifier");
    let [x, probabilities] = ["inputs", "computed"]
        .map(|part| graph.part(part).remove(0).1.into_typed::<f32>().unwrap());
    let mut table = String::new();
    for (row, probabilities) in x.outer_iter().zip(probabilities.outer_iter()) {
        let best = (0..3).max_by(|&a, &b| probabilities[a].total_cmp(&probabilities[b])).unwrap();
        table.extend(row.iter().map(|value| format!("{value},")).chain([format!("{best}\n")]));
    }
    sandbox.write("labelled.csv", table);

    sandbox.ok("convert classifier.fb classifier.onnx");
    for model in ["classifier.fb", "classifier.fb --layer logits", "classifier.onnx"] {
        let scores = sandbox.json(&format!("evaluate {model} labelled.csv --label-column 4"));
        assert_eq!(scores["outputs"][0]["accuracy"], json!(1.0), "{scores}");
    }
}

#[test]
fn control_flow_is_refused_by_name_unless_the_output_comes_before_it() {
    let (sandbox, graph) = with_graph("loop");
    for command in ["predict loop.fb x_3x4.npy", "convert loop.fb loop.onnx"] {
        let (_, complaint) = sandbox.run(command, 3);
        assert!(complaint.contains("merge (1)") && complaint.contains("--layer"), "{complaint}");
    }
    assert_predicts(&sandbox, "loop.fb x_3x4.npy --layer before", &graph);
    assert!(
        sandbox.ok("inspect loop.fb --graph").contains("(while/cond/reduce_sum)<br>scalar 100.0")
    );
}
