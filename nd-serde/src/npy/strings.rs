//! A vector of NumPy's fixed-width strings.

use nd_core::{Code, Error, Result};
use nd_io::{Reader, Writer};

use super::header::{self, Header};

/// `None` if the file holds anything but a vector of Unicode strings.
pub(crate) fn read(mut reader: Reader<'_>) -> Result<Option<Vec<String>>> {
    let header = reader.field(Header::read)?;
    let width = header
        .descr
        .strip_prefix("<U")
        .and_then(|width| width.parse::<u32>().ok())
        .filter(|&width| width > 0);
    let (Some(width), [count]) = (width, header.layout.shape()) else { return Ok(None) };
    let mut next = |_| {
        let bytes = reader.bytes(4 * u64::from(width), "a string")?;
        let text: Option<String> = bytes
            .as_chunks()
            .0
            .iter()
            .map(|&unit| char::from_u32(u32::from_le_bytes(unit)))
            .collect();
        text.map(|text| text.trim_end_matches('\0').to_owned())
            .ok_or_else(|| reader.error(Code::Encoding, "the string before this is not Unicode"))
    };
    let strings = (0..*count).map(&mut next).collect::<Result<_>>()?;
    reader.finish().map(|()| Some(strings))
}

/// The characters in each cell.
pub(crate) fn width(strings: &[String]) -> usize {
    strings.iter().map(|text| text.chars().count()).fold(1, usize::max)
}

pub(crate) fn write(out: &mut Writer<'_>, strings: &[String]) -> Result<()> {
    if let Some(text) = strings.iter().find(|text| text.ends_with('\0')) {
        return Err(Error::new(
            Code::Unsupported,
            format!("NumPy would drop the NUL at the end of {text:?}; safetensors can hold it"),
        ));
    }
    let width = width(strings);
    header::write(out, &format!("<U{width}"), &[strings.len()])?;
    strings.iter().try_for_each(|text| {
        let mut cell: Vec<_> =
            text.chars().flat_map(|letter| u32::from(letter).to_le_bytes()).collect();
        cell.resize(4 * width, 0);
        out.put(cell)
    })
}
