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

/// A value of the data; `None` for a string that is no number. Jackson quotes what is not finite.
pub(super) struct Number(Option<Scalar>);

/// An array, and the releases that write the form that it had.
pub(super) struct Decoded {
    pub array: Array,
    pub written_by: Option<ReleaseRange>,
}

impl AnyForm {
    pub fn decode(self, cx: &Context) -> Result<Decoded> {
        match self {
            Self::List(data) => of_list(&data),
            Self::Object(fields) => fields.decode(cx),
        }
    }
}

impl Fields {
    fn decode(self, cx: &Context) -> Result<Decoded> {
        let rank = self.shape.as_ref().or(self.shape_field.as_ref()).map_or(0, Vec::len);
        cx.limits().check(Limit::Rank, rank as u64, "the rank")?;

        match self {
            Self { array: Some(text), .. } => of_base64(text, cx),
            Self { data_type: Some(type_name), shape: Some(shape), data: Some(data), .. } => {
                of_text_form(&type_name, &shape, &data)
            }
            Self { type_field: Some(kind), .. } if kind != "real" => {
                Err(Error::new(Code::Unsupported, format!("{kind} arrays are not supported")))
            }
            Self {
                data_buffer: Some(data),
                shape_field: Some(shape),
                stride_field: Some(strides),
                offset_field,
                ..
            } => of_buffer(&strided_layout(&shape, &strides)?, offset_field.unwrap_or(0), &data),
            _ => Err(Error::new(
                Code::UnknownFormat,
                "expected an ND4J array: the keys dataType, shape and data, or array, or dataBuffer",
            )),
        }
    }
}

/// The form of `RowVectorSerializer`.
fn of_list(data: &[Number]) -> Result<Decoded> {
    let layout = Layout::packed(&[data.len()], Order::C)?;
    Ok(Decoded { array: layout.array(typed(data, DType::F64)?)?, written_by: None })
}

/// The form of `NDArraySerializer`.
fn of_base64(text: String, cx: &Context) -> Result<Decoded> {
    let mut records = crate::base64::open(&Blob::memory(text, cx))?;
    let array = take_array(&mut records, &ReadOptions::new(), &Context::default())?;
    records.finish()?;
    Ok(Decoded { array, written_by: records.written_by() })
}

/// The form of `NDArrayTextSerializer`.
fn of_text_form(type_name: &str, shape: &[i64], data: &[Number]) -> Result<Decoded> {
    let dtype = ElementType::named(&type_name.trim().to_ascii_uppercase())?.dtype;
    let layout = Layout::packed(&unsigned_shape(shape)?, Order::C)?;
    if data.len() != layout.len() {
        let mut message = format!(
            "the shape {shape:?} needs {} values, but the data has {}",
            layout.len(),
            data.len()
        );
        if data.is_empty() {
            message = format!("{message}; DL4J leaves out the values of {type_name} arrays");
        }
        return Err(Error::new(Code::Shape, message));
    }

    let array = layout.array(typed(data, dtype)?)?;
    Ok(Decoded { array, written_by: Some(ReleaseRange::since(Release::Beta4)) })
}

/// The form of `VectorSerializer`.
fn of_buffer(layout: &Layout, offset: usize, data: &[Number]) -> Result<Decoded> {
    // The buffer of a view is written from the view's offset on, unless it is the whole parent's.
    let after_offset = data.get(offset..).unwrap_or_default();
    let data = if layout.check_fits(after_offset.len()).is_ok() { after_offset } else { data };

    let array = layout.array(typed(data, DType::F64)?)?;
    Ok(Decoded { array, written_by: Some(ReleaseRange::new(Release::Rc3_8, Release::Beta6)) })
}

/// Floats are rounded to the type, but an integer type has to hold each value exactly.
fn typed(data: &[Number], dtype: DType) -> Result<Buffer> {
    let unfit =
        |index: usize| Error::new(Code::Value, format!("value {index} of the data is no {dtype}"));

    let mut given = Vec::with_capacity(data.len());
    for (index, number) in data.iter().enumerate() {
        given.push(number.0.ok_or_else(|| unfit(index))?);
    }

    let values = Buffer::of_scalars(dtype, &given);
    if !dtype.is_float() {
        for (index, kept) in values.as_slice().to_scalars().iter().enumerate() {
            if !kept.is_same_number(given[index]) {
                return Err(unfit(index));
            }
        }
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
    type Value = Option<Scalar>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number")
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Self::Value, E> {
        Ok(Some(Scalar::Bool(value)))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Self::Value, E> {
        Ok(Some(Scalar::Int(value)))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Self::Value, E> {
        Ok(Some(Scalar::UInt(value)))
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Self::Value, E> {
        Ok(Some(Scalar::Float(value)))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        Ok(crate::number::parse(text))
    }
}
