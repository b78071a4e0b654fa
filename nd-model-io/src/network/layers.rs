//! From a layer's JSON to its [`Op`].

use nd_core::{Release, ReleaseRange, Result};
use serde_json::Value;

use super::op::{
    BatchNorm, Cell, Channels, Combine, Convolution, ConvolutionKind, Dense, DenseKind, Op,
    PaddingMode, Pooling, Recurrent, SameDiff, Vae, Window, Wrapper,
};
use super::{Activation, Unit};
use crate::config::fields::{Fields, invalid};

pub(super) fn parse(layer: Fields<'_>, written_by: ReleaseRange) -> Result<Unit> {
    let newest = written_by.latest();
    let op = match layer.builtin() {
        _ if layer.object("layerParams").is_some() => Some(same_diff(layer, "layerParams")?),
        class => flat(layer, class, newest)?
            .or(spatial(layer, class, newest)?)
            .or(sequential(layer, class, written_by)?),
    };
    let op = op.unwrap_or_else(|| Op::Unknown { class: layer.class().to_owned() });
    Ok(Unit { activation: activation(layer, &op), ..Unit::new(layer, op) })
}

/// Many layers carry an activation that they never apply.
fn activation(layer: Fields<'_>, op: &Op) -> Option<Activation> {
    match (op, layer.builtin()) {
        (_, "DropoutLayer" | "MaskLayer") => None,
        (_, "RBM") => Some(match layer.text("hiddenUnit").unwrap_or("BINARY") {
            "BINARY" => Activation::Sigmoid,
            "RECTIFIED" => Activation::named("relu", Fields(&Value::Null))?,
            other => Activation::named(other, Fields(&Value::Null))
                .unwrap_or_else(|| Activation::Unknown(format!("random {other} units"))),
        }),
        (Op::SameDiff(_), _) => match layer.text("activation")? {
            // These layers pass it no slope.
            "LEAKYRELU" => Some(Activation::LeakyRelu(0.0)),
            name => Activation::named(name, Fields(&Value::Null)),
        },
        (
            Op::Dense(_)
            | Op::Embedding { .. }
            | Op::Multiply { .. }
            | Op::Ocnn { .. }
            | Op::Vae(_)
            | Op::Elementwise { .. }
            | Op::Convolution(_)
            | Op::Recurrent(_)
            | Op::Unknown { .. },
            _,
        ) => layer.object("activationFn").map(Activation::parse),
        _ => None,
    }
}

