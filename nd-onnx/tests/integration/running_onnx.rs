//! Running ONNX files: PyTorch's, and our own exports.

use nd_onnx::nd_model_io::samediff::SameDiff;
use nd_onnx::ndarray::Array2;
use nd_onnx::{Code, ExportOptions, Onnx, OnnxFile, PredictOptions, Predictor, Release};
use nd_serde::npz;
use nd_testkit::{assert_close, exports_folder, exports_in, fixture};

use crate::model;

fn predictor_of(onnx: &Onnx, options: &PredictOptions) -> nd_onnx::Result<Predictor> {
    Predictor::from_onnx(&OnnxFile::read(onnx.to_bytes()?.as_slice())?, options)
}

/// Some of them are for a batch of one, and get several examples.
#[test]
fn pytorchs_graphs_give_what_its_modules_did() {
    for export in exports_in(&exports_folder()) {
        let predictor = Predictor::load(&export.path).unwrap();
        let run = npz::load(&export.run).unwrap();
        let arrays: Vec<_> = run.iter().map(|(_, array)| array).collect();
        let (inputs, expected) = arrays.split_at(predictor.input_names().len());

        let outputs = predictor.predict(inputs.iter().cloned());
        // It was exported for two examples, and its run has three.
        if export.name.starts_with("simple-rnn") {
            assert_eq!(outputs.unwrap_err().code(), Code::Mismatch);
            continue;
        }

        let outputs = outputs.unwrap_or_else(|error| panic!("{}: {error}", export.name));
        assert_eq!(outputs.len(), expected.len(), "{}", export.name);
        for (output, expected) in outputs.iter().zip(expected) {
            assert_close(&export.name, output, expected.clone(), 1e-5);
        }
    }
}

#[test]
fn an_export_keeps_its_integers_and_booleans() {
    let graph = fixture(Release::LATEST, "graphs/logic.fb");
    let (given, computed) = (graph.part("inputs"), graph.part("computed"));
    let options = ExportOptions::new().with_layers(computed.iter().map(|(name, _)| name));
    let onnx = Onnx::export_samediff(SameDiff::load(&graph.path).unwrap(), &options).unwrap();
    let predictor = predictor_of(&onnx, &PredictOptions::new()).unwrap();

    let input = |wanted| &given.iter().find(|(name, _)| name == wanted).unwrap().1;
    let outputs = predictor.predict(predictor.input_names().map(input)).unwrap();
    for (output, (name, expected)) in outputs.iter().zip(&computed) {
        assert_close(name, output, expected, 1e-5);
        assert!(expected.dtype().is_float() || output.dtype() == expected.dtype(), "{name}");
    }
}

#[test]
fn inner_values_can_be_wanted_and_stated_sides_are_held_to() {
    let onnx = Onnx::export(&model("layers/dense.zip")).unwrap();
    let wanting = |name| predictor_of(&onnx, &PredictOptions::new().with_layers([name]));
    assert_eq!(wanting("nothing").unwrap_err().code(), Code::Argument);

    let inner = wanting("0/Gemm").unwrap();
    assert_eq!(inner.predict([&Array2::<f32>::zeros((5, 4))]).unwrap()[0].shape()[0], 5);
    let error = inner.predict([&Array2::<f32>::zeros((5, 3))]).unwrap_err();
    assert!(error.message().ends_with("the graph takes [?, 4]"), "{error}");
}
