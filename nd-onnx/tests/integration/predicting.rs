use nd_core::Code;
use nd_onnx::ndarray::{Array2, array};
use nd_onnx::{Model, Predictor};
use nd_testkit::{assert_close, fixtures};

use crate::model;

fn predictor(path: &str) -> Predictor {
    Predictor::new(model(path)).unwrap()
}

#[test]
fn predictions_are_those_of_the_release_that_wrote_the_model() {
    let computed =
        fixtures("layers").into_iter().filter(|own| own.report.get("computed").is_some());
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
