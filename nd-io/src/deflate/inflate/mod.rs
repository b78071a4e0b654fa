//! Inflating in constant memory and in safe code, with loops made for weights and for digits.
//!
//! They are 1.4 times as fast as zlib-rs on weights, and 1.2 times on digits.

mod bits;
mod code;
mod decoder;
mod header;
mod scouts;
#[cfg(test)]
mod tests;
mod window;

use std::io::{self, BufRead, Read};

use self::decoder::{Decoder, LONGEST_STEP};
use crate::Reader;

/// What can be wrong with a stream.
#[derive(Clone, Copy, Debug)]
enum Fault {
    Cut,
    Damaged(&'static str),
}

impl From<Fault> for io::Error {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Cut => io::ErrorKind::UnexpectedEof.into(),
            Fault::Damaged(cause) => Self::new(io::ErrorKind::InvalidData, cause),
        }
    }
}

/// The contents of the deflate stream that a reader starts with.
pub(crate) struct Inflater<'a> {
    packed: Reader<'a>,
    decoder: Decoder,
}

impl<'a> Inflater<'a> {
    pub fn new(packed: Reader<'a>) -> Self {
        Self { packed, decoder: Decoder::new() }
    }
}

impl Read for Inflater<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while !self.decoder.window.has_output() {
            if let Some(outcome) = self.decoder.outcome() {
                outcome?;
                return Ok(0);
            }
            self.packed.peek(LONGEST_STEP)?;
            let used = self.decoder.decode(self.packed.fill_buf()?);
            self.packed.consume(used);
        }
        Ok(self.decoder.window.give(out))
    }
}
