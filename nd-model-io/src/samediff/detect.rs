//! Telling a SameDiff file from others.

use nd_core::{Code, Error, Result};
use nd_io::Blob;

use super::flatbuffer::FlatBuffer;
use super::parser::has_variables_and_nodes;

/// DL4J writes the root table last, so that it lies within this many bytes of the start.
const ROOT_WITHIN: u32 = 256;

/// The format has no magic, so this looks for a root table with variables and nodes.
pub fn has_root(blob: &Blob<'_>) -> bool {
    let file = FlatBuffer::new(blob);
    let is_near_start = file.array(0).is_ok_and(|offset| u32::from_le_bytes(offset) < ROOT_WITHIN);
    is_near_start && file.root().and_then(has_variables_and_nodes).unwrap_or(false)
}

/// Fails with what the file is, if its magic says that it is no plain SameDiff graph.
pub(super) fn refuse_containers(blob: &Blob<'_>) -> Result<()> {
    match blob.head(4)?.as_slice() {
        b"SDNB" => Err(newer_container(".sdnb")),
        [b'P', b'K', ..] => {
            Err(Error::new(Code::UnknownFormat, "this is a zip, and a SameDiff file is none"))
        }
        _ => Ok(()),
    }
}

/// The refusal of `.sdnb` and `.sdz`.
pub fn newer_container(name: &str) -> Error {
    let message = format!(
        "this is SameDiff's {name} container, from a build of DL4J after 1.0.0-M2.1, which nd does not read; load it in that build and save it with asFlatFile"
    );
    Error::new(Code::Unsupported, message)
}
