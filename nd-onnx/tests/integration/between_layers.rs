//! Networks whose result depends on how their layers meet. DL4J computed the expected values.

use nd_core::{Code, Release};
use nd_onnx::{Model, Predictor};
use nd_testkit::{assert_close, fixture, fixtures};

#[test]
fn each_network_computes_what_the_release_that_wrote_it_did() {
    let networks = fixtures("between-layers");
    assert!(networks.len() > 10);
    for fixture in networks {
        let model = Model::load_with(&fixture.path, &fixture.written_by()).unwrap();
        let inputs = fixture.part("inputs");
        let outputs = Predictor::new(model)
            .and_then(|predictor| predictor.predict(inputs.iter().map(|(_, input)| input)))
            .unwrap_or_else(|error| panic!("{fixture}: {error}"));
        assert_close(&fixture, &outputs[0], &fixture.part("computed")[0].1, 1e-5);
    }
}

#[test]
fn formats_that_differ_need_the_writer_named() {
    let model = Model::load(fixture(Release::Beta7, "between-layers/embedding-last-step.zip").path);
    assert_eq!(Predictor::new(model.unwrap()).unwrap_err().code(), Code::Ambiguous);
}
