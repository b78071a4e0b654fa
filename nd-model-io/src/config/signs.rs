//! Which releases write a configuration like this one.

use nd_core::{Release, ReleaseRange};
use serde_json::Value;

use crate::json::dialect::Evidence;
use crate::network::Op;
use crate::network::layers::convolution;

/// Takes the document as it was written, and adds the layers' own signs to those of its dialect.
pub(super) fn written_by(json: &Value) -> ReleaseRange {
    let mut evidence = Evidence::of(json);
    let objects = evidence.objects().to_vec();
    for object in objects {
        weigh_object(&mut evidence, object);
    }
    if flattens_after_global_pooling(json) {
        evidence.narrow(ReleaseRange::since(Release::M1));
    }
    evidence.range()
}

fn weigh_object(evidence: &mut Evidence<'_>, object: &Value) {
    let class = class_of(object);
    if !class.starts_with("org.deeplearning4j.") {
        return;
    }

    for sign in Op::signs().filter(|sign| class.ends_with(sign.class)) {
        evidence.weigh(object.get(sign.key).is_some(), sign.since);
    }
    evidence.weigh_keys_beside(class, object);
    if convolution::is_written_since_m2(object) {
        evidence.narrow(ReleaseRange::since(Release::M2));
    }
}

/// The builder puts a needless preprocessor there from 1.0.0-M1 on.
fn flattens_after_global_pooling(json: &Value) -> bool {
    let mut confs = json["confs"].as_array().into_iter().flatten().enumerate();
    let is_in_chain = confs.any(|(index, conf)| {
        let next_name = (index + 1).to_string();
        is_needless_pair(&conf["layer"], &json["inputPreProcessors"][next_name])
    });

    let mut vertices = json["vertices"].as_object().into_iter().flatten();
    let is_in_graph = vertices.any(|(name, vertex)| {
        let input_name = json["vertexInputs"][name][0].as_str().unwrap_or_default();
        let input_layer = &json["vertices"][input_name]["layerConf"]["layer"];
        is_needless_pair(input_layer, &vertex["preProcessor"])
    });
    is_in_chain || is_in_graph
}

fn is_needless_pair(layer: &Value, preprocessor: &Value) -> bool {
    class_of(layer).ends_with(".GlobalPoolingLayer")
        && layer["collapseDimensions"] == true
        && class_of(preprocessor).ends_with(".RnnToFeedForwardPreProcessor")
}

fn class_of(object: &Value) -> &str {
    object["@class"].as_str().unwrap_or_default()
}
