//! Lines whose numbers are parsed ahead, on other threads, while more lines are read.

use std::vec;

use multiversion::multiversion;
use nd_core::{Place, Result};
use nd_io::{Context, LineSource, Lines, LinesAhead};

use super::decimal;
use crate::fields::is_separator;
use crate::lines::advance;

/// The bytes that one thread parses in one go.
const CHUNK: usize = 1 << 20;

/// The lines of a text that are not blank.
pub(crate) struct NumberLines<'a>(LinesAhead<Input<'a>, Numbers>);

pub(crate) struct Line<'c> {
    pub number: u64,
    pub text: &'c [u8],
    /// All fields but the first, if they are numbers.
    pub numbers: Option<&'c [f32]>,
}

struct Input<'a> {
    /// Lines that were taken from `lines` already, with their numbers.
    first: vec::IntoIter<(u64, Vec<u8>)>,
    /// The last of those that was given out.
    lent: Vec<u8>,
    lines: Lines<'a>,
}

#[derive(Default)]
struct Numbers {
    values: Vec<f32>,
    are_all: bool,
}

impl<'a> NumberLines<'a> {
    /// `first` are lines that were taken from `lines` already, with their numbers.
    pub fn new(first: Vec<(u64, Vec<u8>)>, lines: Lines<'a>) -> Self {
        let input = Input { first: first.into_iter(), lent: Vec::new(), lines };
        Self(LinesAhead::new(input, CHUNK, |line, numbers: &mut Numbers| {
            numbers.values.clear();
            numbers.values.shrink_to(line.len());
            numbers.are_all = push_after_first(line, &mut numbers.values).is_some();
        }))
    }

    pub fn cx(&self) -> &Context {
        self.0.source().lines.cx()
    }

    /// The file and the current line.
    pub fn here(&self) -> Place {
        self.0.source().lines.here().at_line(self.current().number)
    }

    /// Moves to the next line, and says whether there is one.
    pub fn advance(&mut self) -> Result<bool> {
        self.0.advance()
    }

    pub fn current(&self) -> Line<'_> {
        let Some(line) = self.0.current() else {
            return Line { number: 1, text: &[], numbers: None };
        };
        let numbers = line.parsed.are_all.then_some(line.parsed.values.as_slice());
        Line { number: line.number, text: line.text, numbers }
    }
}

impl LineSource for Input<'_> {
    fn next_line(&mut self) -> Result<Option<(u64, &[u8])>> {
        if let Some((number, line)) = self.first.next() {
            self.lent = line;
            return Ok(Some((number, &self.lent)));
        }
        Ok(advance(&mut self.lines)?.then(|| (self.lines.number(), self.lines.current())))
    }
}

/// Lets each number find its own end, which spares a pass to split the line.
#[multiversion(targets("x86_64+bmi1+bmi2"))]
fn push_after_first(line: &[u8], values: &mut Vec<f32>) -> Option<()> {
    let start = line.iter().position(|&byte| !is_separator(byte))?;
    let first_len = line[start..].iter().take_while(|&&byte| !is_separator(byte)).count();
    let mut rest = &line[start + first_len..];
    while let [separator, after @ ..] = rest {
        rest = match after {
            _ if !is_separator(*separator) => return None,
            [next, ..] if !is_separator(*next) => {
                let (value, len) = decimal::parse_start(after)?;
                values.push(value);
                &after[len..]
            }
            _ => after,
        };
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use nd_io::Reader;

    use super::*;
    use crate::fields::{fields, number};

    #[test]
    fn parsing_ahead_equals_splitting_each_line() {
        let parts =
            ["1", "-2.5e-3", "x", "1e", "inf", "1-2", " ", " ", " ", "\t", " 7 8 9", "\n", "\r\n"];
        let pick = |share: f64| parts[(share * parts.len() as f64) as usize];
        // Long enough for threads, since every line counts for more than its text.
        let text: String = nd_testkit::noise(1).take(200_000).map(pick).collect();
        let lines =
            || Lines::new(Reader::of_stream(text.as_bytes(), &Context::default()).reading_ahead());
        let mut plain = lines();
        let mut ahead = NumberLines::new(Vec::new(), lines());
        while advance(&mut plain).unwrap() {
            assert!(ahead.advance().unwrap());
            let numbers: Option<Vec<_>> = fields(plain.current()).skip(1).map(number).collect();
            let line = ahead.current();
            assert_eq!(
                (line.number, line.text, line.numbers),
                (plain.number(), plain.current(), numbers.as_deref())
            );
        }
        assert!(!ahead.advance().unwrap());
    }
}
