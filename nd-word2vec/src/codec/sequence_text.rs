//! One line of Base64 for the configuration, and one for each element with its vector.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use nd_core::{Code, Error, Result};
use nd_io::{Lines, Reader, Writer, java};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::text::{for_each_line, number};
use super::{Held, element};
use crate::Embeddings;

#[derive(Deserialize)]
struct Line {
    object: String,
    #[serde(deserialize_with = "floats")]
    vector: Vec<f32>,
}

/// Jackson puts NaN and the infinities in quotes.
pub(crate) fn floats<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<f32>, D::Error> {
    let float = |value: &Value| {
        value.as_f64().map(|wide| wide as f32).or_else(|| number(value.as_str()?.as_bytes()))
    };
    let values = Option::<Vec<Value>>::deserialize(deserializer)?.unwrap_or_default();
    values
        .iter()
        .map(|value| {
            float(value).ok_or_else(|| serde::de::Error::custom(format!("{value} is no number")))
        })
        .collect()
}

/// The rows, and the configuration.
pub(crate) fn read(reader: Reader<'_>) -> Result<(Held, Option<String>)> {
    let (place, mut rows, mut configuration) = (reader.origin().clone(), Vec::new(), None);
    for_each_line(&mut Lines::new(reader.text(None)), |line| {
        let json = BASE64.decode(line.trim_ascii()).map_err(|error| {
            Error::new(Code::Value, format!("the line is not Base64 ({error})"))
        })?;
        if configuration.is_none() {
            element::from_json::<Value>(&json, "the configuration")?;
            configuration = Some(String::from_utf8_lossy(&json).into_owned());
            return Ok(());
        }
        let Line { object, vector } = element::from_json(&json, "an element")?;
        let (index, row) = element::parse(object.as_bytes())?;
        rows.push((index, super::RawRow { vector, ..row }));
        Ok(())
    })?;
    Ok((Held::sorted(rows, &place), configuration))
}

pub(crate) fn write(out: &mut Writer<'_>, embeddings: &Embeddings) -> Result<()> {
    out.put(BASE64.encode(&*embeddings.configuration_or_default()) + "\r\n")?;
    for (index, word) in embeddings.words().iter().enumerate() {
        let object = Value::from(element::print(word, index, word.code()));
        let mut json = format!(r#"{{"object":{object},"vector":["#).into_bytes();
        for &value in embeddings.row(index) {
            let quote = (!value.is_finite()).then_some(b'"');
            json.extend(quote);
            java::push_number(&mut json, f64::from(value));
            json.extend(quote.into_iter().chain(*b","));
        }
        json.pop_if(|byte| *byte == b',');
        json.extend(b"]}");
        out.put(BASE64.encode(json) + "\r\n\n")?;
    }
    Ok(())
}
