//! Masks, inner layers and sessions. DL4J computed the values in the fixtures.

use std::ops::ControlFlow;

use nd_core::{Code, Progress, Release};
use nd_onnx::ndarray::{Array2, Array3, Axis, array, s};
use nd_onnx::{Array, Batch, ExportOptions, Model, Onnx, PredictOptions, Predictor, State};
use nd_serde::dataset::DataSet;
use nd_testkit::{Fixture, assert_close, assert_same, fixture, fixtures, noise, tensors_in};
use serde_json::Value;

use crate::{model, network_of};

fn predictor_of(fixture: &Fixture, options: PredictOptions) -> Predictor {
    let model = Model::load_with(&fixture.path, &fixture.written_by()).unwrap();
    Predictor::new_with(model, &options.with_masks()).unwrap()
}

fn predictor(path: &str) -> Predictor {
    Predictor::new(model(path)).unwrap()
}

fn sequences(shape: [usize; 3]) -> Array3<f32> {
    let mut values = noise(1);
    Array3::from_shape_simple_fn(shape, || values.next().unwrap() as f32)
}

/// Example `n` has `1 + n % steps` steps.
fn padding(examples: usize, steps: usize) -> Array2<bool> {
    Array2::from_shape_fn((examples, steps), |(example, step)| step <= example % steps)
}

fn batch_of(given: &[(String, Array)]) -> Batch<'_> {
    let numbered = |kind: &'static str| {
        given.iter().filter_map(move |(name, array)| {
            Some((name.strip_prefix(kind)?.parse::<usize>().ok()?, array))
        })
    };
    let mut batch = Batch::new(numbered("features_").map(|(_, array)| array));
    for (input, mask) in numbered("features_mask_") {
        batch = batch.with_features_mask(input, mask);
    }
    for (output, mask) in numbered("labels_mask_") {
        batch = batch.with_labels_mask(output, mask);
    }
    batch
}

#[track_caller]
fn assert_agree(fixture: &Fixture, outputs: &[Array], report: &Value) {
    let expected = tensors_in(report);
    assert_eq!(outputs.len(), expected.len(), "{fixture}");
    for (output, (_, expected)) in outputs.iter().zip(&expected) {
        assert_close(fixture, output, expected, 1e-5);
    }
}

#[test]
fn masks_act_as_in_dl4j() {
    for fixture in fixtures("masks") {
        let predictor = predictor_of(&fixture, PredictOptions::new());
        for call in fixture.report["masked"].as_array().unwrap() {
            let outputs = predictor.predict_batch(batch_of(&tensors_in(&call["given"])));
            assert_agree(&fixture, &outputs.unwrap(), &call["computed"]);
        }
    }
}

#[test]
fn inner_layers_are_those_of_feed_forward() {
    let mut with_layers = fixtures("masks");
    with_layers.retain(|fixture| fixture.report["inner"].is_object());
    assert!(with_layers.len() > 10);
    for fixture in with_layers {
        let call = &fixture.report["inner"];
        let layers = call["layers"].as_array().unwrap().iter().map(|name| name.as_str().unwrap());
        let predictor = predictor_of(&fixture, PredictOptions::new().with_layers(layers));
        let outputs = predictor.predict_batch(batch_of(&tensors_in(&call["given"])));
        assert_agree(&fixture, &outputs.unwrap(), &call["computed"]);
    }
}

#[test]
fn a_session_goes_on_as_rnn_time_step_does() {
    let mut with_steps = fixtures("masks");
    with_steps.retain(|fixture| fixture.report["steps"].is_array());
    assert!(with_steps.len() > 4);
    for fixture in with_steps {
        let mut session = predictor_of(&fixture, PredictOptions::new()).session().unwrap();
        for call in fixture.report["steps"].as_array().unwrap() {
            let given = tensors_in(&call["given"]);
            let outputs = session.step(given.iter().map(|(_, input)| input)).unwrap();
            assert_agree(&fixture, &outputs, &call["computed"]["outputs"]);
            for (name, expected) in tensors_in(&call["computed"]["state"]) {
                assert_close(&fixture, session.state().get(&name).unwrap(), &expected, 1e-5);
            }
        }
    }
}

