//! How ND4J spells element types: by name, by flag bits and by ordinal.

use nd_core::{Code, DType, Error, Release, Result};

const UNSIGNED: i64 = 1 << 23;
/// Every bit of a shape record's flags that has to do with the type.
const TYPE_BITS: i64 = 0x1F_F800 | UNSIGNED;

/// One element type in ND4J's terms.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ElementType {
    pub dtype: DType,
    pub name: &'static str,
    pub flags: i64,
    /// The position in Java's enum from 1.0.0-beta4 on.
    pub ordinal: i32,
    /// The first release that reads the type back.
    pub since: Release,
}

const fn row(
    dtype: DType,
    name: &'static str,
    flags: i64,
    ordinal: i32,
    since: Release,
) -> ElementType {
    ElementType { dtype, name, flags, ordinal, since }
}

const TYPES: [ElementType; 13] = [
    row(DType::F64, "DOUBLE", 1 << 14, 0, Release::Rc3),
    row(DType::F32, "FLOAT", 1 << 13, 1, Release::Rc3),
    row(DType::F16, "HALF", 1 << 12, 2, Release::V0_7_0),
    row(DType::I64, "LONG", 1 << 18, 3, Release::Beta2),
    row(DType::I32, "INT", 1 << 17, 4, Release::Rc3_9),
    row(DType::I16, "SHORT", 1 << 16, 5, Release::Beta5),
    row(DType::U8, "UBYTE", 1 << 15 | UNSIGNED, 6, Release::Beta5),
    row(DType::I8, "BYTE", 1 << 15, 7, Release::Beta5),
    row(DType::Bool, "BOOL", 1 << 19, 8, Release::Beta5),
    row(DType::BF16, "BFLOAT16", 1 << 11, 11, Release::Beta5),
    row(DType::U16, "UINT16", 1 << 16 | UNSIGNED, 12, Release::Beta5),
    row(DType::U32, "UINT32", 1 << 17 | UNSIGNED, 13, Release::Beta5),
    row(DType::U64, "UINT64", 1 << 18 | UNSIGNED, 14, Release::Beta5),
];

/// The positions in Java's enum up to 1.0.0-beta3.
const OLD_ORDINALS: [(i32, DType); 5] =
    [(0, DType::F64), (1, DType::F32), (2, DType::I32), (3, DType::F16), (5, DType::I64)];

impl ElementType {
    pub fn of(dtype: DType) -> Result<Self> {
        Self::find(|row| row.dtype == dtype)
            .ok_or_else(|| Error::new(Code::Unsupported, format!("ND4J has no type for {dtype}")))
    }

    pub fn named(name: &str) -> Result<Self> {
        if name == "UTF8" {
            let message = "this is a UTF8 array of strings, which not even ND4J can read back";
            return Err(Error::new(Code::Unsupported, message));
        }
        Self::find(|row| row.name == name).ok_or_else(|| {
            Error::new(Code::Structure, format!("{name:?} is no element type of ND4J"))
        })
    }

    /// The type that a shape record's flags name, if they name one.
    pub fn flagged(flags: i64) -> Option<Self> {
        Self::find(|row| row.flags == flags & TYPE_BITS)
    }

    pub fn numbered(ordinal: i32) -> Result<Self> {
        const UTF8: i32 = 9;
        match Self::find(|row| row.ordinal == ordinal) {
            Some(row) => Ok(row),
            None if ordinal == UTF8 => Self::named("UTF8"),
            None => Err(unnumbered(ordinal)),
        }
    }

    /// The type at a position of Java's enum as it was up to 1.0.0-beta3.
    pub fn numbered_before_beta4(ordinal: i32) -> Result<Self> {
        match OLD_ORDINALS.iter().find(|(old_ordinal, _)| *old_ordinal == ordinal) {
            Some(&(_, dtype)) => Self::of(dtype),
            None => Err(unnumbered(ordinal)),
        }
    }

    pub fn ordinal_in(self, release: Release) -> i32 {
        match OLD_ORDINALS.iter().find(|(_, dtype)| *dtype == self.dtype) {
            Some(&(old_ordinal, _)) if release < Release::Beta4 => old_ordinal,
            _ => self.ordinal,
        }
    }

    fn find(matches: impl FnMut(&Self) -> bool) -> Option<Self> {
        TYPES.into_iter().find(matches)
    }
}

fn unnumbered(ordinal: i32) -> Error {
    Error::new(Code::Structure, format!("{ordinal} is not the number of an element type"))
}
