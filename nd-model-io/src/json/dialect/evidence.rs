//! What the dialect and the keys of a document say of the release that wrote it.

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

/// Keys that every release wrote, and the first that no longer did.
const DROPPED_KEYS: [(&str, Release); 3] = [
    ("l1ByParam", Release::Beta2),
    ("redistributeParams", Release::V0_6_0),
    ("learningRateByParam", Release::Alpha),
];

/// What one document shows of its writer. Where signs disagree, the one that is weighed first holds.
pub(crate) struct Evidence<'j> {
    keys: HashSet<&'j str>,
    objects: Vec<&'j Value>,
    /// Missing keys count only in a document that DL4J itself wrote.
    is_complete: bool,
    range: ReleaseRange,
}

impl<'j> Evidence<'j> {
    /// Weighs the dialect and the keys of a document that has not been modernized.
    pub fn of(json: &'j Value) -> Self {
        let mut evidence = Self {
            keys: HashSet::new(),
            objects: Vec::new(),
            is_complete: false,
            range: ReleaseRange::since(Release::V0_4_0),
        };
        evidence.collect(json);
        evidence.is_complete =
            evidence.has("maxNumLineSearchIterations") && evidence.has("tbpttFwdLength");

        evidence.weigh_dialect();
        evidence.weigh_keys(json);
        evidence
    }

    pub fn range(&self) -> ReleaseRange {
        self.range
    }

    /// Every object, in the order of the document.
    pub fn objects(&self) -> &[&'j Value] {
        &self.objects
    }

    pub fn narrow(&mut self, range: ReleaseRange) {
        self.range = self.range.narrow(range);
    }

    /// For something that every release writes from `since` on, and none before.
    pub fn weigh(&mut self, is_present: bool, since: Release) {
        if is_present {
            self.narrow(ReleaseRange::since(since));
        } else if self.is_complete {
            self.narrow(ReleaseRange::until(since.previous()));
        }
    }

    /// Weighs the keys that count only beside an object of some class.
    pub fn weigh_keys_beside(&mut self, class: &str, object: &Value) {
        if class.ends_with("layers.OutputLayer") || class.ends_with("layers.RnnOutputLayer") {
            self.weigh(self.has("legacyBatchScaledL2") || self.has("weightInitFn"), Release::Beta3);
        }

        let is_since_beta7 = self.is_complete && self.has("timeDistributedFormat");
        if class.ends_with("dropout.Dropout") && is_since_beta7 {
            self.weigh(object.get("initializedHelper").is_none(), Release::M1);
        }
    }

    fn has(&self, key: &str) -> bool {
        self.keys.contains(key)
    }

    /// The objects that hold a layer.
    fn confs(&self) -> impl Iterator<Item = &'j Value> {
        self.objects.iter().copied().filter(|object| object["layer"].is_object())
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

    fn collect(&mut self, json: &'j Value) {
        for item in json.as_array().into_iter().flatten() {
            self.collect(item);
        }

        let Some(object) = json.as_object() else { return };
        self.objects.push(json);
        for (key, value) in object {
            self.keys.insert(key);
            match (key.as_str(), value) {
                // These have the user's names for keys.
                ("vertices" | "vertexInputs", Value::Object(by_name)) => {
                    for member in by_name.values() {
                        self.collect(member);
                    }
                }
                _ => self.collect(value),
            }
        }
    }
}
