//! The settings of each operation. `op` names the function in `nd4py._torch` that reads them.

use nd_files::Order;
use nd_files::nd_model_io::internal::network::layers::attention::{
    Attention, Heads, Queries, RecurrentAttention,
};
use nd_files::nd_model_io::internal::network::layers::capsules::{Capsules, PrimaryCapsules};
use nd_files::nd_model_io::internal::network::layers::convolution::{Convolution, ConvolutionKind};
use nd_files::nd_model_io::internal::network::layers::dense::{
    Dense, DenseKind, OneClass, Variational,
};
use nd_files::nd_model_io::internal::network::layers::elementwise::Activate;
use nd_files::nd_model_io::internal::network::layers::embedding::Embedding;
use nd_files::nd_model_io::internal::network::layers::locally_connected::{Axis, LocallyConnected};
use nd_files::nd_model_io::internal::network::layers::normalization::{
    BatchNorm, LocalResponse, Spread,
};
use nd_files::nd_model_io::internal::network::layers::pooling::Method;
use nd_files::nd_model_io::internal::network::layers::recurrent::{Cell, Recurrent};
use nd_files::nd_model_io::internal::network::layers::reshaping::Sides;
use nd_files::nd_model_io::internal::network::layers::steps::{Repeat, Steps};
use nd_files::nd_model_io::internal::network::layers::vertices::Combine;
use nd_files::nd_model_io::internal::network::layers::wrappers::{Wrapper, Wrapping};
use nd_files::nd_model_io::internal::network::{
    Activation, Channels, Dropout, Op, PaddingMode, Window,
};
use serde_json::{Value, json};

use super::ranks::RANKS;

pub(super) fn of(op: &Op) -> Value {
    match op {
        Op::Dense(op) => dense(op),
        Op::OneClass(op) => one_class(op),
        Op::Variational(op) => variational(op),
        Op::Embedding(op) => embedding(op),
        Op::Activate(op) => activate(op),
        Op::Multiply(op) => {
            json!({ "op": "multiply", "size": op.size, "activation": activation(&op.activation) })
        }
        Op::PRelu(op) => json!({ "op": "prelu", "sides": op.sides }),
        Op::Convolution(op) => convolution(op),
        Op::LocallyConnected(op) => locally_connected(op),
        Op::Pooling(op) => json!({
            "op": "pooling",
            "method": method(op.method),
            "window": window(&op.window),
            "counts_padding": op.counts_padding,
        }),
        Op::GlobalPooling(op) => json!({
            "op": "global_pooling",
            "method": method(op.method),
            "axes": op.stated_axes,
            "collapses": op.collapses,
        }),
        Op::Pad(op) => laid_out(op.channels, json!({ "op": "pad", "amounts": op.amounts })),
        Op::Upsample(op) => {
            laid_out(op.channels, json!({ "op": "upsample", "factors": op.factors }))
        }
        Op::SpaceToDepth(op) => {
            laid_out(op.channels, json!({ "op": "space_to_depth", "block": op.block }))
        }
        Op::SpaceToBatch(op) => laid_out(
            op.channels,
            json!({ "op": "space_to_batch", "blocks": op.blocks, "padding": op.padding }),
        ),
        Op::BatchNorm(op) => batch_norm(op),
        Op::LocalResponse(op) => local_response(op),
        Op::L2Normalize(op) => json!({ "op": "l2_normalize", "epsilon": op.epsilon }),
        Op::Recurrent(op) => recurrent(op),
        Op::Attention(op) => attention(op),
        Op::RecurrentAttention(op) => recurrent_attention(op),
        Op::PrimaryCapsules(op) => primary_capsules(op),
        Op::Capsules(op) => capsules(op),
        Op::CapsuleStrength(_) => json!({ "op": "capsule_strength" }),
        Op::Yolo(op) => laid_out(op.channels, json!({ "op": "yolo", "priors": op.priors })),
        Op::Wrapper(op) => wrapper(op),
        Op::Merge(op) => json!({ "op": "merge", "axis": op.stated_axis }),
        Op::Combine(op) => json!({ "op": "combine", "how": combination(*op) }),
        Op::Subset(op) => json!({ "op": "subset", "first": op.first, "last": op.last }),
        Op::Unstack(op) => json!({ "op": "unstack", "part": op.part, "parts": op.parts }),
        Op::Affine(op) => json!({ "op": "affine", "scale": op.scale, "shift": op.shift }),
        Op::L2Distance(_) => json!({ "op": "l2_distance" }),
        Op::LastStep(_) => json!({ "op": "last_step" }),
        Op::ReverseTime(_) => json!({ "op": "reverse_time" }),
        Op::Repeat(op) => repeat(op),
        Op::FoldTime(op) => {
            let shape = example_shape(op.sides.as_ref(), Channels::First);
            laid_out(op.channels, json!({ "op": "fold_time", "shape": shape }))
        }
        Op::UnfoldTime(op) => laid_out(
            op.channels,
            json!({ "op": "unfold_time", "makes_one_example": op.makes_one_example }),
        ),
        Op::Flatten(op) => {
            json!({ "op": "flatten", "moves_channels_last": op.moves_channels_last })
        }
        Op::Unflatten(op) => {
            json!({ "op": "unflatten", "shape": example_shape(op.sides.as_ref(), op.channels) })
        }
        Op::Reshape(op) => {
            json!({ "op": "reshape", "shape": op.shape, "by_column": op.order == Order::F })
        }
        Op::Permute(op) => json!({ "op": "permute", "axes": op.axes }),
        Op::Chain(_) => json!({ "op": "chain" }),
        // It is refused before Python sees it.
        Op::Custom(_) => json!({}),
    }
}

