//! One enum over the element types, and the macros that dispatch on it.

use crate::{DType, Element};

/// A container of any element type. Write `typed!(Vec)` for the one that holds `Vec<T>`.
///
/// It has a parameter per variant, and not one [`Family`], so that lifetimes stay covariant.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant is named as in `DType`")]
pub enum Typed<Bool, I8, I16, I32, I64, U8, U16, U32, U64, F16, BF16, F32, F64> {
    Bool(Bool),
    I8(I8),
    I16(I16),
    I32(I32),
    I64(I64),
    U8(U8),
    U16(U16),
    U32(U32),
    U64(U64),
    F16(F16),
    BF16(BF16),
    F32(F32),
    F64(F64),
}

/// Names a container without its element type.
pub trait Family {
    /// The container for elements of type `T`.
    type Of<T: Element>;
}

type Member<F, T> = <F as Family>::Of<T>;

/// The [`Typed`] that holds the containers of a family.
pub type TypedOf<F> = crate::typed!(Member<F>);

/// The [`Typed`] that holds one generic container, such as `Vec` or `ArrayViewD<'a>`.
#[doc(hidden)]
#[macro_export]
macro_rules! typed {
    ($of:ident $(<$first:tt>)?) => {
        $crate::internal::Typed<
            $of<$($first,)? bool>, $of<$($first,)? i8>, $of<$($first,)? i16>, $of<$($first,)? i32>,
            $of<$($first,)? i64>, $of<$($first,)? u8>, $of<$($first,)? u16>, $of<$($first,)? u32>,
            $of<$($first,)? u64>, $of<$($first,)? $crate::half::f16>,
            $of<$($first,)? $crate::half::bf16>, $of<$($first,)? f32>, $of<$($first,)? f64>,
        >
    };
}

/// Evaluates an expression for whichever container a [`Typed`] holds.
#[doc(hidden)]
#[macro_export]
macro_rules! match_typed {
    ($typed:expr, $container:pat => $body:expr) => {
        $crate::match_typed!(@ $typed, $container => $body; Bool I8 I16 I32 I64 U8 U16 U32 U64 F16 BF16 F32 F64)
    };
    (@ $typed:expr, $container:pat => $body:expr; $($variant:ident)*) => {
        match $typed {
            $($crate::internal::Typed::$variant($container) => $body,)*
        }
    };
}

/// Turns the container of a [`Typed`] into another of the same element type.
#[doc(hidden)]
#[macro_export]
macro_rules! map_typed {
    ($typed:expr, $container:pat => $body:expr) => {
        $crate::map_typed!(@ $typed, $container => $body; Bool I8 I16 I32 I64 U8 U16 U32 U64 F16 BF16 F32 F64)
    };
    (@ $typed:expr, $container:pat => $body:expr; $($variant:ident)*) => {
        match $typed {
            $($crate::internal::Typed::$variant($container) => $crate::internal::Typed::$variant($body),)*
        }
    };
}

/// Evaluates an expression with a name bound to the Rust type of a [`DType`].
#[doc(hidden)]
#[macro_export]
macro_rules! with_element_type {
    ($dtype:expr, $name:ident => $body:expr) => {
        $crate::with_element_type!(@ $dtype, $name => $body;
            Bool bool, I8 i8, I16 i16, I32 i32, I64 i64, U8 u8, U16 u16, U32 u32, U64 u64,
            F16 $crate::half::f16, BF16 $crate::half::bf16, F32 f32, F64 f64)
    };
    (@ $dtype:expr, $name:ident => $body:expr; $($variant:ident $element:ty),*) => {
        // `DType` is non-exhaustive outside this crate, and `Typed` is not.
        match $crate::internal::Typed::tag($dtype) {
            $($crate::internal::Typed::$variant(()) => {
                type $name = $element;
                $body
            })*
        }
    };
}

macro_rules! tags {
    ($($variant:ident)*) => {
        impl Typed<(), (), (), (), (), (), (), (), (), (), (), (), ()> {
            /// The variant for `dtype`, with nothing in it.
            pub const fn tag(dtype: DType) -> Self {
                match dtype {
                    $(DType::$variant => Self::$variant(()),)*
                }
            }
        }

        impl<$($variant),*> Typed<$($variant),*> {
            /// The element type of the container.
            pub const fn dtype(&self) -> DType {
                match self {
                    $(Self::$variant(_) => DType::$variant,)*
                }
            }
        }
    };
}

tags!(Bool I8 I16 I32 I64 U8 U16 U32 U64 F16 BF16 F32 F64);
