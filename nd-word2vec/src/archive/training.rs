//! The entries of a text zip that tell what training knew of each word.

use std::str::FromStr;

use nd_core::Result;
use nd_core::internal::reserve;
use nd_io::zip::{Archive, Entry};

use super::{CODES, COUNTS, POINTS};
use crate::fields::{fields, no_number, parse};
use crate::lines::{advance, lines_of};
use crate::spelling::unescape;
use crate::vocabulary::Vocabulary;

/// What those entries say, read apart from the rows so that both can go on at once.
pub(crate) struct TrainingLines(Vec<(String, Result<Fact>)>);

enum Fact {
    Code(Vec<u8>),
    Points(Vec<i64>),
    Counts(Vec<f64>),
}

impl TrainingLines {
    pub fn read(zip: &Archive<'_>) -> Result<Self> {
        let mut all = Self(Vec::new());
        for entry in zip.entries() {
            match entry.name() {
                CODES => all.add_entry(entry, Fact::Code)?,
                POINTS => all.add_entry(entry, Fact::Points)?,
                COUNTS => all.add_entry(entry, Fact::Counts)?,
                _ => {}
            }
        }
        Ok(all)
    }

    fn add_entry<T: FromStr>(&mut self, entry: &Entry<'_>, fact: fn(Vec<T>) -> Fact) -> Result<()> {
        let mut lines = lines_of(entry.reader()?);
        while advance(&mut lines)? {
            let in_line = |error: nd_core::Error| error.at(&lines.here());
            let mut fields = fields(lines.current());
            let word = unescape(fields.next().unwrap_or_default()).map_err(in_line)?;
            let numbers = fields.map(|field| parse(field).ok_or_else(|| no_number(field)));
            let fact = numbers.collect::<Result<_>>().map(fact).map_err(in_line);

            reserve(&mut self.0, 1)?;
            self.0.push((String::from_utf8_lossy(&word).into_owned(), fact));
        }
        Ok(())
    }

    /// A line about another word is passed over, even if its numbers are unsound.
    pub fn tell(self, words: &mut Vocabulary) -> Result<()> {
        for (word, fact) in self.0 {
            let Some(row) = words.find(&word) else { continue };
            let training = words.training_mut(row)?;
            match fact? {
                Fact::Code(code) => training.code = code,
                Fact::Points(points) => training.points = points,
                Fact::Counts(counts) => {
                    training.count = counts.first().copied();
                    training.documents = counts.get(1).map_or(0, |&count| count as i64);
                }
            }
        }
        Ok(())
    }
}
