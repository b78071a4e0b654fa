//! What keeps a model from being exported, whatever its inputs.

use nd_core::{Code, Error, Result};
use nd_model_io::network::{Activation, BatchNorm, Network, Op, Unit};

/// Names every such layer in one error.
pub(crate) fn check(network: &Network) -> Result<()> {
    let mut found = Vec::new();
    for node in &network.nodes {
        let mut pending: Vec<_> = node.units().rev().collect();
        while let Some(unit) = pending.pop() {
            found.extend(
                obstacle(unit).map(|why| format!("layer {} ({}) {why}", node.name, unit.class)),
            );
            pending.extend(unit.inner());
            if let Op::Chain(members) = &unit.op {
                pending.extend(members.iter().rev());
            }
        }
    }
    if found.is_empty() {
        return Ok(());
    }
    Err(Error::new(
        Code::Unsupported,
        format!("the model cannot be exported: {}", found.join("; ")),
    ))
}

fn obstacle(unit: &Unit) -> Option<String> {
    const IN_JAVA: &str = "is defined by Java code that is not in the file";
    let second_activation = match &unit.op {
        Op::Unknown { .. } => return Some(IN_JAVA.into()),
        Op::SameDiff(layer) if layer.builtin.is_empty() => return Some(IN_JAVA.into()),
        Op::BatchNorm(BatchNorm { spread: None, .. }) => {
            return Some("was saved without its statistics".into());
        }
        Op::Recurrent(layer) => Some(&layer.gate),
        Op::Vae(layer) => Some(&layer.latent_activation),
        _ => None,
    };
    unit.activation.iter().chain(second_activation).find_map(|activation| match activation {
        Activation::Unknown(name) => {
            Some(format!("has an activation that we cannot compute: {name}"))
        }
        _ => None,
    })
}