fn flat(layer: Fields<'_>, class: &str, newest: Release) -> Result<Option<Op>> {
    let dense = |kind, has_bias| {
        Ok::<_, nd_core::Error>(Op::Dense(Dense {
            inputs: layer.size("nin")?,
            outputs: layer.size("nout")?,
            has_bias,
            kind,
        }))
    };
    let has_bias = layer.flag("hasBias", class != "EmbeddingSequenceLayer");
    Ok(Some(match class {
        "DenseLayer" if layer.flag("hasLayerNorm", false) => dense(DenseKind::LayerNorm, has_bias)?,
        "DenseLayer" | "OutputLayer" => dense(DenseKind::Plain, has_bias)?,
        "RnnOutputLayer" => dense(DenseKind::OverTime(channels(layer, "rnnDataFormat")), has_bias)?,
        "CenterLossOutputLayer" => dense(DenseKind::CenterLoss, true)?,
        "AutoEncoder" | "RBM" => {
            dense(DenseKind::AutoEncoder { has_visible_bias: newest > Release::V0_7_0 }, true)?
        }
        "EmbeddingLayer" | "EmbeddingSequenceLayer" => {
            let sequence = (class != "EmbeddingLayer").then(|| channels(layer, "outputFormat"));
            Op::Embedding {
                vocabulary: layer.size("nin")?,
                size: layer.size("nout")?,
                has_bias,
                sequence,
            }
        }
        "ElementWiseMultiplicationLayer" => Op::Multiply { size: layer.size("nin")? },
        "PReLULayer" => {
            let shared_axes = layer.sizes("sharedAxes")?;
            let sides = layer.sizes("inputShape")?.into_iter().zip(1..);
            Op::PRelu {
                shape: sides
                    .map(|(side, axis)| if shared_axes.contains(&axis) { 1 } else { side })
                    .collect(),
                shared_axes,
            }
        }
        "OCNNOutputLayer" => {
            Op::Ocnn { inputs: layer.size("nin")?, hidden: layer.size("hiddenSize")? }
        }
        "VariationalAutoencoder" => Op::Vae(Vae {
            inputs: layer.size("nin")?,
            latent: layer.size("nout")?,
            encoder: layer.sizes("encoderLayerSizes")?,
            decoder: layer.sizes("decoderLayerSizes")?,
            reconstruction: match distribution_size(
                layer.required_object("outputDistribution")?,
                layer.size("nin")?,
            )? {
                Some(size) => size,
                None => return Ok(None),
            },
            latent_activation: layer
                .object("pzxActivationFn")
                .map_or(Activation::Identity, Activation::parse),
        }),
        "ActivationLayer" | "DropoutLayer" | "LossLayer" | "MaskLayer" => {
            Op::Elementwise { rank: None, channels: None }
        }
        "RnnLossLayer" => {
            Op::Elementwise { rank: Some(3), channels: Some(channels(layer, "rnnDataFormat")) }
        }
        "CnnLossLayer" => {
            Op::Elementwise { rank: Some(4), channels: Some(channels(layer, "format")) }
        }
        "Cnn3DLossLayer" => {
            Op::Elementwise { rank: Some(5), channels: Some(channels(layer, "dataFormat")) }
        }
        "BatchNormalization" => Op::BatchNorm(BatchNorm {
            size: layer.size("nout")?,
            epsilon: layer.number("eps").unwrap_or(1e-5),
            locked: layer.flag("lockGammaBeta", false).then(|| {
                (layer.number("gamma").unwrap_or(1.0), layer.number("beta").unwrap_or(0.0))
            }),
            spread: (newest > Release::V0_5_0).then_some(if layer.flag("useLogStd", false) {
                "log10stdev"
            } else {
                "var"
            }),
            channels: channels(layer, "cnn2DFormat"),
        }),
        _ => return Ok(None),
    }))
}

/// How many numbers describe the distribution of `size` values; `None` for a user's distribution.
fn distribution_size(distribution: Fields<'_>, size: usize) -> Result<Option<usize>> {
    Ok(match distribution.builtin() {
        "" => None,
        "GaussianReconstructionDistribution" => Some(2 * size),
        "CompositeReconstructionDistribution" => {
            let parts = distribution.0["reconstructionDistributions"]
                .as_array()
                .into_iter()
                .flatten()
                .zip(distribution.sizes("distributionSizes")?);
            parts.map(|(part, size)| distribution_size(Fields(part), size)).sum::<Result<_>>()?
        }
        _ => Some(size),
    })
}

