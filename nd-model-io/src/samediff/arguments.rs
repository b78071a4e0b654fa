//! What an operation is told, beside its inputs.

use std::fmt;

use nd_core::internal::list;

/// The lists from which ND4J's native code takes an operation's settings, each by its position.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arguments {
    pub(super) integers: Vec<i64>,
    pub(super) floats: Vec<f64>,
    pub(super) booleans: Vec<bool>,
    pub(super) types: Vec<&'static str>,
    pub(super) strings: Vec<String>,
    pub(super) dimensions: Vec<i64>,
    pub(super) scalar: Option<f64>,
}

/// A field of an operation's Java object. One value is a list of one, and an array is flat.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Property {
    /// Whole numbers.
    Integers(Vec<i64>),
    /// Any other numbers.
    Floats(Vec<f64>),
    /// Truth values.
    Booleans(Vec<bool>),
    /// Text, or the names of an enum's values.
    Strings(Vec<String>),
}

impl Arguments {
    /// ND4J's `iArgs`.
    pub fn integers(&self) -> &[i64] {
        &self.integers
    }

    /// ND4J's `tArgs`, or the `extraArgs` of a legacy operation.
    pub fn floats(&self) -> &[f64] {
        &self.floats
    }

    /// ND4J's `bArgs`.
    pub fn booleans(&self) -> &[bool] {
        &self.booleans
    }

    /// ND4J's `dArgs`, named as by [`Variable::type_name`](super::Variable::type_name).
    pub fn types(&self) -> &[&'static str] {
        &self.types
    }

    /// ND4J's `sArgs`.
    pub fn strings(&self) -> &[String] {
        &self.strings
    }

    /// The axes of a reduction. None stands for all.
    pub fn dimensions(&self) -> &[i64] {
        &self.dimensions
    }

    /// The second operand of an operation such as `add_scalar`.
    pub fn scalar(&self) -> Option<f64> {
        self.scalar
    }

    /// Whether there are none of any kind.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// `integers [2, 2], floats [0.5]`
impl fmt::Display for Arguments {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lists = [
            ("integers", list(&self.integers)),
            ("floats", list(self.floats.iter().copied().map(Number))),
            ("booleans", list(&self.booleans)),
            ("types", list(&self.types)),
            ("strings", list(&self.strings)),
            ("dimensions", list(&self.dimensions)),
        ];
        let present = lists.iter().filter(|(_, items)| !items.is_empty());
        let lists = present.map(|(kind, items)| format!("{kind} [{items}]"));
        let scalar = self.scalar.map(|scalar| format!("scalar {}", Number(scalar)));
        f.pad(&list(lists.chain(scalar)))
    }
}

/// `true`, or `[1, 2]`
impl fmt::Display for Property {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (count, items) = match self {
            Self::Integers(values) => (values.len(), list(values)),
            Self::Floats(values) => (values.len(), list(values.iter().copied().map(Number))),
            Self::Booleans(values) => (values.len(), list(values)),
            Self::Strings(values) => (values.len(), list(values)),
        };
        if count == 1 { f.pad(&items) } else { f.pad(&format!("[{items}]")) }
    }
}

/// Shown without the digits that widening a `float32` adds.
struct Number(f64);

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let narrow = self.0 as f32;
        if f64::from(narrow) == self.0 {
            write!(f, "{narrow:?}")
        } else {
            write!(f, "{:?}", self.0)
        }
    }
}
