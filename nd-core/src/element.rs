use std::cmp::Ordering;
use std::fmt::{Debug, Display};

use half::{bf16, f16};

use crate::internal::{Family, Typed, TypedOf};
use crate::{DType, Scalar};

/// A Rust type that an [`Array`](crate::Array) can hold. There is one for each [`DType`].
pub trait Element:
    Sealed + Copy + Default + PartialOrd + Debug + Display + Send + Sync + 'static
{
    /// The run-time name of this type.
    const DTYPE: DType;
}

/// Closes the set of elements, and carries what generic code in the nd crates needs of them.
pub trait Sealed: Convert + bytemuck::NoUninit + bytemuck::Zeroable {
    fn erase<F: Family>(container: F::Of<Self>) -> TypedOf<F>
    where
        Self: Element;

    fn recover<F: Family>(typed: TypedOf<F>) -> Option<F::Of<Self>>
    where
        Self: Element;
}

/// The rules of [`ArrayView::cast`](crate::ArrayView::cast), as one step out and one step in.
#[allow(missing_docs)]
pub trait Convert {
    fn to_scalar(self) -> Scalar;
    fn from_scalar(value: Scalar) -> Self;
}

macro_rules! elements {
    ($($element:ty => $variant:ident),*) => {$(
        impl Element for $element {
            const DTYPE: DType = DType::$variant;
        }

        impl Sealed for $element {
            fn erase<F: Family>(container: F::Of<Self>) -> TypedOf<F> {
                Typed::$variant(container)
            }

            fn recover<F: Family>(typed: TypedOf<F>) -> Option<F::Of<Self>> {
                match typed {
                    Typed::$variant(container) => Some(container),
                    _ => None,
                }
            }
        }
    )*};
}

elements! {
    bool => Bool, i8 => I8, i16 => I16, i32 => I32, i64 => I64, u8 => U8, u16 => U16, u32 => U32,
    u64 => U64, f16 => F16, bf16 => BF16, f32 => F32, f64 => F64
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
        other => other.to_f64() as f32,
    }
}

/// Rounds an inexact value to whichever neighbour has an odd last bit. A second rounding to a
/// narrower type is then the correct one, which `half`'s own `from_f64` does not promise.
#[inline]
fn odd_f32(value: Scalar) -> f32 {
    let nearest = nearest_f32(value);
    let exact_is = match value {
        Scalar::Int(exact) => Some(i128::from(exact).cmp(&(nearest as i128))),
        Scalar::UInt(exact) => Some(i128::from(exact).cmp(&(nearest as i128))),
        other => other.to_f64().partial_cmp(&nearest.into()),
    };
    match exact_is {
        _ if nearest.to_bits() & 1 == 1 => nearest,
        Some(Ordering::Greater) => nearest.next_up(),
        Some(Ordering::Less) => nearest.next_down(),
        _ => nearest,
    }
}
