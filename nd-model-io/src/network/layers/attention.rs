//! Scaled dot-product attention over sequences whose channels are first.

use nd_core::{Release, Result};

use crate::json::invalid;
use crate::network::dims::{agree, fit, least_cells};
use crate::network::operation::Operation;
use crate::network::source::Source;
use crate::network::spec::Declared;
use crate::network::{Activation, Channels, Conversion, Dims, Inputs, Shown, Spec};

/// How queries, keys and values are compared.
#[derive(Clone, Copy, Debug)]
pub struct Heads {
    /// Whether there are the matrices `Wq`, `Wk`, `Wv` and `Wo`. If not, there is one head.
    pub are_projected: bool,
    pub count: usize,
    /// The width of one head's keys, whose root scales the scores.
    pub size: usize,
    /// The width of the answer.
    pub outputs: usize,
}

impl Heads {
    /// `widths` are those of the queries, the keys and the values.
    fn parse(source: Source<'_>, declared: &Declared, widths: [usize; 3]) -> Result<Self> {
        let [queries, keys, values] = widths;
        if !source.flag("projectInput", false) {
            if queries != keys {
                let message = format!("it compares queries of {queries} with keys of {keys}");
                return Err(invalid(message));
            }
            return Ok(Self { are_projected: false, count: 1, size: keys, outputs: values });
        }

        let &[count @ (1..), size @ (1..), _] = declared.shape("Wq")? else {
            return Err(invalid("its Wq should have heads, their size, and the queries' width"));
        };
        let outputs = source.size("nout")?;
        for (key, width) in ["Wq", "Wk", "Wv"].into_iter().zip(widths) {
            declared.require(key, &[count, size, width])?;
        }
        declared.require("Wo", &[count * size, outputs])?;
        Ok(Self { are_projected: true, count, size, outputs })
    }
}

#[derive(Clone, Debug)]
pub struct Attention {
    pub queries: Queries,
    pub heads: Heads,
    /// Of the queries, the keys and the values.
    widths: [usize; 3],
    declared: Declared,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Queries {
    /// The one input is the queries, the keys and the values.
    Input,
    /// So many queries are the parameter `Q`.
    Learned(usize),
    /// Queries, keys and values are three inputs.
    Separate,
}

impl Operation for Attention {
    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        let queries = match source.name {
            "SelfAttentionLayer" => Queries::Input,
            "LearnedSelfAttentionLayer" => Queries::Learned(source.size("nqueries")?),
            "AttentionVertex" => Queries::Separate,
            _ => return Ok(None),
        };
        let Some(declared) = Declared::parse(*source)? else { return Ok(None) };
        let widths = match queries {
            Queries::Input | Queries::Learned(_) => [source.size("nin")?; 3],
            Queries::Separate => {
                [source.size("ninQueries")?, source.size("ninKeys")?, source.size("ninValues")?]
            }
        };
        if let Queries::Learned(count) = queries {
            declared.require("Q", &[1, widths[0], count])?;
        }
        let heads = Heads::parse(source, &declared, widths)?;
        Ok(Some(Self { queries, heads, widths, declared }))
    }

    fn parameters(&self) -> Vec<Spec> {
        self.declared.0.clone()
    }

    fn expects(&self, slot: usize, _after: Option<Dims>) -> Option<Dims> {
        Some(sequences(*self.widths.get(slot)?))
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        let queries = match self.queries {
            Queries::Input => inputs.fitting(&sequences(self.widths[0]))?,
            Queries::Learned(count) => {
                let input = inputs.fitting(&sequences(self.widths[0]))?;
                vec![input[0], input[1], Some(count)]
            }
            Queries::Separate => {
                let shapes @ [queries, keys, values] = inputs.exactly()?;
                for (dims, wanted) in shapes.iter().zip(self.widths.map(sequences)) {
                    inputs.require(fit(dims, &wanted), Shown(&wanted))?;
                }
                let has_one_batch = agree(queries[0], keys[0]) && agree(keys[0], values[0]);
                let are_paired = has_one_batch && agree(keys[2], values[2]);
                inputs.require(are_paired, "as many keys as values, for each example")?;
                queries.clone()
            }
        };
        Ok(vec![queries[0], Some(self.heads.outputs), queries[2]])
    }

