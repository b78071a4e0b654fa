//! What every use of JSON shares.

use nd_core::{Code, Error, Place, Result};
use nd_io::{Blob, Charset};
use serde::de::IgnoredAny;

/// Moves the line and the column of a JSON error from its text to its place.
pub fn explain(error: &serde_json::Error, origin: &Place) -> Error {
    let place = origin.at_line(error.line() as u64).at_column(error.column() as u64);
    if error.is_eof() {
        return Error::new(Code::Truncated, "the JSON is cut off").at(&place);
    }

    let text = error.to_string();
    let cause = text.rsplit_once(" at line ").map_or(text.as_str(), |(cause, _)| cause);
    Error::new(Code::Structure, format!("the JSON is not as expected: {cause}")).at(&place)
}

/// What a JSON text is expected to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JsonValue {
    /// Any one value.
    Any,
    /// An object.
    Object,
}

/// Checks that a file is one complete JSON value, whatever it means.
///
/// # Errors
///
/// If it is not.
pub fn check(blob: &Blob<'_>, charset: Charset, expected: JsonValue) -> Result<()> {
    let bytes = blob.reader().whole_text("the JSON")?;
    let text = charset.decode(&bytes)?;
    serde_json::from_str::<IgnoredAny>(&text).map_err(|error| explain(&error, blob.place()))?;
    if expected == JsonValue::Object && !text.trim_start().starts_with('{') {
        return Err(Error::new(Code::Structure, "the JSON is sound, but no object"));
    }
    Ok(())
}
