//! Layers around other layers.

use nd_core::Result;
use serde_json::{Value, json};

use super::class::{format, layer, unwritable};
use crate::network::layers::wrappers::{DIRECTION_MODES, Wrapper, Wrapping};

/// `inner` is the JSON of the layer within.
pub(super) fn wrapper(wrapper: &Wrapper, inner: Value) -> Result<Value> {
    Ok(match wrapper.wrapping {
        Wrapping::LastStep => layer("recurrent.LastTimeStep", json!({ "underlying": inner })),
        Wrapping::TimeDistributed(channels) => {
            let settings = json!({ "rnnDataFormat": format(channels, 1), "underlying": inner });
            layer("recurrent.TimeDistributed", settings)
        }
        Wrapping::Bidirectional(combination) => {
            let mode = DIRECTION_MODES.iter().find(|row| row.1 == combination).map(|row| row.0);
            let directions = if combination.is_none() { 2 } else { 1 };
            let mut settings = json!({
                "mode": mode,
                "nin": inner["nin"],
                "nout": inner["nout"].as_u64().map(|width| directions * width),
                "rnndataFormat": format(wrapper.sequence_channels(), 1),
                "fwd": inner,
            });
            settings["bwd"] = inner;
            layer("recurrent.Bidirectional", settings)
        }
        Wrapping::Frozen { .. } | Wrapping::MaskZero { .. } => {
            return Err(unwritable("this wrapper"));
        }
    })
}
