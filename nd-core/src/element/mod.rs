//! The Rust types of elements, and the step from a run-time type to generic code.

mod convert;
mod typed;

use std::fmt::{Debug, Display};

use half::{bf16, f16};

pub use self::convert::Convert;
pub use self::typed::{Family, Typed, TypedOf};
use crate::DType;

/// A Rust type that an [`Array`](crate::Array) can hold. There is one for each [`DType`].
pub trait Element:
    Sealed + Copy + Default + PartialOrd + Debug + Display + Send + Sync + 'static
{
    /// The run-time name of this type.
    const DTYPE: DType;
}

/// Closes the set of elements, and carries what generic code in the nd crates needs of them.
pub trait Sealed: Convert + bytemuck::NoUninit + bytemuck::Zeroable {
    /// Puts a container of this type into its variant of [`Typed`].
    fn erase<F: Family>(container: F::Of<Self>) -> TypedOf<F>
    where
        Self: Element;

    /// Takes it out again, if the variant is the one of this type.
    fn recover<F: Family>(typed: TypedOf<F>) -> Option<F::Of<Self>>
    where
        Self: Element;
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
