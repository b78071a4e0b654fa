//! Numbers in text, read and written exactly.

use nd_core::{DType, Scalar};

/// Parses an integer, a float with a decimal point, a word for a non-finite value, or a truth value.
pub(crate) fn parse(text: &str) -> Option<Scalar> {
    if text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-' || byte == b'+') {
        match (text.parse(), text.parse()) {
            (Ok(0), _) if text.starts_with('-') => return Some(Scalar::Float(-0.0)),
            (Ok(signed), _) => return Some(Scalar::Int(signed)),
            (_, Ok(unsigned)) => return Some(Scalar::UInt(unsigned)),
            _ => {}
        }
    }
    fast_float2::parse(text).ok().map(Scalar::Float).or_else(|| match text {
        "∞" | "+∞" => Some(Scalar::Float(f64::INFINITY)),
        "-∞" => Some(Scalar::Float(f64::NEG_INFINITY)),
        _ if text.eq_ignore_ascii_case("true") => Some(Scalar::Bool(true)),
        _ if text.eq_ignore_ascii_case("false") => Some(Scalar::Bool(false)),
        _ => None,
    })
}

/// Appends a value as Java prints one of type `dtype`, with 1 and 0 for truth values.
#[cfg(any(feature = "csv", feature = "json"))]
pub(crate) fn push(out: &mut Vec<u8>, value: Scalar, dtype: DType) {
    use std::io::Write;

    use nd_io::java::push_number;

    match value {
        Scalar::Float(value) if dtype == DType::F64 => push_number(out, value),
        Scalar::Float(value) => push_number(out, value as f32),
        Scalar::Bool(value) => out.push(b'0' + u8::from(value)),
        integer => drop(write!(out, "{integer}")),
    }
}

/// What the numbers of a text without a stated type have been so far.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Census {
    bools: u64,
    floats: u64,
    zeros: u64,
    positives: u64,
    negatives: u64,
    beyond_f64: u64,
    beyond_i64: u64,
}

impl Census {
    pub fn add(&mut self, value: Scalar) {
        match value {
            Scalar::Bool(_) => self.bools += 1,
            Scalar::Int(0) => self.zeros += 1,
            Scalar::Int(..0) => self.negatives += 1,
            Scalar::Int(_) => self.positives += 1,
            Scalar::UInt(_) => self.beyond_i64 += 1,
            _ => self.floats += 1,
        }
        if matches!(value, Scalar::Int(int) if int.unsigned_abs() > 1 << 53)
            || matches!(value, Scalar::UInt(_))
        {
            self.beyond_f64 += u64::from(!value.is_same_number(Scalar::Float(value.to_f64())));
        }
    }

    /// The type of a text that spells its floats as floats, except for zero.
    pub fn spelled_type(self) -> DType {
        let integers = self.positives + self.negatives + self.beyond_i64;
        match self {
            Self { floats: 0, zeros: 0, bools: 1.., .. } if integers == 0 => DType::Bool,
            Self { floats: 0, beyond_i64: 0, .. } if integers > 0 => DType::I64,
            Self { floats: 0, negatives: 0, .. } if integers > 0 => DType::U64,
            _ => DType::F64,
        }
    }

    /// `float64`, unless that would round an integer that an integer type can hold.
    #[cfg(feature = "csv")]
    pub fn float_unless_inexact(self) -> DType {
        if self.beyond_f64 > 0 { self.spelled_type() } else { DType::F64 }
    }

    /// Warns if reading the text as `dtype` rounds whole numbers.
    pub fn audit(self, dtype: DType, blob: &nd_io::Blob<'_>) {
        if dtype == DType::F64 && self.beyond_f64 > 0 {
            let message = format!("float64 rounds {} of the whole numbers", self.beyond_f64);
            blob.cx().findings().warn(nd_core::Warning::new(
                nd_core::Code::Value,
                blob.place().clone(),
                message,
            ));
        }
    }
}
