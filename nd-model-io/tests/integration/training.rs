//! Training on after a conversion. `cargo xtask training` has DL4J confirm these rules.

use std::num::NonZeroUsize;

use nd_core::{Code, Setting};
use nd_model_io::ndarray::Array1;
use nd_model_io::{Configuration, Model, Release, SaveOptions, Saved, WriteOptions};
use serde_json::{Value, json};

use crate::{model, rezipped};

/// A fixture with a change made to each of its confs.
fn edited(release: Release, name: &str, change: impl Fn(&mut Value)) -> Model {
    let zip = rezipped(release, &format!("models/{name}.zip"), |entries| {
        let mut json: Value = serde_json::from_slice(&entries[0].1).unwrap();
        json["iterationCount"] = 5.into();
        for conf in json["confs"].as_array_mut().unwrap() {
            change(conf);
        }
        entries[0].1 = serde_json::to_vec(&json).unwrap();
    });
    Model::from_bytes(&zip).unwrap()
}

/// The settings in a conf of up to 0.9.1, which lie under the name of the layer's class.
fn old_layer(conf: &mut Value) -> &mut Value {
    conf["layer"].as_object_mut().unwrap().values_mut().next().unwrap()
}

/// A batch size of 0 stands for none.
fn converted(model: &Model, batch_size: usize) -> (Model, Saved) {
    let write = WriteOptions::new()
        .with_release(Release::M2_1)
        .with_batch_size(NonZeroUsize::new(batch_size));
    let mut zip = Vec::new();
    let saved = model.write_with(&mut zip, &SaveOptions::new().with_write_options(write)).unwrap();
    (Model::from_bytes(&zip).unwrap(), saved)
}

fn layer(model: &Model, index: usize) -> Value {
    let json: Value = serde_json::from_str(&model.configuration().json()).unwrap();
    json["confs"][index]["layer"].clone()
}

fn state(model: &Model, name: &str) -> Vec<f64> {
    let parts = model.updater_params().unwrap();
    let (_, part) = parts.iter().find(|(part_name, _)| part_name == name).unwrap();
    part.view().scalars().map(nd_core::Scalar::to_f64).collect()
}

fn only_warning(saved: &Saved) -> &str {
    assert_eq!(saved.warnings().len(), 1, "{:?}", saved.warnings());
    saved.warnings()[0].message()
}

fn with_rate(conf: &mut Value, rate: f64) {
    old_layer(conf)["learningRate"] = rate.into();
    old_layer(conf)["biasLearningRate"] = rate.into();
    old_layer(conf)["iupdater"]["learningRate"] = rate.into();
    conf["learningRateByParam"] = json!({ "W": rate, "b": rate });
}

#[test]
fn a_model_that_trains_on_alike_gets_no_warning() {
    for (release, name) in [(Release::V0_9_1, "sgd"), (Release::Beta3, "adam")] {
        let (_, saved) = converted(&model(release, &format!("models/{name}.zip")), 0);
        assert_eq!(saved.warnings(), [], "{release}");
    }
}

#[test]
fn adam_and_its_state_are_rescaled_by_the_batch_size() {
    let old = edited(Release::V0_9_1, "adam", |conf| with_rate(conf, 0.5));

    let (new, saved) = converted(&old, 0);
    assert!(only_warning(&saved).contains("Adam's steps grow to N times their size"));
    assert_eq!(saved.warnings()[0].hints()[0].setting(), Setting::BatchSize);
    assert_eq!(layer(&new, 0)["iupdater"]["learningRate"], 0.5);

    let (new, saved) = converted(&old, 8);
    assert_eq!(saved.warnings(), []);
    assert_eq!(layer(&new, 0)["iupdater"]["learningRate"], 0.0625);
    assert_eq!(layer(&new, 0)["iupdater"]["epsilon"], 1.25e-9);
    for (name, divisor) in [("0_W/m", 8.0), ("1_b/v", 64.0)] {
        let expected: Vec<_> = state(&old, name).iter().map(|value| value / divisor).collect();
        assert_eq!(state(&new, name), expected);
    }

    let (again, saved) = converted(&new, 8);
    assert_eq!(again.to_bytes().unwrap(), new.to_bytes().unwrap());
    assert_eq!(saved.warnings(), []);
}

#[test]
fn penalties_and_thresholds_are_divided_by_the_batch_size() {
    let old = edited(Release::V0_9_1, "sgd", |conf| {
        with_rate(conf, 0.5);
        conf["useRegularization"] = true.into();
        conf["l1ByParam"] = json!({ "W": 0.0, "b": 0.25 });
        conf["l2ByParam"] = json!({ "W": 0.5, "b": 0.0 });
        old_layer(conf)["gradientNormalization"] = "ClipL2PerLayer".into();
        old_layer(conf)["gradientNormalizationThreshold"] = 2.0.into();
    });
    assert!(only_warning(&converted(&old, 0).1).contains("L2 is N times as strong"));

    let settings = layer(&converted(&old, 8).0, 1);
    assert_eq!(settings["regularization"][0]["coeff"]["value"], 0.0625);
    assert_eq!(settings["regularizationBias"][0]["l1"]["value"], 0.0625);
    assert_eq!(settings["gradientNormalizationThreshold"], 0.25);
    assert_eq!(settings["iupdater"]["learningRate"], 0.5);
}

