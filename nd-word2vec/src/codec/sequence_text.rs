//! One line of Base64 for the configuration, and one for each element with its vector.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use nd_core::{Code, Error, Result};
use nd_io::{Reader, Writer, java};
use serde::Deserialize;
use serde_json::Value;

use super::element::{self, floats};
use super::memory::Held;
use crate::Embeddings;
use crate::extras::Extras;
use crate::lines::{for_each_line, lines_of};

#[derive(Deserialize)]
struct Line {
    object: String,
    #[serde(deserialize_with = "floats")]
    vector: Vec<f32>,
}

pub(crate) fn read(reader: Reader<'_>) -> Result<(Held, Extras)> {
    let place = reader.origin().clone();
    let mut extras = Extras::default();
    let mut rows = Vec::new();

    for_each_line(&mut lines_of(reader), |line| {
        let json = BASE64.decode(line.trim_ascii()).map_err(|error| {
            Error::new(Code::Value, format!("the line is not Base64 ({error})"))
        })?;
        if extras.configuration.is_none() {
            element::from_json::<Value>(&json, "the configuration")?;
            extras.configuration = Some(String::from_utf8_lossy(&json).into_owned());
            return Ok(());
        }

        let Line { object, vector } = element::from_json(&json, "an element")?;
        let mut indexed = element::parse(object.as_bytes())?;
        indexed.row.vector = vector;
        rows.push(indexed);
        Ok(())
    })?;
    Ok((Held::sorted(rows, &place), extras))
}

pub(crate) fn write(out: &mut Writer<'_>, embeddings: &Embeddings) -> Result<()> {
    out.put(BASE64.encode(&*embeddings.configuration_or_default()) + "\r\n")?;
    for (index, word) in embeddings.words().iter().enumerate() {
        let object = Value::from(element::print(word, index, word.code()));
        let mut json = format!(r#"{{"object":{object},"vector":["#).into_bytes();
        for (position, &value) in embeddings.row(index).iter().enumerate() {
            if position > 0 {
                json.push(b',');
            }
            push_float(&mut json, value);
        }
        json.extend(b"]}");
        out.put(BASE64.encode(json) + "\r\n\n")?;
    }
    Ok(())
}

/// Jackson puts NaN and the infinities in quotes.
fn push_float(json: &mut Vec<u8>, value: f32) {
    let quote: &[u8] = if value.is_finite() { b"" } else { b"\"" };
    json.extend(quote);
    java::push_number(json, f64::from(value));
    json.extend(quote);
}
