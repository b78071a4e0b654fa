//! Reading the four forms.

use std::fmt;

use nd_core::internal::{Buffer, Layout};
use nd_core::{
    Array, Code, DType, Error, Limit, Order, ReadOptions, Release, ReleaseRange, Result, Scalar,
};
use nd_io::{Blob, Context, Source};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::element_types::ElementType;
use crate::shape_info::{strided_layout, unsigned_shape};
use crate::verbs::take_array;

pub(super) enum AnyForm {
    List(Vec<Number>),
    Object(Box<Fields>),
}

/// The keys of all three object forms.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Fields {
    array: Option<String>,
    data_type: Option<String>,
    shape: Option<Vec<i64>>,
    data: Option<Vec<Number>>,
    data_buffer: Option<Vec<Number>>,
    shape_field: Option<Vec<i64>>,
    stride_field: Option<Vec<i64>>,
    offset_field: Option<usize>,
    type_field: Option<String>,
}

/// A number, or a string if it is `Err`: Jackson quotes values that are not finite.
pub(super) struct Number(Result<Scalar, ()>);

impl AnyForm {
    pub fn into_array(self, cx: &Context) -> Result<(Array, Option<ReleaseRange>)> {
        let fields = match self {
            Self::List(data) => {
                return Ok((
                    Layout::packed(&[data.len()], Order::C)?.array(typed(data, DType::F64)?)?,
                    None,
                ));
            }
            Self::Object(fields) => *fields,
        };
        let rank = fields.shape.as_ref().or(fields.shape_field.as_ref()).map_or(0, Vec::len);
        cx.limits().check(Limit::Rank, rank as u64, "the rank")?;
        match fields {
            Fields { array: Some(text), .. } => {
                let mut records = crate::base64::open(&Blob::memory(text, cx))?;
                let array = take_array(&mut records, &ReadOptions::new(), &Context::default())?;
                records.finish().map(|()| (array, records.written_by()))
            }
            Fields { data_type: Some(name), shape: Some(shape), data: Some(data), .. } => {
                let (dtype, layout) = (
                    ElementType::named(&name.trim().to_ascii_uppercase())?.dtype,
                    Layout::packed(&unsigned_shape(&shape)?, Order::C)?,
                );
                if data.len() != layout.len() {
                    let cause = if data.is_empty() {
                        format!("; DL4J leaves out the values of {name} arrays")
                    } else {
                        String::new()
                    };
                    let message = format!(
                        "the shape {shape:?} needs {} values, but the data has {}{cause}",
                        layout.len(),
                        data.len()
                    );
                    return Err(Error::new(Code::Shape, message));
                }
                Ok((layout.array(typed(data, dtype)?)?, Some(ReleaseRange::since(Release::Beta4))))
            }
            Fields { type_field: Some(kind), .. } if kind != "real" => {
                Err(Error::new(Code::Unsupported, format!("{kind} arrays are not supported")))
            }
            Fields {
                data_buffer: Some(mut data),
                shape_field: Some(shape),
                stride_field: Some(strides),
                offset_field,
                ..
            } => {
                let layout = strided_layout(&shape, &strides)?;
                // The buffer of a view is written from the view's offset on, unless it is the whole parent's.
                if let Some(offset) = offset_field
                    && layout.check_fits(data.len().saturating_sub(offset)).is_ok()
                {
                    data.drain(..offset.min(data.len()));
                }
                Ok((
                    layout.array(typed(data, DType::F64)?)?,
                    Some(ReleaseRange::new(Release::Rc3_8, Release::Beta6)),
                ))
            }
            _ => Err(Error::new(
                Code::UnknownFormat,
                "expected an ND4J array: the keys dataType, shape and data, or array, or dataBuffer",
            )),
        }
    }
}

fn typed(data: Vec<Number>, dtype: DType) -> Result<Buffer> {
    let unfit =
        |index: usize| Error::new(Code::Value, format!("value {index} of the data is no {dtype}"));
    let given = data
        .into_iter()
        .enumerate()
        .map(|(index, value)| value.0.map_err(|()| unfit(index)))
        .collect::<Result<Vec<_>>>()?;
    let values = Buffer::of_scalars(dtype, &given);
    let changed = || {
        values
            .as_slice()
            .to_scalars()
            .iter()
            .zip(&given)
            .position(|(kept, given)| !kept.is_same_number(*given))
    };
    if !dtype.is_float()
        && let Some(index) = changed()
    {
        return Err(unfit(index));
    }
    Ok(values)
}

impl<'de> Deserialize<'de> for AnyForm {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(FormVisitor)
    }
}

struct FormVisitor;

impl<'de> Visitor<'de> for FormVisitor {
    type Value = AnyForm;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an ND4J array")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<AnyForm, A::Error> {
        Deserialize::deserialize(SeqAccessDeserializer::new(list)).map(AnyForm::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, object: A) -> Result<AnyForm, A::Error> {
        Deserialize::deserialize(MapAccessDeserializer::new(object)).map(AnyForm::Object)
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NumberVisitor).map(Self)
    }
}

struct NumberVisitor;

impl Visitor<'_> for NumberVisitor {
    type Value = Result<Scalar, ()>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number")
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Self::Value, E> {
        Ok(Ok(Scalar::Bool(value)))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Self::Value, E> {
        Ok(Ok(Scalar::Int(value)))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Self::Value, E> {
        Ok(Ok(Scalar::UInt(value)))
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Self::Value, E> {
        Ok(Ok(Scalar::Float(value)))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        Ok(crate::number::parse(text).ok_or(()))
    }
}
