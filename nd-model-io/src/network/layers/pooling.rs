//! Pooling in a sliding window, and over whole axes.

use std::collections::HashSet;

use nd_core::{Code, Error, Release, Result};

use crate::json::invalid;
use crate::network::operation::{Operation, TurningPoint};
use crate::network::source::Source;
use crate::network::{
    Activation, Channels, Conversion, Dims, Inputs, Node, Op, Sign, Spec, Window,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    Max,
    Average,
    Sum,
    Norm(f64),
}

impl Method {
    fn parse(source: Source<'_>) -> Result<Self> {
        let norm = Self::Norm(source.number("pnorm").unwrap_or(2.0));
        let methods =
            [("MAX", Self::Max), ("AVG", Self::Average), ("SUM", Self::Sum), ("PNORM", norm)];
        source.choice("poolingType", "MAX", &methods)
    }

    fn check(self) -> Result<()> {
        match self {
            Self::Norm(power) if power <= 0.0 => {
                Err(invalid(format!("pnorm should be above 0, but is {power}")))
            }
            _ => Ok(()),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Pooling {
    pub method: Method,
    pub window: Window,
    /// Whether padded cells count as zeros, in an average's divisor or for a maximum.
    pub counts_padding: bool,
    /// Whether it is a 1-D layer with its channels last, and a second stride. Before 1.0.0-M2, that
    /// stride applies to the channels.
    pub(in crate::network) has_stray_stride: bool,
    pub(in crate::network) skips_channels: bool,
}

impl Pooling {
    /// Whether padding can win the maximum, as it could up to 0.9.1.
    pub fn maximizes_over_zeros(&self) -> bool {
        let is_padded = (0..self.window.rank()).any(|axis| self.window.most_padding(axis) > 0);
        self.method == Method::Max && self.counts_padding && is_padded
    }
}

impl Operation for Pooling {
    const SIGNS: &[Sign] =
        &[Sign::new("layers.SubsamplingLayer", "avgPoolIncludePadInDivisor", Release::Beta5)];

    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        let is_volume = match source.name {
            "SubsamplingLayer" | "Pooling2D" | "Subsampling1DLayer" | "Pooling1D" => false,
            "Subsampling3DLayer" => true,
            _ => return Ok(None),
        };
        let (method, counts_padding) = match Method::parse(source)? {
            Method::Max => (Method::Max, source.is_before(Release::Alpha)),
            // Whatever else it is told, it averages.
            _ if is_volume => (Method::Average, false),
            method => (method, source.flag("avgPoolIncludePadInDivisor", true)),
        };
        let window = Window::parse(source, source.spatial_channels())?;
        let has_stray_stride = window.rank() == 1
            && window.channels == Channels::Last
            && source.sizes("stride")?.get(1).is_some_and(|&stride| stride > 1);
        let skips_channels = has_stray_stride && source.is_before(Release::M2);
        Ok(Some(Self { method, window, counts_padding, has_stray_stride, skips_channels }))
    }

    fn parameters(&self) -> Vec<Spec> {
        Vec::new()
    }

    fn expects(&self, _slot: usize, after: Option<Dims>) -> Option<Dims> {
        Some(self.window.channels.passed_back(after, self.window.rank()))
    }

    fn check(&self) -> Result<()> {
        self.method.check()
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        if self.skips_channels {
            let message = "before 1.0.0-M2, DL4J applies its second stride to the channels";
            return Err(Error::new(Code::Unsupported, message));
        }
        self.window.slide(inputs, None)
    }

    fn working_cells(&self, inputs: Inputs<'_>) -> usize {
        self.window.padded_cells(&inputs.shapes[0])
    }

    fn turning_point(&self, _rank: Option<usize>) -> Option<TurningPoint> {
        if self.has_stray_stride {
            return Some(TurningPoint { release: Release::M2, is_passable: !self.skips_channels });
        }
        self.maximizes_over_zeros().then_some(TurningPoint::passable(Release::Alpha))
    }

    fn convert(&self, conversion: &mut Conversion<'_>) {
        if self.has_stray_stride && conversion.crosses(Release::M2) {
            conversion.reset_second_axis();
        }
    }
}

/// Zeros cannot change the maximum of values that are never negative, such as a ReLU's.
pub(in crate::network) fn drop_idle_zero_padding(nodes: &mut [Node]) {
    let mut non_negative = HashSet::new();
    for node in nodes {
        let has_no_negative_input = node.inputs.iter().all(|input| non_negative.contains(input));
        if has_no_negative_input
            && let Op::Pooling(pooling) = node.unit.core_op_mut()
            && pooling.method == Method::Max
            && !pooling.window.has_padding_beyond_kernel()
        {
            pooling.counts_padding = false;
        }

        let keeps_sign = matches!(
            node.unit.core().op,
            Op::Pooling(_) | Op::Pad(_) | Op::LocalResponse(_) | Op::Merge(_) | Op::Activate(_)
        );
        let activation = node.unit.activation();
        if activation.map_or(keeps_sign && has_no_negative_input, Activation::is_non_negative) {
            non_negative.insert(node.name.clone());
        }
    }
}

#[derive(Clone, Debug)]
pub struct GlobalPooling {
    pub method: Method,
    /// Empty for all from the third on, whatever the format.
    pub stated_axes: Vec<usize>,
    /// If not, axes of length 1 follow those that are left.
    pub collapses: bool,
}

impl GlobalPooling {
    /// The axes that are pooled in an input of this rank, in ascending order.
    pub fn axes(&self, rank: usize) -> Vec<usize> {
        if self.stated_axes.is_empty() {
            return (2..rank).collect();
        }
        (0..rank).filter(|axis| self.stated_axes.contains(axis)).collect()
    }

    /// Whether it pools over all steps or pixels, with the channels first or last.
    pub(in crate::network) fn spans_all_places(&self, rank: usize) -> bool {
        let axes = self.axes(rank);
        axes.iter().copied().eq(2..rank) || axes.iter().copied().eq(1..rank - 1)
    }
}

impl Operation for GlobalPooling {
    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        if source.name != "GlobalPoolingLayer" {
            return Ok(None);
        }
        Ok(Some(Self {
            method: Method::parse(source)?,
            stated_axes: source.axes("poolingDimensions")?,
            collapses: source.flag("collapseDimensions", true),
        }))
    }

    fn parameters(&self) -> Vec<Spec> {
        Vec::new()
    }

    fn expects(&self, _slot: usize, _after: Option<Dims>) -> Option<Dims> {
        None
    }

    fn check(&self) -> Result<()> {
        self.method.check()
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        let input = inputs.only()?;
        let rank = input.len();
        let has_axes = self.stated_axes.iter().all(|axis| (1..rank).contains(axis));
        inputs.require(rank > 2 && has_axes, "sequences or images")?;

        let pooled = self.axes(rank);
        let kept = (0..rank).filter(|axis| !pooled.contains(axis));
        let mut output: Dims = kept.map(|axis| input[axis]).collect();
        if !self.collapses {
            output.resize(rank, Some(1));
        }
        Ok(output)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::network::testing::{output, refusal, unit};

    #[test]
    fn a_1d_pooling_has_its_format_under_the_key_for_images() {
        let settings = json!({ "kernelSize": [2, 1], "stride": [2, 1], "cnn2dDataFormat": "NHWC" });
        let layer = unit("Subsampling1DLayer", settings);
        assert_eq!(output(&layer, &[&[1, 8, 6]]).unwrap(), "[1, 4, 6]");
        assert_eq!(
            refusal(&layer, &[&[1, 1, 6]]),
            "it takes sides of at least 2, but gets [1, 1, 6]"
        );
    }

    #[test]
    fn global_pooling_may_keep_the_rank() {
        let settings = json!({ "poolingDimensions": [1, 2], "collapseDimensions": false });
        let layer = unit("GlobalPoolingLayer", settings);
        assert_eq!(output(&layer, &[&[2, 5, 6, 3]]).unwrap(), "[2, 3, 1, 1]");
    }
}
