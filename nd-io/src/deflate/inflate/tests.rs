//! zlib-rs is the judge: on any stream, sound or not, we give what it gives.

use std::io::{self, Read};

use flate2::bufread::DeflateDecoder;
use zlib_rs::{Deflate, DeflateConfig, DeflateFlush, Strategy};

use super::Inflater;
use crate::deflate::samples::{lopsided, noise};
use crate::{Blob, Context};

fn deflated(plain: &[u8], level: i32, strategy: Strategy) -> Vec<u8> {
    let config = DeflateConfig { level, strategy, window_bits: -15, ..DeflateConfig::default() };
    let mut deflate = Deflate::new_with_config(config);
    let mut packed = vec![0; 2 * plain.len() + 64];
    deflate.compress(plain, &mut packed, DeflateFlush::Finish).unwrap();
    packed.truncate(deflate.total_out() as usize);
    packed
}

fn ours(packed: &[u8]) -> (Vec<u8>, io::Result<usize>) {
    let mut plain = Vec::new();
    let reader = Blob::memory(packed, &Context::default()).reader();
    let outcome = Inflater::new(reader).read_to_end(&mut plain);
    (plain, outcome)
}

fn zlibs(packed: &[u8]) -> Option<Vec<u8>> {
    let mut plain = Vec::new();
    DeflateDecoder::new(packed).read_to_end(&mut plain).ok().map(|_| plain)
}

/// Floats of which some repeat, so that scouts meet matches.
fn weights(count: usize) -> Vec<u8> {
    let mut bytes = noise(4 * count, 8);
    for index in (0..bytes.len()).step_by(4) {
        bytes[index] = 0x3C + bytes[index] % 2;
        if index % 1000 == 996 {
            bytes.copy_within(index - 400..index - 396, index);
        }
    }
    bytes
}

fn digits(len: usize) -> Vec<u8> {
    noise(len, 4).into_iter().map(|digit| b"0123456789012 0."[usize::from(digit)]).collect()
}

/// Each kind of block, with data for each loop.
fn streams(scale: usize) -> impl Iterator<Item = (Vec<u8>, Vec<u8>)> {
    let runs = [vec![0; scale], noise(7, 8).repeat(scale / 7), noise(scale / 10, 8).repeat(3)];
    let samples = [Vec::new(), weights(scale), digits(scale), noise(scale, 8), runs.concat()];
    let ways = [
        (0, Strategy::Default),
        (1, Strategy::Fixed),
        (6, Strategy::Default),
        (6, Strategy::HuffmanOnly),
    ];
    samples.into_iter().flat_map(move |plain| {
        ways.map(|(level, strategy)| (deflated(&plain, level, strategy), plain.clone()))
    })
}

#[test]
fn sound_streams_give_their_contents() {
    let long_words = (deflated(&lopsided(), 6, Strategy::HuffmanOnly), lopsided());
    for (packed, plain) in streams(50).chain(streams(320_000)).chain([long_words]) {
        let (inflated, outcome) = ours(&packed);
        assert_eq!(outcome.unwrap(), plain.len());
        assert!(inflated == plain);
    }
}

#[test]
fn a_cut_stream_gives_a_start_of_its_contents_and_says_so() {
    for (packed, plain) in streams(60).chain(streams(3000)) {
        for len in (0..packed.len()).rev().step_by(1 + packed.len() / 100) {
            let (inflated, outcome) = ours(&packed[..len]);
            assert_eq!(outcome.unwrap_err().kind(), io::ErrorKind::UnexpectedEof);
            assert!(plain.starts_with(&inflated));
        }
    }
}

#[test]
fn damage_is_refused_just_where_zlib_refuses_it() {
    let mut refused = 0;
    for (packed, _) in streams(60).chain(streams(3000)) {
        // The headers lie at the start.
        let bit_count = 8 * packed.len();
        for bit in (0..bit_count.min(200)).chain((0..bit_count).step_by(1 + bit_count / 100)) {
            let mut damaged = packed.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            let (inflated, outcome) = ours(&damaged);
            refused += usize::from(outcome.is_err());
            assert!(outcome.ok().map(|_| inflated) == zlibs(&damaged), "bit {bit} of {bit_count}");
        }
    }
    assert!(refused > 1000, "{refused}");
}
