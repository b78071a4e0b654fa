//! From the JSON of vertices and preprocessors to their [`Op`].

use nd_core::{Order, Result};

use super::Unit;
use super::layers::{channels, same_diff};
use super::op::{Channels, Combine, Op};
use crate::config::fields::Fields;

pub(super) fn parse(vertex: Fields<'_>) -> Result<Unit> {
    let combinations = [
        ("Add", Combine::Add),
        ("Subtract", Combine::Subtract),
        ("Product", Combine::Product),
        ("Average", Combine::Average),
        ("Max", Combine::Max),
    ];
    let op = match vertex.builtin() {
        _ if vertex.object("vertexParams").is_some() => same_diff(vertex, "vertexParams")?,
        // From 1.0.0-M1 an axis that was never set is saved as -1.
        "MergeVertex" => Op::Merge { axis: vertex.size("mergeAxis").unwrap_or(1) },
        "ElementWiseVertex" => Op::Combine(vertex.choice("op", "Add", &combinations)?),
        "SubsetVertex" => Op::Subset { first: vertex.size("from")?, last: vertex.size("to")? },
        "StackVertex" => Op::Stack,
        "UnstackVertex" => {
            Op::Unstack { part: vertex.size("from")?, parts: vertex.size("stackSize")? }
        }
        "ScaleVertex" | "ShiftVertex" => Op::Affine {
            scale: vertex.number("scaleFactor").unwrap_or(1.0),
            shift: vertex.number("shiftFactor").unwrap_or(0.0),
        },
        "L2NormalizeVertex" => Op::L2Normalize {
            axes: vertex.sizes("dimension")?,
            epsilon: vertex.number("eps").unwrap_or(1e-8),
        },
        "L2Vertex" => Op::L2Distance,
        "ReshapeVertex" => Op::Reshape {
            shape: vertex.integers("newShape"),
            order: Order::column_major(vertex.text("reshapeOrder") == Some("f")),
        },
        "PoolHelperVertex" => Op::Pad { amounts: vec![[-1, 0]; 2], channels: Channels::First },
        "PreprocessorVertex" => {
            Op::Chain(vec![parse_preprocessor(vertex.required_object("preProcessor")?)?])
        }
        "LastTimeStepVertex" => Op::LastStep,
        "DuplicateToTimeSeriesVertex" => {
            Op::DuplicateOverTime { input: vertex.text("inputName").unwrap_or_default().to_owned() }
        }
        "ReverseTimeSeriesVertex" => Op::ReverseTime,
        _ => Op::Unknown { class: vertex.class().to_owned() },
    };
    Ok(Unit::new(vertex, op))
}

pub(super) fn parse_preprocessor(fields: Fields<'_>) -> Result<Unit> {
    let keys = ["numChannels", "inputDepth", "inputHeight", "inputWidth"]
        .into_iter()
        .filter(|key| fields.get(key).is_some());
    let sides = keys.map(|key| fields.size(key)).collect::<Result<Vec<_>>>()?;
    let sides = if sides.len() < 3 || sides.contains(&0) { Vec::new() } else { sides };
    let (over_time, in_space) = (
        channels(fields, "rnnDataFormat"),
        if fields.flag("ncdhw", true) { channels(fields, "format") } else { Channels::Last },
    );
    let op = match fields.builtin() {
        "CnnToFeedForwardPreProcessor" | "Cnn3DToFeedForwardPreProcessor" => {
            Op::Flatten { sides, channels: in_space, moves_channels_last: false }
        }
        "TensorFlowCnnToFeedForwardPreProcessor" => {
            Op::Flatten { sides, channels: Channels::First, moves_channels_last: true }
        }
        "KerasFlattenRnnPreprocessor" => {
            Op::Flatten { sides: Vec::new(), channels: Channels::First, moves_channels_last: false }
        }
        "FeedForwardToCnnPreProcessor" | "FeedForwardToCnn3DPreProcessor" => {
            Op::Unflatten { sides, channels: in_space }
        }
        "RnnToFeedForwardPreProcessor" | "RnnToCnnPreProcessor" => {
            Op::FoldTime { sides, channels: over_time }
        }
        "FeedForwardToRnnPreProcessor" | "CnnToRnnPreProcessor" => {
            Op::UnfoldTime { sides, channels: over_time }
        }
        "ReshapePreprocessor" => {
            let sides = fields
                .integers("targetShape")
                .into_iter()
                .skip(usize::from(fields.flag("hasMiniBatchDimension", false)));
            Op::Reshape { shape: std::iter::once(-1).chain(sides).collect(), order: Order::C }
        }
        "PermutePreprocessor" => {
            let axes = fields.sizes("permutationIndices")?;
            Op::Permute { axes: if axes.contains(&0) { axes } else { [vec![0], axes].concat() } }
        }
        "ComposableInputPreProcessor" => {
            let members = fields.0["inputPreProcessors"].as_array().into_iter().flatten();
            Op::Chain(
                members.map(|member| parse_preprocessor(Fields(member))).collect::<Result<_>>()?,
            )
        }
        _ => Op::Unknown { class: fields.class().to_owned() },
    };
    Ok(Unit::new(fields, op))
}
