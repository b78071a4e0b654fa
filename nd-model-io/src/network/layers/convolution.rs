//! Convolution in one to three dimensions: plain, depthwise, separable and transposed.

use nd_core::{Order, Release, Result};
use serde_json::{Value, json};

use crate::network::dims::least_cells;
use crate::network::operation::{Operation, TurningPoint};
use crate::network::source::Source;
use crate::network::{Activation, Channels, Conversion, Dims, Inputs, Rewrite, Sign, Spec, Window};

#[derive(Clone, Debug)]
pub struct Convolution {
    pub kind: ConvolutionKind,
    pub inputs: usize,
    pub outputs: usize,
    pub has_bias: bool,
    pub window: Window,
    pub activation: Activation,
    /// Whether the activation sees the channels first, whatever the format. Only a softmax can tell.
    pub activates_channels_first: bool,
    /// Whether the kernel's axes are stored before those of the channels.
    pub(in crate::network) has_kernel_first: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConvolutionKind {
    Plain,
    Transposed,
    Depthwise {
        multiplier: usize,
    },
    /// Depthwise, and then pointwise with the weights `pW`.
    Separable {
        multiplier: usize,
    },
}

/// How the numbers of `W`, in C order, give the kernels as ONNX and PyTorch have them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KernelLayout {
    /// The shape that the computation takes them for, which is not always the parameter's.
    pub stored_shape: Vec<usize>,
    /// The permutation of that shape.
    pub axes: Vec<usize>,
    /// The shape of the result: `[outputs, inputs of a group, kernel...]`, or with `inputs` and
    /// `outputs` swapped if it is transposed.
    pub shape: Vec<usize>,
}

impl Convolution {
    pub fn kernel_layout(&self) -> KernelLayout {
        let kernel = self.window.kernel.as_slice();
        let channel_sides = match self.kind {
            ConvolutionKind::Plain => [self.outputs, self.inputs],
            ConvolutionKind::Transposed => [self.inputs, self.outputs],
            ConvolutionKind::Depthwise { multiplier }
            | ConvolutionKind::Separable { multiplier } => [self.inputs * multiplier, 1],
        };
        let shape = [&channel_sides, kernel].concat();

        let (stored_shape, axes) = match (self.multiplier(), self.has_kernel_first) {
            (None, false) => (shape.clone(), (0..shape.len()).collect()),
            (None, true) => {
                let [first, second] = channel_sides;
                let axes = [kernel.len() + 1, kernel.len()].into_iter().chain(0..kernel.len());
                ([kernel, &[second, first]].concat(), axes.collect())
            }
            (Some(multiplier), false) => {
                ([&[multiplier, self.inputs], kernel].concat(), vec![1, 0, 2, 3])
            }
            (Some(multiplier), true) => {
                ([kernel, &[self.inputs, multiplier]].concat(), vec![2, 3, 0, 1])
            }
        };
        KernelLayout { stored_shape, axes, shape }
    }

    /// How many kernels each channel has to itself, if they are not shared among the channels.
    fn multiplier(&self) -> Option<usize> {
        match self.kind {
            ConvolutionKind::Plain | ConvolutionKind::Transposed => None,
            ConvolutionKind::Depthwise { multiplier }
            | ConvolutionKind::Separable { multiplier } => Some(multiplier),
        }
    }

    /// With one long axis or none, every order of the axes reads the same numbers.
    fn has_ordered_weights(&self) -> bool {
        self.kernel_layout().stored_shape.iter().filter(|&&side| side > 1).count() > 1
    }

    fn convert_1d(&self, conversion: &mut Conversion<'_>) {
        if conversion.crosses(Release::M1) && self.has_ordered_weights() {
            let shape = self.kernel_layout().stored_shape;
            conversion.rewrite(
                "W",
                Rewrite::Permute { shape, axes: vec![2, 1, 0] },
                "its weights are reordered, as Convolution1D reads them differently from 1.0.0-M1 on",
            );
        }
        let taps = self.window.kernel[0];
        let columns = if conversion.target >= Release::M2 { taps } else { 1 };
        conversion.set("kernelSize", json!([taps, columns]));
        conversion.state_format("rnnDataFormat", "NCW");
        conversion.state_format("cnn2dDataFormat", "NCHW");
        if conversion.target < Release::M1 {
            if conversion.source >= Release::M1 {
                conversion.reset_second_axis();
            }
            // It moves the channels first by itself, and then goes by this key as well.
            conversion.set("cnn2dDataFormat", "NCHW");
        }
    }
}

