//! A table whose cells have all been checked, and that can be read again row by row.

#![allow(missing_docs, clippy::missing_errors_doc)]

use nd_core::internal::{Layout, SliceMut, counted};
use nd_core::{Code, DType, Error, Order, Place, Result, Scalar};
use nd_io::{Blob, Source, TensorInfo, Writer};

use super::dialect::Dialect;
use super::options::resolve;
pub use super::rows::{Row, Rows};
use super::{DecimalMark, TableOptions, cell};
use crate::internal::ARRAY;
use crate::number::{self, Census};

#[derive(Clone, Debug)]
pub struct Table<'a> {
    blob: Blob<'a>,
    options: TableOptions,
    dialect: Dialect,
    /// The columns that are read as numbers.
    columns: Vec<usize>,
    mark: DecimalMark,
    row_count: usize,
    dtype: DType,
}

/// What the cells say about the decimal mark: for each mark, the first cell that needs it and the
/// first that has it where it could also group thousands.
#[derive(Default)]
struct Evidence {
    certain: [Option<(String, Place)>; 2],
    doubtful: [Option<(String, Place)>; 2],
    census: [Census; 2],
}

const MARKS: [DecimalMark; 2] = [DecimalMark::Point, DecimalMark::Comma];

impl<'a> Table<'a> {
    pub fn open(blob: &Blob<'a>, options: &TableOptions) -> Result<Self> {
        let table = Self::outline(blob, options)?;
        let columns = table.chosen_columns(&[])?;
        table.survey(columns)
    }

    /// Finds the header, and reads no further.
    pub(super) fn outline(blob: &Blob<'a>, options: &TableOptions) -> Result<Self> {
        let dialect = Dialect::detect(blob, options).map_err(|error| error.at(blob.place()))?;
        let (blob, options) = (blob.clone(), options.clone());
        Ok(Self {
            blob,
            options,
            dialect,
            columns: Vec::new(),
            mark: DecimalMark::Point,
            row_count: 0,
            dtype: DType::F64,
        })
    }

    pub(super) fn resolve(&self, columns: &[String]) -> Result<Vec<usize>> {
        let found = columns
            .iter()
            .map(|column| resolve(column, self.names(), self.width()))
            .collect::<Result<Vec<_>>>();
        Ok(found.map_err(|error| error.at(self.blob.place()))?.concat())
    }

    /// The columns that the options name, or else all but the `excluded`.
    pub(super) fn chosen_columns(&self, excluded: &[usize]) -> Result<Vec<usize>> {
        let all = || Ok((0..self.width()).filter(|column| !excluded.contains(column)).collect());
        if self.options.columns.is_empty() { all() } else { self.resolve(&self.options.columns) }
    }

    /// Checks every row, and that these columns hold numbers with one decimal mark.
    pub(super) fn survey(mut self, columns: Vec<usize>) -> Result<Self> {
        let (mut rows, mut evidence) = (self.rows()?, Evidence::default());
        while rows.advance()? {
            self.check_width(rows.row())?;
            columns.iter().try_for_each(|&column| self.weigh(rows.row(), column, &mut evidence))?;
            self.row_count += 1;
        }
        self.mark =
            self.options.decimal.map_or_else(|| evidence.verdict(self.dialect.delimiter), Ok)?;
        let census = evidence.census[self.mark as usize];
        (self.dtype, self.columns) = (census.float_unless_inexact(), columns);
        census.audit(self.dtype, &self.blob);
        Ok(self)
    }

    fn check_width(&self, row: &Row) -> Result<()> {
        let Dialect { margin, width, .. } = self.dialect;
        let found = if row.width() > margin + width {
            row.width()
        } else {
            row.cells().len().min(margin + width)
        };
        if found == margin + width && (0..margin).all(|column| row.cell(column).is_empty()) {
            return Ok(());
        }
        let advice = if self.row_count == 0 {
            "; if it is a title, pass over it with --skip-rows"
        } else {
            ""
        };
        let message = format!(
            "this row has {}, but the table has {}{advice}",
            counted(found, "cell"),
            counted(width, "column")
        );
        Err(Error::new(Code::Shape, message).at(&self.blob.place().at_line(row.line)))
    }

    fn weigh(&self, row: &Row, column: usize, evidence: &mut Evidence) -> Result<()> {
        let text = self.cell(row, column);
        let readings = match self.options.decimal {
            None if text.contains(['.', ',']) => MARKS.map(|mark| cell::parse(text, mark)),
            mark => [cell::parse(text, mark.unwrap_or(DecimalMark::Point)); 2],
        };
        let witness = match readings {
            [None, None] => return self.number(row, column).map(drop),
            [Some(_), None] => Some(&mut evidence.certain[0]),
            [None, Some(_)] => Some(&mut evidence.certain[1]),
            [Some(point), Some(comma)] => (!point.is_same_number(comma))
                .then(|| &mut evidence.doubtful[usize::from(text.contains(','))]),
        };
        if let Some(witness) = witness {
            witness.get_or_insert_with(|| (text.to_owned(), self.place(row, column)));
        }
        evidence
            .census
            .iter_mut()
            .zip(readings)
            .for_each(|(census, reading)| reading.into_iter().for_each(|value| census.add(value)));
        Ok(())
    }

