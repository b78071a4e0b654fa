//! Between sequences and rows: picking, reversing, repeating and folding time steps.

use nd_core::{Release, Result};

use super::reshaping::Sides;
use crate::json::invalid;
use crate::network::dims::{agree, cells, rows};
use crate::network::operation::{Operation, TurningPoint};
use crate::network::source::Source;
use crate::network::{Channels, Conversion, Dims, Inputs, Spec};

/// The second side of what the consumers need.
fn width_of(after: Option<Dims>) -> Option<usize> {
    *after?.get(1)?
}

/// The only input, which has to have a third axis.
fn with_steps(inputs: Inputs<'_>) -> Result<Dims> {
    let dims = inputs.only()?;
    inputs.require(dims.len() > 2, "sequences")?;
    Ok(dims.clone())
}

fn masked_input(source: Source<'_>) -> Option<String> {
    source.text("maskArrayInputName").map(str::to_owned)
}

/// `LastTimeStepVertex`, which takes the third axis for time, whatever the format.
#[derive(Clone, Debug)]
pub struct LastStep {
    /// The network's input whose mask says where each sequence ends.
    pub masked_input: Option<String>,
}

impl Operation for LastStep {
    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        Ok((source.name == "LastTimeStepVertex")
            .then(|| Self { masked_input: masked_input(source) }))
    }

    fn parameters(&self) -> Vec<Spec> {
        Vec::new()
    }

    fn expects(&self, _slot: usize, after: Option<Dims>) -> Option<Dims> {
        Some(vec![None, width_of(after), None])
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        let mut dims = with_steps(inputs)?;
        dims.remove(2);
        Ok(dims)
    }
}

/// `ReverseTimeSeriesVertex`, which also takes the third axis for time.
#[derive(Clone, Debug)]
pub struct ReverseTime {
    /// The network's input whose mask says which steps to reverse.
    pub masked_input: Option<String>,
}

impl Operation for ReverseTime {
    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        let is_reversal = source.name == "ReverseTimeSeriesVertex";
        Ok(is_reversal.then(|| Self { masked_input: masked_input(source) }))
    }

    fn parameters(&self) -> Vec<Spec> {
        Vec::new()
    }

    fn expects(&self, _slot: usize, after: Option<Dims>) -> Option<Dims> {
        after.or(Some(vec![None; 3]))
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        with_steps(inputs)
    }
}

/// Makes a sequence of each row: `RepeatVector` and `DuplicateToTimeSeriesVertex`.
#[derive(Clone, Debug)]
pub struct Repeat {
    pub steps: Steps,
    pub channels: Channels,
    /// The width that it was built for, though it takes any.
    pub(in crate::network) width: Option<usize>,
}

#[derive(Clone, Debug)]
pub enum Steps {
    Fixed(usize),
    /// The length of the third axis of the network's input of this name.
    OfInput(String),
}

impl Operation for Repeat {
    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        let steps = match source.name {
            "RepeatVector" => Steps::Fixed(source.size("n")?),
            "DuplicateToTimeSeriesVertex" => {
                Steps::OfInput(source.text("inputName").unwrap_or_default().to_owned())
            }
            _ => return Ok(None),
        };
        let width = Some(source.size_or("nin", 0)?).filter(|&width| width > 0);
        Ok(Some(Self { steps, channels: source.channels("dataFormat"), width }))
    }

    fn parameters(&self) -> Vec<Spec> {
        Vec::new()
    }

    fn expects(&self, _slot: usize, after: Option<Dims>) -> Option<Dims> {
        let needed =
            after.filter(|dims| dims.len() == 3).and_then(|dims| self.channels.count(&dims));
        Some(rows(needed.or(self.width)))
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        let input = inputs.of_rank(2)?;
        let steps = match &self.steps {
            Steps::Fixed(steps) => Some(*steps),
            Steps::OfInput(name) => match inputs.network.by_name.get(name) {
                Some(Some(dims)) if dims.len() > 2 => dims[2],
                Some(None) => None,
                _ => {
                    return Err(invalid(format!(
                        "it takes its length from {name:?}, which is no input of sequences"
                    )));
                }
            },
        };
        Ok(self.channels.dims(input[0], input[1], [steps]))
    }
}

/// Makes step `t` of example `n` row `t * N + n`. Rows pass through as they are.
#[derive(Clone, Debug)]
pub struct FoldTime {
    /// Where they are given, each row becomes an image.
    pub sides: Option<Sides>,
    pub channels: Channels,
}

