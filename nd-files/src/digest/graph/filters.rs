//! The filters of a network's first convolution, as pictures.

use nd_core::ndarray::{ArrayViewD, Axis, Ix3};
use nd_model_io::Configuration;
use nd_model_io::internal::ConfigurationExt;
use nd_model_io::internal::network::Op;
use nd_model_io::internal::network::layers::convolution::{ConvolutionKind, KernelLayout};

use super::Filters;
use crate::digest::values::Picture;

const SHOWN: usize = 96;
/// The weights are held in memory.
const MOST_WEIGHTS: usize = 1 << 21;

pub(crate) struct FirstConvolution {
    /// Its position among the nodes of the graph, and that of its weights among the tensors.
    pub node: usize,
    pub tensor: usize,
    layout: KernelLayout,
}

impl FirstConvolution {
    pub fn of(configuration: &Configuration) -> Option<Self> {
        let network = configuration.network();
        let (index, layout) = network.nodes.iter().enumerate().find_map(|(index, node)| {
            let Op::Convolution(convolution) = &node.unit.core().op else { return None };
            let is_filter = convolution.kind != ConvolutionKind::Transposed;
            is_filter.then(|| (index, convolution.kernel_layout()))
        })?;

        let name = format!("{}_W", network.nodes[index].name);
        let tensor = configuration.parameters().iter().position(|known| known.name() == name)?;
        let len = configuration.parameters()[tensor].range().len();
        let node = network.inputs.len() + index;
        (1..=MOST_WEIGHTS).contains(&len).then_some(Self { node, tensor, layout })
    }

    pub fn filters(&self, weights: &[f64]) -> Option<Filters> {
        let KernelLayout { stored_shape, axes, shape } = &self.layout;
        let stored = ArrayViewD::from_shape(stored_shape.as_slice(), weights).ok()?;
        let permuted = stored.permuted_axes(axes.as_slice());
        let kernels = permuted.to_shape(shape.as_slice()).ok()?;

        let mut pictures = Vec::new();
        for kernel in kernels.outer_iter().take(SHOWN) {
            let planes = match kernel.ndim() {
                2 => kernel.insert_axis(Axis(0)),
                4 => kernel.index_axis_move(Axis(1), shape[2] / 2),
                _ => kernel,
            };
            pictures.push(Picture::of(&planes.into_dimensionality::<Ix3>().ok()?));
        }
        Some(Filters { pictures, caption: caption(shape) })
    }
}

/// `shape` is that of all kernels: the filters, their inputs, and the sides of one.
fn caption(shape: &[usize]) -> String {
    let count = match shape[0] {
        count @ ..=SHOWN => format!("All {count} filters"),
        count => format!("The first {SHOWN} of {count} filters"),
    };
    let depth = if shape.len() == 5 { " at their middle depth" } else { "" };
    let channels = match shape[1] {
        _ if shape.len() == 3 => ", with a row for each input channel",
        1 => "",
        3 => ", with the input channels as blue, green and red",
        _ => ", on the first input channel",
    };
    format!("{count}{depth}{channels}. Each has its own scale.")
}
