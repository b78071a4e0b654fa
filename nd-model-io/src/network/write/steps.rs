//! Between sequences and rows: picking, reversing, repeating and folding time steps.

use nd_core::Result;
use serde_json::{Value, json};

use super::class::{base_layer, format, object, widths, with};
use super::reshaping::{preprocessor, sides};
use crate::network::layers::reshaping::Sides;
use crate::network::layers::steps::{FoldTime, LastStep, Repeat, ReverseTime, Steps, UnfoldTime};
use crate::network::{Activation, Channels};

pub(super) fn last(step: &LastStep) -> Value {
    object("graph.rnn.LastTimeStepVertex", json!({ "maskArrayInputName": step.masked_input }))
}

pub(super) fn reverse(reversal: &ReverseTime) -> Value {
    object(
        "graph.rnn.ReverseTimeSeriesVertex",
        json!({ "maskArrayInputName": reversal.masked_input }),
    )
}

pub(super) fn repeat(repeat: &Repeat) -> Result<Value> {
    match &repeat.steps {
        Steps::OfInput(name) => {
            Ok(object("graph.rnn.DuplicateToTimeSeriesVertex", json!({ "inputName": name })))
        }
        Steps::Fixed(steps) => {
            let width = repeat.width.unwrap_or(0);
            let settings = json!({ "dataFormat": format(repeat.channels, 1), "n": steps });
            base_layer(
                "misc.RepeatVector",
                &Activation::Identity,
                with(widths(width, width), settings),
            )
        }
    }
}

pub(super) fn fold(fold: &FoldTime) -> Value {
    let class = if fold.sides.is_some() { "RnnToCnn" } else { "RnnToFeedForward" };
    preprocessor(class, settings(fold.sides.as_ref(), fold.channels))
}

pub(super) fn unfold(unfold: &UnfoldTime) -> Value {
    let class = if unfold.sides.is_some() { "CnnToRnn" } else { "FeedForwardToRnn" };
    preprocessor(class, settings(unfold.sides.as_ref(), unfold.channels))
}

fn settings(images: Option<&Sides>, channels: Channels) -> Value {
    with(json!({ "rnnDataFormat": format(channels, 1) }), images.map(sides).unwrap_or_default())
}
