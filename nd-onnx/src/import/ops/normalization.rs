//! Batch, local response and L2 normalization.

use nd_core::Result;
use nd_model_io::internal::network::layers::normalization::{
    BatchNorm, L2Normalize, LocalResponse,
};
use nd_model_io::internal::network::{Channels, Op};

use super::reduction::{keeps_axes, reduced_axes};
use crate::import::call::Call;
use crate::import::drafts::Order;
use crate::import::fault::{misfit, refusal};
use crate::import::signal::{Axis, Signal, has_batch, side, stated_side};

pub(super) fn batch(call: &mut Call<'_>) -> Result<Signal> {
    if call.node.flag("training_mode") || call.node.output.len() > 1 {
        return Err(refusal(
            "takes its statistics from the batch; export the network in evaluation mode",
        ));
    }
    let mut signal = call.signal(0)?;
    let size = side(signal.axes.get(1).ok_or_else(|| misfit("it gets no channels"))?);
    signal.pin(1);

    let mut parameters = Vec::new();
    for (slot, key) in (1..).zip(["gamma", "beta", "mean", "var"]) {
        let values =
            call.weights(slot, &[size])?.ok_or_else(|| misfit(format!("it has no {key}")))?;
        parameters.push((key, values.into()));
    }
    let norm = BatchNorm::new(size, call.float("epsilon", 1e-5), call.float("momentum", 0.9));

    let channels = signal.axes[1].clone();
    let features = call.drafts.with_channels(signal, &channels)?;
    let op = features.for_each_row(Op::BatchNorm(norm));
    Ok(call.drafts.apply_layer(features.signal, op, parameters))
}

pub(super) fn local_response(call: &mut Call<'_>) -> Result<Signal> {
    let signal = call.signal(0)?;
    let size = call.node.size("size").filter(|&size| size % 2 == 1 && u16::try_from(size).is_ok());
    let (Some(size), 4) = (size, signal.rank()) else {
        return Err(refusal("is not centred on each channel of an image"));
    };
    let norm = LocalResponse {
        bias: call.float("bias", 1.0),
        reach: size / 2,
        // ONNX divides alpha by the size.
        alpha: call.float("alpha", 1e-4) / size as f64,
        beta: call.float("beta", 0.75),
        channels: Channels::First,
    };
    let signal = call.drafts.in_order(signal, &Order::channels_first(4))?;
    Ok(call.drafts.apply(signal, Op::LocalResponse(norm)))
}

/// The node is the one that reduces. A mean of squares makes it a layer normalization.
pub(super) fn l2(call: &mut Call<'_>, floor: f64) -> Result<Signal> {
    let signal = call.signal(0)?;
    let axes = reduced_axes(call, signal.rank())?;
    let features: Axis = axes.iter().flat_map(|&axis| signal.axes[axis].clone()).collect();
    if has_batch(&features) || !keeps_axes(call) {
        return Err(refusal("divides by a norm that is not each example's own"));
    }
    let root = match stated_side(&features) {
        _ if call.operator() != "ReduceMean" => 1.0,
        Some(count) => (count as f64).sqrt(),
        None => return Err(refusal("takes a mean over a symbolic side")),
    };

    let rows = vec![signal.lead(&signal.others(&features)), features];
    let signal = call.drafts.arrange(signal, rows)?;
    let normalized = call.drafts.apply(signal, Op::L2Normalize(L2Normalize::new(floor * root)));
    Ok(call.drafts.scale(normalized, root))
}