pub(super) fn dropout(dropout: Dropout) -> Value {
    match dropout {
        Dropout::Values(kept) => json!({ "kind": "values", "kept": kept }),
        Dropout::Channels(kept) => json!({ "kind": "channels", "kept": kept }),
        Dropout::Alpha(kept) => json!({ "kind": "alpha", "kept": kept }),
        Dropout::GaussianFactor(deviation) => json!({ "kind": "factor", "deviation": deviation }),
        Dropout::GaussianTerm(deviation) => json!({ "kind": "term", "deviation": deviation }),
    }
}

fn laid_out(channels: Channels, mut settings: Value) -> Value {
    settings["channels_last"] = (channels == Channels::Last).into();
    settings
}

fn example_shape(sides: Option<&Sides>, channels: Channels) -> Value {
    json!(sides.map(|sides| sides.dims(None, channels).split_off(1)))
}

fn activation(activation: &Activation) -> Value {
    let mut settings = match *activation {
        Activation::Relu { max, threshold, slope } => {
            json!({ "max": max, "threshold": threshold, "slope": slope })
        }
        Activation::LeakyRelu(slope) => json!({ "slope": slope }),
        Activation::RandomRelu { low, high } => json!({ "floor": low.midpoint(high) }),
        Activation::ThresholdedRelu(threshold) => json!({ "threshold": threshold }),
        Activation::Elu(alpha) => json!({ "alpha": alpha }),
        Activation::Gelu { is_precise } => json!({ "is_precise": is_precise }),
        _ => json!({}),
    };
    settings["name"] = activation.name().into();
    settings
}

fn window(window: &Window) -> Value {
    let mode = match window.mode {
        PaddingMode::Explicit => "explicit",
        PaddingMode::Same => "same",
        PaddingMode::Causal => "causal",
    };
    let extents: Vec<_> = (0..window.rank()).map(|axis| window.extent(axis)).collect();
    let settings = json!({
        "kernel": window.kernel,
        "stride": window.stride,
        "padding": window.padding,
        "dilation": window.dilation,
        "extent": extents,
        "mode": mode,
    });
    laid_out(window.channels, settings)
}

fn method(method: Method) -> Value {
    match method {
        Method::Max => json!({ "name": "max", "power": null }),
        Method::Average => json!({ "name": "average", "power": null }),
        Method::Sum => json!({ "name": "sum", "power": null }),
        Method::Norm(power) => json!({ "name": "norm", "power": power }),
    }
}

fn combination(how: Combine) -> &'static str {
    match how {
        Combine::Add => "add",
        Combine::Subtract => "subtract",
        Combine::Product => "product",
        Combine::Average => "average",
        Combine::Max => "max",
    }
}

fn dense(op: &Dense) -> Value {
    json!({
        "op": "dense",
        "inputs": op.inputs,
        "outputs": op.outputs,
        "has_bias": op.has_bias,
        "has_layer_norm": op.kind == DenseKind::LayerNorm,
        "has_steps_last": op.kind == DenseKind::OverTime(Channels::First),
        "activation": activation(&op.activation),
    })
}

fn one_class(op: &OneClass) -> Value {
    json!({
        "op": "one_class",
        "inputs": op.inputs,
        "hidden": op.hidden,
        "activation": activation(&op.activation),
    })
}

fn variational(op: &Variational) -> Value {
    json!({
        "op": "variational",
        "inputs": op.inputs,
        "encoder": op.encoder,
        "latent": op.latent,
        "activation": activation(&op.activation),
        "latent_activation": activation(&op.latent_activation),
    })
}

fn embedding(op: &Embedding) -> Value {
    json!({
        "op": "embedding",
        "vocabulary": op.vocabulary,
        "size": op.size,
        "has_bias": op.has_bias,
        "takes_sequences": op.sequence.is_some(),
        "has_steps_last": op.sequence == Some(Channels::First),
        "activation": activation(&op.activation),
    })
}

fn activate(op: &Activate) -> Value {
    json!({
        "op": "activate",
        "activation": op.activation.as_ref().map(activation),
        "softmax_axis": op.layout.map(|layout| layout.channels.axis(layout.rank)),
    })
}