/// Whether this is a 1-D convolution as only 1.0.0-M2 and later write it, with a square kernel.
pub(crate) fn is_written_since_m2(json: &Value) -> bool {
    let is_1d =
        |class: &str| class.ends_with(".Convolution1DLayer") || class.ends_with(".Convolution1D");
    let kernel = &json["kernelSize"];
    json["@class"].as_str().is_some_and(is_1d)
        && json.get("cnn2dDataFormat").is_some()
        && kernel[1].as_u64() > Some(1)
        && kernel[0] == kernel[1]
}

impl Operation for Convolution {
    const SIGNS: &[Sign] = &[
        Sign::new("layers.Convolution1DLayer", "cnn2dDataFormat", Release::Beta7),
        Sign::new("layers.Convolution1D", "cnn2dDataFormat", Release::Beta7),
    ];

    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        let multiplier = || source.size_or("depthMultiplier", 1);
        let (kind, has_kernel_first) = match source.name {
            "ConvolutionLayer" | "Convolution2D" | "Convolution3D" => {
                (ConvolutionKind::Plain, false)
            }
            "Convolution1DLayer" | "Convolution1D" => {
                (ConvolutionKind::Plain, !source.is_before(Release::M1))
            }
            "Deconvolution2D" => (ConvolutionKind::Transposed, false),
            "Deconvolution3D" => (ConvolutionKind::Transposed, true),
            "DepthwiseConvolution2D" => (
                ConvolutionKind::Depthwise { multiplier: multiplier()? },
                !source.is_before(Release::Beta3),
            ),
            "SeparableConvolution2D" => {
                (ConvolutionKind::Separable { multiplier: multiplier()? }, false)
            }
            _ => return Ok(None),
        };

