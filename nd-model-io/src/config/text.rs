//! The configuration between bytes and JSON.

use std::borrow::Cow;
use std::io::{self, Write};

use nd_core::{Code, Error, Limit, Place, Result, Warning};
use nd_io::Context;
use nd_serde::internal::explain_json;
use serde::Serialize;
use serde_json::ser::{Formatter, PrettyFormatter};
use serde_json::{Deserializer, Serializer, Value};

pub(crate) fn parse(bytes: &[u8], place: &Place, cx: &Context) -> Result<Value> {
    let text = String::from_utf8_lossy(bytes);
    if matches!(text, Cow::Owned(_)) {
        cx.findings().warn(Warning::new(
            Code::Encoding,
            place.clone(),
            "the text is not UTF-8, so some names show \u{FFFD} for a character",
        ));
    }
    let depth = cx.limits().check(Limit::Depth, depth_of(bytes), "the nesting of the JSON");
    depth.map_err(|error| error.at(place))?;
    let mut deserializer = Deserializer::from_str(&text);
    deserializer.disable_recursion_limit();
    let mut documents = deserializer.into_iter::<Value>();
    let first = documents
        .next()
        .ok_or_else(|| Error::new(Code::Truncated, "the configuration is empty"))?;
    let json = first.map_err(|error| explain_json(&error, place))?;
    // A conf's own layer is not a wrapped one.
    let wrappers = nested_layers(&json).saturating_sub(1);
    cx.limits()
        .check(Limit::Wrappers, wrappers, "the nesting of layers")
        .map_err(|error| error.at(place))?;
    let end = documents.byte_offset();
    if !text[end..].trim().is_empty() {
        cx.findings().warn(Warning::new(
            Code::TrailingBytes,
            place.at_offset(end as u64),
            "more text follows the configuration; like DL4J, we ignore it",
        ));
    }
    Ok(json)
}

/// How many brackets are open at most, outside strings.
fn depth_of(json: &[u8]) -> u64 {
    let (mut open, mut most, mut is_in_string, mut bytes) = (0_u64, 0, false, json.iter());
    while let Some(byte) = bytes.next() {
        match (byte, is_in_string) {
            (b'"', _) => is_in_string = !is_in_string,
            (b'\\', true) => _ = bytes.next(),
            (b'[' | b'{', false) => (open, most) = (open + 1, most.max(open + 1)),
            (b']' | b'}', false) => open = open.saturating_sub(1),
            _ => {}
        }
    }
    most
}

/// The longest chain of layers, vertices or preprocessors that hold one another.
fn nested_layers(json: &Value) -> u64 {
    const HOLDERS: [&str; 5] = ["layer", "underlying", "fwd", "bwd", "inputPreProcessors"];
    let below = |(key, value): (&String, _)| {
        nested_layers(value) + u64::from(HOLDERS.contains(&key.as_str()))
    };
    match json {
        Value::Object(fields) => fields.iter().map(below).max(),
        Value::Array(items) => items.iter().map(nested_layers).max(),
        _ => None,
    }
    .unwrap_or(0)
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
