//! Like convolution, but with other weights at every position.

use nd_core::{Code, Error, Release, Result};

use crate::json::invalid;
use crate::network::dims::least_cells;
use crate::network::operation::{Operation, TurningPoint};
use crate::network::source::Source;
use crate::network::spec::Declared;
use crate::network::{Activation, Channels, Dims, Inputs, Spec};

#[derive(Clone, Debug)]
pub struct LocallyConnected {
    pub inputs: usize,
    pub outputs: usize,
    pub has_bias: bool,
    /// One for a sequence, two for an image.
    pub axes: Vec<Axis>,
    pub channels: Channels,
    /// From 1.0.0-M1 on, an image's patches are numbered by column, though the results still lie by row.
    pub numbers_patches_by_column: bool,
    pub activation: Activation,
    declared: Declared,
}

/// One spatial axis.
#[derive(Clone, Copy, Debug)]
pub struct Axis {
    pub taps: usize,
    pub stride: usize,
    /// The cells before and after it.
    pub padding: [usize; 2],
    pub length: usize,
    /// The length of the output.
    pub positions: usize,
}

impl Axis {
    pub fn padded_length(self) -> usize {
        self.padding[0] + self.length + self.padding[1]
    }

    fn has_room(self) -> bool {
        let reach = self.positions.saturating_sub(1) * self.stride + self.taps;
        self.taps > 0 && reach <= self.padded_length()
    }

    fn parse_all(source: Source<'_>) -> Result<Vec<Self>> {
        let rank = source.spatial_rank();
        let setting = |key| source.per_axis(key, rank, None);
        let taps = setting("kernel")?;
        let stride = setting("stride")?;
        let length = setting("inputSize")?;
        let positions = setting("outputSize")?;
        let before = setting("padding")?;
        let after_key = if rank == 1 { "paddingR" } else { "paddingBr" };
        let is_uneven = source.text("cm") == Some("Same") && source.get(after_key).is_some();
        let after = if is_uneven { setting(after_key)? } else { before.clone() };

        let axis = |index: usize| Self {
            taps: taps[index],
            stride: stride[index],
            padding: [before[index], after[index]],
            length: length[index],
            positions: positions[index],
        };
        Ok((0..rank).map(axis).collect())
    }
}

impl LocallyConnected {
    /// How many places have weights of their own.
    pub fn positions(&self) -> usize {
        self.axes.iter().map(|axis| axis.positions).product()
    }

    /// How many cells each of them sees.
    pub fn patch_size(&self) -> usize {
        self.axes.iter().fold(self.inputs, |cells, axis| cells.saturating_mul(axis.taps))
    }

    fn input(&self) -> Dims {
        self.channels.dims(None, Some(self.inputs), self.axes.iter().map(|axis| Some(axis.length)))
    }
}

impl Operation for LocallyConnected {
    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        if !matches!(source.name, "LocallyConnected1D" | "LocallyConnected2D") {
            return Ok(None);
        }
        let Some(declared) = Declared::parse(*source)? else { return Ok(None) };
        let layer = Self {
            inputs: source.size("nin")?,
            outputs: source.size("nout")?,
            has_bias: source.flag("hasBias", true),
            axes: Axis::parse_all(source)?,
            channels: source.channels("format"),
            numbers_patches_by_column: !source.is_before(Release::M1),
            activation: source.samediff_activation(),
            declared,
        };
        layer.declared.require("W", &[layer.positions(), layer.patch_size(), layer.outputs])?;
        if layer.has_bias {
            layer.declared.require("b", &[layer.outputs])?;
        }
        Ok(Some(layer))
    }

    fn parameters(&self) -> Vec<Spec> {
        self.declared.0.clone()
    }

    fn expects(&self, _slot: usize, _after: Option<Dims>) -> Option<Dims> {
        Some(self.input())
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        let input = inputs.fitting(&self.input())?;
        if !self.axes.iter().all(|axis| axis.has_room()) {
            return Err(invalid("its last position has no room for its kernel"));
        }
        if let [rows, columns] = self.axes[..]
            && rows.positions != columns.positions
            && !self.numbers_patches_by_column
        {
            let message = "before 1.0.0-M1, DL4J computes it only for square outputs";
            return Err(Error::new(Code::Unsupported, message));
        }
        self.activation.check_rank(input.len())?;
        let space = self.axes.iter().map(|axis| Some(axis.positions));
        Ok(self.channels.dims(input[0], Some(self.outputs), space))
    }

    fn activations(&self) -> Vec<&Activation> {
        vec![&self.activation]
    }

    /// The padded input, or all patches of it.
    fn working_cells(&self, inputs: Inputs<'_>) -> usize {
        let batch = inputs.shapes[0][0];
        let padded_sides = self.axes.iter().map(|axis| Some(axis.padded_length()));
        let padded = least_cells(&Channels::First.dims(batch, Some(self.inputs), padded_sides));
        padded.max(least_cells(&[batch, Some(self.positions()), Some(self.patch_size())]))
    }

    fn turning_point(&self, _rank: Option<usize>) -> Option<TurningPoint> {
        (self.axes.len() == 2).then_some(TurningPoint::impassable(Release::M1))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::network::testing::{output, refusal, unit};

    #[test]
    fn every_position_needs_room_for_the_kernel() {
        let layer = |positions: usize| {
            let settings = json!({
                "layerParams": { "weightParams": { "W": [positions, 4, 3] } }, "hasBias": false,
                "nin": 2, "nout": 3, "kernel": 2, "stride": 2, "padding": 0, "inputSize": 5, "outputSize": positions,
            });
            unit("LocallyConnected1D", settings)
        };
        assert_eq!(output(&layer(2), &[&[1, 2, 5]]).unwrap(), "[1, 3, 2]");
        assert!(refusal(&layer(3), &[&[1, 2, 5]]).contains("no room"));
    }
}