impl Operation for FoldTime {
    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        if !matches!(source.name, "RnnToFeedForwardPreProcessor" | "RnnToCnnPreProcessor") {
            return Ok(None);
        }
        Ok(Some(Self { sides: Sides::parse(source)?, channels: source.channels("rnnDataFormat") }))
    }

    fn parameters(&self) -> Vec<Spec> {
        Vec::new()
    }

    fn expects(&self, _slot: usize, after: Option<Dims>) -> Option<Dims> {
        let width = self.sides.as_ref().map(Sides::cells).or(width_of(after));
        Some(self.channels.any(width, 1))
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        if self.sides.is_none() && inputs.only()?.len() == 2 {
            return inputs.of_rank(2);
        }
        let input = inputs.fitting(&self.channels.any(self.sides.as_ref().map(Sides::cells), 1))?;
        let batch = cells(&[input[0], input[self.channels.time_axis()]]);
        Ok(match &self.sides {
            Some(sides) => sides.dims(batch, Channels::First),
            None => vec![batch, self.channels.count(&input)],
        })
    }

    fn convert(&self, conversion: &mut Conversion<'_>) {
        conversion.state_format("rnnDataFormat", "NCW");
    }
}

/// The reverse of [`FoldTime`], for rows or images. Sequences pass through as they are.
#[derive(Clone, Debug)]
pub struct UnfoldTime {
    pub(in crate::network) sides: Option<Sides>,
    pub channels: Channels,
    /// Whether all rows are steps of one example. Otherwise the network's first input has the batch.
    pub makes_one_example: bool,
    /// False for a chain without minibatches, for which the releases differ in that.
    pub(in crate::network) has_minibatches: bool,
}

/// The first release in which a chain without minibatches has only one example.
const ONE_EXAMPLE_SINCE: Release = Release::Beta;

impl Operation for UnfoldTime {
    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        if !matches!(source.name, "FeedForwardToRnnPreProcessor" | "CnnToRnnPreProcessor") {
            return Ok(None);
        }
        let has_minibatches = source.origin.has_minibatches;
        Ok(Some(Self {
            sides: Sides::parse(source)?,
            channels: source.channels("rnnDataFormat"),
            makes_one_example: !has_minibatches && !source.is_before(ONE_EXAMPLE_SINCE),
            has_minibatches,
        }))
    }

    fn parameters(&self) -> Vec<Spec> {
        Vec::new()
    }

    fn expects(&self, _slot: usize, after: Option<Dims>) -> Option<Dims> {
        if let Some(sides) = &self.sides {
            return Some(sides.dims(None, Channels::First));
        }
        let after = after.filter(|dims| dims.len() == 3);
        Some(rows(after.and_then(|dims| self.channels.count(&dims))))
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        let input = inputs.only()?;
        if input.len() == 3 {
            return Ok(input.clone());
        }
        let stated_width = self.sides.as_ref().map(Sides::cells);
        let width = cells(&input[1..]);
        if let Some(sides) = &self.sides {
            inputs.require(agree(width, stated_width), sides.wanted())?;
        }

        let batch = if self.makes_one_example { Some(1) } else { inputs.network.batch };
        let steps = match (input[0], batch) {
            (Some(rows), Some(batch)) => {
                let wanted = format_args!("as many rows for each of {batch} examples");
                inputs.require(rows.is_multiple_of(batch), wanted)?;
                Some(rows / batch)
            }
            _ => None,
        };
        Ok(self.channels.dims(batch, width.or(stated_width), [steps]))
    }

    fn mixes_examples(&self, _: Inputs<'_>) -> bool {
        self.makes_one_example
    }

    fn turning_point(&self, _rank: Option<usize>) -> Option<TurningPoint> {
        (!self.has_minibatches).then_some(TurningPoint::impassable(ONE_EXAMPLE_SINCE))
    }

    fn convert(&self, conversion: &mut Conversion<'_>) {
        conversion.state_format("rnnDataFormat", "NCW");
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::network::testing::{output, unit};

    #[test]
    fn steps_fold_into_the_batch() {
        let sides = json!({ "numChannels": 1, "inputHeight": 2, "inputWidth": 3 });
        let to_images = unit("RnnToCnnPreProcessor", sides);
        assert_eq!(output(&to_images, &[&[2, 6, 5]]).unwrap(), "[10, 1, 2, 3]");

        let to_rows = unit("RnnToFeedForwardPreProcessor", json!({ "rnnDataFormat": "NWC" }));
        assert_eq!(output(&to_rows, &[&[2, 6, 5]]).unwrap(), "[12, 5]");
        assert_eq!(output(&to_rows, &[&[2, 6]]).unwrap(), "[2, 6]");
    }

    #[test]
    fn a_row_is_repeated_in_its_format() {
        let layer = unit("RepeatVector", json!({ "n": 4, "dataFormat": "NWC" }));
        assert_eq!(output(&layer, &[&[2, 3]]).unwrap(), "[2, 4, 3]");
    }
}
