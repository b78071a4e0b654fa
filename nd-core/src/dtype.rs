//! The element types, as run-time values.

use std::fmt;

/// The element type of an array. It prints and parses as NumPy's name.
///
/// ```
/// use nd_core::DType;
///
/// assert_eq!("float16".parse::<DType>()?, DType::F16);
/// assert_eq!(DType::I64.to_string(), "int64");
/// # Ok::<(), nd_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DType {
    /// `bool`, one byte each.
    Bool,
    /// `i8`; ND4J's `BYTE`.
    I8,
    /// `i16`; ND4J's `SHORT`.
    I16,
    /// `i32`; ND4J's `INT`.
    I32,
    /// `i64`; ND4J's `LONG`.
    I64,
    /// `u8`; ND4J's `UBYTE`.
    U8,
    /// `u16`.
    U16,
    /// `u32`.
    U32,
    /// `u64`.
    U64,
    /// [`half::f16`]; ND4J's `HALF`.
    F16,
    /// [`half::bf16`], the top half of an `f32`.
    BF16,
    /// `f32`; ND4J's `FLOAT`.
    F32,
    /// `f64`; ND4J's `DOUBLE`.
    F64,
}

impl DType {
    /// Every element type.
    pub const ALL: &[Self] = &[
        Self::Bool,
        Self::I8,
        Self::I16,
        Self::I32,
        Self::I64,
        Self::U8,
        Self::U16,
        Self::U32,
        Self::U64,
        Self::F16,
        Self::BF16,
        Self::F32,
        Self::F64,
    ];

    /// NumPy's name for the type, or `bfloat16`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::I8 => "int8",
            Self::I16 => "int16",
            Self::I32 => "int32",
            Self::I64 => "int64",
            Self::U8 => "uint8",
            Self::U16 => "uint16",
            Self::U32 => "uint32",
            Self::U64 => "uint64",
            Self::F16 => "float16",
            Self::BF16 => "bfloat16",
            Self::F32 => "float32",
            Self::F64 => "float64",
        }
    }

    /// The bytes that one element takes.
    pub const fn size(self) -> usize {
        match self {
            Self::Bool | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 | Self::BF16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// Whether this is one of the floating-point types.
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::BF16 | Self::F32 | Self::F64)
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
