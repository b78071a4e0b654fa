use nd_core::{Code, DType, Limit, Limits, ReadOptions, Release};
use nd_onnx::ndarray::{Array2, ArrayD, Axis, array, concatenate};
use nd_onnx::{Array, Model, PredictOptions, Predictor};
use nd_testkit::{Fixture, assert_close, fixture, fixtures, noise};

use crate::{model, network_of};

fn predictor(path: &str) -> Predictor {
    Predictor::new(model(path)).unwrap()
}

#[test]
fn predictions_are_those_of_the_release_that_wrote_the_model() {
    let computed =
        fixtures("layers").into_iter().filter(|fixture| fixture.report.get("computed").is_some());
    for fixture in computed {
        let model = Model::load_with(&fixture.path, &fixture.written_by()).unwrap();
        let inputs = fixture.part("inputs");
        let outputs = Predictor::new(model)
            .and_then(|predictor| predictor.predict(inputs.iter().map(|(_, input)| input)))
            .unwrap_or_else(|error| panic!("{fixture}: {error}"));
        let expected = fixture.part("computed");
        assert_eq!(outputs.len(), expected.len(), "{fixture}");
        for (found, (name, expected)) in outputs.iter().zip(&expected) {
            assert_close(format!("{fixture}: {name}"), found, expected, 1e-5);
        }
    }
}

#[test]
fn inputs_that_do_not_fit_are_explained() {
    let refusal = |path, input: &Array2<f32>| {
        let error = predictor(path).predict([input]).unwrap_err();
        assert_eq!(error.code(), Code::Mismatch, "{error}");
        error.to_string()
    };
    let narrow = Array2::zeros((2, 3));
    assert!(refusal("layers/dense.zip", &narrow).contains("[2, 3] where the model takes [?, 4]"));
    assert!(refusal("layers/graph.zip", &narrow).contains("takes 2 inputs"));
    assert!(refusal("layers/embedding.zip", &array![[-1.0]]).contains("has the index -1"));
}

#[test]
fn one_predictor_serves_many_threads_and_batch_sizes() {
    let predictor = predictor("layers/dense.zip");
    let row = &predictor.predict([&Array2::<f32>::ones((1, 4))]).unwrap()[0];
    std::thread::scope(|scope| {
        for rows in 1..8 {
            let predictor = &predictor;
            scope.spawn(move || {
                let found = &predictor.predict([&Array2::<u8>::ones((rows, 4))]).unwrap()[0];
                let row = row.typed::<f32>().unwrap();
                assert_close(rows, found, row.broadcast(vec![rows, 2]).unwrap(), 1e-6);
            });
        }
    });
}

fn floats(array: &Array) -> ArrayD<f32> {
    array.view().cast(DType::F32).unwrap().into_typed().unwrap()
}

fn inputs_of(fixture: &Fixture) -> Vec<ArrayD<f32>> {
    fixture.part("inputs").iter().map(|(_, input)| floats(input)).collect()
}

fn random(shape: &[usize]) -> ArrayD<f32> {
    let values = noise(1).take(shape.iter().product()).map(|value| value as f32);
    ArrayD::from_shape_vec(shape, values.collect()).unwrap()
}

fn example(batch: &ArrayD<f32>, index: usize) -> ArrayD<f32> {
    batch.select(Axis(0), &[index])
}

fn with_activations(path: &str, bytes: u64) -> Predictor {
    let limits = Limits::default().with(Limit::Activations, bytes);
    let path = fixture(Release::LATEST, path).path;
    Predictor::new(Model::load_with(path, &ReadOptions::new().with_limits(limits)).unwrap())
        .unwrap()
}

