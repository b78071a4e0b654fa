//! The header of an npy file: a Python dictionary of three keys.

use byteorder::LE;
use nd_core::internal::{Layout, list};
use nd_core::{Code, DType, Error, Limit, Order, Result};
use nd_io::{Endian, Reader, Writer};

pub(crate) const MAGIC: &[u8] = b"\x93NUMPY";
/// What ND4J 1.0.0-beta3 starts with: the magic number spelt out, and then itself with half a version.
pub(crate) const BETA3_MAGIC: &[u8] = b"\\x93NUMPY1\x93NUMPY\x01";
const ALIGNMENT: usize = 64;
/// The digits that NumPy leaves room for in the first side, so that a file can grow in place.
const GROWTH_DIGITS: usize = 21;
const WHAT: &str = "the npy header";

pub(crate) struct Header {
    /// NumPy's name of the type, such as `<f4`; empty for a structured one.
    pub descr: String,
    pub layout: Layout,
    pub is_from_beta3: bool,
}

impl Header {
    pub fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let is_from_beta3 = reader.peek(MAGIC.len())? == &BETA3_MAGIC[..MAGIC.len()];
        let text = if is_from_beta3 { mended_beta3_text(reader)? } else { numpy_text(reader)? };

        let Some((descr, order, shape)) = parse(&text) else {
            let start: String = text.trim().chars().take(100).collect();
            let message = format!(
                "the npy header is not a dictionary of descr, fortran_order and shape: {start:?}"
            );
            return Err(Error::new(Code::Structure, message));
        };
        reader.cx().limits().check(Limit::Rank, shape.len() as u64, "the rank")?;
        Ok(Self { descr: descr.to_owned(), layout: Layout::packed(&shape, order)?, is_from_beta3 })
    }

    /// The type without its byte order, such as `f4`.
    pub fn type_code(&self) -> &str {
        self.descr.trim_start_matches(['<', '>', '|', '='])
    }

    pub fn endian(&self) -> Endian {
        if self.descr.starts_with('>') { Endian::Big } else { Endian::Little }
    }

    pub fn numeric_type(&self) -> Result<(DType, Endian)> {
        let code = self.type_code();
        if let Some(&dtype) = DType::ALL.iter().find(|&&dtype| is_code_of(code, dtype)) {
            return Ok((dtype, self.endian()));
        }

        let descr = &self.descr;
        let what = match code.chars().next() {
            Some('?') => {
                let message = format!(
                    "{descr:?} is no type of NumPy; ND4J writes it by mistake for bfloat16"
                );
                return Err(Error::new(Code::Structure, message));
            }
            Some('O') => "pickled Python objects, which could run code when loaded",
            Some('U' | 'S') => "strings",
            Some('c') => "complex numbers",
            Some('M' | 'm') => "dates or durations",
            Some('V') | None => "records with fields",
            Some(_) => "another type",
        };
        let message =
            format!("the array holds {what} ({descr}); only numbers and bool are supported");
        Err(Error::new(Code::Unsupported, message))
    }
}

fn numpy_text(reader: &mut Reader<'_>) -> Result<String> {
    let [magic @ .., major, minor] = reader.array::<8>(WHAT)?;
    if magic != MAGIC {
        return Err(not_npy());
    }
    let len = match major {
        1 => reader.u16::<LE>(WHAT)?.into(),
        2 | 3 => reader.u32::<LE>(WHAT)?.into(),
        _ => {
            let message = format!("npy version {major}.{minor} is unknown; we read 1 to 3");
            return Err(Error::new(Code::Unsupported, message));
        }
    };

    reader.require(len, WHAT)?;
    reader.cx().limits().check(Limit::Text, len, "the size of the npy header")?;
    Ok(String::from_utf8_lossy(&reader.bytes(len, WHAT)?).into_owned())
}

/// The dictionary that beta3 meant to write.
fn mended_beta3_text(reader: &mut Reader<'_>) -> Result<String> {
    if reader.bytes(BETA3_MAGIC.len() as u64, WHAT)? != BETA3_MAGIC {
        return Err(not_npy());
    }
    // The length counts an opening brace that is not there.
    let len = reader.u8(WHAT)?.saturating_sub(1);
    let stored = String::from_utf8_lossy(&reader.bytes(len.into(), WHAT)?).into_owned();
    let text = format!("{{{}", stored.replace("'<?", "'<f"));

    // A scalar gets a number from stray memory for its shape, without a tuple's comma.
    match text.split_once('(') {
        Some((start, shape))
            if shape.split(')').next().is_some_and(|sides| !sides.contains(',')) =>
        {
            Ok(format!("{start}()}}"))
        }
        _ => Ok(text),
    }
}

