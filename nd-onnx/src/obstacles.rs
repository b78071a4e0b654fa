//! What keeps a model from being exported, whatever its inputs.

use nd_core::{Code, Error, Result};
use nd_model_io::internal::network::{Activation, Network, Op, Unit};

/// Names every such layer in one error.
pub(crate) fn check(network: &Network) -> Result<()> {
    let mut obstacles = Vec::new();
    for (node, unit) in network.all_units() {
        if let Some(why) = obstacle(unit) {
            obstacles.push(format!("{} {why}", node.title(unit)));
        }
    }
    if obstacles.is_empty() {
        return Ok(());
    }
    let message = format!("the model cannot be exported: {}", obstacles.join("; "));
    Err(Error::new(Code::Unsupported, message))
}

fn obstacle(unit: &Unit) -> Option<String> {
    if let Op::Custom(custom) = &unit.op {
        return custom.is_unknown().then(|| custom.obstacle().to_owned());
    }
    if matches!(&unit.op, Op::BatchNorm(norm) if norm.spread.is_none()) {
        return Some("was saved without its statistics".into());
    }
    unit.activations().into_iter().find_map(|activation| match activation {
        Activation::Unknown(name) => {
            Some(format!("has an activation that we cannot compute: {name}"))
        }
        _ => None,
    })
}