#[test]
fn an_example_gives_the_same_bits_alone_and_in_a_batch_unless_a_layer_mixes_them() {
    let mut mixing = Vec::new();
    for fixture in fixtures("layers") {
        if fixture.release != Release::LATEST || fixture.report.get("computed").is_none() {
            continue;
        }
        let model = Model::load_with(&fixture.path, &fixture.written_by()).unwrap();
        let predictor = Predictor::new(model).unwrap();
        let inputs = inputs_of(&fixture);
        if predictor.batch_size(inputs.iter().map(|input| &input.shape()[1..])).is_none() {
            mixing.push(fixture.path.file_stem().unwrap().to_str().unwrap().to_owned());
            continue;
        }

        let repeated = |input: &ArrayD<f32>| concatenate(Axis(0), &vec![input.view(); 9]).unwrap();
        let batch: Vec<_> = inputs.iter().map(repeated).collect();
        let together = predictor.predict(&batch).unwrap();
        for index in [0, batch[0].len_of(Axis(0)) - 1] {
            let alone: Vec<_> = batch.iter().map(|input| example(input, index)).collect();
            for (alone, together) in predictor.predict(&alone).unwrap().iter().zip(&together) {
                assert_eq!(floats(alone), example(&floats(together), index), "{fixture}");
            }
        }
    }
    mixing.sort();
    assert_eq!(mixing, ["graph-vertices", "space-to-batch"]);
}

#[test]
fn pieces_give_the_same_bits_on_any_number_of_threads() {
    for (path, shape) in [("layers/dense.zip", vec![301, 4]), ("layers/lstm.zip", vec![41, 3, 9])] {
        let input = random(&shape);
        let options = PredictOptions::new().with_threads(1);
        let whole = Predictor::new_with(model(path), &options).unwrap().predict([&input]).unwrap();

        // The whole batch would pass this limit.
        let in_pieces = with_activations(path, 3000).predict([&input]).unwrap();
        assert_eq!(floats(&in_pieces[0]), floats(&whole[0]), "{path}");
    }
}

#[test]
fn an_input_may_lie_in_any_order() {
    let predictor = with_activations("layers/dense.zip", 300);
    let columns = random(&[4, 30]);
    let rows = columns.t().as_standard_layout().into_owned();
    let [strided, plain] =
        [columns.t(), rows.view()].map(|input| predictor.predict([input]).unwrap());
    assert_eq!(floats(&strided[0]), floats(&plain[0]));
}

#[test]
fn a_model_for_flat_rows_takes_images_too() {
    let path = "layers/convolution-flat-input.zip";
    let rows = inputs_of(&fixture(Release::LATEST, path)).remove(0);
    let images = rows.to_shape(vec![rows.shape()[0], 1, 4, 5]).unwrap();

    let predictor = predictor(path);
    let [of_images, of_rows] =
        [images.view(), rows.view()].map(|x| predictor.predict([x]).unwrap());
    assert_eq!(floats(&of_images[0]), floats(&of_rows[0]));
}

#[test]
fn an_example_that_would_pass_the_limit_is_refused_with_its_layer_and_size() {
    let predictor = with_activations("layers/lstm.zip", 1000);
    let error = predictor.predict([&random(&[2, 3, 500])]).unwrap_err();
    assert_eq!(error.code(), Code::Limit);
    assert!(error.message().contains("layer 0 (LSTM) computes reaches 16000"), "{error}");
}

#[test]
fn a_batch_whose_output_would_pass_the_limit_is_refused() {
    let error =
        with_activations("layers/dense.zip", 1000).predict([&random(&[200, 4])]).unwrap_err();
    assert!(error.message().contains("layer 1 gives for the whole batch reaches 1600"), "{error}");
}

#[test]
fn a_normalizer_is_not_spread_over_too_few_features() {
    let layer = r#"{"@class":"org.deeplearning4j.nn.conf.layers.DropoutLayer"}"#;
    let mut model = network_of(layer);
    let normalizer = crate::model("models/with-normalizer.zip").normalizer().unwrap().unwrap();
    model.set_normalizer(&normalizer).unwrap();
    let error = Predictor::new(model).unwrap().predict([&random(&[2, 1])]).unwrap_err();
    assert!(error.message().contains("the normalizer has 4 features"), "{error}");
}