#[test]
fn l1_is_exact_only_for_plain_descent() {
    let with_l1 = |conf: &mut Value| {
        conf["layer"]["l1"] = 0.125.into();
        conf["layer"]["iupdater"]["learningRate"] = 0.5.into();
    };
    let (new, saved) = converted(&edited(Release::Beta3, "sgd", with_l1), 0);
    assert_eq!(layer(&new, 0)["regularization"][0]["l1"]["value"], 0.25);
    assert_eq!(saved.warnings(), []);
    assert_eq!(layer(&converted(&new, 0).0, 0), layer(&new, 0));

    let (_, saved) = converted(&edited(Release::Beta3, "adam", with_l1), 8);
    assert!(only_warning(&saved).contains("L1 now passes through the updater"));
}

#[test]
fn a_schedule_goes_on_from_the_current_rate() {
    let old = edited(Release::V0_9_1, "sgd", |conf| {
        with_rate(conf, 0.5);
        conf["learningRatePolicy"] = "Schedule".into();
        conf["learningRateByParam"] = json!({ "W": 0.01, "b": 0.01 });
        old_layer(conf)["learningRateSchedule"] = json!({ "0": 0.5, "3": 0.01, "9": 0.001 });
    });
    let (new, saved) = converted(&old, 0);

    let updater = &layer(&new, 1)["iupdater"];
    assert_eq!(updater["learningRate"], 0.01);
    assert_eq!(updater["learningRateSchedule"]["values"], json!({"0": 0.5, "3": 0.01, "9": 0.001}));
    assert_eq!(saved.warnings(), []);
}

#[test]
fn a_decay_compounds() {
    let old = edited(Release::V0_9_1, "sgd", |conf| {
        with_rate(conf, 1.0);
        conf["learningRatePolicy"] = "Step".into();
        conf["lrPolicyDecayRate"] = 0.5.into();
        conf["lrPolicySteps"] = 100.into();
    });
    let rates = &layer(&converted(&old, 0).0, 0)["iupdater"]["learningRateSchedule"]["values"];
    assert_eq!([&rates["0"], &rates["100"], &rates["101"]], [1.0, 0.5, 0.25]);
}

#[test]
fn a_bias_rate_counts_only_where_it_did() {
    let with_bias_rate = |conf: &mut Value| {
        old_layer(conf)["biasLearningRate"] = 0.75.into();
        conf["learningRateByParam"]["b"] = 0.75.into();
    };
    let (new, _) = converted(&edited(Release::V0_9_1, "sgd", with_bias_rate), 8);
    assert!(layer(&new, 0)["biasUpdater"].is_null());

    let (new, _) = converted(&edited(Release::V0_9_1, "nesterovs", with_bias_rate), 8);
    assert_eq!(layer(&new, 0)["biasUpdater"]["learningRate"], 0.75);
}

/// Turns the output layer, which is the last of two, into a center loss layer.
fn with_center_loss(name: &str, change: impl Fn(&mut Value)) -> Model {
    let plain = edited(Release::V0_9_1, name, change);
    let text = plain.configuration().json().replace("\"output\"", "\"CenterLossOutputLayer\"");
    let configuration: Configuration = text.parse().unwrap();
    let zeros = Array1::<f32>::zeros(configuration.parameter_count().unwrap());
    Model::new(configuration, zeros).unwrap()
}

#[test]
fn a_center_loss_layer_loses_its_bias_rate_with_a_warning() {
    let old = with_center_loss("nesterovs", |conf| conf["learningRateByParam"]["b"] = 0.75.into());
    let (new, saved) = converted(&old, 8);

    assert!(only_warning(&saved).ends_with("no longer at one of its own (layer 1)"));
    assert_eq!(layer(&new, 0)["biasUpdater"]["learningRate"], 0.75);
    assert!(layer(&new, 1)["biasUpdater"].is_null());
}

#[test]
fn the_penalty_on_a_center_loss_bias_is_divided_like_any_other() {
    let old = with_center_loss("sgd", |conf| {
        conf["useRegularization"] = true.into();
        conf["l2ByParam"] = json!({ "W": 0.0, "b": 0.5 });
    });
    let (new, _) = converted(&old, 8);
    assert_eq!(layer(&new, 1)["regularizationBias"][0]["coeff"]["value"], 0.0625);
}

#[test]
fn repeated_iterations_are_reported() {
    let old = edited(Release::V0_9_1, "sgd", |conf| conf["numIterations"] = 10.into());
    assert!(only_warning(&converted(&old, 8).1).contains("iterations(10)"));
}

#[test]
fn a_momentum_schedule_that_dl4j_cannot_load_is_invalid_and_mended() {
    let broken = edited(Release::M2_1, "nesterovs", |conf| {
        conf["layer"]["iupdater"]["momentum"] = 0.75.into();
        conf["layer"]["iupdater"]["momentumSchedule"] = json!({ "2": 0.25 });
    });
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.zip");

    broken.save(&path).unwrap();
    let report = Model::validate(&path);
    assert!(!report.is_valid());
    assert_eq!(report.issues()[0].code(), Code::Configuration);

    let (mended, _) = converted(&broken, 0);
    let updater = &layer(&mended, 0)["iupdater"];
    assert_eq!(updater["momentumISchedule"]["values"], json!({ "0": 0.75, "2": 0.25 }));
    assert!(updater["momentumSchedule"].is_null());
    mended.save(&path).unwrap();
    assert!(Model::validate(&path).is_valid());
}
