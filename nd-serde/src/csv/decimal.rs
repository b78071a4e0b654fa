//! The two ways to punctuate a number.

/// What stands between the whole part of a number and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

impl DecimalMark {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Point => "point",
            Self::Comma => "comma",
        }
    }

    pub(super) fn symbol(self) -> char {
        match self {
            Self::Point => '.',
            Self::Comma => ',',
        }
    }

    /// The symbol that is left to group thousands.
    pub(super) fn grouper(self) -> char {
        match self {
            Self::Point => ',',
            Self::Comma => '.',
        }
    }
}

/// One value for each decimal mark.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ByMark<T> {
    pub point: T,
    pub comma: T,
}

impl<T> ByMark<T> {
    pub fn take(self, mark: DecimalMark) -> T {
        match mark {
            DecimalMark::Point => self.point,
            DecimalMark::Comma => self.comma,
        }
    }
}