fn spatial(layer: Fields<'_>, class: &str, newest: Release) -> Result<Option<Op>> {
    let rank = [("1D", 1), ("3D", 3)]
        .into_iter()
        .find(|(mark, _)| class.contains(mark))
        .map_or(2, |(_, rank)| rank);
    let format_keys =
        if rank == 1 { ["rnnDataFormat"; 3] } else { ["dataFormat", "format", "cnn2dDataFormat"] };
    let channels = format_keys
        .into_iter()
        .find(|key| layer.text(key).is_some())
        .map_or(Channels::First, |key| channels(layer, key));
    let convolution = |kind| {
        let inputs = layer.size("nin")?;
        let outputs = if let ConvolutionKind::Depthwise { multiplier, .. } = kind {
            inputs * multiplier
        } else {
            layer.size("nout")?
        };
        window(layer, rank, channels).map(|window| {
            Op::Convolution(Convolution {
                kind,
                inputs,
                outputs,
                has_bias: layer.flag("hasBias", true),
                window,
            })
        })
    };
    let pad = |key, sign: i64| {
        let amounts = layer.per_axis(key, 2 * rank, None)?;
        Ok::<_, nd_core::Error>(Op::Pad {
            amounts: amounts
                .as_chunks()
                .0
                .iter()
                .map(|ends: &[usize; 2]| ends.map(|cells| sign * cells as i64))
                .collect(),
            channels,
        })
    };
    let number = |key, default| layer.number(key).unwrap_or(default);
    Ok(Some(match class {
        "ConvolutionLayer" | "Convolution2D" | "Convolution1DLayer" | "Convolution1D"
        | "Convolution3D" => convolution(ConvolutionKind::Plain)?,
        "Deconvolution2D" | "Deconvolution3D" => convolution(ConvolutionKind::Transposed)?,
        "DepthwiseConvolution2D" => convolution(ConvolutionKind::Depthwise {
            multiplier: layer.size_or("depthMultiplier", 1)?,
            has_kernel_last: newest < Release::Beta3,
        })?,
        "SeparableConvolution2D" => convolution(ConvolutionKind::Separable {
            multiplier: layer.size_or("depthMultiplier", 1)?,
        })?,
        "Subsampling3DLayer" => {
            let method =
                if pooling(layer)? == Pooling::Max { Pooling::Max } else { Pooling::Average };
            Op::Pooling { method, window: window(layer, rank, channels)?, counts_padding: false }
        }
        "SubsamplingLayer" | "Pooling2D" | "Subsampling1DLayer" | "Pooling1D" => {
            let method = pooling(layer)?;
            let counts_padding = if method == Pooling::Max {
                newest <= Release::V0_9_1
            } else {
                layer.flag("avgPoolIncludePadInDivisor", true)
            };
            Op::Pooling { method, window: window(layer, rank, channels)?, counts_padding }
        }
        "GlobalPoolingLayer" => Op::GlobalPooling {
            method: pooling(layer)?,
            axes: layer.sizes("poolingDimensions")?,
            collapses: layer.flag("collapseDimensions", true),
        },
        "ZeroPaddingLayer" | "ZeroPadding1DLayer" | "ZeroPadding3DLayer" => pad("padding", 1)?,
        "Cropping1D" | "Cropping2D" | "Cropping3D" => pad("cropping", -1)?,
        "Upsampling1D" | "Upsampling2D" | "Upsampling3D" => {
            Op::Upsample { factors: layer.per_axis("size", rank, None)?, channels }
        }
        "SpaceToDepthLayer" => Op::SpaceToDepth { block: layer.size("blockSize")?, channels },
        "SpaceToBatchLayer" => Op::SpaceToBatch {
            blocks: layer.per_axis("blocks", 2, None)?,
            padding: layer.per_axis("padding", 4, Some(0))?,
            channels,
        },
        "LocalResponseNormalization" => Op::LocalResponse {
            k: number("k", 2.0),
            n: number("n", 5.0),
            alpha: number("alpha", 1e-4),
            beta: number("beta", 0.75),
            channels,
        },
        "Yolo2OutputLayer" => Op::Yolo { priors: priors(&layer.0["boundingBoxes"]), channels },
        _ => return Ok(None),
    }))
}

/// Up to 1.0.0-beta6 the matrix has a buffer and strides; later, its values row by row.
fn priors(matrix: &Value) -> Vec<[f32; 2]> {
    let (values, strides) = match &matrix["data"] {
        Value::Null => {
            (&matrix["dataBuffer"], Fields(matrix).sizes("strideField").unwrap_or_default())
        }
        values => (values, vec![2, 1]),
    };
    let value = |row: usize, column: usize| {
        Some(values[row * strides.first()? + column * strides.get(1)?].as_f64()? as f32)
    };
    let rows = 0..values.as_array().map_or(0, Vec::len) / 2;
    rows.map(|row| Some([value(row, 0)?, value(row, 1)?]))
        .collect::<Option<_>>()
        .unwrap_or_default()
}

impl SameDiff {
    pub fn fields(&self) -> Fields<'_> {
        Fields(&self.settings)
    }

    pub fn channels(&self) -> Channels {
        channels(self.fields(), "format")
    }

    /// For a class that convolves images.
    pub fn window(&self) -> Result<Window> {
        window(self.fields(), 2, Channels::First)
    }
}

