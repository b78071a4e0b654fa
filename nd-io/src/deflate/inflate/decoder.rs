//! The course of a stream, block by block (3.2.3).

use super::Fault;
use super::bits::Bits;
use super::header::Codes;
use super::scouts::{self, Trail, Trails};
use super::window::{Block, Window};

/// The input that one step may need. The header of a block takes far less than the scouts.
pub(super) const LONGEST_STEP: usize = scouts::REACH;

pub(super) struct Decoder {
    pub window: Window,
    codes: Box<Codes>,
    trails: Box<Trails>,
    stage: Stage,
    is_last_block: bool,
    /// The bits of the next byte that have been read.
    used_bits: usize,
}

#[derive(Clone, Copy)]
enum Stage {
    Header,
    Stored {
        bytes_left: usize,
    },
    Coded,
    /// A fault waits here until the output before it has been given out.
    End(Result<(), Fault>),
}

impl Decoder {
    pub fn new() -> Self {
        Self {
            window: Window::new(),
            codes: Box::new(Codes::EMPTY),
            trails: Box::new([Trail::EMPTY; _]),
            stage: Stage::Header,
            is_last_block: false,
            used_bits: 0,
        }
    }

    /// How the stream ended, once it has.
    pub fn outcome(&self) -> Option<Result<(), Fault>> {
        if let Stage::End(outcome) = self.stage { Some(outcome) } else { None }
    }

    /// Decodes into the window, and says how many bytes of the input it is done with.
    ///
    /// An input that is shorter than [`LONGEST_STEP`] must be all that is left.
    pub fn decode(&mut self, input: &[u8]) -> usize {
        let mut used = 0;
        while self.window.room() > 0 && self.outcome().is_none() {
            let rest = &input[used..];
            if used > 0 && rest.len() < LONGEST_STEP {
                break;
            }
            match self.step(rest) {
                Ok(step_len) => used += step_len,
                Err(fault) => self.stage = Stage::End(Err(fault)),
            }
        }
        used
    }

    fn step(&mut self, input: &[u8]) -> Result<usize, Fault> {
        if let Stage::Stored { bytes_left } = self.stage {
            return self.copy_stored(input, bytes_left);
        }

        let mut bits = Bits::new(input, self.used_bits);
        if let Stage::Header = self.stage {
            let stage = self.read_header(&mut bits);
            self.stage = if bits.is_past_end() { Err(Fault::Cut) } else { stage }?;
        } else if self.decode_symbols(input, &mut bits)? == Block::HasEnded {
            self.end_block();
        }
        self.used_bits = bits.offset() % 8;
        Ok(bits.offset() / 8)
    }

    fn read_header(&mut self, bits: &mut Bits<'_>) -> Result<Stage, Fault> {
        self.is_last_block = bits.take(1) == 1;
        match bits.take(2) {
            0 => return read_stored_header(bits),
            1 => self.codes.set_fixed()?,
            2 => self.codes.read(bits)?,
            _ => return Err(Fault::Damaged("a block is of no known type")),
        }
        Ok(Stage::Coded)
    }

    fn decode_symbols(&mut self, input: &[u8], bits: &mut Bits<'_>) -> Result<Block, Fault> {
        if self.codes.has_few_matches
            && let Some(ahead) = input.first_chunk()
        {
            scouts::send(ahead, bits.offset(), &self.codes, &mut self.trails);
            return self.window.follow(&self.trails, bits, &self.codes);
        }

        let block = self.window.decode_one(bits, &self.codes)?;
        if block == Block::GoesOn {
            self.window.decode_usual(bits, &self.codes);
        }
        Ok(block)
    }

    fn copy_stored(&mut self, input: &[u8], bytes_left: usize) -> Result<usize, Fault> {
        let len = bytes_left.min(input.len()).min(self.window.room());
        self.window.append(&input[..len]);
        match bytes_left - len {
            0 => self.end_block(),
            _ if len == 0 => return Err(Fault::Cut),
            bytes_left => self.stage = Stage::Stored { bytes_left },
        }
        Ok(len)
    }

    fn end_block(&mut self) {
        self.stage = if self.is_last_block { Stage::End(Ok(())) } else { Stage::Header };
    }
}

fn read_stored_header(bits: &mut Bits<'_>) -> Result<Stage, Fault> {
    bits.skip_to_byte();
    let len = bits.take(16);
    if len ^ bits.take(16) != 0xFFFF {
        return Err(Fault::Damaged("the two lengths of a stored block differ"));
    }
    Ok(Stage::Stored { bytes_left: len })
}
