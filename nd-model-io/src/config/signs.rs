//! Which releases write a configuration like this one.

use std::collections::HashSet;

use nd_core::{Release, ReleaseRange};
use serde_json::Value;

/// Keys that came with a release, and the last release that wrote them.
const KEYS: [(&str, Release, Release); 17] = [
    ("redistributeParams", Release::Rc3, Release::V0_5_0),
    ("activationFunction", Release::Rc3, Release::V0_7_1),
    ("biasL1", Release::Rc3, Release::V0_7_2),
    ("learningRateByParam", Release::Rc3, Release::V0_9_1),
    ("l1ByParam", Release::Rc3, Release::Beta),
    ("lossFn", Release::V0_6_0, Release::LATEST),
    ("convolutionMode", Release::V0_7_0, Release::LATEST),
    ("activationFn", Release::V0_7_2, Release::LATEST),
    ("l1Bias", Release::V0_8_0, Release::Beta3),
    ("iupdater", Release::V0_9_0, Release::LATEST),
    ("idropout", Release::Alpha, Release::LATEST),
    ("legacyBatchScaledL2", Release::Beta3, Release::Beta3),
    ("weightInitFn", Release::Beta4, Release::LATEST),
    ("avgPoolIncludePadInDivisor", Release::Beta5, Release::LATEST),
    ("timeDistributedFormat", Release::Beta7, Release::LATEST),
    ("cnn2dDataFormat", Release::Beta7, Release::LATEST),
    ("rnnDataFormat", Release::Beta7, Release::LATEST),
];

/// Classes that always have a key from some release on, and never before.
const CLASS_KEYS: [(&str, &str, Release); 9] = [
    ("layers.OutputLayer", "timeDistributedFormat", Release::Beta7),
    ("layers.DenseLayer", "timeDistributedFormat", Release::Beta7),
    ("layers.RnnOutputLayer", "timeDistributedFormat", Release::Beta7),
    ("layers.Convolution1DLayer", "cnn2dDataFormat", Release::Beta7),
    ("layers.Convolution1D", "cnn2dDataFormat", Release::Beta7),
    ("layers.SubsamplingLayer", "avgPoolIncludePadInDivisor", Release::Beta5),
    ("graph.MergeVertex", "mergeAxis", Release::M1),
    ("objdetect.Yolo2OutputLayer", "format", Release::M1),
    ("layers.BatchNormalization", "useLogStd", Release::Beta4),
];

/// Takes the document as it was written. Missing keys count only in one that DL4J itself wrote.
pub(super) fn written_by(json: &Value) -> ReleaseRange {
    let (mut keys, mut objects) = (HashSet::new(), Vec::new());
    collect(json, &mut keys, &mut objects);
    let has = |key: &str| keys.contains(key);
    let confs = || objects.iter().filter(|object| object["layer"].is_object());
    let is_complete = has("maxNumLineSearchIterations") && has("tbpttFwdLength");
    let either_side = |is_present: bool, since: Release| match is_present {
        true => ReleaseRange::since(since),
        false if is_complete => ReleaseRange::until(since.previous()),
        false => ReleaseRange::ANY,
    };

    let mut signs = vec![ReleaseRange::since(Release::V0_4_0)];
    signs.push(match confs().next().map(|conf| conf["layer"]["@class"].is_string()) {
        Some(true) => ReleaseRange::since(Release::Beta),
        Some(false) => ReleaseRange::until(Release::Alpha),
        None => ReleaseRange::ANY,
    });
    signs.extend(
        KEYS.iter()
            .filter(|(key, ..)| has(key))
            .map(|&(_, first, last)| ReleaseRange::new(first, last)),
    );
    signs.push(either_side(json["dataType"].is_string(), Release::Beta4));
    signs.push(either_side(has("trainingWorkspaceMode"), Release::V0_9_0));
    signs.push(either_side(
        has("activationFn") || confs().any(|conf| conf["pretrain"].is_boolean()),
        Release::V0_7_1,
    ));
    if is_complete {
        signs.extend((!has("l1ByParam")).then_some(ReleaseRange::since(Release::Beta2)));
        signs.extend((!has("redistributeParams")).then_some(ReleaseRange::since(Release::V0_6_0)));
        signs.extend((!has("learningRateByParam")).then_some(ReleaseRange::since(Release::Alpha)));
    }
    for object in &objects {
        let is = |name: &str| {
            object["@class"].as_str().is_some_and(|class| {
                class
                    .strip_suffix(name)
                    .is_some_and(|package| package.starts_with("org.deeplearning4j."))
            })
        };
        signs.extend(
            CLASS_KEYS
                .iter()
                .filter(|(class, ..)| is(class))
                .map(|&(_, key, since)| either_side(object.get(key).is_some(), since)),
        );
        if is("layers.OutputLayer") || is("layers.RnnOutputLayer") {
            signs.push(either_side(
                has("legacyBatchScaledL2") || has("weightInitFn"),
                Release::Beta3,
            ));
        }
        if is("dropout.Dropout") && is_complete && has("timeDistributedFormat") {
            signs.push(either_side(object.get("initializedHelper").is_none(), Release::M1));
        }
        if (is("layers.Convolution1DLayer") || is("layers.Convolution1D"))
            && object["kernelSize"][1].as_u64() > Some(1)
        {
            signs.extend(
                (object["kernelSize"][0] == object["kernelSize"][1] && has("cnn2dDataFormat"))
                    .then_some(ReleaseRange::since(Release::M2)),
            );
        }
    }
    signs.extend(flattens_after_global_pooling(json).then_some(ReleaseRange::since(Release::M1)));
    signs.into_iter().fold(ReleaseRange::ANY, ReleaseRange::narrow)
}

/// The builder puts a needless preprocessor there from 1.0.0-M1 on.
fn flattens_after_global_pooling(json: &Value) -> bool {
    let is = |object: &Value, class: &str| {
        object["@class"].as_str().is_some_and(|own| own.ends_with(class))
    };
    let is_pair = |before: &Value, preprocessor: &Value| {
        is(before, ".GlobalPoolingLayer")
            && before["collapseDimensions"] == true
            && is(preprocessor, ".RnnToFeedForwardPreProcessor")
    };
    let mut confs = json["confs"].as_array().into_iter().flatten().enumerate();
    let mut vertices = json["vertices"].as_object().into_iter().flatten();
    confs.any(|(index, conf)| {
        is_pair(&conf["layer"], &json["inputPreProcessors"][(index + 1).to_string()])
    }) || vertices.any(|(name, vertex)| {
        let before = json["vertexInputs"][name][0].as_str().unwrap_or_default();
        is_pair(&json["vertices"][before]["layerConf"]["layer"], &vertex["preProcessor"])
    })
}

fn collect<'j>(json: &'j Value, keys: &mut HashSet<&'j str>, objects: &mut Vec<&'j Value>) {
    match json {
        Value::Object(object) => {
            objects.push(json);
            for (key, value) in object {
                keys.insert(key);
                match (key.as_str(), value) {
                    // These have the user's names for keys.
                    ("vertices" | "vertexInputs", Value::Object(named)) => {
                        named.values().for_each(|value| collect(value, keys, objects))
                    }
                    _ => collect(value, keys, objects),
                }
            }
        }
        Value::Array(items) => items.iter().for_each(|item| collect(item, keys, objects)),
        _ => {}
    }
}
