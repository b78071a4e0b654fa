//! Lines that are parsed on other threads while more are read.

use std::ops::Range;
use std::sync::Arc;
use std::{fmt, mem};

use nd_core::Result;
use nd_core::internal::reserve;

use crate::Lines;
use crate::parallel::Pipeline;

/// The first chunks are small, as many callers want few lines.
const SMALLEST_CHUNK: usize = 1 << 10;
/// What a line counts as beside its text, so that short lines do not make large chunks.
const LINE_COST: usize = 256;

/// Where lines come from.
pub trait LineSource {
    /// The next line with its number, or `None` at the end.
    fn next_line(&mut self) -> Result<Option<(u64, &[u8])>>;
}

impl LineSource for Lines<'_> {
    fn next_line(&mut self) -> Result<Option<(u64, &[u8])>> {
        Ok(self.advance()?.then(|| (self.number(), self.current())))
    }
}

/// Parses a line into a value that an earlier line has used, so that its buffers serve again.
///
/// It should shrink those that are far too large for the line, or each value grows to the longest.
type Parse<T> = dyn Fn(&[u8], &mut T) + Send + Sync;

/// The lines of a source, each with what was parsed of it.
pub struct LinesAhead<S, T> {
    source: S,
    parse: Arc<Parse<T>>,
    largest_chunk: usize,
    bytes_read: usize,
    /// A failure waits until the lines before it have been given out.
    end: Option<Result<()>>,
    ahead: Pipeline<Chunk<T>>,
    chunk: Chunk<T>,
    /// How many lines of `chunk` have been given out.
    taken: usize,
    /// The chunk before, whose buffers serve again.
    spare: Chunk<T>,
}

#[derive(Default)]
struct Chunk<T> {
    text: Vec<u8>,
    /// The number of each line, and where it lies in the text.
    lines: Vec<(u64, Range<usize>)>,
    /// One for each line, once they are parsed.
    parsed: Vec<T>,
}

/// A line of [`LinesAhead`].
#[derive(Debug)]
pub struct ParsedLine<'l, T> {
    /// Counted from 1.
    pub number: u64,
    /// Without its end.
    pub text: &'l [u8],
    /// What was made of the text.
    pub parsed: &'l T,
}

impl<S: LineSource, T: Default + Send + 'static> LinesAhead<S, T> {
    /// Starts before the first line. A thread parses up to about `largest_chunk` bytes in one go.
    pub fn new(
        source: S,
        largest_chunk: usize,
        parse: impl Fn(&[u8], &mut T) + Send + Sync + 'static,
    ) -> Self {
        Self {
            source,
            parse: Arc::new(parse),
            largest_chunk: largest_chunk.max(SMALLEST_CHUNK),
            bytes_read: 0,
            end: None,
            ahead: Pipeline::default(),
            chunk: Chunk::default(),
            taken: 0,
            spare: Chunk::default(),
        }
    }

    /// The source, which is some lines ahead.
    pub fn source(&self) -> &S {
        &self.source
    }

    /// Moves to the next line, and says whether there is one. At the end, the last stays current.
    pub fn advance(&mut self) -> Result<bool> {
        while self.taken == self.chunk.lines.len() {
            let Some(chunk) = self.next_chunk() else {
                return self.end.clone().unwrap_or(Ok(())).map(|()| false);
            };
            self.spare = mem::replace(&mut self.chunk, chunk);
            self.taken = 0;
        }
        self.taken += 1;
        Ok(true)
    }

    /// `None` before the first line.
    pub fn current(&self) -> Option<ParsedLine<'_, T>> {
        let index = self.taken.checked_sub(1)?;
        let (number, span) = self.chunk.lines[index].clone();
        Some(ParsedLine { number, text: &self.chunk.text[span], parsed: &self.chunk.parsed[index] })
    }

    /// Takes what was parsed of the current line, in exchange for a value to use again.
    pub fn swap_parsed(&mut self, used: &mut T) {
        if let Some(index) = self.taken.checked_sub(1) {
            mem::swap(&mut self.chunk.parsed[index], used);
        }
    }

    fn next_chunk(&mut self) -> Option<Chunk<T>> {
        while self.end.is_none() && self.ahead.has_room() {
            let mut chunk = mem::take(&mut self.spare);
            if let Err(error) = self.fill(&mut chunk) {
                self.end = Some(Err(error));
            }
            if !chunk.lines.is_empty() {
                let parse = self.parse.clone();
                self.bytes_read += chunk.size();
                self.ahead.push(chunk.size() as u64, move || chunk.parsed_by(&*parse));
            }
        }
        self.ahead.pop()
    }

    fn fill(&mut self, chunk: &mut Chunk<T>) -> Result<()> {
        chunk.text.clear();
        chunk.lines.clear();
        let size = (self.bytes_read / 16).clamp(SMALLEST_CHUNK, self.largest_chunk);
        while chunk.size() < size {
            let Some((number, line)) = self.source.next_line()? else {
                self.end = Some(Ok(()));
                break;
            };
            let start = chunk.text.len();
            reserve(&mut chunk.text, line.len())?;
            chunk.text.extend_from_slice(line);
            chunk.lines.push((number, start..chunk.text.len()));
        }
        Ok(())
    }
}

impl<T: Default> Chunk<T> {
    fn size(&self) -> usize {
        self.text.len() + LINE_COST * self.lines.len()
    }

    fn parsed_by(mut self, parse: &Parse<T>) -> Self {
        self.parsed.resize_with(self.lines.len(), T::default);
        for ((_, span), parsed) in self.lines.iter().zip(&mut self.parsed) {
            parse(&self.text[span.clone()], parsed);
        }
        self
    }
}

impl<S: fmt::Debug, T> fmt::Debug for LinesAhead<S, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LinesAhead").field("source", &self.source).finish_non_exhaustive()
    }
}
