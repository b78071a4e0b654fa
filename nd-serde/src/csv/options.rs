use nd_core::{Code, Error, ReadOptions, Result};
use nd_io::Charset;

/// What stands between the whole part of a number and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

/// Whether a table's first row names its columns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Header {
    /// It does if it has words where the other rows have numbers. Titles above it are passed over.
    #[default]
    Detect,
    /// It does, even if the names are numbers.
    Present,
    /// It does not.
    Absent,
}

/// How to read a table. What is not set is worked out from the text.
#[derive(Clone, Debug, Default)]
pub struct TableOptions {
    pub(super) read: ReadOptions,
    pub(super) delimiter: Option<u8>,
    pub(super) decimal: Option<DecimalMark>,
    pub(super) header: Header,
    pub(super) skip_rows: u64,
    pub(super) charset: Option<Charset>,
    pub(super) columns: Vec<String>,
    pub(super) missing: Option<f64>,
}

impl TableOptions {
    /// Whether the caller said anything about a table, and so expects one.
    #[doc(hidden)]
    pub fn expects_table(&self) -> bool {
        self.delimiter.is_some()
            || self.decimal.is_some()
            || self.skip_rows > 0
            || self.missing.is_some()
            || !self.columns.is_empty()
            || !matches!(self.header, Header::Detect)
    }

    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the element type, the limits and the progress callback.
    #[must_use]
    pub fn with_read_options(self, read: ReadOptions) -> Self {
        Self { read, ..self }
    }

    /// Sets the delimiter. A space stands for any run of spaces and tabs.
    #[must_use]
    pub fn with_delimiter(self, delimiter: impl Into<Option<u8>>) -> Self {
        Self { delimiter: delimiter.into(), ..self }
    }

    /// Sets the decimal mark. The other one may then group thousands.
    #[must_use]
    pub fn with_decimal(self, mark: impl Into<Option<DecimalMark>>) -> Self {
        Self { decimal: mark.into(), ..self }
    }

    /// Says whether there is a header.
    #[must_use]
    pub fn with_header(self, header: Header) -> Self {
        Self { header, ..self }
    }

    /// Passes over this many lines first, whatever they hold.
    #[must_use]
    pub fn with_skip_rows(self, lines: u64) -> Self {
        Self { skip_rows: lines, ..self }
    }

    #[doc(hidden)]
    pub fn charset(&self) -> Charset {
        self.charset.unwrap_or(Charset::UTF_8)
    }

    /// Names the encoding of a text that is not UTF-8 and has no byte order mark, such as `windows-1252`.
    ///
    /// # Errors
    ///
    /// If the name is not one of the WHATWG Encoding Standard's labels.
    pub fn with_encoding(self, label: &str) -> Result<Self> {
        Ok(Self { charset: Some(label.parse()?), ..self })
    }

    /// Reads only these columns, in this order.
    ///
    /// Each is a name from the header, an index from 0, a negative index from the end, or a range
    /// of indices such as `0-3`.
    #[must_use]
    pub fn with_columns(self, columns: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { columns: columns.into_iter().map(Into::into).collect(), ..self }
    }

    /// Reads an empty cell, or one such as `NA` or `?`, as this value instead of failing.
    #[must_use]
    pub fn with_missing(self, value: impl Into<Option<f64>>) -> Self {
        Self { missing: value.into(), ..self }
    }

    #[doc(hidden)]
    pub fn delimiter(&self) -> Option<u8> {
        self.delimiter
    }
}

/// The indices that one of [`TableOptions::with_columns`] stands for.
pub(super) fn resolve(column: &str, names: &[String], width: usize) -> Result<Vec<usize>> {
    let wanted = column.trim();
    let named = |same: &dyn Fn(&str) -> bool| {
        (0..names.len()).filter(|&index| same(&names[index])).collect::<Vec<_>>()
    };
    let by_name = Some(named(&|name| name == wanted)).filter(|found| !found.is_empty());
    let by_name =
        by_name.unwrap_or_else(|| named(&|name| name.to_lowercase() == wanted.to_lowercase()));
    let index = |text: &str| {
        text.parse::<isize>()
            .ok()
            .and_then(|index| {
                if index < 0 { width.checked_add_signed(index) } else { Some(index as usize) }
            })
            .filter(|&index| index < width)
    };
    let range = || {
        wanted
            .split_once('-')
            .and_then(|(first, last)| Some(index(first)?..=index(last)?))
            .filter(|range| !range.is_empty())
    };
    let problem = match by_name.len() {
        1 => return Ok(by_name),
        0 if let Some(range) = index(wanted).map(|index| index..=index).or_else(range) => {
            return Ok(range.collect());
        }
        0 if names.is_empty() => format!(
            "there is no column {wanted:?}; the table has no header, and the indices 0 to {}",
            width - 1
        ),
        0 => format!(
            "there is no column {wanted:?}; the table has {}, or the indices 0 to {}",
            names.join(", "),
            width - 1
        ),
        _ => format!("the columns {by_name:?} are all named {wanted:?}; give an index"),
    };
    Err(Error::new(Code::Argument, problem))
}
