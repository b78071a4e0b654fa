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

use nd_core::{Array, ArrayView, Code, DType, Error, Release, Result, Scalar};
use nd_io::{Blob, Context, Loaded, Tensor, Writer};
use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use self::forms::AnyForm;
use crate::element_types::ElementType;
use crate::internal::ARRAY;
use crate::number;
use crate::target::require_release;

crate::verbs::reading_verbs!("json", whole open);
crate::verbs::writing_verbs!(encode);

/// Takes the start of a file that has been decoded as text.
pub(crate) fn has_magic(text: &[u8]) -> bool {
    let compact: Vec<_> = text.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
    let starts = ["dataType", "array", "dataBuffer", "shape", "data", "shapeField"]
        .map(|key| format!("{{\"{key}\":"));
    starts.iter().any(|start| compact.starts_with(start.as_bytes()))
        || matches!(
            *compact,
            [b'[', b'0'..=b'9' | b'-' | b']', ..] | [b'[', b'"', b'N' | b'I' | b'-', ..]
        )
}

pub(crate) fn open(blob: &Blob<'_>) -> Result<Loaded> {
    let text = blob.reader().text(None).whole_text("the JSON text")?;
    let form: AnyForm = serde_json::from_slice(&text)
        .map_err(|error| crate::json_text::explain(&error, blob.place()))?;
    let (array, written_by) = form.into_array(blob.cx()).map_err(|error| error.at(blob.place()))?;
    Ok(Loaded::new([(ARRAY.to_owned(), array)], written_by))
}

pub(crate) fn encode(out: &mut Writer<'_>, tensor: Tensor<'_>) -> Result<()> {
    require_release(out, "the text form of JSON (--json-base64 gives the other)", Release::Beta4)?;
    let dtype = tensor.dtype();
    if matches!(dtype, DType::BF16 | DType::U16 | DType::U32 | DType::U64) {
        let advice = "use --json-base64, or convert the values with --dtype";
        return Err(Error::new(
            Code::Unsupported,
            format!("DL4J cannot read {dtype} from the text form of JSON; {advice}"),
        ));
    }
    let shape = tensor.shape().iter().map(usize::to_string).collect::<Vec<_>>().join(",");
    out.put(format!(
        r#"{{"dataType":"{}","shape":[{shape}],"data":["#,
        ElementType::of(dtype)?.name
    ))?;
    let mut separator = "";
    tensor.for_each_row_major(&mut |values| {
        let (mut text, mut is_finite) = (Vec::new(), true);
        for value in values.to_scalars() {
            let quote = if value.to_f64().is_finite() { "" } else { "\"" };
            text.extend([std::mem::replace(&mut separator, ","), quote].concat().bytes());
            number::push(&mut text, value, dtype);
            text.extend(quote.bytes());
            is_finite &= quote.is_empty();
        }
        if !is_finite && dtype != DType::F64 {
            out.findings().caution(
                Code::Compatibility,
                format!("DL4J reads NaN and infinite {dtype} values from this form as 0"),
            );
        }
        out.put(text)
    })?;
    out.put("]}")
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
    let mut fields = serializer.serialize_struct("Array", 3)?;
    fields.serialize_field(
        "dataType",
        ElementType::of(array.dtype()).map_err(ser::Error::custom)?.name,
    )?;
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
    let (array, _) = AnyForm::deserialize(deserializer)?
        .into_array(&Context::default())
        .map_err(de::Error::custom)?;
    array.try_into().map_err(de::Error::custom)
}

struct Data<'a>(ArrayView<'a>);

struct Datum(Scalar, DType);

impl Serialize for Data<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.scalars().map(|value| Datum(value, self.0.dtype())))
    }
}

impl Serialize for Datum {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Scalar::Bool(value) => serializer.serialize_u8(value.into()),
            Scalar::Int(value) => serializer.serialize_i64(value),
            Scalar::UInt(value) => serializer.serialize_u64(value),
            float => match float.to_f64() {
                f64::INFINITY => serializer.serialize_str("Infinity"),
                f64::NEG_INFINITY => serializer.serialize_str("-Infinity"),
                value if value.is_nan() => serializer.serialize_str("NaN"),
                value if self.1 == DType::F64 => serializer.serialize_f64(value),
                value => serializer.serialize_f32(value as f32),
            },
        }
    }
}
