//! SameDiff graphs, beside what DL4J computed from them.

use std::collections::HashMap;

use nd_onnx::nd_model_io::samediff::SameDiff;
use nd_onnx::ndarray::{Array2, NewAxis, array, s};
use nd_onnx::{
    Array, ArrayView, Code, DType, ExportOptions, Limit, Limits, Onnx, PredictOptions, Predictor,
    ReadOptions, Release,
};
use nd_testkit::damage::replaced;
use nd_testkit::{Fixture, assert_close, assert_same, fixture, fixtures};

const BOUND: f64 = 1e-5;

fn graph(name: &str) -> Fixture {
    fixture(Release::LATEST, &format!("graphs/{name}.fb"))
}

fn predictor_of(fixture: &Fixture, variables: &[&str]) -> nd_onnx::Result<Predictor> {
    let options = PredictOptions::new().with_layers(variables.iter().copied());
    Predictor::from_samediff(SameDiff::load(&fixture.path).unwrap(), &options)
}

/// The first variable of one of the cases in a graph.
fn case(fixture: &Fixture, name: &str) -> Predictor {
    predictor_of(fixture, &[fixture.report["cases"][name][0].as_str().unwrap()]).unwrap()
}

fn inputs_of<'a>(predictor: &Predictor, given: &'a HashMap<String, Array>) -> Vec<ArrayView<'a>> {
    predictor.input_names().map(|name| given[name].view()).collect()
}

#[test]
fn every_operation_gives_what_dl4j_did() {
    for fixture in fixtures("graphs") {
        let given = fixture.part("inputs").into_iter().collect();
        let computed = fixture.part("computed");
        let names: Vec<_> = computed.iter().map(|(name, _)| name.as_str()).collect();
        let predictor = predictor_of(&fixture, &names).unwrap();

        let outputs = predictor.predict(inputs_of(&predictor, &given)).unwrap();
        for (output, (name, expected)) in outputs.iter().zip(&computed) {
            assert_close(format!("{fixture} {name}"), output, expected, BOUND);
            let dtype = if expected.dtype().is_float() { DType::F32 } else { expected.dtype() };
            assert_eq!(output.dtype(), dtype, "{fixture} {name}");
        }
    }
}

#[test]
fn examples_that_are_called_independent_give_the_same_alone() {
    let mut independent = 0;
    for fixture in fixtures("graphs").iter().filter(|fixture| fixture.release == Release::LATEST) {
        let saved = SameDiff::load(&fixture.path).unwrap();
        let given = fixture.part("inputs").into_iter().collect();
        for (name, expected) in fixture.part("computed") {
            let options = PredictOptions::new().with_layers([&name]);
            let predictor = Predictor::from_samediff(saved.clone(), &options).unwrap();
            let inputs = inputs_of(&predictor, &given);
            let are_side_by_side =
                inputs.iter().all(|input| input.shape()[0] == inputs[0].shape()[0]);
            let batch_size = predictor.batch_size(inputs.iter().map(|input| &input.shape()[1..]));
            if !are_side_by_side || batch_size.is_none() {
                continue;
            }

            let last = expected.shape()[0] - 1..expected.shape()[0];
            let alone = inputs.into_iter().map(|input| input.slice_axis(0, last.clone()).unwrap());
            let output = predictor.predict(alone).unwrap().remove(0);
            let expected = expected.view().slice_axis(0, last).unwrap();
            assert_close(format!("{fixture} {name}"), &output, expected, BOUND);
            independent += 1;
        }
    }
    assert!(independent > 200, "{independent}");
}

#[test]
fn a_batch_beyond_the_limit_runs_in_pieces_only_if_its_examples_are_independent() {
    let reading = ReadOptions::new().with_limits(Limits::default().with(Limit::Activations, 1000));
    let limited = |fixture: &Fixture, variable: &str| {
        let saved = SameDiff::load_with(&fixture.path, &reading).unwrap();
        Predictor::from_samediff(saved, &PredictOptions::new().with_layers([variable])).unwrap()
    };
    let rows = Array2::from_shape_fn((333, 4), |(row, column)| (row * column % 7) as f32);

    let classifier = graph("classifier");
    let whole = Predictor::load(&classifier.path).unwrap().predict([&rows]).unwrap();
    assert_same("pieces", &limited(&classifier, "out").predict([&rows]).unwrap()[0], &whole[0]);

    let logic = graph("logic");
    let clipped = logic.report["cases"]["clip-by-whole-norm"][0].as_str().unwrap();
    assert_eq!(limited(&logic, clipped).predict([&rows]).unwrap_err().code(), Code::Limit);
}

#[test]
fn labels_are_not_asked_for_and_a_mask_follows_its_features() {
    let names = |name| {
        Predictor::load(graph(name).path).unwrap().input_names().collect::<Vec<_>>().join(" ")
    };
    assert_eq!(names("classifier"), "x_6x4");
    assert_eq!(names("masked-mean"), "x_2x3x4 mask_2x4");
}

