//! How a value of one element type becomes a value of another.

use std::cmp::Ordering;

use half::{bf16, f16};

use crate::Scalar;

/// The rules of [`ArrayView::cast`](crate::ArrayView::cast), as one step out and one step in.
pub trait Convert {
    /// The same value, exactly.
    fn to_scalar(self) -> Scalar;

    /// The value that a cast gives.
    fn from_scalar(value: Scalar) -> Self;
}

impl Convert for bool {
    #[inline]
    fn to_scalar(self) -> Scalar {
        Scalar::Bool(self)
    }

    #[inline]
    fn from_scalar(value: Scalar) -> Self {
        value.to_f64() != 0.0
    }
}

macro_rules! convert_integers {
    ($variant:ident: $($integer:ty),*) => {$(
        impl Convert for $integer {
            #[inline]
            fn to_scalar(self) -> Scalar {
                Scalar::$variant(self.into())
            }

            #[inline]
            fn from_scalar(value: Scalar) -> Self {
                let clamp = |wide: i128| wide.clamp(Self::MIN.into(), Self::MAX.into()) as Self;
                match value {
                    Scalar::Bool(value) => value.into(),
                    Scalar::Int(value) => clamp(value.into()),
                    Scalar::UInt(value) => clamp(value.into()),
                    Scalar::Float(value) => value as Self,
                }
            }
        }
    )*};
}

convert_integers!(Int: i8, i16, i32, i64);
convert_integers!(UInt: u8, u16, u32, u64);

macro_rules! convert_floats {
    ($($float:ty => $from_scalar:expr),*) => {$(
        impl Convert for $float {
            #[inline]
            fn to_scalar(self) -> Scalar {
                Scalar::Float(self.into())
            }

            #[inline]
            fn from_scalar(value: Scalar) -> Self {
                $from_scalar(value)
            }
        }
    )*};
}

convert_floats! {
    f64 => Scalar::to_f64,
    f32 => nearest_f32,
    f16 => |value| f16::from_f32(odd_f32(value)),
    bf16 => |value| bf16::from_f32(odd_f32(value))
}

#[inline]
fn nearest_f32(value: Scalar) -> f32 {
    match value {
        // Going through `f64` would round twice.
        Scalar::Int(value) => value as f32,
        Scalar::UInt(value) => value as f32,
        Scalar::Bool(_) | Scalar::Float(_) => value.to_f64() as f32,
    }
}

/// Rounds an inexact value to whichever neighbour has an odd last bit. A second rounding to a
/// narrower type is then the correct one, which `half`'s own `from_f64` does not promise.
#[inline]
fn odd_f32(value: Scalar) -> f32 {
    let nearest = nearest_f32(value);
    let exact_to_nearest = match value {
        Scalar::Int(exact) => Some(i128::from(exact).cmp(&(nearest as i128))),
        Scalar::UInt(exact) => Some(i128::from(exact).cmp(&(nearest as i128))),
        Scalar::Bool(_) | Scalar::Float(_) => value.to_f64().partial_cmp(&nearest.into()),
    };
    match exact_to_nearest {
        _ if nearest.to_bits() & 1 == 1 => nearest,
        Some(Ordering::Greater) => nearest.next_up(),
        Some(Ordering::Less) => nearest.next_down(),
        _ => nearest,
    }
}
