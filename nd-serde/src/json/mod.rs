//! The JSON that ND4J's Jackson serializers write.
//!
//! | Serializer | JSON | Written by |
//! | --- | --- | --- |
//! | `NDArrayTextSerializer` | `{"dataType": "FLOAT", "shape": [1, 2], "data": [0.5, 1.5]}` | this module |
//! | `NDArraySerializer` | `{"array": "ABBNSV..."}` | [`base64`] |
//! | `RowVectorSerializer` | `[0.5, 1.5]`, read as a `float64` vector | |
//! | `VectorSerializer` | `{"dataBuffer": [...], "shapeField": [...], ...}`, read as `float64` | |
//!
//! All four are read. Both modules are also `serde` adapters, for an [`Array`] or an `ndarray` array:
//!
//! ```
//! use nd_serde::ndarray::Array2;
//!
//! #[derive(serde::Serialize, serde::Deserialize)]
//! struct Request {
//!     #[serde(with = "nd_serde::json")]
//!     features: Array2<f32>,
//! }
//!
//! let text = r#"{"features":{"dataType":"FLOAT","shape":[1,2],"data":[0.5,1.5]}}"#;
//! let request: Request = serde_json::from_str(text)?;
//! assert_eq!(request.features.sum(), 2.0);
//! assert_eq!(serde_json::to_string(&request)?, text);
//! # Ok::<(), serde_json::Error>(())
//! ```

pub mod base64;
mod forms;

use std::fmt::Display;

use nd_core::{Array, ArrayView, Code, DType, Error, Hint, Release, Result, Scalar, Setting};
use nd_io::{Blob, Context, Loaded, Tensor, Writer};
use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use self::forms::AnyForm;
use crate::codec::{ARRAY, ArrayCodec};
use crate::element_types::ElementType;
use crate::number;
use crate::target::require_release;

crate::verbs::reading_verbs!("json", whole open);
crate::verbs::writing_verbs!(encode);

impl ArrayCodec {
    /// The JSON of ND4J's Jackson serializers, written in the text form.
    pub const JSON: Self = Self { has_magic, open: OPEN, encode };
}

/// The keys that one of the object forms may start with.
const FIRST_KEYS: [&str; 6] = ["dataType", "array", "dataBuffer", "shape", "data", "shapeField"];

/// Takes the start of a file that has been decoded as text.
fn has_magic(text: &[u8]) -> bool {
    let compact: Vec<_> = text.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
    let starts_with_key = |key| compact.starts_with(format!("{{\"{key}\":").as_bytes());
    let is_list_of_numbers = matches!(
        *compact,
        [b'[', b'0'..=b'9' | b'-' | b']', ..] | [b'[', b'"', b'N' | b'I' | b'-', ..]
    );
    is_list_of_numbers || FIRST_KEYS.into_iter().any(starts_with_key)
}

fn open(blob: &Blob<'_>) -> Result<Loaded> {
    let text = blob.reader().text(None).whole_text("the JSON text")?;
    let form: AnyForm = serde_json::from_slice(&text)
        .map_err(|error| crate::json_text::explain(&error, blob.place()))?;
    let decoded = form.decode(blob.cx()).map_err(|error| error.at(blob.place()))?;
    Ok(Loaded::new([(ARRAY.to_owned(), decoded.array)], decoded.written_by))
}

fn encode(out: &mut Writer<'_>, tensor: Tensor<'_>) -> Result<()> {
    let dtype = tensor.dtype();
    check_readable(out, dtype)?;

    let type_name = ElementType::of(dtype)?.name;
    let shape = tensor.shape().iter().map(usize::to_string).collect::<Vec<_>>().join(",");
    out.put(format!(r#"{{"dataType":"{type_name}","shape":[{shape}],"data":["#))?;

    let mut is_first = true;
    tensor.for_each_row_major(&mut |values| {
        let mut text = Vec::new();
        let mut has_non_finite = false;
        for value in values.to_scalars() {
            if !is_first {
                text.push(b',');
            }
            is_first = false;

            if value.to_f64().is_finite() {
                number::push(&mut text, value, dtype);
            } else {
                has_non_finite = true;
                text.push(b'"');
                number::push(&mut text, value, dtype);
                text.push(b'"');
            }
        }

        if has_non_finite && dtype != DType::F64 {
            let message = format!("DL4J reads NaN and infinite {dtype} values from this form as 0");
            out.findings().caution(Code::Compatibility, message);
        }
        out.put(text)
    })?;
    out.put("]}")
}

fn check_readable(out: &Writer<'_>, dtype: DType) -> Result<()> {
    let base64_hint = || Hint::new(Setting::JsonBase64, "gives the other form");
    require_release(out, "the text form of JSON", Release::Beta4)
        .map_err(|error| error.with_hint(base64_hint()))?;

    if matches!(dtype, DType::BF16 | DType::U16 | DType::U32 | DType::U64) {
        let message = format!("DL4J cannot read {dtype} from the text form of JSON");
        return Err(Error::new(Code::Unsupported, message)
            .with_hint(base64_hint())
            .with_hint(Hint::new(Setting::DType, "converts the values")));
    }
    Ok(())
}

/// Serializes a field in the text form, for `#[serde(with = "nd_serde::json")]`.
///
/// # Errors
///
/// If the serializer fails.
pub fn serialize<'a, S: Serializer>(
    array: impl Into<ArrayView<'a>>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let array = array.into();
    let element = ElementType::of(array.dtype()).map_err(ser::Error::custom)?;

    let mut fields = serializer.serialize_struct("Array", 3)?;
    fields.serialize_field("dataType", element.name)?;
    fields.serialize_field("shape", array.shape())?;
    fields.serialize_field("data", &Data(array))?;
    fields.end()
}

/// Deserializes a field from any of the four forms, into an [`Array`] or an `ndarray` array.
///
/// # Errors
///
/// If the value is no array, or its element type or rank is not the field's.
pub fn deserialize<'de, A: TryFrom<Array, Error: Display>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<A, D::Error> {
    let form = AnyForm::deserialize(deserializer)?;
    let decoded = form.decode(&Context::default()).map_err(de::Error::custom)?;
    decoded.array.try_into().map_err(de::Error::custom)
}

struct Data<'a>(ArrayView<'a>);

struct Datum {
    value: Scalar,
    dtype: DType,
}

impl Serialize for Data<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let dtype = self.0.dtype();
        serializer.collect_seq(self.0.scalars().map(|value| Datum { value, dtype }))
    }
}

impl Serialize for Datum {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.value {
            Scalar::Bool(value) => serializer.serialize_u8(value.into()),
            Scalar::Int(value) => serializer.serialize_i64(value),
            Scalar::UInt(value) => serializer.serialize_u64(value),
            float => match float.to_f64() {
                f64::INFINITY => serializer.serialize_str("Infinity"),
                f64::NEG_INFINITY => serializer.serialize_str("-Infinity"),
                value if value.is_nan() => serializer.serialize_str("NaN"),
                value if self.dtype == DType::F64 => serializer.serialize_f64(value),
                value => serializer.serialize_f32(value as f32),
            },
        }
    }
}
