//! What a validation checks in a normalizer that parsed.

use nd_core::{Code, Place, Warning};
use nd_io::{Findings, NonFinite};

use crate::Normalizer;

/// Adds to a validation what parsing does not look at.
pub fn audit(normalizer: &Normalizer, place: &Place, findings: &Findings) {
    let mut non_finite = NonFinite::default();
    for (name, array) in normalizer.to_named() {
        findings.saw_tensor(&name, array.dtype());
        if let Some(values) = array.storage_slice() {
            non_finite.add(&name, values);
        }
    }
    non_finite.warn(place, findings);

    if let Some((class, _)) = normalizer.custom() {
        let message = format!("DL4J needs the class {class} in order to load this normalizer");
        findings.warn(Warning::new(Code::UserClass, place.clone(), message));
    }
}
