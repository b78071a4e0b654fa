//! How many multiply-adds a layer's weights cost.

use nd_model_io::Layer;
use nd_model_io::internal::network::Op;
use nd_model_io::internal::network::layers::convolution::ConvolutionKind;

use super::example::Example;

/// `op` is the layer's, beneath all wrappers. `None` if a shape is not known.
pub(super) fn multiply_adds(layer: Layer<'_>, op: &Op, example: &Example) -> Option<f64> {
    let matrices = || layer.parameters().iter().filter(|parameter| parameter.shape().len() > 1);
    let weights = matrices().map(|parameter| parameter.range().len() as f64).sum::<f64>();
    let input = layer.inputs().first()?;
    let input_cells = example.cells(input)?;
    let output_cells = example.cells(layer.name())?;

    Some(match op {
        Op::Dense(dense) => input_cells * dense.outputs as f64,
        Op::Convolution(convolution) if convolution.kind == ConvolutionKind::Transposed => {
            weights * input_cells / convolution.inputs as f64
        }
        Op::Convolution(convolution) => weights * output_cells / convolution.outputs as f64,
        Op::PrimaryCapsules(_) => {
            let channels = *matrices().next()?.shape().last()?;
            weights * output_cells / channels as f64
        }
        Op::Recurrent(recurrent) => weights * input_cells / recurrent.inputs as f64,
        Op::Attention(_) | Op::RecurrentAttention(_) => {
            let steps = (*example.shapes.get(input)?.last()?)?;
            weights * steps as f64
        }
        Op::Variational(variational) => {
            let widths = [&[variational.inputs], &*variational.encoder, &[variational.latent]];
            widths.concat().windows(2).map(|pair| pair[0] as f64 * pair[1] as f64).sum()
        }
        Op::LocallyConnected(_) | Op::Capsules(_) | Op::OneClass(_) => weights,
        _ => 0.0,
    })
}