        let is_1d = source.spatial_rank() == 1;
        let channels =
            if is_1d { source.channels("rnnDataFormat") } else { source.spatial_channels() };
        let inputs = source.size("nin")?;
        let outputs = match kind {
            ConvolutionKind::Depthwise { multiplier } => inputs * multiplier,
            _ => source.size("nout")?,
        };
        Ok(Some(Self {
            kind,
            inputs,
            outputs,
            has_bias: source.flag("hasBias", true),
            window: Window::parse(source, channels)?,
            activation: source.activation(),
            activates_channels_first: is_1d && source.is_before(Release::M1),
            has_kernel_first,
        }))
    }

    fn parameters(&self) -> Vec<Spec> {
        // A 1-D layer declares this shape in every release, however it reads the numbers.
        let shape = match self.window.kernel.as_slice() {
            &[taps] => vec![self.outputs, self.inputs, taps, 1],
            _ => self.kernel_layout().stored_shape,
        };
        let mut specs = Vec::new();
        if self.has_bias {
            specs.push(Spec::bias("b", self.outputs));
        }
        specs.push(Spec::new("W", shape, Order::C));
        if let ConvolutionKind::Separable { multiplier } = self.kind {
            let shape = vec![self.outputs, self.inputs * multiplier, 1, 1];
            specs.push(Spec::new("pW", shape, Order::C));
        }
        specs
    }

    fn expects(&self, _slot: usize, _after: Option<Dims>) -> Option<Dims> {
        Some(self.window.channels.any(Some(self.inputs), self.window.rank()))
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        let mut dims = if self.kind == ConvolutionKind::Transposed {
            self.window.spread(inputs, self.inputs)?
        } else {
            self.window.slide(inputs, Some(self.inputs))?
        };
        let rank = dims.len();
        dims[self.window.channels.axis(rank)] = Some(self.outputs);
        self.activation.check_rank(rank)?;
        Ok(dims)
    }

    fn activations(&self) -> Vec<&Activation> {
        vec![&self.activation]
    }

    fn working_cells(&self, inputs: Inputs<'_>) -> usize {
        let input = &inputs.shapes[0];
        if self.kind != ConvolutionKind::Transposed {
            return self.window.padded_cells(input).saturating_mul(self.multiplier().unwrap_or(1));
        }
        // The result before its padding is cut off.
        let uncut = |(axis, side): (usize, &Option<usize>)| {
            let spread = (side.unwrap_or(1) - 1).saturating_mul(self.window.stride[axis]);
            Some(spread.saturating_add(self.window.extent(axis)))
        };
        let space = self.window.channels.space(input).iter().enumerate().map(uncut);
        least_cells(&Channels::First.dims(input[0], Some(self.outputs), space))
    }

    fn turning_point(&self, _rank: Option<usize>) -> Option<TurningPoint> {
        if matches!(self.kind, ConvolutionKind::Depthwise { .. }) {
            return Some(TurningPoint::passable(Release::Beta3));
        }
        if self.window.rank() > 1 {
            return None;
        }
        if self.window.channels == Channels::Last && self.activation.is_softmax() {
            return Some(TurningPoint::impassable(Release::M1));
        }
        self.has_ordered_weights().then_some(TurningPoint::passable(Release::M1))
    }

    fn convert(&self, conversion: &mut Conversion<'_>) {
        if self.window.rank() == 1 {
            self.convert_1d(conversion);
        }
        if self.window.rank() == 3 && self.window.channels == Channels::First {
            conversion.refuse_if_volume_is_misread();
        }
        let is_depthwise = matches!(self.kind, ConvolutionKind::Depthwise { .. });
        let has_one_weight = self.kernel_layout().shape.iter().all(|&side| side == 1);
        if is_depthwise
            && has_one_weight
            && conversion.crosses(Release::M1)
            && conversion.target < Release::M1
        {
            conversion.refuse("has only one weight, which fails there");
        }
        if is_depthwise && !self.has_kernel_first {
            let shape = self.kernel_layout().stored_shape;
            conversion.rewrite(
                "W",
                Rewrite::Permute { shape, axes: vec![2, 3, 1, 0] },
                "its weights are reordered, as the kernel's axes come first from 1.0.0-beta3 on",
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::network::Op;
    use crate::network::testing::{converted, output, parameters, refusal, unit, unit_of};

    #[test]
    fn each_padding_mode_gives_its_size() {
        let size = |mode| {
            let settings = json!({
                "nin": 2, "nout": 5, "kernelSize": [3, 2], "stride": [2, 1], "convolutionMode": mode,
            });
            output(&unit("ConvolutionLayer", settings), &[&[1, 2, 8, 0]]).unwrap()
        };
        assert_eq!(size("Truncate"), "[1, 5, 3, ?]");
        assert_eq!(size("Same"), "[1, 5, 4, ?]");
    }

    #[test]
    fn padding_cannot_take_more_than_a_deconvolution_gives() {
        let settings = json!({ "nin": 2, "nout": 1, "kernelSize": [2, 2], "padding": [5, 5] });
        let layer = unit("Deconvolution2D", settings);
        assert!(refusal(&layer, &[&[2, 2, 4, 5]]).contains("negative size, -5 along axis 2"));
    }

    #[test]
    fn the_same_1d_parameter_is_read_in_another_order_from_m1_on() {
        let settings = json!({ "nin": 2, "nout": 4, "kernelSize": [3, 1] });
        let stored_shape = |release| {
            let layer = unit_of(release, "Convolution1DLayer", settings.clone());
            assert_eq!(parameters(&layer), "b[4] W[4, 2, 3, 1]");
            let Op::Convolution(convolution) = layer.op else { unreachable!() };
            convolution.kernel_layout().stored_shape
        };
        assert_eq!(stored_shape(Release::Beta7), [4, 2, 3]);
        assert_eq!(stored_shape(Release::M1), [3, 2, 4]);
    }

    #[test]
    fn beta7_needs_the_image_format_of_a_1d_layer_to_be_channels_first() {
        let settings = json!({
            "nin": 2, "nout": 4, "kernelSize": [3, 3], "rnnDataFormat": "NWC", "cnn2dDataFormat": "NHWC",
        });
        let (json, _) = converted(Release::M2_1, Release::Beta7, "Convolution1DLayer", settings);
        assert_eq!([&json["rnnDataFormat"], &json["cnn2dDataFormat"]], ["NWC", "NCHW"]);
    }
}
