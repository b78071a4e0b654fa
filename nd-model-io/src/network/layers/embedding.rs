//! Layers that look up a row of their weights for each index.

use nd_core::Result;

use crate::json::invalid;
use crate::network::dims::rows;
use crate::network::operation::Operation;
use crate::network::source::Source;
use crate::network::{Activation, Channels, Conversion, Dims, Inputs, Spec};

#[derive(Clone, Debug)]
pub struct Embedding {
    pub vocabulary: usize,
    pub size: usize,
    pub has_bias: bool,
    /// The format of the output, if it takes a sequence of indices for each example.
    pub sequence: Option<Channels>,
    /// Applied to the output as it lies, so that a softmax may run over the steps.
    pub activation: Activation,
}

impl Operation for Embedding {
    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        let sequence = match source.name {
            "EmbeddingLayer" => None,
            "EmbeddingSequenceLayer" => Some(source.channels("outputFormat")),
            _ => return Ok(None),
        };
        Ok(Some(Self {
            vocabulary: source.size("nin")?,
            size: source.size("nout")?,
            has_bias: source.flag("hasBias", sequence.is_none()),
            sequence,
            activation: source.activation(),
        }))
    }

    fn parameters(&self) -> Vec<Spec> {
        let mut specs = vec![Spec::matrix("W", self.vocabulary, self.size)];
        if self.has_bias {
            specs.push(Spec::bias("b", self.size));
        }
        specs
    }

    fn expects(&self, _slot: usize, _after: Option<Dims>) -> Option<Dims> {
        Some(if self.sequence.is_some() { rows(None) } else { rows(1) })
    }

    fn check(&self) -> Result<()> {
        if self.vocabulary == 0 {
            return Err(invalid("nin cannot be 0, as no index would be valid"));
        }
        Ok(())
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        let rank = inputs.only()?.len();
        let Some(channels) = self.sequence else {
            let input = if rank == 1 { inputs.of_rank(1)? } else { inputs.fitting(&rows(1))? };
            return Ok(vec![input[0], Some(self.size)]);
        };
        let wanted = if rank == 3 { vec![None, Some(1), None] } else { rows(None) };
        let input = inputs.fitting(&wanted)?;
        self.activation.check_rank(3)?;
        Ok(channels.dims(input[0], Some(self.size), [input[rank - 1]]))
    }

    fn activations(&self) -> Vec<&Activation> {
        vec![&self.activation]
    }

    fn convert(&self, conversion: &mut Conversion<'_>) {
        if self.sequence.is_some() {
            conversion.state_format("outputFormat", "NCW");
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::network::testing::{output, parameters, refusal, unit};

    #[test]
    fn a_sequence_of_indices_has_two_axes_or_one_channel() {
        let layer = unit("EmbeddingSequenceLayer", json!({ "nin": 9, "nout": 4 }));
        assert_eq!(parameters(&layer), "W[9, 4]");
        assert_eq!(output(&layer, &[&[2, 5]]).unwrap(), "[2, 4, 5]");
        assert_eq!(output(&layer, &[&[2, 1, 5]]).unwrap(), "[2, 4, 5]");
        assert_eq!(refusal(&layer, &[&[2, 3, 5]]), "it takes [?, 1, ?], but gets [2, 3, 5]");
    }
}
