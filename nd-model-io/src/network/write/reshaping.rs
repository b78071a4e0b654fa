//! Preprocessors and vertices that give the same values another shape.

use nd_core::{Order, Result};
use serde_json::{Value, json};

use super::class::{format, object, unwritable, with};
use crate::network::Channels;
use crate::network::layers::reshaping::{Flatten, Permute, Reshape, Sides, Unflatten};

/// Where the preprocessors lie that DL4J has for Keras' models.
const KERAS: &str = "org.deeplearning4j.preprocessors";

pub(super) fn preprocessor(class: &str, settings: Value) -> Value {
    object(&format!("preprocessor.{class}PreProcessor"), settings)
}

pub(super) fn sides(sides: &Sides) -> Value {
    let keys: &[_] = if is_volume(sides) {
        &["numChannels", "inputDepth", "inputHeight", "inputWidth"]
    } else {
        &["numChannels", "inputHeight", "inputWidth"]
    };
    keys.iter().zip(&sides.0).map(|(&key, &side)| (key, side)).collect()
}

fn is_volume(sides: &Sides) -> bool {
    sides.0.len() == 4
}

fn of_volumes(class: &str, stated: &Sides, channels: Channels) -> Value {
    preprocessor(class, with(sides(stated), json!({ "ncdhw": channels == Channels::First })))
}

pub(super) fn flatten(flatten: &Flatten) -> Result<Value> {
    if flatten.moves_channels_last {
        return Err(unwritable("TensorFlow's order of flattening"));
    }
    // With zeros, DL4J takes the sides from the first images that come.
    let stated = flatten.sides.clone().unwrap_or_else(|| Sides::new(vec![0; 3]));
    if is_volume(&stated) {
        return Ok(of_volumes("Cnn3DToFeedForward", &stated, flatten.channels));
    }
    let settings = with(sides(&stated), json!({ "format": format(flatten.channels, 2) }));
    Ok(preprocessor("CnnToFeedForward", settings))
}

pub(super) fn unflatten(unflatten: &Unflatten) -> Result<Value> {
    let stated = unflatten.sides.as_ref().ok_or_else(|| unwritable("images without sides"))?;
    if is_volume(stated) {
        return Ok(of_volumes("FeedForwardToCnn3D", stated, unflatten.channels));
    }
    Ok(preprocessor("FeedForwardToCnn", sides(stated)))
}

pub(super) fn reshape(reshape: &Reshape) -> Value {
    if reshape.keeps_batch {
        return json!({
            "@class": format!("{KERAS}.ReshapePreprocessor"),
            "hasMiniBatchDimension": false,
            "inputShape": reshape.example_sides,
            "targetShape": reshape.shape[1..],
            "format": null,
        });
    }
    let order = if reshape.order == Order::C { "c" } else { "f" };
    let mask_shape = Some(&reshape.stated_mask_shape).filter(|shape| !shape.is_empty());
    let settings =
        json!({ "maskShape": mask_shape, "newShape": reshape.shape, "reshapeOrder": order });
    object("graph.ReshapeVertex", settings)
}

pub(super) fn permute(permute: &Permute) -> Value {
    json!({ "@class": format!("{KERAS}.PermutePreprocessor"), "permutationIndices": permute.axes })
}

pub(super) fn chain(mut members: Vec<Value>) -> Value {
    if members.len() == 1 {
        return members.remove(0);
    }
    preprocessor("ComposableInput", json!({ "inputPreProcessors": members }))
}