#[test]
fn a_character_model_writes_what_it_does_in_dl4j() {
    let fixture = fixture(Release::LATEST, "characters/rain.zip");
    let [alphabet, start, expected] =
        ["alphabet", "start", "text"].map(|key| fixture.report[key].as_str().unwrap().as_bytes());
    assert_eq!(alphabet, include_bytes!("../../examples/alphabet.txt"));

    let mut session = Predictor::load(&fixture.path).unwrap().session().unwrap();
    let mut text = start.to_vec();
    for position in 1..expected.len() {
        let is_next = |(_, index): (usize, usize)| alphabet[index] == text[position - 1];
        let one_hot = Array2::from_shape_fn((1, alphabet.len()), is_next);
        let output = session.step([&one_hot]).unwrap().remove(0).into_typed::<f32>().unwrap();
        let best = output.iter().zip(alphabet).max_by(|a, b| a.0.total_cmp(b.0)).unwrap();
        if position == text.len() {
            text.push(*best.1);
        }
    }
    assert_eq!(text, expected);
}

#[test]
fn a_large_batch_gives_each_example_what_it_gets_alone_and_unpadded() {
    let [examples, steps] = [3000, 9];
    let features = sequences([examples, 3, steps]);
    let data = DataSet::new(features.clone()).with_features_mask(padding(examples, steps)).unwrap();
    for path in ["layers/last-time-step.zip", "layers/lstm.zip"] {
        let predictor = predictor(path);
        let all = predictor.predict_batch(&data).unwrap().remove(0).into_typed::<f32>().unwrap();
        for example in [0, 4, 1507, 2999] {
            let unpadded = features.slice(s![example..=example, .., ..=example % steps]);
            let alone = predictor.predict([unpadded]).unwrap().remove(0);
            assert_same(path, all.slice(s![example..=example, ..]), &alone);
        }
    }
}

/// DL4J fails on these.
#[test]
fn global_pooling_takes_a_mask_with_the_channels_last() {
    let pooling = r#"{"@class":"org.deeplearning4j.nn.conf.layers.GlobalPoolingLayer","poolingType":"AVG","poolingDimensions":[1]}"#;
    let predictor = Predictor::new(network_of(pooling)).unwrap();
    let (steps, mask) = (array![[[1.0, 2.0], [3.0, 6.0], [50.0, 50.0]]], array![[1, 1, 0]]);
    let pooled = predictor.predict_batch(Batch::new([&steps]).with_features_mask(0, &mask));
    assert_eq!(pooled.unwrap(), [array![[2.0_f32, 4.0]].into()]);
}

#[test]
fn a_mask_that_does_not_fit_is_refused_with_both_shapes() {
    let predictor = predictor("layers/graves-lstm.zip");
    let features = sequences([2, 3, 5]);

    let batch = || Batch::new([&features]);

    let [short, few, fitting] = [padding(2, 4), padding(1, 5), padding(2, 5)];
    let lengths = Array2::from_elem((2, 5), 3);
    for (batch, words) in [
        (batch().with_features_mask(0, &short), ["[2, 4]", "[2, 3, 5]"]),
        (batch().with_features_mask(0, &few), ["[1, 5]", "[2, 3, 5]"]),
        (batch().with_labels_mask(0, &short), ["[2, 4]", "[2, 2, 5]"]),
        (batch().with_features_mask(1, &fitting), ["input 1", "has 1 input"]),
        (batch().with_features_mask(0, &lengths), ["only 0 and 1", "has 3"]),
    ] {
        let message = predictor.predict_batch(batch).unwrap_err().to_string();
        assert!(words.iter().all(|word| message.contains(word)), "{message}");
    }
}

#[test]
fn a_model_of_rows_takes_masks_on_request() {
    let (rows, mask) = (Array2::<f32>::ones((2, 4)), array![[1], [0]]);
    let batch = Batch::new([&rows]).with_features_mask(0, &mask);
    let error = predictor("layers/dense.zip").predict_batch(batch.clone()).unwrap_err();
    assert!(error.message().contains("with_masks"), "{error}");

    let options = PredictOptions::new().with_masks();
    let predictor = Predictor::new_with(model("layers/dense.zip"), &options).unwrap();
    let output = predictor.predict_batch(batch).unwrap().remove(0).into_typed::<f32>().unwrap();
    assert_close("sums", &output.sum_axis(Axis(1)), &array![1.0_f32, 0.0], 1e-6);
}

