//! What every use of JSON shares.

use nd_core::{Code, Error, Place, Result};
use nd_io::{Blob, Charset};
use serde::de::IgnoredAny;

/// Moves the line and the column of a JSON error from its text to its place.
pub fn explain(error: &serde_json::Error, origin: &Place) -> Error {
    let text = error.to_string();
    let cause = text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause);
    let error_at = |code, message: String| {
        Error::new(code, message)
            .at(&origin.at_line(error.line() as u64).at_column(error.column() as u64))
    };
    if error.is_eof() {
        error_at(Code::Truncated, "the JSON is cut off".into())
    } else {
        error_at(Code::Structure, format!("the JSON is not as expected: {cause}"))
    }
}

/// Checks that a file is one complete JSON value, whatever it means.
///
/// # Errors
///
/// If it is not.
pub fn check(blob: &Blob<'_>, charset: Charset, must_be_object: bool) -> Result<()> {
    let bytes = blob.reader().whole_text("the JSON")?;
    let text = charset.decode(&bytes)?;
    serde_json::from_str::<IgnoredAny>(&text).map_err(|error| explain(&error, blob.place()))?;
    if must_be_object && !text.trim_start().starts_with('{') {
        return Err(Error::new(Code::Structure, "the JSON is sound, but no object"));
    }
    Ok(())
}
