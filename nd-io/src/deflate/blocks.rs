//! Deflating in blocks of a fixed size, side by side, so that any number of threads gives the same bytes.

use std::io::{self, Write};
use std::mem;

use nd_core::{Code, Error, Result};
use zlib_rs::{Deflate, DeflateConfig, DeflateFlush, Strategy};

use super::literals;
use crate::parallel::Pipeline;

const BLOCK: usize = 512 << 10;
/// A block is judged by a few pieces, each long enough to show repeats.
const PIECES: usize = 4;
const PIECE: usize = 3 << 10;
const USUAL_LEVEL: i32 = 6;
const QUICK_LEVEL: i32 = 2;

/// The empty block that ends a stream.
pub(crate) const END: [u8; 2] = [3, 0];

/// What was deflated.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Totals {
    pub len: u64,
    pub crc: u32,
}

/// Deflates what `body` writes, all but the [`END`].
pub(crate) fn deflate(
    out: &mut dyn Write,
    body: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<Totals> {
    let mut blocks = Blocks {
        out,
        plain: Vec::new(),
        packed: Pipeline::default(),
        crc: crc32fast::Hasher::new(),
        len: 0,
    };
    body(&mut blocks)?;

    if !blocks.plain.is_empty() {
        blocks.pass_on()?;
    }
    while let Some(packed) = blocks.packed.pop() {
        blocks.out.write_all(&packed?)?;
    }
    Ok(Totals { len: blocks.len, crc: blocks.crc.finalize() })
}

struct Blocks<'o> {
    out: &'o mut dyn Write,
    plain: Vec<u8>,
    packed: Pipeline<Result<Vec<u8>>>,
    crc: crc32fast::Hasher,
    len: u64,
}

impl Blocks<'_> {
    /// Has the block packed, and writes earlier ones.
    fn pass_on(&mut self) -> Result<()> {
        let block = mem::take(&mut self.plain);
        self.crc.update(&block);
        self.len += block.len() as u64;
        self.packed.push(block.len() as u64, move || pack_block(&block));

        while let Some(packed) = self.packed.pop_if_full() {
            self.out.write_all(&packed?)?;
        }
        Ok(())
    }
}

impl Write for Blocks<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.plain.len() == BLOCK {
            self.pass_on()?;
            self.plain.reserve(BLOCK);
        }
        let taken = bytes.len().min(BLOCK - self.plain.len());
        self.plain.extend_from_slice(&bytes[..taken]);
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Trained weights hardly repeat, and searching them for repeats takes most of the time.
fn pack_block(block: &[u8]) -> Result<Vec<u8>> {
    let is_worth_searching = block.len() < BLOCK || has_repeats(block)?;
    if is_worth_searching {
        return pack(block, USUAL_LEVEL, Strategy::Default);
    }
    Ok(literals::pack(block))
}

/// Judges a whole block by how a sample of it packs with a search and without.
fn has_repeats(block: &[u8]) -> Result<bool> {
    let mut sample = Vec::with_capacity(PIECES * PIECE);
    for part in block.chunks(BLOCK / PIECES) {
        sample.extend_from_slice(&part[..PIECE]);
    }

    let without_search = pack(&sample, USUAL_LEVEL, Strategy::HuffmanOnly)?.len();
    let with_search = pack(&sample, QUICK_LEVEL, Strategy::Default)?.len();
    // Digits repeat a little by chance.
    let percent_to_gain = if sample.is_ascii() { 3 } else { 1 };
    Ok(with_search < without_search - without_search * percent_to_gain / 100)
}

/// Ends on a whole byte, so that blocks can be joined.
fn pack(plain: &[u8], level: i32, strategy: Strategy) -> Result<Vec<u8>> {
    const NO_HEADER: i32 = -15;
    let config = DeflateConfig {
        level,
        strategy,
        window_bits: NO_HEADER,
        mem_level: 9,
        ..DeflateConfig::default()
    };
    let mut deflate = Deflate::new_with_config(config);
    let mut packed = vec![0; zlib_rs::compress_bound(plain.len()) + 16];
    let outcome = deflate.compress(plain, &mut packed, DeflateFlush::SyncFlush);
    let len = deflate.total_out() as usize;
    if outcome.is_err() || len == packed.len() {
        return Err(Error::new(Code::Io, "a block could not be compressed"));
    }
    packed.truncate(len);
    Ok(packed)
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use flate2::read::{DeflateDecoder, DeflateEncoder};

    use super::*;

    fn noise(len: usize) -> Vec<u8> {
        crate::deflate::samples::noise(len, 6)
    }

    fn packed(plain: &[u8]) -> Vec<u8> {
        let mut bytes = Vec::new();
        let totals = deflate(&mut bytes, |out| Ok(out.write_all(plain)?)).unwrap();
        assert_eq!((totals.len, totals.crc), (plain.len() as u64, crc32fast::hash(plain)));
        [bytes, END.into()].concat()
    }

    #[test]
    fn blocks_join_into_one_stream_that_is_as_small_as_a_plain_one() {
        let mixed =
            [noise(BLOCK), vec![0; BLOCK], noise(100).repeat(BLOCK / 100), noise(BLOCK + 7)];
        for plain in [Vec::new(), noise(1), noise(BLOCK), mixed.concat()] {
            let ours = packed(&plain);
            let mut back = Vec::new();
            DeflateDecoder::new(ours.as_slice()).read_to_end(&mut back).unwrap();
            assert!(back == plain);

            let mut usual = DeflateEncoder::new(plain.as_slice(), flate2::Compression::default());
            let usual = io::copy(&mut usual, &mut io::sink()).unwrap() as usize;
            assert!(ours.len() <= usual + usual / 50 + 8, "{} against {usual}", ours.len());
        }
    }

    #[cfg(feature = "parallel")]
    #[test]
    fn any_number_of_threads_gives_the_bytes_of_one_block_after_another() {
        let plain = noise(17 * BLOCK + 1);
        let blocks = plain.chunks(BLOCK).flat_map(|block| pack_block(block).unwrap());
        let expected: Vec<_> = blocks.chain(END).collect();
        for threads in [1, 3] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            assert!(pool.install(|| packed(&plain)) == expected);
        }
    }
}