#[test]
fn a_state_is_saved_restored_and_kept_through_an_error() {
    let features = sequences([3000, 3, 6]);
    let predictor = predictor("layers/graves-lstm.zip");
    let whole = predictor.predict([&features]).unwrap().remove(0).into_typed::<f32>().unwrap();

    let mut session = predictor.session().unwrap();
    session.step([features.slice(s![.., .., ..4])]).unwrap();
    let error = session.step([features.slice(s![..2, .., 4..])]).unwrap_err();
    assert!(error.message().contains("[3000, 2], but these inputs need [2, 2]"), "{error}");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("state.npz");
    session.state().save(&path).unwrap();

    let mut resumed = predictor.session().unwrap();
    resumed.set_state(State::load(&path).unwrap()).unwrap();
    let rest = resumed.step([features.slice(s![.., .., 4..])]).unwrap();
    assert_same("the last steps", &rest[0], whole.slice(s![.., .., 4..]));
}

#[test]
fn a_state_of_another_model_is_refused() {
    let mut session = predictor("layers/graves-lstm.zip").session().unwrap();
    let array = |name: &str, width| (name.to_owned(), Array2::<f32>::zeros((1, width)).into());
    for (arrays, words) in [
        (vec![array("0_h", 2)], "0_h [1, 2], but the model's is 0_h [?, 2], 0_c [?, 2]"),
        (vec![array("0_h", 2), array("0_c", 2), array("1_h", 2)], "1_h [1, 2]"),
        (vec![array("0_h", 2), array("0_c", 7)], "[1, 7], but its layer takes [?, 2]"),
    ] {
        let error = session.set_state(arrays.into_iter().collect()).unwrap_err();
        assert!(error.message().contains(words), "{error}");
    }
}

/// DL4J goes past the wrapper, and then fails on the sequence.
#[test]
fn step_by_step_a_last_time_step_gives_the_last_so_far() {
    let features = sequences([2, 3, 5]);
    let predictor = predictor("layers/last-time-step.zip");
    let mut session = predictor.session().unwrap();
    session.step([features.slice(s![.., .., ..3])]).unwrap();
    let stepped = session.step([features.slice(s![.., .., 3..])]).unwrap();
    assert_eq!(stepped, predictor.predict([&features]).unwrap());
}

#[test]
fn a_bidirectional_layer_cannot_go_step_by_step() {
    for (path, class) in [
        ("layers/bidirectional.zip", "Bidirectional"),
        ("layers/graves-bidirectional.zip", "GravesBidirectionalLSTM"),
    ] {
        let exporting = Onnx::export_with(&model(path), &ExportOptions::new().with_state());
        for error in [predictor(path).session().unwrap_err(), exporting.unwrap_err()] {
            assert_eq!(error.code(), Code::Unsupported);
            assert!(error.message().contains(&format!("layer 0 ({class})")), "{error}");
        }
    }
}

#[test]
fn a_layer_goes_by_its_index_or_its_name_and_an_unknown_one_lists_them() {
    let up_to = |name: &str| {
        Predictor::new_with(model("layers/dense.zip"), &PredictOptions::new().with_layers([name]))
    };
    let rows = Array2::<f32>::ones((1, 4));
    let [by_index, by_name] = ["0", "layer0"].map(|name| up_to(name).unwrap().predict([&rows]));
    assert_eq!(by_index.unwrap(), by_name.unwrap());

    let error = up_to("hidden").unwrap_err();
    assert!(error.message().contains("0 (layer0), 1 (layer1)"), "{error}");
}

#[test]
fn a_callback_cancels_a_large_batch() {
    let features = sequences([3000, 3, 20]);
    let batch = Batch::new([&features]).with_progress(Progress::new(|_, _| ControlFlow::Break(())));
    let error = predictor("layers/lstm.zip").predict_batch(batch).unwrap_err();
    assert_eq!(error.code(), Code::Cancelled);
}