#[test]
fn what_dl4j_cannot_run_follows_numpy_and_inference() {
    let predictor =
        predictor_of(&graph("beyond-dl4j"), &["backwards", "dropped", "ellipsis"]).unwrap();
    let x = Array2::from_shape_fn((3, 4), |(row, column)| (4 * row + column) as f32);
    let outputs = predictor.predict([&x]).unwrap();
    assert_same("backwards", &outputs[0], x.slice(s![..;-1, 1..;-2]));
    assert_same("dropped", &outputs[1], &x);
    assert_same("ellipsis", &outputs[2], x.slice(s![NewAxis, .., 1..3]));
    assert_eq!(predictor.warnings()[0].code(), Code::Compatibility);
}

#[test]
fn operations_that_we_lack_are_counted_only_where_they_are_needed() {
    let error = predictor_of(&graph("loop"), &[]).unwrap_err();
    assert_eq!(error.code(), Code::Unsupported);
    assert!(
        error.message().contains("exit (1), merge (1), next_iteration (1), switch (1)"),
        "{error}"
    );

    let error = predictor_of(&graph("classifier"), &["loss"]).unwrap_err();
    assert!(error.message().ends_with("lacks: softmax_cross_entropy_loss (1)"), "{error}");
}

#[test]
fn only_variables_that_the_graph_gives_can_be_wanted() {
    for (wanted, fault) in [
        (&["hiden"][..], "it computes xw_plus_b, hidden, logits, out, loss"),
        (&["x_6x4"], "is an input"),
        (&["out", "out"], "is wanted twice"),
    ] {
        let error = predictor_of(&graph("classifier"), wanted).unwrap_err();
        assert!(error.code() == Code::Argument && error.message().contains(fault), "{error}");
    }
}

#[test]
fn inputs_that_do_not_fit_are_refused_by_the_operation_or_the_placeholder() {
    let classifier = Predictor::load(graph("classifier").path).unwrap();
    let error = classifier.predict([&Array2::<f32>::zeros((2, 3))]).unwrap_err();
    assert!(
        error.to_string().contains("(xw_plus_b): it cannot take [2, 3], [4, 5], [5]"),
        "{error}"
    );
    let error = classifier.predict([&array![1.0, 2.0, 3.0, 4.0]]).unwrap_err();
    assert!(error.message().ends_with("the graph takes [?, 4]"), "{error}");

    let embedding = case(&graph("indexing"), "gather-embedding");
    assert!(embedding.predict([&array![[0.0, 1.0, 4.0, 2.0]]]).is_ok());
    for index in [1.5, 1e10, -1.0, 5.0] {
        assert!(embedding.predict([&array![[0.0, 1.0, index, 2.0]]]).is_err(), "{index}");
    }
}

#[test]
fn an_argument_out_of_range_is_an_error() {
    let longs = |numbers: &[i64]| -> Vec<u8> {
        let count = (numbers.len() as u32).to_le_bytes();
        count.into_iter().chain(numbers.iter().flat_map(|number| number.to_le_bytes())).collect()
    };
    let conv1d = [3, 2, 0, 2, 2, 0];
    let changes: [(&str, &[i64], &[i64], &str); 5] = [
        ("convolutions", &conv1d, &[3, 0, 0, 2, 2, 0], "0 is out of range for a stride"),
        ("convolutions", &conv1d, &[3, 2, 0, i64::MAX, 2, 0], "out of range for a dilation"),
        ("convolutions", &conv1d, &[3, 2, 0, 2, 7, 0], "7 is out of range for a mode of padding"),
        ("shapes", &[2, 0, 1], &[2, 0, i64::MIN], "but there are 3 dimensions"),
        ("shapes", &[2, 0, 1], &[2, 0, 0], "is no order of axes"),
    ];
    for (name, old, new, fault) in changes {
        let damaged = replaced(&graph(name).bytes(), longs(old), longs(new));
        let saved = SameDiff::read(damaged.as_slice()).unwrap();
        let error = Onnx::export_samediff(saved, &ExportOptions::new()).unwrap_err();
        assert!(error.message().ends_with(fault), "{error}");
    }
}

/// Swapping the names of two operations' results, among all places that have those names, makes one.
#[test]
fn a_cycle_is_an_error() {
    let bytes = graph("classifier").bytes();
    let (hidden, logits) = (b"\x06\0\0\0hidden\0", b"\x06\0\0\0logits\0");
    let places = |name: &[u8]| -> Vec<_> {
        (0..bytes.len()).filter(|&start| bytes[start..].starts_with(name)).collect()
    };

    let mut messages = Vec::new();
    for at_hidden in places(hidden) {
        for at_logits in places(logits) {
            let mut damaged = bytes.clone();
            damaged[at_hidden..][..logits.len()].copy_from_slice(logits);
            damaged[at_logits..][..hidden.len()].copy_from_slice(hidden);
            let options = ExportOptions::new().with_layers(["hidden"]);
            let exported = SameDiff::read(damaged.as_slice())
                .and_then(|saved| Onnx::export_samediff(saved, &options));
            messages.extend(exported.err().map(|error| error.message().to_owned()));
        }
    }
    assert!(
        messages.iter().any(|message| message.ends_with("depends on its own result")),
        "{messages:?}"
    );
}
