//! Scaled dot-product attention, with or without projections into heads.

use nd_core::Result;
use nd_model_io::internal::network::Channels;
use nd_model_io::internal::network::layers::attention::{
    Attention, Heads, Queries, RecurrentAttention,
};

use super::activation::activate;
use super::layer::{Layer, Mask};
use super::steps::{batch_first, time_first, zeros};
use crate::graph::Value;

/// What DL4J takes from the score of a masked step.
const PENALTY: f64 = 1e9;

/// The keys and values that queries are answered from, each as `[N, heads, size, T]`.
struct Memory<'g> {
    keys: Value<'g>,
    values: Value<'g>,
    size: usize,
    projections: Option<Projections<'g>>,
    /// `[N, 1, 1, T]`: what is added to the scores, to leave out the masked steps.
    penalties: Option<Value<'g>>,
}

#[derive(Clone, Copy)]
struct Projections<'g> {
    into_heads: Value<'g>,
    out_of_heads: Value<'g>,
}

impl<'g> Memory<'g> {
    fn new(
        layer: &Layer<'g, '_>,
        heads: Heads,
        keys: Value<'g>,
        values: Value<'g>,
        mask: Option<Value<'g>>,
    ) -> Result<Self> {
        let penalties = mask.map(|mask| (mask.unsqueeze(&[1, 2]) - 1.0) * PENALTY);
        let keys = keys.unsqueeze(&[1]);
        let values = values.unsqueeze(&[1]);
        if !heads.are_projected {
            return Ok(Self { keys, values, size: heads.size, projections: None, penalties });
        }
        Ok(Self {
            keys: layer.weight("Wk")?.matmul(keys),
            values: layer.weight("Wv")?.matmul(values),
            size: heads.size,
            projections: Some(Projections {
                into_heads: layer.weight("Wq")?,
                out_of_heads: layer.weight("Wo")?,
            }),
            penalties,
        })
    }

    /// From `[N, C, T]` to `[N, T, O]`.
    fn attend(&self, queries: Value<'g>) -> Value<'g> {
        let mut queries = queries.unsqueeze(&[1]);
        if let Some(projections) = self.projections {
            queries = projections.into_heads.matmul(queries);
        }

        let scores = queries.transpose(&[0, 1, 3, 2]).matmul(self.keys) / (self.size as f64).sqrt();
        let weights = scores.plus(self.penalties).softmax(3);
        let heads = weights.matmul(self.values.transpose(&[0, 1, 3, 2]));

        let joined = heads.transpose(&[0, 2, 1, 3]).reshape(&[0, 0, -1]);
        self.projections.map_or(joined, |projections| joined.matmul(projections.out_of_heads))
    }
}

pub(super) fn attention<'g>(layer: &Layer<'g, '_>, attention: &Attention) -> Result<Value<'g>> {
    let x = layer.x();
    let [queries, keys, values] = match attention.queries {
        Queries::Input => [x; 3],
        Queries::Learned(_) => [layer.weight("Q")?, x, x],
        Queries::Separate => [0, 1, 2].map(|slot| layer.inputs[slot].value),
    };
    let mask = |slot| layer.mask_of(slot).map(Mask::value);
    if !matches!(attention.queries, Queries::Separate) {
        let memory = Memory::new(layer, attention.heads, keys, values, mask(0))?;
        return Ok(memory.attend(queries).transpose(&[0, 2, 1]));
    }

    let both_keep = [mask(1), mask(2)].into_iter().flatten().reduce(|keys, values| keys * values);
    let memory = Memory::new(layer, attention.heads, keys, values, both_keep)?;
    let answers = memory.attend(queries).transpose(&[0, 2, 1]);
    Ok(answers.times(mask(0).map(|queries| queries.unsqueeze(&[1]))))
}

/// Each step but the first asks the whole input with the output before it.
pub(super) fn recurrent<'g>(
    layer: &Layer<'g, '_>,
    attention: &RecurrentAttention,
) -> Result<Value<'g>> {
    let x = layer.x();
    let memory = Memory::new(layer, attention.heads, x, x, layer.mask_of(0).map(Mask::value))?;
    let recurrent = layer.weight("RW")?;
    let bias = layer.bias(attention.has_bias)?;
    let inputs = time_first(x, Channels::First).matmul(layer.weight("W")?).plus(bias);

    let start = [zeros(inputs, attention.outputs), zeros(inputs, 1)];
    let y = x.graph.scan(start, &[inputs], |[h, has_begun], step| {
        let answer = memory.attend(h.unsqueeze(&[2])).squeeze(&[1]).matmul(recurrent);
        // Not a product, which would bring a later step's NaN into the first.
        let sum = has_begun.hides().select(step[0], step[0] + answer);
        [activate(&attention.activation, sum), has_begun.at_least(1.0)]
    });
    Ok(batch_first(y, Channels::First))
}