fn window(layer: Fields<'_>, rank: usize, channels: Channels) -> Result<Window> {
    let modes = [
        ("Truncate", PaddingMode::Explicit),
        ("Strict", PaddingMode::Explicit),
        ("Same", PaddingMode::Same),
        ("Causal", PaddingMode::Causal),
    ];
    let window = Window {
        kernel: layer.per_axis("kernelSize", rank, None)?,
        stride: layer.per_axis("stride", rank, Some(1))?,
        padding: layer.per_axis("padding", rank, Some(0))?,
        dilation: layer.per_axis("dilation", rank, Some(1))?,
        mode: layer.choice("convolutionMode", "Truncate", &modes)?,
        channels,
    };
    let has_zero =
        [&window.kernel, &window.stride, &window.dilation].iter().any(|sizes| sizes.contains(&0));
    if has_zero { Err(invalid("a kernel, a stride or a dilation cannot be 0")) } else { Ok(window) }
}

fn pooling(layer: Fields<'_>) -> Result<Pooling> {
    let norm = Pooling::Norm(layer.number("pnorm").unwrap_or(2.0));
    layer.choice(
        "poolingType",
        "MAX",
        &[("MAX", Pooling::Max), ("AVG", Pooling::Average), ("SUM", Pooling::Sum), ("PNORM", norm)],
    )
}

fn sequential(layer: Fields<'_>, class: &str, written_by: ReleaseRange) -> Result<Option<Op>> {
    let recurrent = |cell| {
        let (gate, channels) = (
            layer.object("gateActivationFn").map_or(Activation::Sigmoid, Activation::parse),
            channels(layer, "rnnDataFormat"),
        );
        Ok::<_, nd_core::Error>(Op::Recurrent(Recurrent {
            cell,
            inputs: layer.size("nin")?,
            outputs: layer.size("nout")?,
            gate,
            channels,
        }))
    };
    let wrap = |wrapper, key| {
        Ok::<_, nd_core::Error>(Op::Wrapper(
            wrapper,
            Box::new(parse(layer.required_object(key)?, written_by)?),
        ))
    };
    let modes = [
        ("CONCAT", None),
        ("ADD", Some(Combine::Add)),
        ("MUL", Some(Combine::Product)),
        ("AVERAGE", Some(Combine::Average)),
    ];
    Ok(Some(match class {
        "SimpleRnn" => {
            recurrent(Cell::Simple { has_layer_norm: layer.flag("hasLayerNorm", false) })?
        }
        "LSTM" => recurrent(Cell::Lstm)?,
        "GravesLSTM" => recurrent(Cell::Graves)?,
        "GravesBidirectionalLSTM" => recurrent(Cell::GravesBidirectional)?,
        "RepeatVector" => Op::Repeat {
            times: layer.size("n")?,
            size: layer.size_or("nin", 0)?,
            channels: channels(layer, "dataFormat"),
        },
        "Bidirectional" => {
            wrap(Wrapper::Bidirectional(layer.choice("mode", "CONCAT", &modes)?), "fwd")?
        }
        "FrozenLayer" => {
            wrap(Wrapper::Frozen { has_state: written_by.latest() < Release::Beta2 }, "layer")?
        }
        "FrozenLayerWithBackprop" => wrap(Wrapper::Frozen { has_state: true }, "underlying")?,
        "LastTimeStep" => wrap(Wrapper::LastStep, "underlying")?,
        "MaskZeroLayer" => {
            wrap(Wrapper::MaskZero(layer.number("maskingValue").unwrap_or(0.0)), "underlying")?
        }
        "TimeDistributed" => {
            wrap(Wrapper::TimeDistributed(channels(layer, "rnnDataFormat")), "underlying")?
        }
        _ => return Ok(None),
    }))
}

pub(super) fn same_diff(owner: Fields<'_>, key: &str) -> Result<Op> {
    let mut parameters = Vec::new();
    for (list, is_bias) in [("weightParams", false), ("biasParams", true)] {
        let Some(shapes) = owner.required_object(key)?.object(list) else { continue };
        for name in shapes.0.as_object().into_iter().flat_map(|shapes| shapes.keys()) {
            parameters.push((name.clone(), shapes.sizes(name)?, is_bias));
        }
    }
    Ok(Op::SameDiff(SameDiff {
        parameters,
        builtin: owner.builtin().to_owned(),
        settings: owner.0.clone(),
    }))
}

/// Reads a format such as `NCHW` or `NWC`.
pub(super) fn channels(fields: Fields<'_>, key: &str) -> Channels {
    if fields.text(key).is_some_and(|format| format.ends_with('C')) {
        Channels::Last
    } else {
        Channels::First
    }
}