    pub fn rows(&self) -> Result<Rows<'a>> {
        Rows::new(&self.blob, &self.options, self.dialect.delimiter, self.dialect.skipped_lines)
    }

    pub fn row_count(&self) -> usize {
        self.row_count
    }

    /// The number of all columns.
    pub fn width(&self) -> usize {
        self.dialect.width
    }

    pub fn names(&self) -> &[String] {
        &self.dialect.names
    }

    pub fn delimiter(&self) -> u8 {
        self.dialect.delimiter
    }

    pub fn columns(&self) -> &[usize] {
        &self.columns
    }

    pub fn cell<'r>(&self, row: &'r Row, column: usize) -> &'r str {
        row.cell(self.dialect.margin + column)
    }

    pub(super) fn place(&self, row: &Row, column: usize) -> Place {
        self.blob.place().at_line(row.line).at_column((self.dialect.margin + column + 1) as u64)
    }

    pub fn number(&self, row: &Row, column: usize) -> Result<Scalar> {
        let text = self.cell(row, column);
        let is_missing = || cell::is_missing(text);
        let value = cell::parse(text, self.options.decimal.unwrap_or(self.mark));
        value.or_else(|| self.options.missing.filter(|_| is_missing()).map(Scalar::Float)).ok_or_else(|| {
            let name = self.names().get(column).filter(|name| !name.is_empty()).map_or(format!("index {column}"), |name| format!("{name:?}"));
            let problem = match text {
                "" => "the cell is empty; give it a value with --missing".to_owned(),
                _ if is_missing() => format!("{text:?} marks a missing value; give it one with --missing"),
                _ if cell::is_number(text) => format!("{text:?} does not have the decimal mark that --decimal names"),
                _ if self.names().is_empty() && row.line == self.dialect.skipped_lines + 1 => {
                    format!("{text:?} is no number; if this row names the columns say --header, or else check --delimiter")
                }
                _ => format!("{text:?} is no number"),
            };
            Error::new(Code::Value, format!("{problem}; --columns can leave out this column ({name})")).at(&self.place(row, column))
        })
    }

    /// The chosen columns as one array.
    pub fn source(&self) -> Result<impl Source + use<'a>> {
        let layout = Layout::packed(&[self.row_count, self.columns.len()], Order::C)?;
        let info = Some(TensorInfo::new(ARRAY, self.dtype, layout, true));
        Ok(Values { rows: self.rows()?, table: self.clone(), info, next_column: 0 })
    }

    /// A number as this table spells it.
    pub fn spell(&self, value: Scalar) -> String {
        let mut text = Vec::new();
        number::push(&mut text, value, DType::F64);
        String::from_utf8_lossy(&text)
            .replace('.', if self.mark == DecimalMark::Comma { "," } else { "." })
    }

    /// Writes a row with this table's delimiter. Text that a spreadsheet would run gets an apostrophe.
    pub fn write_row(
        &self,
        out: &mut Writer<'_>,
        cells: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<()> {
        let delimiter = char::from(self.dialect.delimiter);
        let escape = |text: &str| {
            let text = format!("{}{text}", if cell::is_formula(text) { "'" } else { "" });
            let needs_quotes = text.contains([delimiter, '"', '\n', '\r']) || text.starts_with('#');
            if needs_quotes { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
        };
        out.put(
            cells
                .into_iter()
                .map(|cell| escape(cell.as_ref()))
                .collect::<Vec<_>>()
                .join(&delimiter.to_string())
                + "\n",
        )
    }
}

impl Evidence {
    fn verdict(&self, delimiter: u8) -> Result<DecimalMark> {
        let (message, place) = match (&self.certain, &self.doubtful) {
            ([Some((point, other)), Some((comma, place))], _) => {
                let line = other.line().unwrap_or_default();
                (
                    format!(
                        "{comma:?} has a decimal comma, but {point:?} on line {line} has a decimal point"
                    ),
                    place,
                )
            }
            ([Some(_), None], _) | ([None, None], [_, None]) => return Ok(DecimalMark::Point),
            ([None, Some(_)], _) => return Ok(DecimalMark::Comma),
            // Semicolons are chosen in order to free the comma for decimals.
            ([None, None], [None, Some(_)]) if delimiter == b';' => return Ok(DecimalMark::Comma),
            ([None, None], [_, Some((text, place))]) => {
                (format!("the comma in {text:?} may mark decimals or thousands"), place)
            }
        };
        Err(Error::new(
            Code::Ambiguous,
            format!("{message}; settle it with --decimal point or --decimal comma"),
        )
        .at(place))
    }
}

struct Values<'a> {
    table: Table<'a>,
    rows: Rows<'a>,
    info: Option<TensorInfo>,
    next_column: usize,
}

impl Source for Values<'_> {
    fn next(&mut self) -> Result<Option<TensorInfo>> {
        Ok(self.info.take())
    }

    fn fill(&mut self, out: SliceMut<'_>) -> Result<()> {
        out.fill_with(|| {
            if self.next_column == 0 && !self.rows.advance()? {
                return Err(Error::new(
                    Code::Truncated,
                    "the file became shorter while it was read",
                )
                .at(self.table.blob.place()));
            }
            let column = self.table.columns[self.next_column];
            self.next_column = (self.next_column + 1) % self.table.columns.len();
            self.table.number(self.rows.row(), column)
        })
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}
