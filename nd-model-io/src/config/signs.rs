//! Which releases write a configuration like this one.

use std::collections::HashSet;

use nd_core::{Release, ReleaseRange};
use serde_json::Value;

use crate::network::Op;
use crate::network::layers::convolution;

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

/// Keys that every release wrote, and the first that no longer did.
const DROPPED_KEYS: [(&str, Release); 3] = [
    ("l1ByParam", Release::Beta2),
    ("redistributeParams", Release::V0_6_0),
    ("learningRateByParam", Release::Alpha),
];

/// What one document shows of its writer.
struct Evidence<'j> {
    keys: HashSet<&'j str>,
    objects: Vec<&'j Value>,
    /// Missing keys count only in a document that DL4J itself wrote.
    is_complete: bool,
    range: ReleaseRange,
}

/// Takes the document as it was written. Where signs disagree, the earlier one holds.
pub(super) fn written_by(json: &Value) -> ReleaseRange {
    let mut evidence = Evidence::of(json);
    evidence.weigh_dialect();
    evidence.weigh_keys(json);
    for object in evidence.objects.clone() {
        evidence.weigh_object(object);
    }
    if flattens_after_global_pooling(json) {
        evidence.narrow(ReleaseRange::since(Release::M1));
    }
    evidence.range
}

impl<'j> Evidence<'j> {
    fn of(json: &'j Value) -> Self {
        let mut keys = HashSet::new();
        let mut objects = Vec::new();
        collect(json, &mut keys, &mut objects);
        let is_complete =
            keys.contains("maxNumLineSearchIterations") && keys.contains("tbpttFwdLength");
        Self { keys, objects, is_complete, range: ReleaseRange::since(Release::V0_4_0) }
    }

    fn has(&self, key: &str) -> bool {
        self.keys.contains(key)
    }

    /// The objects that hold a layer.
    fn confs(&self) -> impl Iterator<Item = &'j Value> {
        self.objects.iter().copied().filter(|object| object["layer"].is_object())
    }

    fn narrow(&mut self, range: ReleaseRange) {
        self.range = self.range.narrow(range);
    }

    /// For something that every release writes from `since` on, and none before.
    fn weigh(&mut self, is_present: bool, since: Release) {
        if is_present {
            self.narrow(ReleaseRange::since(since));
        } else if self.is_complete {
            self.narrow(ReleaseRange::until(since.previous()));
        }
    }

    fn weigh_dialect(&mut self) {
        let Some(conf) = self.confs().next() else { return };
        if conf["layer"]["@class"].is_string() {
            self.narrow(ReleaseRange::since(Release::Beta));
        } else {
            self.narrow(ReleaseRange::until(Release::Alpha));
        }
    }

    fn weigh_keys(&mut self, json: &Value) {
        for (key, first, last) in KEYS {
            if self.has(key) {
                self.narrow(ReleaseRange::new(first, last));
            }
        }
        self.weigh(json["dataType"].is_string(), Release::Beta4);
        self.weigh(self.has("trainingWorkspaceMode"), Release::V0_9_0);
        let says_if_pretrained = self.confs().any(|conf| conf["pretrain"].is_boolean());
        self.weigh(self.has("activationFn") || says_if_pretrained, Release::V0_7_1);

        for (key, first_without) in DROPPED_KEYS {
            if self.is_complete && !self.has(key) {
                self.narrow(ReleaseRange::since(first_without));
            }
        }
    }

    fn weigh_object(&mut self, object: &Value) {
        let class = object["@class"].as_str().unwrap_or_default();
        if !class.starts_with("org.deeplearning4j.") {
            return;
        }
        for sign in Op::signs().filter(|sign| class.ends_with(sign.class)) {
            self.weigh(object.get(sign.key).is_some(), sign.since);
        }
        if class.ends_with("layers.OutputLayer") || class.ends_with("layers.RnnOutputLayer") {
            self.weigh(self.has("legacyBatchScaledL2") || self.has("weightInitFn"), Release::Beta3);
        }
        if class.ends_with("dropout.Dropout")
            && self.is_complete
            && self.has("timeDistributedFormat")
        {
            self.weigh(object.get("initializedHelper").is_none(), Release::M1);
        }
        if convolution::is_written_since_m2(object) {
            self.narrow(ReleaseRange::since(Release::M2));
        }
    }
}

/// The builder puts a needless preprocessor there from 1.0.0-M1 on.
fn flattens_after_global_pooling(json: &Value) -> bool {
    let is = |object: &Value, class: &str| {
        object["@class"].as_str().is_some_and(|name| name.ends_with(class))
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
                        for value in named.values() {
                            collect(value, keys, objects);
                        }
                    }
                    _ => collect(value, keys, objects),
                }
            }
        }
        Value::Array(items) => {
            for item in items {
                collect(item, keys, objects);
            }
        }
        _ => {}
    }
}
