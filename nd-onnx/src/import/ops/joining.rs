//! Concatenation.

use nd_core::Result;

use crate::import::call::{Call, Value, resolve};
use crate::import::fault::misfit;

/// More parts than this are concatenated at once, since a pile of piles could double at each node.
const HIGHEST_PILE: usize = 256;

pub(super) fn concatenate(call: &mut Call<'_>) -> Result<Vec<Value>> {
    let rank = call.value(0)?.shape().map_or(0, |shape| shape.len());
    let axis = resolve(call.node.int("axis").ok_or_else(|| misfit("it has no axis"))?, rank)?;
    if let Some(pile) = pile(call, axis) {
        return Ok(vec![pile]);
    }
    let signals = call.signals()?;
    Ok(vec![Value::Signal(call.drafts.concatenate(axis, signals)?)])
}

/// `None` unless the operands are alike, and each is one slice along the axis, or a pile of them.
fn pile(call: &Call<'_>, axis: usize) -> Option<Value> {
    let mut parts = Vec::new();
    for operand in &call.operands {
        match operand.as_ref()? {
            Value::Signal(signal) if signal.axes.get(axis)?.is_empty() => {
                parts.push(signal.clone())
            }
            Value::Pile { axis: piled, parts: more } if *piled == axis => {
                parts.extend_from_slice(more)
            }
            _ => return None,
        }
        if parts.len() > HIGHEST_PILE {
            return None;
        }
    }
    let shape = parts.first()?.shape();
    // With one axis beside the batch, the parts are features, which nobody picks out again.
    let is_pile = shape.len() > 2 && parts.iter().all(|part| part.shape() == shape);
    is_pile.then_some(Value::Pile { axis, parts })
}