fn convolution(op: &Convolution) -> Value {
    let kind = match op.kind {
        ConvolutionKind::Plain => "plain",
        ConvolutionKind::Transposed => "transposed",
        ConvolutionKind::Depthwise { .. } => "depthwise",
        ConvolutionKind::Separable { .. } => "separable",
    };
    let layout = op.kernel_layout();
    json!({
        "op": "convolution",
        "kind": kind,
        "inputs": op.inputs,
        "outputs": op.outputs,
        "has_bias": op.has_bias,
        "window": window(&op.window),
        "kernels": { "stored_shape": layout.stored_shape, "axes": layout.axes, "shape": layout.shape },
        "activation": activation(&op.activation),
        "activates_channels_first": op.activates_channels_first,
    })
}

fn locally_connected(op: &LocallyConnected) -> Value {
    let axis = |axis: &Axis| {
        json!({
            "taps": axis.taps,
            "stride": axis.stride,
            "padding": axis.padding,
            "positions": axis.positions,
        })
    };
    let settings = json!({
        "op": "locally_connected",
        "inputs": op.inputs,
        "outputs": op.outputs,
        "has_bias": op.has_bias,
        "axes": op.axes.iter().map(axis).collect::<Value>(),
        "numbers_patches_by_column": op.numbers_patches_by_column,
        "activation": activation(&op.activation),
    });
    laid_out(op.channels, settings)
}

fn batch_norm(op: &BatchNorm) -> Value {
    let has_channels_last = |&rank: &usize| op.channels_of(rank) == Channels::Last;
    json!({
        "op": "batch_norm",
        "size": op.size,
        "epsilon": op.epsilon,
        "stored_epsilon": op.stored_epsilon,
        "decay": op.decay,
        "locked": op.locked.map(|locked| json!({ "gamma": locked.gamma, "beta": locked.beta })),
        "spread": op.spread.map(Spread::key),
        "ranks_with_channels_last": RANKS.filter(has_channels_last).collect::<Value>(),
    })
}

fn local_response(op: &LocalResponse) -> Value {
    let settings = json!({
        "op": "local_response",
        "reach": op.reach,
        "alpha": op.alpha,
        "beta": op.beta,
        "bias": op.bias,
    });
    laid_out(op.channels, settings)
}

fn recurrent(op: &Recurrent) -> Value {
    let settings = json!({
        "op": "recurrent",
        "inputs": op.inputs,
        "outputs": op.outputs,
        "is_simple": matches!(op.cell, Cell::Simple { .. }),
        "has_layer_norm": op.cell == Cell::Simple { has_layer_norm: true },
        "has_peepholes": matches!(op.cell, Cell::Graves | Cell::GravesBidirectional),
        "is_bidirectional": op.cell == Cell::GravesBidirectional,
        "activation": activation(&op.activation),
        "gate": activation(&op.gate),
    });
    laid_out(op.channels, settings)
}

fn heads(heads: Heads) -> Value {
    json!({
        "are_projected": heads.are_projected,
        "count": heads.count,
        "size": heads.size,
        "outputs": heads.outputs,
    })
}

fn attention(op: &Attention) -> Value {
    json!({
        "op": "attention",
        "heads": heads(op.heads),
        "learns_queries": matches!(op.queries, Queries::Learned(_)),
    })
}

fn recurrent_attention(op: &RecurrentAttention) -> Value {
    json!({
        "op": "recurrent_attention",
        "inputs": op.inputs,
        "outputs": op.outputs,
        "has_bias": op.has_bias,
        "heads": heads(op.heads),
        "activation": activation(&op.activation),
    })
}

fn primary_capsules(op: &PrimaryCapsules) -> Value {
    json!({
        "op": "primary_capsules",
        "inputs": op.inputs,
        "filters": op.filters,
        "has_bias": op.has_bias,
        "window": window(&op.window),
        "leak": op.leak,
        "capsules": op.capsules,
        "size": op.size,
    })
}

fn capsules(op: &Capsules) -> Value {
    json!({
        "op": "capsules",
        "input_capsules": op.input_capsules,
        "input_size": op.input_size,
        "capsules": op.capsules,
        "size": op.size,
        "routings": op.routings,
        "has_bias": op.has_bias,
    })
}

fn wrapper(op: &Wrapper) -> Value {
    match op.wrapping {
        Wrapping::Frozen { .. } => json!({ "op": "frozen" }),
        Wrapping::Bidirectional(how) => laid_out(
            op.sequence_channels(),
            json!({ "op": "bidirectional", "how": how.map(combination) }),
        ),
        Wrapping::LastStep => laid_out(op.sequence_channels(), json!({ "op": "last_step_of" })),
        Wrapping::MaskZero { blank, channels, .. } => {
            laid_out(channels, json!({ "op": "mask_zero", "blank": blank }))
        }
        Wrapping::TimeDistributed(channels) => {
            laid_out(channels, json!({ "op": "time_distributed" }))
        }
    }
}

fn repeat(op: &Repeat) -> Value {
    let settings = match &op.steps {
        Steps::Fixed(steps) => json!({ "op": "repeat", "steps": steps }),
        Steps::OfInput(name) => json!({ "op": "repeat", "steps": name }),
    };
    laid_out(op.channels, settings)
}
