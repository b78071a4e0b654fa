//! The configuration between bytes and JSON.

use std::borrow::Cow;
use std::io::{self, Write};

use nd_core::{Code, Error, Place, Result, Warning};
use nd_io::Context;
use nd_serde::internal::explain_json;
use serde::Serialize;
use serde_json::ser::{Formatter, PrettyFormatter};
use serde_json::{Deserializer, Serializer, Value};

pub(crate) fn parse(bytes: &[u8], place: &Place, cx: &Context) -> Result<Value> {
    let text = String::from_utf8_lossy(bytes);
    if matches!(text, Cow::Owned(_)) {
        cx.warn(Warning::new(
            Code::Encoding,
            place.clone(),
            "the text is not UTF-8, so some names show \u{FFFD} for a character",
        ));
    }
    let mut documents = Deserializer::from_str(&text).into_iter::<Value>();
    let first = documents
        .next()
        .ok_or_else(|| Error::new(Code::Truncated, "the configuration is empty"))?;
    let json = first.map_err(|error| explain_json(&error, place))?;
    let end = documents.byte_offset();
    if !text[end..].trim().is_empty() {
        cx.warn(Warning::new(
            Code::TrailingBytes,
            place.at_offset(end as u64),
            "more text follows the configuration; like DL4J, we ignore it",
        ));
    }
    Ok(json)
}

/// Pretty, and in ASCII, which DL4J reads alike under every charset.
pub(crate) fn print(json: &Value) -> Result<Vec<u8>> {
    let mut serializer = Serializer::with_formatter(Vec::new(), Ascii(PrettyFormatter::new()));
    json.serialize(&mut serializer).map_err(io::Error::from)?;
    Ok(serializer.into_inner())
}

struct Ascii(PrettyFormatter<'static>);

macro_rules! forward {
    ($($method:ident($($flag:ident)?)),*) => {$(
        fn $method<W: ?Sized + Write>(&mut self, out: &mut W $(, $flag: bool)?) -> io::Result<()> {
            self.0.$method(out $(, $flag)?)
        }
    )*};
}

impl Formatter for Ascii {
    forward!(begin_object(), end_object(), begin_object_key(first), end_object_value());
    forward!(begin_array(), end_array(), begin_array_value(first), end_array_value());

    fn begin_object_value<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b" : ")
    }

    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        fragment: &str,
    ) -> io::Result<()> {
        fragment.encode_utf16().try_for_each(|unit| {
            if unit < 0x80 { out.write_all(&[unit as u8]) } else { write!(out, "\\u{unit:04x}") }
        })
    }
}
