//! Layers that add, drop, repeat or move the cells of a sequence, an image or a volume.

use nd_core::Result;

use crate::json::invalid;
use crate::network::dims::least_cells;
use crate::network::inputs::resized;
use crate::network::operation::Operation;
use crate::network::source::Source;
use crate::network::{Channels, Conversion, Dims, Inputs, Spec};

/// Padding with zeros, and cropping.
#[derive(Clone, Debug)]
pub struct Pad {
    /// The cells to add at the start and the end of each spatial axis; negative to crop.
    pub amounts: Vec<[i64; 2]>,
    pub channels: Channels,
}

impl Operation for Pad {
    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        let (key, sign) = match source.name {
            "ZeroPaddingLayer" | "ZeroPadding1DLayer" | "ZeroPadding3DLayer" => ("padding", 1),
            "Cropping1D" | "Cropping2D" | "Cropping3D" => ("cropping", -1),
            "PoolHelperVertex" => {
                return Ok(Some(Self { amounts: vec![[-1, 0]; 2], channels: Channels::First }));
            }
            _ => return Ok(None),
        };
        let cells = source.per_axis(key, 2 * source.spatial_rank(), None)?;
        let (pairs, _) = cells.as_chunks::<2>();
        let amounts = pairs.iter().map(|ends| ends.map(|cells| sign * cells as i64)).collect();
        Ok(Some(Self { amounts, channels: source.spatial_channels() }))
    }

    fn parameters(&self) -> Vec<Spec> {
        Vec::new()
    }

    fn expects(&self, _slot: usize, after: Option<Dims>) -> Option<Dims> {
        Some(self.channels.passed_back(after, self.amounts.len()))
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        let input = inputs.of_rank(self.amounts.len() + 2)?;
        for (side, [start, end]) in self.channels.space(&input).iter().zip(&self.amounts) {
            let least = 1 - start - end;
            let is_large_enough = side.is_none_or(|side| side as i64 >= least);
            inputs.require(is_large_enough, format_args!("sides of at least {least}"))?;
        }
        resized(&input, self.channels, |axis, side| {
            let [start, end] = self.amounts[axis];
            side + i128::from(start + end)
        })
    }

    /// The padding is there even if the sides are not known.
    fn working_cells(&self, _: Inputs<'_>) -> usize {
        let added = |[start, end]: &[i64; 2]| usize::try_from(start + end + 1).ok();
        least_cells(&self.amounts.iter().map(added).collect::<Dims>())
    }
}

#[derive(Clone, Debug)]
pub struct Upsample {
    pub factors: Vec<usize>,
    pub channels: Channels,
}

impl Operation for Upsample {
    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        if !matches!(source.name, "Upsampling1D" | "Upsampling2D" | "Upsampling3D") {
            return Ok(None);
        }
        let factors = source.per_axis("size", source.spatial_rank(), None)?;
        Ok(Some(Self { factors, channels: source.spatial_channels() }))
    }

    fn parameters(&self) -> Vec<Spec> {
        Vec::new()
    }

    fn expects(&self, _slot: usize, after: Option<Dims>) -> Option<Dims> {
        Some(self.channels.passed_back(after, self.factors.len()))
    }

    fn check(&self) -> Result<()> {
        require_positive("size", &self.factors)
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        let input = inputs.of_rank(self.factors.len() + 2)?;
        resized(&input, self.channels, |axis, side| side * self.factors[axis] as i128)
    }

    fn working_cells(&self, _: Inputs<'_>) -> usize {
        self.factors.iter().fold(1, |cells, &factor| cells.saturating_mul(factor))
    }

    fn convert(&self, conversion: &mut Conversion<'_>) {
        if self.factors.len() == 3 && self.channels == Channels::First {
            conversion.refuse_if_volume_is_misread();
        }
    }
}

/// Each place within a square block becomes channels of its own.
#[derive(Clone, Debug)]
pub struct SpaceToDepth {
    pub block: usize,
    pub channels: Channels,
}