    /// A score for each query and key.
    fn working_cells(&self, inputs: Inputs<'_>) -> usize {
        let first = &inputs.shapes[0];
        let queries =
            if let Queries::Learned(count) = self.queries { Some(count) } else { first[2] };
        let keys = inputs.shapes.last().and_then(|values| values[2]);
        least_cells(&[first[0], Some(self.heads.count), queries, keys])
    }

    fn convert(&self, conversion: &mut Conversion<'_>) {
        if matches!(self.queries, Queries::Learned(_)) && conversion.target >= Release::M1 {
            conversion.refuse("fails there");
        }
    }
}

/// A simple RNN whose state asks the whole input at each step.
#[derive(Clone, Debug)]
pub struct RecurrentAttention {
    pub inputs: usize,
    pub outputs: usize,
    pub has_bias: bool,
    pub heads: Heads,
    pub activation: Activation,
    /// The only length that it takes, if it was built for one.
    steps: Option<usize>,
    declared: Declared,
}

impl RecurrentAttention {
    fn input(&self) -> Dims {
        vec![None, Some(self.inputs), self.steps]
    }
}

impl Operation for RecurrentAttention {
    fn parse(source: Source<'_>) -> Result<Option<Self>> {
        if source.name != "RecurrentAttentionLayer" {
            return Ok(None);
        }
        let Some(declared) = Declared::parse(*source)? else { return Ok(None) };
        let inputs = source.size("nin")?;
        let outputs = source.size("nout")?;
        let has_bias = source.flag("hasBias", true);
        declared.require("W", &[inputs, outputs])?;
        declared.require("RW", &[outputs, outputs])?;
        if has_bias {
            declared.require("b", &[outputs])?;
        }
        Ok(Some(Self {
            inputs,
            outputs,
            has_bias,
            heads: Heads::parse(source, &declared, [outputs, inputs, inputs])?,
            activation: source.samediff_activation(),
            steps: source.size("timeSteps").ok().filter(|&steps| steps > 0),
            declared,
        }))
    }

    fn parameters(&self) -> Vec<Spec> {
        self.declared.0.clone()
    }

    fn expects(&self, _slot: usize, _after: Option<Dims>) -> Option<Dims> {
        Some(self.input())
    }

    fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        let input = inputs.fitting(&self.input())?;
        Ok(vec![input[0], Some(self.outputs), input[2]])
    }

    fn activations(&self) -> Vec<&Activation> {
        vec![&self.activation]
    }
}

fn sequences(width: usize) -> Dims {
    Channels::First.any(Some(width), 1)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::network::testing::{output, refusal, unit};

    #[test]
    fn there_is_an_answer_for_each_query_and_a_value_for_each_key() {
        let settings = json!({ "vertexParams": {}, "ninQueries": 2, "ninKeys": 2, "ninValues": 3 });
        let vertex = unit("AttentionVertex", settings);
        assert_eq!(output(&vertex, &[&[1, 2, 4], &[1, 2, 6], &[1, 3, 6]]).unwrap(), "[1, 3, 4]");
        assert!(refusal(&vertex, &[&[1, 2, 4], &[1, 2, 6], &[1, 3, 5]]).contains("as many keys"));
    }

    #[test]
    fn the_listed_parameters_have_to_agree_with_the_sizes() {
        let shapes = json!({ "Wq": [2, 2, 3], "Wk": [2, 2, 3], "Wv": [2, 2, 3], "Wo": [4, 4] });
        let settings = json!({
            "layerParams": { "weightParams": shapes }, "nin": 3, "nout": 5, "projectInput": true,
        });
        let layer = unit("SelfAttentionLayer", settings);
        assert_eq!(refusal(&layer, &[&[1, 3, 6]]), "its Wo has the shape [4, 4], not [4, 5]");
    }
}
