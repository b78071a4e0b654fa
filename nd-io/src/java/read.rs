//! Reading an object stream into a [`Graph`], again if a guess at its layout proves wrong.

use nd_core::{ErrorKind, Result};

use super::graph::{Graph, Object};
use super::guesses::Guesses;
use super::protocol::{MAGIC, tag};
use super::stream::Parser;
use crate::Reader;

/// How many times a stream is read at most, each time with other [`Guesses`].
const MAX_ATTEMPTS: usize = 32;

impl Graph {
    /// Reads a stream's header and on to the end of its first object, and no byte after that.
    pub fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let mut guesses = Guesses::default();
        let mut parser = Parser::after_header(reader, &mut guesses)?;
        let mut top = Object::default();
        while top.extras.is_empty() {
            parser.top_level_content(&mut top)?;
        }
        Ok(parser.into_graph(top))
    }

    /// The string that a stream starts with, if it does. Of any other, only the start is read.
    pub fn read_string(reader: &mut Reader<'_>) -> Result<Option<String>> {
        let start = reader.peek(MAGIC.len() + 1)?.strip_prefix(MAGIC);
        if !matches!(start, Some([tag::STRING | tag::LONG_STRING])) {
            return Ok(None);
        }
        Ok(Self::read(reader)?.root().text().map(str::to_owned))
    }

    /// Reads all that a stream holds, and returns it with a reader that stands after it.
    ///
    /// `open` gives a reader at the stream's start, and is called again if a guess proves wrong.
    pub fn read_all<'a>(open: impl Fn() -> Result<Reader<'a>>) -> Result<(Self, Reader<'a>)> {
        let mut guesses = Guesses::default();
        let mut best = Attempt::run(open()?, &mut guesses)?;
        for _ in 1..MAX_ATTEMPTS {
            if best.is_complete || !guesses.revise() {
                break;
            }
            let attempt = Attempt::run(open()?, &mut guesses)?;
            if attempt.is_complete || attempt.reader.offset() > best.reader.offset() {
                best = attempt;
            }
        }
        Ok((best.outcome?, best.reader))
    }
}

/// One reading of a whole stream.
struct Attempt<'a> {
    outcome: Result<Graph>,
    reader: Reader<'a>,
    /// Whether it explains every byte.
    is_complete: bool,
}

impl<'a> Attempt<'a> {
    /// Fails only where no other guess can help.
    fn run(mut reader: Reader<'a>, guesses: &mut Guesses) -> Result<Self> {
        let outcome = Parser::after_header(&mut reader, guesses).and_then(Parser::all_contents);
        match outcome {
            Err(error) if matches!(error.kind(), ErrorKind::Io | ErrorKind::Cancelled) => {
                Err(error)
            }
            _ => {
                let is_complete = outcome.is_ok() && reader.at_end()?;
                Ok(Self { outcome, reader, is_complete })
            }
        }
    }
}
