//! The two forms that look like JSON: one pass counts and types the values, the next delivers them.

use nd_core::internal::{Layout, SliceMut};
use nd_core::{Code, Error, Limit, Order, Release, ReleaseRange, Result, Scalar, Warning};
use nd_io::{Blob, Source, TensorInfo};

use super::words::Words;
use crate::internal::ARRAY;
use crate::number::{self, Census};

pub(super) struct Parser<'a> {
    info: Option<TensorInfo>,
    values: Words<'a>,
    written_by: Option<ReleaseRange>,
}

#[derive(Default)]
struct Survey {
    count: usize,
    census: Census,
    has_nan: bool,
    has_exponent: bool,
    has_plain_fraction: bool,
    decimal_comma: Option<Warning>,
    question_mark: Option<Warning>,
}

impl<'a> Parser<'a> {
    pub fn open(blob: &Blob<'a>) -> Result<Self> {
        let (layout, mut words) = read_header(blob, false)?;
        let mut survey = survey(&mut words)?;
        // Releases before 1.0.0 group thousands, and some use a decimal comma. The count tells.
        let keeps_commas = survey.count != layout.len() && words.tight_commas > 0;
        if keeps_commas {
            words = read_header(blob, true)?.1;
            survey = self::survey(&mut words)?;
        }
        if survey.count != layout.len() {
            let message = format!(
                "the shape {:?} needs {} values, but the text has {}",
                layout.shape(),
                layout.len(),
                survey.count
            );
            return Err(words.error(Code::Shape, message));
        }
        words.finish()?;
        if let Some(warning) = survey.question_mark.filter(|_| !survey.has_nan) {
            blob.cx().findings().warn(warning);
        }
        if let Some(warning) = survey.decimal_comma {
            blob.cx().findings().warn(warning);
        }
        let written_by = match (survey.has_exponent, survey.has_plain_fraction) {
            (true, false) => Some(ReleaseRange::since(Release::Alpha)),
            (false, true) => Some(ReleaseRange::new(Release::V0_4_0, Release::V0_9_1)),
            _ => None,
        };
        let dtype = survey.census.spelled_type();
        survey.census.audit(dtype, blob);
        Ok(Self {
            info: Some(TensorInfo::new(ARRAY, dtype, layout, true)),
            values: read_header(blob, keeps_commas)?.1,
            written_by,
        })
    }
}

impl Source for Parser<'_> {
    fn next(&mut self) -> Result<Option<TensorInfo>> {
        Ok(self.info.take())
    }

    fn fill(&mut self, out: SliceMut<'_>) -> Result<()> {
        out.fill_with(|| {
            self.values.next().and_then(parse).map_err(|error| error.at(&self.values.here()))
        })
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }

    fn written_by(&self) -> Option<ReleaseRange> {
        self.written_by
    }
}

/// Reads up to the first value. The values are in logical order whatever `ordering` says.
fn read_header<'a>(blob: &Blob<'a>, keeps_commas: bool) -> Result<(Layout, Words<'a>)> {
    let mut words = Words::new(blob, false);
    for expected in ["filefrom", "dl4j", "ordering", "c or f", "shape"] {
        let found = words.next()?.to_owned();
        if !expected.split(" or ").any(|choice| choice.eq_ignore_ascii_case(&found)) {
            let code = if expected == "filefrom" { Code::UnknownFormat } else { Code::Structure };
            return Err(words.error(
                code,
                format!("expected {expected} in the header of ND4J's text, but found {found:?}"),
            ));
        }
    }
    let mut shape = Vec::new();
    loop {
        match words.next()?.to_owned() {
            key if key.eq_ignore_ascii_case("data") => break,
            side => shape.push(side.parse().map_err(|_| {
                words.error(Code::Shape, format!("{side:?} is no side of a shape"))
            })?),
        }
        blob.cx().limits().check(Limit::Rank, shape.len() as u64, "the rank")?;
    }
    (words.keeps_commas, words.tight_commas) = (keeps_commas, 0);
    Ok((Layout::packed(&shape, Order::C).map_err(|error| error.at(&words.here()))?, words))
}

fn survey(words: &mut Words<'_>) -> Result<Survey> {
    let mut survey = Survey::default();
    loop {
        let word = words.next()?;
        if word == "}" {
            return Ok(survey);
        }
        let is_question_mark = word == "?";
        let has_decimal_comma = word.contains(',') && word.contains('E') && !word.contains('.');
        survey.has_nan |= word == "NaN";
        survey.has_exponent |= word.contains('E');
        survey.has_plain_fraction |= word.contains('.') && !word.contains('E');
        survey.census.add(parse(word).map_err(|error| error.at(&words.here()))?);
        survey.count += 1;
        if has_decimal_comma && survey.decimal_comma.is_none() {
            let message =
                "the numbers have decimal commas, from the writer's locale, and are read so";
            survey.decimal_comma = Some(Warning::new(Code::Compatibility, words.here(), message));
        }
        if is_question_mark && survey.question_mark.is_none() {
            let message = "? is read as infinity, which the writer's charset lacked; under Java 8 it may also stand for NaN";
            survey.question_mark = Some(Warning::new(Code::Ambiguous, words.here(), message));
        }
    }
}

fn parse(word: &str) -> Result<Scalar> {
    let value = match (word, word.rsplit_once(',')) {
        ("?", _) => Some(Scalar::Float(f64::INFINITY)),
        ("-?", _) => Some(Scalar::Float(f64::NEG_INFINITY)),
        ("\u{FFFD}", _) => Some(Scalar::Float(f64::NAN)),
        (_, None) => number::parse(word),
        (_, Some((whole, last))) if last.contains('.') || whole.contains(',') => {
            number::parse(&word.replace(',', ""))
        }
        (_, Some((whole, last))) if last.len() == 3 && !whole.contains('.') => {
            return Err(Error::new(
                Code::Ambiguous,
                format!(
                    "the comma in {word} may mark decimals or thousands; rewrite the numbers without it"
                ),
            ));
        }
        (_, Some((whole, fraction))) => {
            number::parse(&format!("{}.{fraction}", whole.replace('.', "")))
        }
    };
    value.ok_or_else(|| Error::new(Code::Value, format!("{word:?} is no number")))
}
