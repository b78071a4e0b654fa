//! The lines of a text that are not blank.

use nd_core::Result;
use nd_io::{Lines, Reader};

pub(crate) fn lines_of(reader: Reader<'_>) -> Lines<'_> {
    Lines::new(reader.text(None))
}

/// Moves to the next line that is not blank, and says whether there is one.
pub(crate) fn advance(lines: &mut Lines<'_>) -> Result<bool> {
    while lines.advance()? {
        if !lines.current().trim_ascii().is_empty() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Has `parse` read each line that is not blank, and points its errors to the line.
pub(crate) fn for_each_line(
    lines: &mut Lines<'_>,
    mut parse: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    while advance(lines)? {
        parse(lines.current()).map_err(|error| error.at(&lines.here()))?;
    }
    Ok(())
}
