//! Scaled dot-product attention, with or without projections into heads.

use nd_core::Result;
use nd_model_io::network::{Channels, SameDiff};

use super::layer::Layer;
use super::recurrent::{batch_first, time_first, zeros};
use crate::graph::Value;

/// The keys and values that queries are answered from, each as `[N, heads, size, T]`.
struct Memory<'g> {
    keys: Value<'g>,
    values: Value<'g>,
    size: usize,
    /// `Wq` and `Wo`.
    projections: Option<[Value<'g>; 2]>,
}

impl<'g> Memory<'g> {
    fn new(
        layer: &Layer<'g, '_>,
        own: &SameDiff,
        keys: Value<'g>,
        values: Value<'g>,
    ) -> Result<Self> {
        let (keys, values, fields) = (keys.unsqueeze(&[1]), values.unsqueeze(&[1]), own.fields());
        if !fields.flag("projectInput", false) {
            let size = fields.size("ninKeys").or_else(|_| fields.size("nin"))?;
            return Ok(Self { keys, values, size, projections: None });
        }
        Ok(Self {
            keys: layer.weight("Wk")?.matmul(keys),
            values: layer.weight("Wv")?.matmul(values),
            size: layer.param("Wk")?.shape().get(1).copied().unwrap_or(1),
            projections: Some([layer.weight("Wq")?, layer.weight("Wo")?]),
        })
    }

    /// From `[N, C, T]` to `[N, T, O]`.
    fn attend(&self, queries: Value<'g>) -> Value<'g> {
        let queries = queries.unsqueeze(&[1]);
        let queries =
            self.projections.map_or(queries, |[into_heads, _]| into_heads.matmul(queries));
        let scores = queries.transpose(&[0, 1, 3, 2]).matmul(self.keys) / (self.size as f64).sqrt();
        let heads = scores.softmax(3).matmul(self.values.transpose(&[0, 1, 3, 2]));
        let joined = heads.transpose(&[0, 2, 1, 3]).reshape(&[0, 0, -1]);
        self.projections.map_or(joined, |[_, out_of_heads]| joined.matmul(out_of_heads))
    }
}

pub(super) fn attention<'g>(layer: &Layer<'g, '_>, own: &SameDiff) -> Result<Value<'g>> {
    let x = layer.checked()?;
    let [queries, keys, values] = match own.builtin.as_str() {
        "AttentionVertex" => {
            layer.require(layer.inputs.len() == 3, "queries, keys and values")?;
            [0, 1, 2].map(|slot| layer.inputs[slot].value)
        }
        "LearnedSelfAttentionLayer" => [layer.weight("Q")?, x, x],
        _ => [x; 3],
    };
    Ok(Memory::new(layer, own, keys, values)?.attend(queries).transpose(&[0, 2, 1]))
}

/// Each step but the first asks the whole input with the output before it.
pub(super) fn recurrent<'g>(layer: &Layer<'g, '_>, own: &SameDiff) -> Result<Value<'g>> {
    let (x, fields) = (layer.checked()?, own.fields());
    let (memory, recurrent) = (Memory::new(layer, own, x, x)?, layer.weight("RW")?);
    let bias = layer.bias(fields.flag("hasBias", true))?;
    let inputs = time_first(x, Channels::First).matmul(layer.weight("W")?).plus(bias);
    let start = [zeros(inputs, fields.size("nout")?), zeros(inputs, 1)];
    let y = x.graph.scan(start, &[inputs], |[h, has_begun], step| {
        let answer = memory.attend(h.unsqueeze(&[2])).squeeze(&[1]).matmul(recurrent);
        [layer.activate(step[0] + answer * has_begun), has_begun.at_least(1.0)]
    });
    Ok(batch_first(y, Channels::First))
}
