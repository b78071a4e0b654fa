//! The entries of a zip of vectors, described well enough to write the same ones again.

use crate::Format;

/// The zip that some vectors came from.
#[derive(Clone, Debug)]
pub(crate) struct Original {
    pub format: Format,
    pub entries: Vec<(String, Content)>,
}

/// The large tables are not kept twice, but written anew.
#[derive(Clone, Debug)]
pub(crate) enum Content {
    Bytes(Vec<u8>),
    Text(Table, Style),
    /// Its header, if it had one.
    Record(Table, Option<Vec<u8>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Table {
    Syn0,
    Syn1,
    Syn1Neg,
    /// A `syn1` that has not been trained.
    Zeros,
}

/// How a table of text was spelt, which changed with the release and the platform.
#[derive(Clone, Debug)]
pub(crate) struct Style {
    pub header: Option<Vec<u8>>,
    pub has_base64: bool,
    pub line_end: &'static [u8],
}
