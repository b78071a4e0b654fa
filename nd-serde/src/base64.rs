//! `Nd4jBase64`: an [`nd4j`](crate::nd4j) record as text.
//!
//! Lines may be broken anywhere or not at all. They are written as DL4J does: 76 characters and CR LF.

use std::io::{self, BufRead, Read, Write};

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, STANDARD};
use base64::engine::{DecodePaddingMode, GeneralPurposeConfig};
use nd_core::{Release, Result};
use nd_io::{Blob, Reader, Tensor, Writer};

use crate::codec::ArrayCodec;
use crate::nd4j::encode::Encoding;
use crate::nd4j::header::{self, MAGIC_LEN};
use crate::nd4j::parser::Records;
use crate::target::require_release;

crate::verbs::reading_verbs!("base64", whole open);
crate::verbs::writing_verbs!(encode);

impl ArrayCodec {
    /// `Nd4jBase64`.
    pub const BASE64: Self = Self { has_magic, open: OPEN, encode };

    /// The bytes that a Base64 text stands for. Offsets in errors count these.
    pub fn decode_base64<'a>(blob: &Blob<'a>) -> Reader<'a> {
        let decoder = |text| Decoder { text, symbols: Vec::new(), bytes: io::Cursor::default() };
        blob.reader().text(None).decode("Base64", None, decoder)
    }
}

/// The symbols that stand for three bytes.
const GROUP: usize = 4;
const BYTES_PER_LINE: usize = 57;
const ANY_PADDING: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// Takes the start of a file that has been decoded as text.
fn has_magic(text: &[u8]) -> bool {
    let symbols: Vec<_> = text
        .iter()
        .copied()
        .filter(|byte| !byte.is_ascii_whitespace())
        .take_while(|&byte| byte != b'=')
        .take(2 * MAGIC_LEN)
        .collect();
    let whole_groups = &symbols[..symbols.len() / GROUP * GROUP];
    ANY_PADDING.decode(whole_groups).is_ok_and(|bytes| header::has_magic(&bytes))
}

pub(crate) fn open<'a>(blob: &Blob<'a>) -> Result<Records<'a>> {
    Records::open(ArrayCodec::decode_base64(blob))
}

/// Decodes across line breaks, and across the padding between the arrays of `arraysToBase64`.
struct Decoder<'a> {
    text: Reader<'a>,
    symbols: Vec<u8>,
    bytes: io::Cursor<Vec<u8>>,
}

impl Read for Decoder<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.bytes.fill_buf()?.is_empty() {
            let text = self.text.fill_buf()?;
            let taken = text.len();
            self.symbols.extend(text.iter().filter(|byte| !byte.is_ascii_whitespace()));
            self.text.consume(taken);

            let is_at_end = taken == 0;
            if is_at_end && self.symbols.is_empty() {
                break;
            }

            // An incomplete group waits for more text, as long as there is any.
            let waiting = if is_at_end { 0 } else { self.symbols.len() % GROUP };
            let ready = self.symbols.len() - waiting;
            self.bytes = io::Cursor::new(decode_symbols(&self.symbols[..ready])?);
            self.symbols.drain(..ready);
        }
        self.bytes.read(out)
    }
}

/// Decodes symbols in which any group may be padded.
fn decode_symbols(mut symbols: &[u8]) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while !symbols.is_empty() {
        let end = match symbols.iter().position(|&symbol| symbol == b'=') {
            Some(padding) => (padding + 1).next_multiple_of(GROUP).min(symbols.len()),
            None => symbols.len(),
        };
        ANY_PADDING
            .decode_vec(&symbols[..end], &mut bytes)
            .map_err(|_| io::Error::other("a character does not belong there"))?;
        symbols = &symbols[end..];
    }
    Ok(bytes)
}

fn encode(out: &mut Writer<'_>, tensor: Tensor<'_>) -> Result<()> {
    require_release(out, "Base64 arrays", Release::V0_4_0)?;
    encode_lines(out, tensor, "\r\n")
}

pub(crate) fn encode_lines(out: &mut Writer<'_>, tensor: Tensor<'_>, line_end: &str) -> Result<()> {
    out.caution_if_over_2_gib("Base64 text", tensor.size() / 3 * 4);
    let cx = out.cx().clone();
    let mut encoder = Encoder { out, line_end, pending: Vec::new() };
    Writer::onto(&mut encoder, &cx, |record| Encoding::default().write(record, tensor))?;
    Ok(encoder.write_lines(encoder.pending.len())?)
}

struct Encoder<'a> {
    out: &'a mut dyn Write,
    line_end: &'a str,
    pending: Vec<u8>,
}

impl Encoder<'_> {
    fn write_lines(&mut self, len: usize) -> io::Result<()> {
        let mut text = String::new();
        for line in self.pending[..len].chunks(BYTES_PER_LINE) {
            STANDARD.encode_string(line, &mut text);
            text += self.line_end;
        }
        self.pending.drain(..len);
        self.out.write_all(text.as_bytes())
    }
}

impl Write for Encoder<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.pending.extend(bytes);
        let whole_lines = self.pending.len() / BYTES_PER_LINE;
        self.write_lines(whole_lines * BYTES_PER_LINE)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::decode_symbols;

    #[test]
    fn padding_may_end_any_group_or_be_left_out_of_the_last() {
        assert_eq!(decode_symbols(b"YQ==YmM=ZGVmZw").unwrap(), b"abcdefg");
        assert!(decode_symbols(b"YQ==*mM=").is_err());
    }
}
