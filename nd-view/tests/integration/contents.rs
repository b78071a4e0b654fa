//! What a page says of sound files.

use nd_view::Page;
use nd_view::nd_files::nd_model_io::{Configuration, Model};
use nd_view::nd_files::nd_onnx::Onnx;
use nd_view::nd_files::nd_serde::dataset::{self, DataSet};
use nd_view::nd_files::{Document, Release};
use nd_view::ndarray::{Array1, Axis, array};
use serde_json::{Value, json};

use crate::{digest, digest_of, each, fixture};

fn assert_near(shown: &Value, expected: Option<f64>, context: &str) {
    let (shown, expected) = (shown.as_f64().unwrap(), expected.unwrap());
    assert!((shown - expected).abs() <= 1e-12 * expected.abs().max(1.0), "{context}");
}

#[test]
fn every_layer_has_a_node_and_every_tensor_its_statistics() {
    let fixtures = nd_testkit::fixtures("layers");
    let mut without_example = Vec::new();
    for fixture in fixtures.iter().filter(|fixture| fixture.release == Release::LATEST) {
        let document = Document::open(&fixture.path).unwrap();
        let digest = digest_of(&Page::open(&fixture.path).unwrap());
        let configuration = document.configuration().unwrap();
        let node_count = configuration.inputs().len() + configuration.layers().len();
        assert_eq!(digest["graph"]["nodes"].as_array().unwrap().len(), node_count);
        if !digest["graph"]["example"].is_array() {
            without_example.push(&fixture.name);
        }

        for (index, statistics) in document.statistics().unwrap().iter().enumerate() {
            let tally = &digest["tensors"][index]["tally"];
            assert_eq!(tally["range"], json!(statistics.range()), "{}", fixture.name);
            assert_eq!(tally["zeros"], statistics.zeros(), "{}", fixture.name);
            assert_near(&tally["mean"], statistics.mean(), &fixture.name);
            assert_near(&tally["std"], statistics.std(), &fixture.name);
        }
    }
    assert_eq!(without_example, [""; 0]);
}

#[test]
fn a_dead_unit_is_found_along_the_axis_of_the_outputs() {
    let cases = [("dense", 1), ("convolution", 0), ("deconvolution", 1), ("simple-rnn", 1)];
    for (name, axis) in cases {
        let mut model = Model::load(fixture(&format!("layers/{name}.zip"))).unwrap();
        let mut weights = model.param("0_W").unwrap().typed::<f32>().unwrap().to_owned();
        weights.index_axis_mut(Axis(axis), 1).fill(1e-12);
        model.set_params([("0_W", &weights)]).unwrap();

        let digest = digest_of(&Page::read(model.to_bytes().unwrap().as_slice()).unwrap());
        let finding = &digest["findings"][0];
        assert_eq!(finding["code"], "dead-units", "{name}");
        let detail = format!("1 of {} units, at index 1", weights.shape()[axis]);
        assert_eq!(each(&finding["links"], "detail"), json!([detail]), "{name}");
    }
}

#[test]
fn multiply_adds_count_each_use_of_a_weight() {
    let operations = |name: &str| digest(name)["graph"]["nodes"][1]["operations"].as_f64().unwrap();
    let weights = |name: &str, keys: &[&str]| {
        let model = Model::load(fixture(name)).unwrap();
        keys.iter().map(|key| model.param(key).unwrap().len() as f64).sum::<f64>()
    };

    assert_eq!(operations("layers/dense.zip"), weights("layers/dense.zip", &["0_W"]));
    // The length of a sequence is open, and taken to be 100.
    assert_eq!(operations("layers/lstm.zip"), 100.0 * weights("layers/lstm.zip", &["0_W", "0_RW"]));
}

