//! What a caller can say about a table.

use std::fmt;
use std::sync::Arc;

use nd_core::{ReadOptions, Result};
use nd_io::Charset;

use super::decimal::DecimalMark;
use super::summary::TableSummary;

/// Whether a table's first row names its columns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Header {
    /// It does if it has words where the other rows have numbers. Titles above it are passed over.
    #[default]
    Detect,
    /// It does, even if the names are numbers or follow a `#`.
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
    pub(super) skip_footer: u64,
    pub(super) charset: Option<Charset>,
    pub(super) columns: Vec<String>,
    pub(super) excluded_columns: Vec<String>,
    pub(super) label_columns: Vec<String>,
    pub(super) missing: Option<f64>,
    pub(super) missing_markers: Vec<String>,
    pub(super) observer: Option<Observer>,
    pub(super) is_describing: bool,
    /// For the rest of a table that is still arriving, the lines that have been read already.
    pub(super) lines_before: u64,
}

/// Who is told how each table was read.
#[derive(Clone)]
pub(super) struct Observer(pub Arc<dyn Fn(&TableSummary) + Send + Sync>);

impl fmt::Debug for Observer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Observer")
    }
}

impl TableOptions {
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

    /// Passes over this many lines at the end, whatever they hold. Blank lines after them do not count.
    #[must_use]
    pub fn with_skip_footer(self, lines: u64) -> Self {
        Self { skip_footer: lines, ..self }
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

    /// Leaves out these columns, which are named as for [`with_columns`](Self::with_columns).
    #[must_use]
    pub fn with_excluded_columns(self, columns: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { excluded_columns: columns.into_iter().map(Into::into).collect(), ..self }
    }

    /// Sets these columns apart as labels, which may be text. They are named as for
    /// [`with_columns`](Self::with_columns), and are left out unless that names them too.
    #[must_use]
    pub fn with_label_columns(self, columns: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { label_columns: columns.into_iter().map(Into::into).collect(), ..self }
    }

    /// Reads an empty cell, or one such as `NA` or `?`, as this value instead of failing.
    #[must_use]
    pub fn with_missing(self, value: impl Into<Option<f64>>) -> Self {
        Self { missing: value.into(), ..self }
    }

    /// Also takes these texts for missing values, such as `n.a.` or `-999`.
    ///
    /// The case of ASCII letters does not matter, nor does the spelling of a number.
    #[must_use]
    pub fn with_missing_markers(self, markers: impl IntoIterator<Item: Into<String>>) -> Self {
        let markers = markers.into_iter().map(|marker| marker.into().trim().to_owned());
        Self { missing_markers: markers.collect(), ..self }
    }

    /// Calls `observer` with how each table is read, once all its rows have been checked.
    ///
    /// ```
    /// use nd_serde::csv::{self, TableOptions};
    ///
    /// let options = TableOptions::new().with_observer(|summary| eprintln!("{summary}"));
    /// csv::read_with("a;b\n1,5;2\n".as_bytes(), &options)?;
    /// # Ok::<(), nd_serde::Error>(())
    /// ```
    #[must_use]
    pub fn with_observer(self, observer: impl Fn(&TableSummary) + Send + Sync + 'static) -> Self {
        Self { observer: Some(Observer(Arc::new(observer))), ..self }
    }
}

/// What a front end asks of [`TableOptions`], or sets in them.
#[doc(hidden)]
pub trait TableOptionsExt {
    /// Whether the caller said anything about a table, and so expects one.
    fn expects_table(&self) -> bool;

    /// The columns that the caller set apart as labels.
    fn label_columns(&self) -> &[String];

    /// The encoding of a text without a byte order mark.
    fn charset(&self) -> Charset;

    /// Unless columns are named, leaves out those that cannot be read as numbers, with a warning.
    #[must_use]
    fn for_describing(self) -> Self;
}

impl TableOptionsExt for TableOptions {
    fn expects_table(&self) -> bool {
        self.delimiter.is_some()
            || self.decimal.is_some()
            || self.skip_rows > 0
            || self.skip_footer > 0
            || self.missing.is_some()
            || !self.missing_markers.is_empty()
            || !self.columns.is_empty()
            || !self.excluded_columns.is_empty()
            || !self.label_columns.is_empty()
            || self.header != Header::Detect
    }

    fn label_columns(&self) -> &[String] {
        &self.label_columns
    }

    fn charset(&self) -> Charset {
        self.charset.unwrap_or(Charset::UTF_8)
    }

    fn for_describing(self) -> Self {
        Self { is_describing: true, ..self }
    }
}
