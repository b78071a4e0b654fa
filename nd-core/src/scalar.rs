//! One value of any element type.

use std::fmt;

/// One element of an array of any type, held exactly.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Scalar {
    /// A `bool`.
    Bool(bool),
    /// Any signed integer.
    Int(i64),
    /// Any unsigned integer.
    UInt(u64),
    /// Any float.
    Float(f64),
}

impl Scalar {
    /// The nearest `f64`; `true` is 1.
    #[inline]
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Bool(value) => f64::from(value),
            Self::Int(value) => value as f64,
            Self::UInt(value) => value as f64,
            Self::Float(value) => value,
        }
    }

    /// The distance between the two, taken exactly where both are whole numbers.
    pub(crate) fn distance(self, other: Self) -> f64 {
        match (self.to_integer(), other.to_integer()) {
            (Some(a), Some(b)) => a.abs_diff(b) as f64,
            _ => (self.to_f64() - other.to_f64()).abs(),
        }
    }

    #[inline]
    fn to_integer(self) -> Option<i128> {
        match self {
            Self::Bool(value) => Some(value.into()),
            Self::Int(value) => Some(value.into()),
            Self::UInt(value) => Some(value.into()),
            Self::Float(value) => {
                (value.fract() == 0.0 && value.abs() < 1e38).then_some(value as i128)
            }
        }
    }
}

/// For the nd crates, which check that a value has survived a conversion.
#[doc(hidden)]
impl Scalar {
    /// Whether both are the same number, whatever their types. NaN equals NaN, and -0 equals 0.
    #[inline]
    pub fn is_same_number(self, other: Self) -> bool {
        match (self, other) {
            (Self::Float(a), Self::Float(b)) => a == b || (a.is_nan() && b.is_nan()),
            _ => self.to_integer() == other.to_integer(),
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::Int(value) => value.fmt(f),
            Self::UInt(value) => value.fmt(f),
            // Unlike `Display`, this switches to an exponent for very large and small values.
            Self::Float(value) => fmt::Debug::fmt(value, f),
        }
    }
}