#[test]
fn a_samediff_graph_has_shapes_beyond_its_placeholders() {
    let digest = digest("samediff/adam.fb");
    let nodes = digest["graph"]["nodes"].as_array().unwrap();
    let product = nodes.iter().find(|node| node["family"] == "dense").unwrap();
    let weights = &digest["tensors"][product["tensors"][0].as_u64().unwrap() as usize];
    assert_eq!(product["shape"], format!("[?, {}]", weights["shape"][1]));
}

#[test]
fn an_onnx_graph_has_a_diagram_that_holds_its_weights() {
    let model = Model::load(fixture("layers/dense.zip")).unwrap();
    let mut file = Vec::new();
    Onnx::export(&model).unwrap().write(&mut file).unwrap();

    let digest = digest_of(&Page::read(file.as_slice()).unwrap());
    let parameters = each(&digest["graph"]["nodes"], "parameters");
    let total: u64 = parameters.as_array().unwrap().iter().filter_map(Value::as_u64).sum();
    assert_eq!(total, model.coefficients().len() as u64);
}

#[test]
fn masked_steps_count_for_nothing() {
    let features = array![[[1.0_f32, 2.0, 99.0]], [[3.0, 99.0, 99.0]]];
    let labels = array![[[1.0_f32, 0.0, 1.0], [0.0, 1.0, 0.0]], [[0.0, 7.0, 7.0], [1.0, 7.0, 7.0]]];
    let mask = array![[1.0_f32, 1.0, 0.0], [1.0, 0.0, 0.0]];
    let data = DataSet::new(features).with_labels(labels).unwrap();
    let data = data.with_features_mask(mask.clone()).unwrap().with_labels_mask(mask).unwrap();
    let mut file = Vec::new();
    dataset::write(&mut file, &data).unwrap();

    let page = Page::read(file.as_slice()).unwrap();
    let parts = &digest_of(&page)["data"];
    assert_eq!(parts[0]["columns"][0]["tally"]["range"], json!([1.0, 3.0]));
    assert_eq!(parts[0]["lengths"]["range"], json!([1.0, 2.0]));
    assert_eq!(parts[0]["samples"], json!({ "sequences": [[[1.0, 2.0]], [[3.0]]] }));
    assert_eq!(each(&parts[1]["balance"]["classes"], "count"), json!([1, 2]));
    assert!(page.html().contains("includes the first examples"));
}

#[test]
fn a_comparison_names_what_was_added_and_removed() {
    let page = Page::diff(fixture("layers/no-bias.zip"), fixture("layers/dense.zip")).unwrap();
    let changes = &digest_of(&page)["changes"]["tensors"];
    assert!(each(changes, "change").as_array().unwrap().contains(&json!({ "kind": "added" })));

    let page = Page::diff(fixture("layers/dense.zip"), fixture("layers/no-bias.zip")).unwrap();
    assert!(page.html().contains("<td>removed</td>"));
}

#[test]
fn the_same_file_gives_the_same_page() {
    let page = || Page::open(fixture("layers/graph-vertices.zip")).unwrap();
    assert!(page().html() == page().html());
}

#[test]
fn only_a_large_state_of_the_updater_is_left_unread_and_the_page_says_so() {
    let codes = |inputs: usize| {
        let pattern = Model::load(fixture("models/adam.zip")).unwrap();
        let mut json: Value = serde_json::from_str(&pattern.configuration().json()).unwrap();
        json["confs"][0]["layer"]["nin"] = inputs.into();
        let configuration: Configuration = json.to_string().parse().unwrap();
        let count = configuration.parameter_count().unwrap();
        let mut model = Model::new(configuration, Array1::from_elem(count, 0.5_f32)).unwrap();
        model.set_updater_state(Array1::from_elem(2 * count, f32::NAN)).unwrap();

        let page = Page::read(model.to_bytes().unwrap().as_slice()).unwrap();
        each(&digest_of(&page)["findings"], "code")
    };
    assert_eq!(codes(3), json!(["non-finite"]));
    assert_eq!(codes(180_000), json!(["unread-state"]));
}
