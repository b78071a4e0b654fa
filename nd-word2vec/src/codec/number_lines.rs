//! Lines whose numbers are parsed ahead, on other threads, while more lines are read.

use std::ops::Range;
use std::{mem, vec};

use nd_core::internal::reserve;
use nd_core::{Place, Result};
use nd_io::{Context, Lines, parallel};

use super::decimal;
use super::text::{advance, is_separator};

/// The bytes that one thread parses in one go.
const CHUNK: usize = 128 << 10;

/// The lines of a text that are not blank.
pub(crate) struct NumberLines<'a> {
    input: Input<'a>,
    unparsed: Vec<Chunk>,
    parsed: vec::IntoIter<Chunk>,
    chunk: Chunk,
    /// How many lines of `chunk` have been given out.
    taken: usize,
}

pub(crate) struct Line<'c> {
    pub number: u64,
    pub text: &'c [u8],
    /// All fields but the first, if they are numbers.
    pub numbers: Option<&'c [f32]>,
}

struct Input<'a> {
    lines: Lines<'a>,
    /// It starts small, so that a caller who wants few rows does not pay for many.
    batch_len: usize,
    /// A failure waits until the lines before it have been given out.
    end: Option<Result<()>>,
}

#[derive(Default)]
struct Chunk {
    text: Vec<u8>,
    values: Vec<f32>,
    spans: Vec<Span>,
}

struct Span {
    number: u64,
    text: Range<usize>,
    values: Option<Range<usize>>,
}

impl<'a> NumberLines<'a> {
    /// `first` are lines that were taken from `lines` already, with their numbers.
    pub fn new(first: &[(u64, Vec<u8>)], lines: Lines<'a>) -> Result<Self> {
        let mut start = Chunk::default();
        first.iter().try_for_each(|(number, line)| start.push(*number, line))?;
        let (input, (parsed, chunk)) =
            (Input { lines, batch_len: CHUNK, end: None }, Default::default());
        Ok(Self { input, unparsed: vec![start], parsed, chunk, taken: 0 })
    }

    pub fn cx(&self) -> &Context {
        self.input.lines.cx()
    }

    /// The file and the current line.
    pub fn here(&self) -> Place {
        self.input.lines.here().at_line(self.current().number)
    }

    /// Moves to the next line, and says whether there is one.
    pub fn advance(&mut self) -> Result<bool> {
        while self.taken == self.chunk.spans.len() {
            if let Some(chunk) = self.parsed.next() {
                (self.chunk, self.taken) = (chunk, 0);
            } else if let (Some(end), []) = (&self.input.end, self.unparsed.as_slice()) {
                return end.clone().map(|()| false);
            } else {
                let batch = mem::take(&mut self.unparsed);
                let len = batch.iter().map(|chunk| chunk.size() as u64).sum();
                let parsed;
                (parsed, self.unparsed) =
                    parallel::map_beside(batch, len, Chunk::parse, || self.input.batch());
                self.parsed = parsed?.into_iter();
            }
        }
        self.taken += 1;
        Ok(true)
    }

    pub fn current(&self) -> Line<'_> {
        let Chunk { text, values, spans } = &self.chunk;
        let Some(span) = spans.get(self.taken.wrapping_sub(1)) else {
            return Line { number: 1, text: &[], numbers: None };
        };
        let numbers = span.values.clone().map(|range| &values[range]);
        Line { number: span.number, text: &text[span.text.clone()], numbers }
    }
}

impl Input<'_> {
    fn batch(&mut self) -> Vec<Chunk> {
        let (mut batch, mut len) = (Vec::new(), 0);
        while self.end.is_none() && len < self.batch_len {
            let mut chunk = Chunk::default();
            self.end = self.fill(&mut chunk).transpose().map(|end| end.map(drop));
            len += chunk.size();
            batch.extend((!chunk.spans.is_empty()).then_some(chunk));
        }
        self.batch_len = (2 * self.batch_len).min(parallel::WORTH_THREADS as usize);
        batch
    }

    /// `Some` at the end of the text.
    fn fill(&mut self, chunk: &mut Chunk) -> Result<Option<()>> {
        reserve(&mut chunk.text, CHUNK + CHUNK / 8)?;
        while chunk.size() < CHUNK {
            if !advance(&mut self.lines)? {
                return Ok(Some(()));
            }
            chunk.push(self.lines.number(), self.lines.current())?;
        }
        Ok(None)
    }
}

impl Chunk {
    fn size(&self) -> usize {
        self.text.len() + size_of_val(self.spans.as_slice())
    }

    fn push(&mut self, number: u64, line: &[u8]) -> Result<()> {
        let start = self.text.len();
        reserve(&mut self.text, line.len())?;
        self.text.extend_from_slice(line);
        self.spans.push(Span { number, text: start..self.text.len(), values: None });
        Ok(())
    }

    fn parse(mut self) -> Result<Self> {
        // A number and its separator take two bytes or more.
        reserve(&mut self.values, self.text.len() / 2)?;
        for span in &mut self.spans {
            let start = self.values.len();
            let outcome = push_after_first(&self.text[span.text.clone()], &mut self.values);
            span.values = outcome.map(|()| start..self.values.len());
        }
        Ok(self)
    }
}

/// Lets each number find its own end, which spares a pass to split the line.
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
    use crate::codec::text::{fields, number};

    #[test]
    fn parsing_ahead_equals_splitting_each_line() {
        let parts =
            ["1", "-2.5e-3", "x", "1e", "inf", "1-2", " ", " ", " ", "\t", " 7 8 9", "\n", "\r\n"];
        let pick = |share: f64| parts[(share * parts.len() as f64) as usize];
        // Long enough for threads, since every line counts with its span.
        let text: String = nd_testkit::noise(1).take(2_000_000).map(pick).collect();
        let lines =
            || Lines::new(Reader::of_stream(text.as_bytes(), &Context::default()).reading_ahead());
        let (mut plain, mut ahead) = (lines(), NumberLines::new(&[], lines()).unwrap());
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
