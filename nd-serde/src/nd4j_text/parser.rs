//! The two forms that look like JSON: one pass counts and types the values, the next delivers them.

use std::borrow::Cow;

use nd_core::internal::{Layout, SliceMut};
use nd_core::{Code, Error, Limit, Order, Release, ReleaseRange, Result, Scalar, Warning};
use nd_io::{Blob, Source, TensorInfo};

use super::words::{TightComma, Words};
use crate::codec::ARRAY;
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

impl Survey {
    /// Reads the values up to the closing brace.
    fn of(words: &mut Words<'_>) -> Result<Self> {
        let mut survey = Self::default();
        loop {
            let word = words.next()?;
            if word == "}" {
                return Ok(survey);
            }

            let has_exponent = word.contains('E');
            let has_point = word.contains('.');
            let has_decimal_comma = word.contains(',') && has_exponent && !has_point;
            let is_question_mark = word == "?";
            survey.has_nan |= word == "NaN";
            survey.has_exponent |= has_exponent;
            survey.has_plain_fraction |= has_point && !has_exponent;

            let value = parse(word).map_err(|error| error.at(&words.here()))?;
            survey.census.add(value);
            survey.count += 1;

            if has_decimal_comma && survey.decimal_comma.is_none() {
                let message =
                    "the numbers have decimal commas, from the writer's locale, and are read so";
                survey.decimal_comma =
                    Some(Warning::new(Code::Compatibility, words.here(), message));
            }
            if is_question_mark && survey.question_mark.is_none() {
                let message = "? is read as infinity, which the writer's charset lacked; under Java 8 it may also stand for NaN";
                survey.question_mark = Some(Warning::new(Code::Ambiguous, words.here(), message));
            }
        }
    }

    fn warn(&self, blob: &Blob<'_>) {
        let findings = blob.cx().findings();
        // A writer that spells NaN does not also mean it by a question mark.
        if let Some(warning) = &self.question_mark
            && !self.has_nan
        {
            findings.warn(warning.clone());
        }
        if let Some(warning) = &self.decimal_comma {
            findings.warn(warning.clone());
        }
        self.census.audit(self.census.spelled_type(), blob);
    }

    fn written_by(&self) -> Option<ReleaseRange> {
        match (self.has_exponent, self.has_plain_fraction) {
            (true, false) => Some(ReleaseRange::since(Release::Alpha)),
            (false, true) => Some(ReleaseRange::new(Release::V0_4_0, Release::V0_9_1)),
            _ => None,
        }
    }
}

impl<'a> Parser<'a> {
    pub fn open(blob: &Blob<'a>) -> Result<Self> {
        let mut tight_comma = TightComma::Separates;
        let (layout, mut words) = read_header(blob, tight_comma)?;
        let mut survey = Survey::of(&mut words)?;

        // Releases before 1.0.0 group thousands, and some use a decimal comma. The count tells.
        if survey.count != layout.len() && words.has_tight_commas() {
            tight_comma = TightComma::IsPartOfNumber;
            (_, words) = read_header(blob, tight_comma)?;
            survey = Survey::of(&mut words)?;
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
        survey.warn(blob);

        let info = TensorInfo::new(ARRAY, survey.census.spelled_type(), layout, true);
        let (_, values) = read_header(blob, tight_comma)?;
        Ok(Self { info: Some(info), values, written_by: survey.written_by() })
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
fn read_header<'a>(blob: &Blob<'a>, tight_comma: TightComma) -> Result<(Layout, Words<'a>)> {
    let mut words = Words::new(blob);
    expect_word(&mut words, &["filefrom"], Code::UnknownFormat)?;
    expect_word(&mut words, &["dl4j"], Code::Structure)?;
    expect_word(&mut words, &["ordering"], Code::Structure)?;
    expect_word(&mut words, &["c", "f"], Code::Structure)?;
    expect_word(&mut words, &["shape"], Code::Structure)?;

    let mut shape = Vec::new();
    loop {
        let word = words.next()?;
        if word.eq_ignore_ascii_case("data") {
            break;
        }
        let Ok(side) = word.parse() else {
            let message = format!("{word:?} is no side of a shape");
            return Err(words.error(Code::Shape, message));
        };
        shape.push(side);
        blob.cx().limits().check(Limit::Rank, shape.len() as u64, "the rank")?;
    }

    let layout = Layout::packed(&shape, Order::C).map_err(|error| error.at(&words.here()))?;
    words.begin_values(tight_comma);
    Ok((layout, words))
}

fn expect_word(words: &mut Words<'_>, choices: &[&str], code: Code) -> Result<()> {
    let word = words.next()?;
    if choices.iter().any(|choice| choice.eq_ignore_ascii_case(word)) {
        return Ok(());
    }

    let expected = choices.join(" or ");
    let message = format!("expected {expected} in the header of ND4J's text, but found {word:?}");
    Err(words.error(code, message))
}

fn parse(word: &str) -> Result<Scalar> {
    let value = match word {
        "?" => Some(Scalar::Float(f64::INFINITY)),
        "-?" => Some(Scalar::Float(f64::NEG_INFINITY)),
        "\u{FFFD}" => Some(Scalar::Float(f64::NAN)),
        _ => number::parse(&without_commas(word)?),
    };
    value.ok_or_else(|| Error::new(Code::Value, format!("{word:?} is no number")))
}

/// The number with a decimal point, and with no marks for thousands.
fn without_commas(word: &str) -> Result<Cow<'_, str>> {
    let Some((before, after)) = word.rsplit_once(',') else {
        return Ok(word.into());
    };
    if after.contains('.') || before.contains(',') {
        return Ok(word.replace(',', "").into());
    }
    if after.len() == 3 && !before.contains('.') {
        let message = format!(
            "the comma in {word} may mark decimals or thousands; rewrite the numbers without it"
        );
        return Err(Error::new(Code::Ambiguous, message));
    }
    Ok(format!("{}.{after}", before.replace('.', "")).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comma_is_read_only_where_it_has_one_meaning() {
        assert_eq!(without_commas("1,234.50").unwrap(), "1234.50");
        assert_eq!(without_commas("1,234,567").unwrap(), "1234567");
        assert_eq!(without_commas("1.234,50").unwrap(), "1234.50");
        assert_eq!(without_commas("1,234").unwrap_err().code(), Code::Ambiguous);
    }
}
