//! Deciding the decimal mark.
//!
//! Every column of numbers has a say, chosen or not, so that `1.234` never changes its value with
//! the choice of columns. The choice only decides whether a doubt matters enough to be an error.

use nd_core::{Code, Error, Hint, Result, Scalar, Setting};

use super::decimal::{ByMark, DecimalMark};
use super::outline::Outline;

/// The first cell of its kind in a column.
#[derive(Clone, Debug)]
struct Witness {
    text: String,
    line: u64,
    column: usize,
}

/// What the cells of one column say about the decimal mark.
#[derive(Clone, Debug, Default)]
pub(super) struct Evidence {
    /// A cell that is a number only with this mark: `1.5`.
    certain: ByMark<Option<Box<Witness>>>,
    /// A cell in which this mark could also group thousands: `1.234`.
    doubtful: ByMark<Option<Box<Witness>>>,
    /// Whether a doubtful cell ends in 0, as a fraction does only if all have three digits.
    has_final_zero: bool,
    has_unmarked_number: bool,
}

impl Evidence {
    pub fn add(&mut self, text: &str, readings: ByMark<Option<Scalar>>, line: u64, column: usize) {
        let slot = match (readings.point, readings.comma) {
            (None, None) => return,
            (Some(_), None) => &mut self.certain.point,
            (None, Some(_)) => &mut self.certain.comma,
            (Some(point), Some(comma)) if point.is_same_number(comma) => {
                self.has_unmarked_number |= matches!(point, Scalar::Int(_));
                return;
            }
            (Some(_), Some(_)) => {
                self.has_final_zero |= text.ends_with('0');
                if text.contains(',') { &mut self.doubtful.comma } else { &mut self.doubtful.point }
            }
        };
        slot.get_or_insert_with(|| Box::new(Witness { text: text.to_owned(), line, column }));
    }

    fn doubt(&self) -> Option<&Witness> {
        self.doubtful.comma.as_deref().or(self.doubtful.point.as_deref())
    }

    fn is_settled(&self) -> bool {
        self.certain.point.is_some() || self.certain.comma.is_some()
    }

    /// `2.500` beside `980`: no program writes fractions so.
    fn suggests_thousands(&self) -> bool {
        self.has_final_zero && self.has_unmarked_number
    }
}

/// The mark of the `chosen` columns, in the light of `all` columns of numbers.
pub(super) fn decide(
    outline: &Outline<'_>,
    chosen: &[&Evidence],
    all: &[&Evidence],
) -> Result<DecimalMark> {
    let needed = first_certain(chosen);
    if let (Some(point), Some(comma)) = (needed.point, needed.comma) {
        let message = format!(
            "{:?} has a decimal comma, but {:?} on line {} has a decimal point",
            comma.text, point.text, point.line
        );
        return Err(ask(outline, comma, message));
    }

    let certain = first_certain(all);
    let fallback = if needed.comma.is_some() { DecimalMark::Comma } else { DecimalMark::Point };
    let mark = match (certain.point, certain.comma) {
        (Some(_), None) if needed.comma.is_none() => Some(DecimalMark::Point),
        (None, Some(_)) if needed.point.is_none() => Some(DecimalMark::Comma),
        (None, None) => customary_mark(outline, all),
        // The columns disagree, so each has to speak for itself.
        _ => None,
    };

    let mut unsettled = chosen.iter().filter(|column| !column.is_settled());
    match (mark, unsettled.find_map(|column| column.doubt())) {
        (Some(mark), _) => Ok(mark),
        (None, None) => Ok(fallback),
        (None, Some(doubt)) => {
            let symbol = if doubt.text.contains(',') { "comma" } else { "point" };
            let message =
                format!("the {symbol} in {:?} may mark decimals or thousands", doubt.text);
            Err(ask(outline, doubt, message))
        }
    }
}

fn first_certain<'e>(columns: &[&'e Evidence]) -> ByMark<Option<&'e Witness>> {
    ByMark {
        point: columns.iter().find_map(|column| column.certain.point.as_deref()),
        comma: columns.iter().find_map(|column| column.certain.comma.as_deref()),
    }
}

/// The mark of a table in which no cell settles it, if custom does.
fn customary_mark(outline: &Outline<'_>, all: &[&Evidence]) -> Option<DecimalMark> {
    let has_points = all.iter().any(|column| column.doubtful.point.is_some());
    let has_commas = all.iter().any(|column| column.doubtful.comma.is_some());
    let is_comma_separated = outline.dialect.delimiter == b',' && outline.dialect.width > 1;
    let suggests_thousands = all.iter().any(|column| column.suggests_thousands());

    // Semicolons are chosen in order to free the comma for decimals.
    if outline.dialect.delimiter == b';' && (has_points || has_commas) {
        return (!has_points).then_some(DecimalMark::Comma);
    }
    (!has_commas && (is_comma_separated || !suggests_thousands)).then_some(DecimalMark::Point)
}

fn ask(outline: &Outline<'_>, witness: &Witness, message: String) -> Error {
    let hint =
        |mark: DecimalMark, effect| Hint::new(Setting::Decimal, effect).with_value(mark.name());
    Error::new(Code::Ambiguous, message)
        .with_hint(hint(DecimalMark::Point, "reads 1,234.5"))
        .with_hint(hint(DecimalMark::Comma, "reads 1.234,5"))
        .at(&outline.place(witness.line, witness.column))
}
