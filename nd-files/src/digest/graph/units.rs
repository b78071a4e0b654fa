//! Where a layer's weights have their units.

use nd_model_io::Configuration;
use nd_model_io::internal::ConfigurationExt;
use nd_model_io::internal::network::Op;
use nd_model_io::internal::network::layers::convolution::{Convolution, ConvolutionKind};

use crate::digest::values::Units;

/// For each parameter, its units, if it holds the weights that feed some.
pub(crate) fn of_parameters(configuration: &Configuration) -> Vec<Option<Units>> {
    let mut units = Vec::new();
    for (layer, node) in configuration.layers().zip(&configuration.network().nodes) {
        for parameter in layer.parameters() {
            let key = &parameter.name()[layer.name().len() + 1..];
            units.push(of_parameter(&node.unit.core().op, key));
        }
    }
    units
}

fn of_parameter(op: &Op, key: &str) -> Option<Units> {
    match (op, key) {
        (Op::Dense(dense), "W") => Units::new(dense.outputs, dense.inputs),
        // An LSTM has each unit once for each gate.
        (Op::Recurrent(recurrent), "W" | "fW" | "bW" | "WF" | "WB") => {
            Units::new(recurrent.outputs, recurrent.inputs)
        }
        (Op::Convolution(convolution), "W") => of_kernels(convolution),
        (Op::BatchNorm(norm), "gamma") => Units::new(norm.size, 1),
        _ => None,
    }
}

fn of_kernels(convolution: &Convolution) -> Option<Units> {
    let layout = convolution.kernel_layout();
    let (count, axis) = match convolution.kind {
        ConvolutionKind::Plain => (layout.shape[0], layout.axes[0]),
        ConvolutionKind::Transposed => (layout.shape[1], layout.axes[1]),
        // Two stored axes number the units. Old files have them the other way round.
        ConvolutionKind::Depthwise { multiplier } | ConvolutionKind::Separable { multiplier } => {
            if layout.axes[0] > layout.axes[1] && multiplier > 1 {
                return None;
            }
            (layout.shape[0], layout.axes[0].max(layout.axes[1]))
        }
    };
    Units::new(count, layout.stored_shape[axis + 1..].iter().product())
}
