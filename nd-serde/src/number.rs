//! Numbers in text, read and written exactly.

use nd_core::{Code, DType, Scalar, Warning};
use nd_io::Blob;

/// Parses an integer, a float with a decimal point, a word for a non-finite value, or a truth value.
pub(crate) fn parse(text: &str) -> Option<Scalar> {
    if let Some(whole) = parse_whole(text) {
        return Some(whole);
    }
    if let Ok(float) = fast_float2::parse(text) {
        return Some(Scalar::Float(float));
    }
    match text {
        "∞" | "+∞" => Some(Scalar::Float(f64::INFINITY)),
        "-∞" => Some(Scalar::Float(f64::NEG_INFINITY)),
        _ if text.eq_ignore_ascii_case("true") => Some(Scalar::Bool(true)),
        _ if text.eq_ignore_ascii_case("false") => Some(Scalar::Bool(false)),
        _ => None,
    }
}

/// A number that fits a 64-bit integer. Only a float can keep the sign of `-0`.
fn parse_whole(text: &str) -> Option<Scalar> {
    if !text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-' || byte == b'+') {
        return None;
    }
    match text.parse() {
        Ok(0) if text.starts_with('-') => Some(Scalar::Float(-0.0)),
        Ok(signed) => Some(Scalar::Int(signed)),
        Err(_) => text.parse().ok().map(Scalar::UInt),
    }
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
        // Writing to a vector cannot fail.
        integer => drop(write!(out, "{integer}")),
    }
}

/// What the numbers of a text without a stated type have been so far.
#[derive(Clone, Copy, Debug, Default)]
#[expect(clippy::struct_excessive_bools, reason = "each says whether one kind has occurred")]
pub(crate) struct Census {
    has_bools: bool,
    has_floats: bool,
    has_zeros: bool,
    has_positives: bool,
    has_negatives: bool,
    is_beyond_i64: bool,
    /// How many whole numbers a `float64` would round.
    beyond_f64: u64,
}

impl Census {
    pub fn add(&mut self, value: Scalar) {
        match value {
            Scalar::Bool(_) => self.has_bools = true,
            Scalar::Int(0) => self.has_zeros = true,
            Scalar::Int(..0) => self.has_negatives = true,
            Scalar::Int(_) => self.has_positives = true,
            Scalar::UInt(_) => self.is_beyond_i64 = true,
            _ => self.has_floats = true,
        }

        let is_large = match value {
            Scalar::Int(signed) => signed.unsigned_abs() > 1 << f64::MANTISSA_DIGITS,
            Scalar::UInt(_) => true,
            _ => false,
        };
        if is_large && !value.is_same_number(Scalar::Float(value.to_f64())) {
            self.beyond_f64 += 1;
        }
    }

    /// The type of a text that spells its floats as floats, except for zero.
    pub fn spelled_type(self) -> DType {
        let has_integers = self.has_positives || self.has_negatives || self.is_beyond_i64;
        match self {
            Self { has_floats: true, .. } => DType::F64,
            Self { has_zeros: false, has_bools: true, .. } if !has_integers => DType::Bool,
            Self { is_beyond_i64: false, .. } if has_integers => DType::I64,
            Self { has_negatives: false, .. } if has_integers => DType::U64,
            _ => DType::F64,
        }
    }

    /// `float64`, unless that would round an integer that an integer type can hold.
    #[cfg(feature = "csv")]
    pub fn float_unless_inexact(self) -> DType {
        if self.beyond_f64 > 0 { self.spelled_type() } else { DType::F64 }
    }

    /// Warns if reading the text as `dtype` rounds whole numbers.
    pub fn audit(self, dtype: DType, blob: &Blob<'_>) {
        if dtype == DType::F64 && self.beyond_f64 > 0 {
            let message = format!("float64 rounds {} of the whole numbers", self.beyond_f64);
            blob.cx().findings().warn(Warning::new(Code::Value, blob.place().clone(), message));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelled_type(words: &str) -> DType {
        let mut census = Census::default();
        for word in words.split(' ') {
            census.add(parse(word).unwrap());
        }
        census.spelled_type()
    }

    #[test]
    fn the_spelling_of_all_numbers_decides_the_type() {
        assert_eq!(spelled_type("true FALSE"), DType::Bool);
        assert_eq!(spelled_type("0 -3 +4"), DType::I64);
        assert_eq!(spelled_type("1 18446744073709551615"), DType::U64);
        for floats in ["0 0", "1 2.0", "1 -0", "1 ∞", "-1 18446744073709551615"] {
            assert_eq!(spelled_type(floats), DType::F64, "{floats}");
        }
    }
}
