//! Converting between releases. `cargo xtask interop` has DL4J run the results.

use nd_core::{Code, Setting};
use nd_model_io::{Model, Release, Result, SaveOptions, Saved, WriteOptions};
use nd_testkit::{assert_close, assert_same, fixture};

use crate::{entries, model, reworded, rezipped};

fn converted(model: &Model, release: Release) -> Result<(Model, Saved)> {
    let mut bytes = Vec::new();
    let options = SaveOptions::new().with_write_options(WriteOptions::new().with_release(release));
    let saved = model.write_with(&mut bytes, &options)?;
    Ok((Model::from_bytes(&bytes).unwrap(), saved))
}

fn model_of_known_writer(release: Release, path: &str) -> Model {
    let fixture = fixture(release, path);
    Model::load_with(&fixture.path, &fixture.written_by()).unwrap()
}

#[test]
fn a_model_that_needs_no_change_keeps_its_configuration() {
    let original = model(Release::Beta7, "models/adam.zip");
    let (new, saved) = converted(&original, Release::M2_1).unwrap();
    assert_eq!(saved.changes(), [""; 0]);
    assert_eq!(entries(&new.to_bytes().unwrap()), entries(&original.to_bytes().unwrap()));
}

#[test]
fn convolution_1d_is_reordered_with_its_state_and_only_when_the_writer_is_known() {
    let error = converted(&model(Release::Beta7, "models/adam-convolution-1d.zip"), Release::M2_1)
        .unwrap_err();
    assert_eq!(error.code(), Code::Ambiguous, "{error}");
    assert_eq!(error.hints()[0].setting(), Setting::WrittenBy);

    let original = model_of_known_writer(Release::Beta7, "models/adam-convolution-1d.zip");
    let (new, saved) = converted(&original, Release::M2_1).unwrap();
    assert!(saved.changes()[0].starts_with("layer 0: its weights are reordered"));
    // Output 1, input 0 and tap 2 lie at 8 in [O, I, k], and at 17 in [k, I, O].
    assert_eq!(
        new.param("0_W").unwrap().scalars().nth(17),
        original.param("0_W").unwrap().scalars().nth(8)
    );

    let (back, _) = converted(&new, Release::Beta7).unwrap();
    assert_same("the weights", back.coefficients(), original.coefficients());
    assert_ne!(new.updater_state().unwrap(), original.updater_state().unwrap());
    assert_eq!(back.updater_state().unwrap(), original.updater_state().unwrap());
}

#[test]
fn state_per_tensor_becomes_blocks() {
    let original = model(Release::V0_7_2, "models/adam-graph.zip");
    let (new, _) = converted(&original, Release::M2_1).unwrap();
    assert_ne!(new.updater_state().unwrap(), original.updater_state().unwrap());
    assert_eq!(new.updater_params().unwrap(), original.updater_params().unwrap());
}

#[test]
fn converting_twice_changes_nothing_more() {
    for path in [
        "layers/batch-norm.zip",
        "layers/max-pooling-padded.zip",
        "layers/convolution-1d.zip",
        "models/adam-frozen.zip",
    ] {
        let (once, first) = converted(&model(Release::V0_9_1, path), Release::M2_1).unwrap();
        let (twice, second) = converted(&once, Release::M2_1).unwrap();
        assert!(first.changes().len() > 1, "{path}: {first:?}");
        assert!(second.changes().is_empty(), "{path}: {second:?}");
        assert_same(path, twice.coefficients(), once.coefficients());
    }
}

#[test]
fn epsilon_leaves_an_old_variance() {
    let original = model(Release::V0_9_1, "layers/batch-norm.zip");
    let (new, _) = converted(&original, Release::M2_1).unwrap();
    assert_close(
        "the variance",
        &(&new.param("1_var").unwrap().typed::<f32>().unwrap() + 0.01),
        original.param("1_var").unwrap(),
        2e-7,
    );
}

#[test]
fn an_edit_keeps_key_order_and_unknown_keys() {
    let bytes = reworded(
        Release::V0_9_1,
        "layers/graph.zip",
        "\"networkInputs\"",
        "\"zzz\" : \"\u{e9}\", \"networkInputs\"",
    );
    let (new, _) = converted(&Model::from_bytes(&bytes).unwrap(), Release::M2_1).unwrap();
    let json = new.configuration().json();
    assert!(json.find("\"zzz\" : \"\\u00e9\"").unwrap() < json.find("networkInputs").unwrap());
    assert!(!json.contains("dropOut"));
}

#[test]
fn what_cannot_be_kept_is_refused_with_the_reason() {
    let custom = Model::from_bytes(&reworded(
        Release::V0_9_1,
        "layers/dense.zip",
        "\"dense\"",
        "\"MyLayer\"",
    ))
    .unwrap();
    let cases = [
        (custom, Release::M2_1, "layer 0 (MyLayer) is user-defined"),
        (
            model(Release::Beta7, "layers/learned-self-attention.zip"),
            Release::M2_1,
            "layer 0 (LearnedSelfAttentionLayer)",
        ),
        (model(Release::M2_1, "layers/convolution-3d.zip"), Release::M1_1, "channels first"),
        (model(Release::M2_1, "layers/dense.zip"), Release::V0_9_1, "1.0.0-beta7 and later"),
    ];
    for (model, release, reason) in cases {
        let error = converted(&model, release).unwrap_err();
        assert!(error.code() == Code::Unsupported && error.message().contains(reason), "{error}");
    }
}

#[test]
fn old_same_mode_pooling_is_padded_without_the_size_of_the_input() {
    let (new, _) =
        converted(&model(Release::V0_9_1, "layers/max-pooling-same.zip"), Release::M2_1).unwrap();
    let json: serde_json::Value = serde_json::from_str(&new.configuration().json()).unwrap();
    assert_eq!(json["confs"][1]["layer"]["padding"], serde_json::json!([0, 1, 0, 1]));
}

#[test]
fn a_locally_connected_layer_does_not_cross_m1() {
    let path = "layers/locally-connected-2d-square.zip";
    let code = |model: Model, release| converted(&model, release).unwrap_err().code();
    assert_eq!(code(model(Release::Beta7, path), Release::M2_1), Code::Ambiguous);
    assert_eq!(code(model_of_known_writer(Release::Beta7, path), Release::M2_1), Code::Unsupported);
    assert_eq!(code(model(Release::M2_1, path), Release::Beta7), Code::Unsupported);
}

#[test]
fn state_that_the_target_cannot_load_is_left_out_with_a_warning() {
    let (new, saved) =
        converted(&model(Release::M1_1, "models/adabelief.zip"), Release::M2_1).unwrap();
    assert!(!new.has_updater());
    assert_eq!(saved.warnings()[0].code(), Code::Lossy);
}

#[test]
fn a_class_that_dl4j_will_need_is_named() {
    let zip = reworded(
        Release::Beta7,
        "models/adam.zip",
        "org.nd4j.linalg.lossfunctions.impl.",
        "com.example.",
    );
    let (new, saved) = converted(&Model::from_bytes(&zip).unwrap(), Release::M2_1).unwrap();
    assert_eq!(new.configuration().user_classes().len(), 1);
    assert!(saved.warnings()[0].message().contains("com.example.Loss"));
}

#[test]
fn state_that_cannot_be_converted_points_to_leaving_it_out() {
    let zip = rezipped(Release::Beta7, "models/adam.zip", |entries| entries[2].1.truncate(130));
    let error = converted(&Model::from_bytes(&zip).unwrap(), Release::M2_1).unwrap_err();
    assert_eq!(error.hints()[0].setting(), Setting::StripUpdater);
}
