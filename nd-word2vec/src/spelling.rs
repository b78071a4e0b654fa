//! How DL4J's text files spell a word: in Base64, or with a stand-in for each space.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use nd_core::{Code, Error, Result};

pub(crate) const BASE64_PREFIX: &str = "B64:";
pub(crate) const SPACE: &str = "_Az92_";

/// The word that a token stands for, in a file that only DL4J writes.
pub(crate) fn unescape(token: &[u8]) -> Result<Vec<u8>> {
    if let Some(encoded) = token.strip_prefix(BASE64_PREFIX.as_bytes()) {
        return BASE64.decode(encoded).map_err(|error| {
            let shown = String::from_utf8_lossy(token);
            Error::new(Code::Value, format!("the word {shown:?} is not Base64 ({error})"))
        });
    }
    Ok(match str::from_utf8(token) {
        Ok(text) => text.replace(SPACE, " ").into(),
        Err(_) => token.to_vec(),
    })
}

/// The same for a file that anyone may have written, in which a word may merely start with `B64:`.
pub(crate) fn unescape_or_keep(token: &[u8]) -> Vec<u8> {
    let is_encoded = token.starts_with(BASE64_PREFIX.as_bytes());
    let is_word = |word: &[u8]| !word.is_empty() && str::from_utf8(word).is_ok();
    match unescape(token) {
        Ok(word) if !is_encoded || is_word(&word) => word,
        _ => token.to_vec(),
    }
}

pub(crate) fn escape(word: &str) -> String {
    format!("{BASE64_PREFIX}{}", BASE64.encode(word))
}

/// Whether a reader of text would take the word for the spelling of another.
pub(crate) fn looks_escaped(word: &str) -> bool {
    word.starts_with(BASE64_PREFIX) || word.contains(SPACE)
}
