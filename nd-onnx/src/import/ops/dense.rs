//! Products with a matrix of weights, and looking up its rows.

use nd_core::Result;
use nd_core::ndarray::ArrayD;
use nd_model_io::internal::network::layers::dense::{Dense, DenseKind};
use nd_model_io::internal::network::layers::embedding::Embedding;
use nd_model_io::internal::network::{Activation, Channels, Op};

use crate::import::call::Call;
use crate::import::constant::{Constant, Weights};
use crate::import::drafts::Drafts;
use crate::import::fault::{misfit, refusal};
use crate::import::signal::{Extent, Signal, side};

/// A matrix of `[inputs, outputs]`, with its bias.
pub(super) struct Matrix {
    pub weights: Weights,
    pub bias: Option<Weights>,
    pub inputs: usize,
    pub outputs: usize,
}

pub(super) fn product(call: &mut Call<'_>) -> Result<Signal> {
    let mut signal = call.signal(0)?;
    let stored = call.constant(1)?;
    let is_transposed = call.node.flag("transB");
    let (inputs, outputs) = match *stored.shape() {
        [inputs] => (inputs, 1),
        [outputs, inputs] if is_transposed => (inputs, outputs),
        [inputs, outputs] => (inputs, outputs),
        _ => return Err(refusal("multiplies by more than one matrix")),
    };
    if call.node.flag("transA") {
        signal.axes.reverse();
    }
    let axis = signal.rank().checked_sub(1).ok_or_else(|| misfit("it gets one number"))?;

    let is_vector = stored.shape().len() == 1;
    let weights = Weights::from(stored).scaled(call.float("alpha", 1.0) as f32);
    let weights = if is_transposed { weights.transposed() } else { weights };
    let bias = call.optional_constant(2)?.map(|bias| bias_of(bias, outputs)).transpose()?;
    let bias = bias.map(|bias| bias.scaled(call.float("beta", 1.0) as f32));

    // An output layer over time has to have the layout of the output.
    if call.is_last && signal.rank() == 3 && !is_vector {
        let layout = call.drafts.output_axes(&signal)?;
        signal = call.drafts.arrange(signal, layout)?;
    }
    let mut result = dense(call.drafts, signal, axis, Matrix { weights, bias, inputs, outputs })?;
    if is_vector {
        result.axes.pop();
    }
    Ok(result)
}

fn bias_of(bias: Constant, outputs: usize) -> Result<Weights> {
    if let Some(each) = bias.scalar() {
        return Ok(Weights::new(move || Ok(ArrayD::from_elem(vec![outputs], each as f32))));
    }
    if bias.len() != outputs || bias.shape().last() != Some(&outputs) {
        return Err(refusal("has another bias for each example"));
    }
    Ok(bias.into())
}

/// A dense layer on one axis, at each place along the others.
pub(super) fn dense(
    drafts: &mut Drafts,
    mut signal: Signal,
    axis: usize,
    matrix: Matrix,
) -> Result<Signal> {
    let Matrix { weights, bias, inputs, outputs } = matrix;
    let width = side(&signal.axes[axis]);
    if width != inputs || outputs == 0 {
        return Err(misfit(format!(
            "its weights take {inputs} features to {outputs}, but it gets {width}"
        )));
    }
    signal.pin(axis);
    let features = signal.axes[axis].clone();
    let features = drafts.with_features(signal, &features)?;

    let has_bias = bias.is_some();
    let layer = Dense {
        inputs,
        outputs,
        has_bias,
        kind: DenseKind::Plain,
        activation: Activation::Identity,
    };
    let op = features.for_each_row(Op::Dense(layer));
    let mut parameters = vec![("W", weights)];
    parameters.extend(bias.map(|bias| ("b", bias)));

    let mut result = drafts.apply_layer(features.signal, op, parameters);
    result.replace(axis, features.position, outputs, Extent::Fixed);
    Ok(result)
}

/// A `Gather` from a constant.
pub(super) fn embedding(call: &mut Call<'_>) -> Result<Signal> {
    let table = call.constant(0)?;
    let indices = call.signal(1)?;
    let (&[vocabulary @ (1..), size @ (1..)], 0 | -2) =
        (table.shape(), call.node.int("axis").unwrap_or(0))
    else {
        return Err(refusal("looks up something else than the rows of a matrix"));
    };
    let origin = call.drafts.origin(&indices);
    let bound = &mut call.drafts.sources[origin].vocabulary;
    *bound = Some(bound.map_or(vocabulary, |rows| rows.min(vocabulary)));

    let steps = indices.others(&[]);
    let sequence = (!steps.is_empty()).then_some(Channels::First);
    let rows = vec![indices.batch(), steps];
    // DL4J cannot train an embedding that follows a reshape.
    let indices = if call.drafts.is_for_m2 && indices.stored == [indices.batch()] {
        Signal { stored: rows, ..indices }
    } else {
        call.drafts.arrange(indices, rows)?
    };
    let layer =
        Embedding { vocabulary, size, has_bias: false, sequence, activation: Activation::Identity };
    let mut result =
        call.drafts.apply_layer(indices, Op::Embedding(layer), vec![("W", table.into())]);

    if sequence.is_some() {
        result.stored.insert(1, Vec::new());
    }
    result.axes.push(Vec::new());
    result.replace(result.rank() - 1, 1, size, Extent::Fixed);
    Ok(result)
}
