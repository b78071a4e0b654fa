//! Lines whose numbers are parsed ahead, on other threads, while more lines are read.

use std::ops::Range;
use std::{mem, vec};

use nd_core::internal::reserve;
use nd_core::{Place, Result};
use nd_io::{Context, Lines, parallel};

use super::decimal;
use crate::fields::is_separator;
use crate::lines::advance;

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
        for (number, line) in first {
            start.push(*number, line)?;
        }
        Ok(Self {
            input: Input { lines, batch_len: CHUNK, end: None },
            unparsed: vec![start],
            parsed: vec::IntoIter::default(),
            chunk: Chunk::default(),
            taken: 0,
        })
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
                self.chunk = chunk;
                self.taken = 0;
            } else if let Some(end) = &self.input.end
                && self.unparsed.is_empty()
            {
                return end.clone().map(|()| false);
            } else {
                self.parse_batch()?;
            }
        }
        self.taken += 1;
        Ok(true)
    }

    /// Parses the chunks that have been read, and meanwhile reads the next ones.
    fn parse_batch(&mut self) -> Result<()> {
        let batch = mem::take(&mut self.unparsed);
        let len = batch.iter().map(|chunk| chunk.size() as u64).sum();
        let (parsed, next_batch) =
            parallel::map_beside(batch, len, Chunk::parse, || self.input.batch());
        self.unparsed = next_batch;
        self.parsed = parsed?.into_iter();
        Ok(())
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
        let mut batch = Vec::new();
        let mut len = 0;
        while self.end.is_none() && len < self.batch_len {
            let mut chunk = Chunk::default();
            if let Err(error) = self.fill(&mut chunk) {
                self.end = Some(Err(error));
            }
            len += chunk.size();
            if !chunk.spans.is_empty() {
                batch.push(chunk);
            }
        }

        self.batch_len = (2 * self.batch_len).min(parallel::WORTH_THREADS as usize);
        batch
    }

    fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        reserve(&mut chunk.text, CHUNK + CHUNK / 8)?;
        while chunk.size() < CHUNK {
            if !advance(&mut self.lines)? {
                self.end = Some(Ok(()));
                break;
            }
            chunk.push(self.lines.number(), self.lines.current())?;
        }
        Ok(())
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
            let line = &self.text[span.text.clone()];
            let are_numbers = push_after_first(line, &mut self.values).is_some();
            span.values = are_numbers.then_some(start..self.values.len());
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
    use crate::fields::{fields, number};

    #[test]
    fn parsing_ahead_equals_splitting_each_line() {
        let parts =
            ["1", "-2.5e-3", "x", "1e", "inf", "1-2", " ", " ", " ", "\t", " 7 8 9", "\n", "\r\n"];
        let pick = |share: f64| parts[(share * parts.len() as f64) as usize];
        // Long enough for threads, since every line counts with its span.
        let text: String = nd_testkit::noise(1).take(2_000_000).map(pick).collect();
        let lines =
            || Lines::new(Reader::of_stream(text.as_bytes(), &Context::default()).reading_ahead());
        let mut plain = lines();
        let mut ahead = NumberLines::new(&[], lines()).unwrap();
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
