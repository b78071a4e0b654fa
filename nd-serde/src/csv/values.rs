//! The chosen columns of a checked table, as the values of one array.

use nd_core::internal::{Layout, SliceMut, counted};
use nd_core::{Code, DType, Error, Hint, Order, Place, Result, Scalar, Setting, Warning};
use nd_io::{Source, TensorInfo};

use super::decimal::DecimalMark;
use super::glance::Glance;
use super::outline::Outline;
use super::records::Records;
use super::row::Row;
use super::summary::TableSummary;
use crate::codec::ARRAY;

/// A parser that gives the values row by row.
#[derive(Debug)]
pub struct Values<'a> {
    outline: Outline<'a>,
    records: Records<'a>,
    columns: Vec<usize>,
    mark: DecimalMark,
    info: Option<TensorInfo>,
    /// The position among `columns` of the next value, which is their number between records.
    position: usize,
    rounding: Option<Rounding>,
}

impl<'a> Values<'a> {
    pub(super) fn new(
        outline: &Outline<'a>,
        columns: &[usize],
        summary: &TableSummary,
        dtype: DType,
    ) -> Result<Self> {
        let layout = Layout::packed(&[summary.rows, columns.len()], Order::C)?;
        Ok(Self {
            outline: outline.clone(),
            records: outline.records_with(Glance::Value(summary.decimal))?,
            columns: columns.to_vec(),
            mark: summary.decimal,
            info: Some(TensorInfo::new(ARRAY, dtype, layout, true)),
            position: columns.len(),
            rounding: None,
        })
    }

    /// Warns at the end if the values will lose more than digits of a fraction as `dtype`.
    pub(super) fn checking_fit_in(self, dtype: DType) -> Self {
        // A table that is read as float64 has been audited for that type already.
        let is_audited = self.info.as_ref().is_some_and(|info| info.dtype == dtype);
        Self { rounding: Rounding::to(dtype).filter(|_| !is_audited), ..self }
    }

    /// Fills `out` from the current record, which has enough values left.
    fn fill_from_record(&mut self, out: SliceMut<'_>) -> Result<()> {
        let Self { outline, records, columns, mark, position, rounding, .. } = self;
        let row = records.row();
        out.fill_with(|| {
            let column = columns[*position];
            *position += 1;
            let value = match row.plain_value(outline.dialect.margin + column) {
                Some(plain) => Scalar::Float(plain),
                None => outline.number(row, column, *mark)?,
            };
            if let Some(rounding) = rounding
                && rounding.changes(value)
            {
                rounding.note(outline, row, column);
            }
            Ok(value)
        })
    }
}

impl Source for Values<'_> {
    fn next(&mut self) -> Result<Option<TensorInfo>> {
        Ok(self.info.take())
    }

    fn fill(&mut self, mut out: SliceMut<'_>) -> Result<()> {
        let mut start = 0;
        while start < out.len() {
            if self.position == self.columns.len() {
                if !self.records.advance()? {
                    let message = "the file became shorter while it was read";
                    return Err(Error::new(Code::Truncated, message).at(self.outline.blob.place()));
                }
                self.position = 0;
            }
            let end = out.len().min(start + self.columns.len() - self.position);
            self.fill_from_record(out.range(start..end))?;
            start = end;
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        if let Some(warning) = self.rounding.take().and_then(Rounding::into_warning) {
            self.outline.blob.cx().findings().warn(warning);
        }
        Ok(())
    }
}

/// The values that a float type cannot hold: whole numbers with too many digits, and huge ones.
#[derive(Debug)]
struct Rounding {
    dtype: DType,
    significant_bits: u32,
    /// From here on a value becomes infinity.
    overflow: f64,
    count: u64,
    /// The text and the place of the first such value.
    first: Option<(String, Place)>,
}

impl Rounding {
    fn to(dtype: DType) -> Option<Self> {
        let (significant_bits, max_exponent) = match dtype {
            DType::F16 => (11, 15),
            DType::BF16 => (8, 127),
            DType::F32 => (24, 127),
            DType::F64 => (53, 1023),
            _ => return None,
        };
        let overflow = (2.0 - 0.5_f64.powi(significant_bits as i32)) * 2.0_f64.powi(max_exponent);
        Some(Self { dtype, significant_bits, overflow, count: 0, first: None })
    }

    fn changes(&self, value: Scalar) -> bool {
        /// Beyond this every float is whole, whatever was written.
        const EXACT_FLOATS: f64 = (1_u64 << 53) as f64;

        let magnitude = value.to_f64().abs();
        let whole = match value {
            _ if magnitude >= self.overflow => return magnitude.is_finite(),
            Scalar::Int(integer) => integer.unsigned_abs(),
            Scalar::UInt(integer) => integer,
            _ if magnitude < EXACT_FLOATS && magnitude as u64 as f64 == magnitude => {
                magnitude as u64
            }
            _ => return false,
        };
        whole != 0 && whole.ilog2() - whole.trailing_zeros() >= self.significant_bits
    }

    #[cold]
    fn note(&mut self, outline: &Outline<'_>, row: &Row, column: usize) {
        self.count += 1;
        self.first.get_or_insert_with(|| {
            (outline.cell(row, column).to_owned(), outline.place(row.line, column))
        });
    }

    fn into_warning(self) -> Option<Warning> {
        let (text, place) = self.first?;
        let message = format!(
            "{} cannot hold {text} and rounds it ({} in all)",
            self.dtype,
            counted(self.count, "such value")
        );
        let hint = Hint::new(Setting::DType, "sets a type with more digits");
        Some(Warning::new(Code::Lossy, place, message).with_hint(hint))
    }
}