fn not_npy() -> Error {
    Error::new(Code::UnknownFormat, "expected an npy file, which starts with \\x93NUMPY")
}

/// NumPy's name for a type, little-endian.
pub(crate) fn descr(dtype: DType) -> String {
    let kind = if dtype.is_float() { "f" } else { &dtype.name()[..1] };
    format!("{}{kind}{}", if dtype.size() == 1 { '|' } else { '<' }, dtype.size())
}

/// Whether NumPy reads `code` as this type.
fn is_code_of(code: &str, dtype: DType) -> bool {
    let spellings = [&descr(dtype)[1..], dtype.name(), letter(dtype)];
    dtype != DType::BF16 && spellings.contains(&code)
}

/// NumPy writes neither this nor the type's name, but reads both. `l` is left out, as its size varies.
fn letter(dtype: DType) -> &'static str {
    match dtype {
        DType::Bool => "?",
        DType::I8 => "b",
        DType::U8 => "B",
        DType::I16 => "h",
        DType::U16 => "H",
        DType::I32 => "i",
        DType::U32 => "I",
        DType::I64 => "q",
        DType::U64 => "Q",
        DType::F16 => "e",
        DType::F32 => "f",
        _ => "d",
    }
}

/// The type, the order and the shape that a header's text gives.
fn parse(text: &str) -> Option<(&str, Order, Vec<usize>)> {
    let entries = text.trim().strip_prefix('{')?.strip_suffix('}')?;
    let descr = parse_descr(text_after_key(entries, "descr")?)?;
    let order = parse_order(text_after_key(entries, "fortran_order")?)?;
    let shape = parse_shape(text_after_key(entries, "shape")?)?;

    let has_more_keys = !descr.is_empty() && entries.matches(':').count() > 3;
    if has_more_keys {
        return None;
    }
    Some((descr, order, shape))
}

/// Searches for the key, since the grammar has no other way to use its name.
fn text_after_key<'a>(entries: &'a str, key: &str) -> Option<&'a str> {
    let (_, rest) = entries
        .rsplit_once(&format!("'{key}'"))
        .or_else(|| entries.rsplit_once(&format!("\"{key}\"")))?;
    Some(rest.trim_start().strip_prefix(':')?.trim_start())
}

fn parse_descr(text: &str) -> Option<&str> {
    let (opening, rest) = text.trim_start_matches('u').split_at_checked(1)?;
    match opening {
        "[" => Some(""),
        "'" | "\"" => rest.split_once(opening).map(|(descr, _)| descr),
        _ => None,
    }
}

fn parse_order(text: &str) -> Option<Order> {
    match text.split(',').next()?.trim_end() {
        "True" => Some(Order::F),
        "False" => Some(Order::C),
        _ => None,
    }
}

fn parse_shape(text: &str) -> Option<Vec<usize>> {
    let (tuple, _) = text.strip_prefix('(')?.split_once(')')?;
    let tuple = tuple.trim();
    // `(3)` is a number to Python.
    if !tuple.is_empty() && !tuple.contains(',') {
        return None;
    }

    // Python 2 prints a long as `3L`.
    tuple.split_terminator(',').map(|side| side.trim().trim_end_matches('L').parse().ok()).collect()
}

/// Writes what NumPy writes, byte for byte.
pub(crate) fn write(out: &mut Writer<'_>, descr: &str, shape: &[usize]) -> Result<()> {
    const VERSION: [u8; 2] = [1, 0];

    let sides = list(shape);
    let comma = if shape.len() == 1 { "," } else { "" };
    let mut text =
        format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': ({sides}{comma}), }}");
    if let Some(first_side) = shape.first() {
        text += &" ".repeat(GROWTH_DIGITS - first_side.to_string().len());
    }

    let unpadded = MAGIC.len() + VERSION.len() + size_of::<u16>() + text.len() + "\n".len();
    text += &" ".repeat(ALIGNMENT - unpadded % ALIGNMENT);
    text.push('\n');

    let Ok(len) = u16::try_from(text.len()) else {
        let message = format!("NumPy cannot hold rank {}", shape.len());
        return Err(Error::new(Code::Unsupported, message));
    };
    out.put([MAGIC, &VERSION, &len.to_le_bytes(), text.as_bytes()].concat())
}
