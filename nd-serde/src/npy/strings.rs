//! A vector of NumPy's fixed-width strings.

use nd_core::{Code, Error, Result};
use nd_io::{Endian, Reader, Writer};

use super::header::{self, Header};

/// How each string of an array is stored. NULs fill it up to its width.
#[derive(Clone, Copy)]
enum Cell {
    /// NumPy's `S`, which is taken for UTF-8.
    Bytes { width: u32 },
    /// NumPy's `U`, with four bytes to a character.
    Unicode { width: u32, endian: Endian },
}

impl Cell {
    fn of(header: &Header) -> Option<Self> {
        let (kind, width) = header.type_code().split_at_checked(1)?;
        let width = width.parse().ok().filter(|&width| width > 0)?;
        match kind {
            "S" => Some(Self::Bytes { width }),
            "U" => Some(Self::Unicode { width, endian: header.endian() }),
            _ => None,
        }
    }

    fn read(self, reader: &mut Reader<'_>) -> Result<String> {
        let text = match self {
            Self::Bytes { width } => {
                String::from_utf8(reader.bytes(width.into(), "a string")?).ok()
            }
            Self::Unicode { width, endian } => {
                let bytes = reader.bytes(4 * u64::from(width), "a string")?;
                let decode = match endian {
                    Endian::Big => u32::from_be_bytes,
                    Endian::Little => u32::from_le_bytes,
                };
                bytes.as_chunks().0.iter().map(|&unit| char::from_u32(decode(unit))).collect()
            }
        };
        match text {
            Some(text) => Ok(text.trim_end_matches('\0').to_owned()),
            None => {
                Err(reader.error(Code::Encoding, "the string before this is not Unicode or UTF-8"))
            }
        }
    }
}

pub(crate) fn is_vector(header: &Header) -> bool {
    Cell::of(header).is_some() && header.layout.shape().len() == 1
}

/// `None` if the file holds anything but a vector of strings.
pub(crate) fn read(mut reader: Reader<'_>) -> Result<Option<Vec<String>>> {
    let header = reader.field(Header::read)?;
    let (Some(cell), &[count]) = (Cell::of(&header), header.layout.shape()) else {
        return Ok(None);
    };

    let strings = (0..count).map(|_| cell.read(&mut reader)).collect::<Result<_>>()?;
    reader.finish()?;
    Ok(Some(strings))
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
    for text in strings {
        let mut cell: Vec<_> =
            text.chars().flat_map(|letter| u32::from(letter).to_le_bytes()).collect();
        cell.resize(4 * width, 0);
        out.put(cell)?;
    }
    Ok(())
}