impl Operation for SpaceToDepth {
    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        if source.name != "SpaceToDepthLayer" {
            return Ok(None);
        }
        Ok(Some(Self { block: source.size("blockSize")?, channels: source.spatial_channels() }))
    }

    fn parameters(&self) -> Vec<Spec> {
        Vec::new()
    }

    fn expects(&self, _slot: usize, _after: Option<Dims>) -> Option<Dims> {
        Some(vec![None; 4])
    }

    fn check(&self) -> Result<()> {
        require_positive("blockSize", &[self.block])
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        let mut dims = in_blocks(inputs, self.channels, [self.block; 2], [0; 2])?;
        let axis = self.channels.axis(4);
        dims[axis] = dims[axis].map(|count| count.saturating_mul(self.block * self.block));
        Ok(dims)
    }
}

/// Each place within a block becomes a batch of its own.
#[derive(Clone, Debug)]
pub struct SpaceToBatch {
    pub blocks: [usize; 2],
    /// The cells before and after each axis.
    pub padding: [[usize; 2]; 2],
    pub channels: Channels,
}

impl Operation for SpaceToBatch {
    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        if source.name != "SpaceToBatchLayer" {
            return Ok(None);
        }
        let blocks = source.per_axis("blocks", 2, None)?;
        let padding = source.per_axis("padding", 4, Some(0))?;
        Ok(Some(Self {
            blocks: [blocks[0], blocks[1]],
            padding: [[padding[0], padding[1]], [padding[2], padding[3]]],
            channels: source.spatial_channels(),
        }))
    }

    fn parameters(&self) -> Vec<Spec> {
        Vec::new()
    }

    fn expects(&self, _slot: usize, after: Option<Dims>) -> Option<Dims> {
        Some(self.channels.passed_back(after, 2))
    }

    fn check(&self) -> Result<()> {
        require_positive("blocks", &self.blocks)
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        let added = self.padding.map(|[start, end]| start + end);
        let mut dims = in_blocks(inputs, self.channels, self.blocks, added)?;
        dims[0] = dims[0].map(|batch| batch.saturating_mul(self.blocks[0] * self.blocks[1]));
        Ok(dims)
    }

    fn mixes_examples(&self, _: Inputs<'_>) -> bool {
        true
    }
}

/// The shape of images with one cell for each block, after `added` cells of padding.
fn in_blocks(
    inputs: Inputs<'_>,
    channels: Channels,
    blocks: [usize; 2],
    added: [usize; 2],
) -> Result<Dims> {
    let input = inputs.of_rank(4)?;
    for (axis, side) in channels.space(&input).iter().enumerate() {
        let is_whole = side.is_none_or(|side| (side + added[axis]).is_multiple_of(blocks[axis]));
        inputs.require(is_whole, format_args!("whole blocks of {blocks:?}"))?;
    }
    resized(&input, channels, |axis, side| (side + added[axis] as i128) / blocks[axis] as i128)
}

fn require_positive(key: &str, sizes: &[usize]) -> Result<()> {
    if sizes.contains(&0) {
        return Err(invalid(format!("{key} cannot be 0")));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use nd_core::Code;
    use serde_json::json;

    use crate::network::testing::{output, refusal, unit};

    #[test]
    fn cropping_has_to_leave_something() {
        let layer = unit("Cropping2D", json!({ "cropping": [1, 2, 0, 1], "dataFormat": "NHWC" }));
        assert_eq!(output(&layer, &[&[1, 5, 5, 3]]).unwrap(), "[1, 2, 4, 3]");
        assert!(refusal(&layer, &[&[1, 3, 5, 3]]).starts_with("it takes sides of at least 4"));
    }

    #[test]
    fn enormous_padding_is_refused_by_its_size() {
        let layer = unit("ZeroPaddingLayer", json!({ "padding": [i32::MAX, 0, 0, 0] }));
        assert_eq!(output(&layer, &[&[2, 2, 4, 5]]).unwrap_err().code(), Code::Limit);
    }

    #[test]
    fn blocks_become_examples() {
        let layer =
            unit("SpaceToBatchLayer", json!({ "blocks": [2, 3], "padding": [[1, 0], [0, 0]] }));
        assert_eq!(output(&layer, &[&[2, 1, 3, 6]]).unwrap(), "[12, 1, 2, 2]");
    }
}
