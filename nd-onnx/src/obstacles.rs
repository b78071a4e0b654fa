//! What keeps a model from being exported, whatever its inputs.

use nd_core::{Code, Error, Result};
use nd_model_io::internal::network::Network;

/// Names every such layer in one error.
pub(crate) fn check(network: &Network) -> Result<()> {
    let mut obstacles = Vec::new();
    for (node, unit) in network.all_units() {
        if let Some(why) = unit.obstacle() {
            obstacles.push(format!("{} {why}", node.title(unit)));
        }
    }
    if obstacles.is_empty() {
        return Ok(());
    }
    let message = format!("the model cannot be exported: {}", obstacles.join("; "));
    Err(Error::new(Code::Unsupported, message))
}
