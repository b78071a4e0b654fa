use nd_core::{Code, Error, Place};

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
