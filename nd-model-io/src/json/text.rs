//! The configuration between bytes and JSON.

use std::borrow::Cow;
use std::io::{self, Write};

use nd_core::{Code, Error, Limit, Place, Result, Warning};
use nd_io::Context;
use nd_serde::internal::explain_json;
use serde::Serialize;
use serde_json::ser::{Formatter, PrettyFormatter};
use serde_json::{Deserializer, Serializer, Value};

use super::INNER_LAYERS;

/// Gives the document as it is written, in either dialect.
pub(crate) fn parse(bytes: &[u8], place: &Place, cx: &Context) -> Result<Value> {
    let check_limit = |limit, amount, what| {
        cx.limits().check(limit, amount, what).map_err(|error| error.at(place))
    };

    let text = String::from_utf8_lossy(bytes);
    if matches!(text, Cow::Owned(_)) {
        let message = "the text is not UTF-8, so some names show \u{FFFD} for a character";
        cx.findings().warn(Warning::new(Code::Encoding, place.clone(), message));
    }
    check_limit(Limit::Depth, depth_of(bytes), "the nesting of the JSON")?;

    let mut deserializer = Deserializer::from_str(&text);
    deserializer.disable_recursion_limit();
    let mut documents = deserializer.into_iter::<Value>();
    let Some(first_document) = documents.next() else {
        return Err(Error::new(Code::Truncated, "the configuration is empty"));
    };
    let json = first_document.map_err(|error| explain_json(&error, place))?;

    // A conf's own layer is not a wrapped one.
    let wrappers = nested_layers(&json).saturating_sub(1);
    check_limit(Limit::Wrappers, wrappers, "the nesting of layers")?;

    let end = documents.byte_offset();
    if !text[end..].trim().is_empty() {
        let message = "more text follows the configuration; like DL4J, we ignore it";
        cx.findings().warn(Warning::new(Code::TrailingBytes, place.at_offset(end as u64), message));
    }
    Ok(json)
}

/// How many brackets are open at most, outside strings.
fn depth_of(json: &[u8]) -> u64 {
    let mut depth = 0_u64;
    let mut greatest_depth = 0;
    let mut is_in_string = false;

    let mut bytes = json.iter();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' if is_in_string => {
                bytes.next();
            }
            b'[' | b'{' if !is_in_string => {
                depth += 1;
                greatest_depth = greatest_depth.max(depth);
            }
            b']' | b'}' if !is_in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    greatest_depth
}

/// The longest chain of layers, vertices or preprocessors that hold one another.
fn nested_layers(json: &Value) -> u64 {
    let chain_below = |(key, value): (&String, &Value)| {
        let holds_layers = INNER_LAYERS.contains(&key.as_str()) || key == "inputPreProcessors";
        nested_layers(value) + u64::from(holds_layers)
    };
    match json {
        Value::Object(fields) => fields.iter().map(chain_below).max().unwrap_or(0),
        Value::Array(items) => items.iter().map(nested_layers).max().unwrap_or(0),
        _ => 0,
    }
}

/// Pretty, and in ASCII, which DL4J reads alike under every charset.
pub(crate) fn print(json: &Value) -> Result<Vec<u8>> {
    let mut serializer = Serializer::with_formatter(Vec::new(), Ascii(PrettyFormatter::new()));
    json.serialize(&mut serializer).map_err(io::Error::from)?;
    Ok(serializer.into_inner())
}

struct Ascii(PrettyFormatter<'static>);

/// Leaves these methods to the formatter within.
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
        for unit in fragment.encode_utf16() {
            if unit < 0x80 {
                out.write_all(&[unit as u8])?;
            } else {
                write!(out, "\\u{unit:04x}")?;
            }
        }
        Ok(())
    }
}
