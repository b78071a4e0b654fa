//! `Nd4jBase64`: an [`nd4j`](crate::nd4j) record as text.
//!
//! Lines may be broken anywhere or not at all. They are written as DL4J does: 76 characters and CR LF.

use std::io::{self, BufRead, Read, Write};

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, STANDARD};
use base64::engine::{DecodePaddingMode, GeneralPurposeConfig};
use nd_core::{Release, Result};
use nd_io::{Blob, Reader, Tensor, Writer};

use crate::nd4j::encode::Encoding;
use crate::nd4j::header::{self, MAGIC_LEN};
use crate::nd4j::parser::Records;
use crate::target::require_release;

crate::verbs::reading_verbs!("base64", whole open);
crate::verbs::writing_verbs!(encode);

const BYTES_PER_LINE: usize = 57;
const ANY_PADDING: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// Takes the start of a file that has been decoded as text.
pub(crate) fn has_magic(text: &[u8]) -> bool {
    let symbols: Vec<_> = text
        .iter()
        .copied()
        .filter(|byte| !byte.is_ascii_whitespace())
        .take_while(|&byte| byte != b'=')
        .take(2 * MAGIC_LEN)
        .collect();
    ANY_PADDING
        .decode(&symbols[..symbols.len() / 4 * 4])
        .is_ok_and(|bytes| header::has_magic(&bytes))
}

pub(crate) fn open<'a>(blob: &Blob<'a>) -> Result<Records<'a>> {
    Records::open(decoded(blob))
}

/// The bytes that the text stands for. Offsets in errors count these.
pub(crate) fn decoded<'a>(blob: &Blob<'a>) -> Reader<'a> {
    let decoder = |text| Decoder { text, symbols: Vec::new(), bytes: io::Cursor::default() };
    blob.reader().text(None).decode("Base64", None, decoder)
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
            if taken == 0 && self.symbols.is_empty() {
                break;
            }
            let mut rest = &self.symbols
                [..if taken == 0 { self.symbols.len() } else { self.symbols.len() / 4 * 4 }];
            let (decoded, mut bytes) = (rest.len(), Vec::new());
            while !rest.is_empty() {
                let end = rest
                    .iter()
                    .position(|&symbol| symbol == b'=')
                    .map_or(rest.len(), |padding| (padding / 4 * 4 + 4).min(rest.len()));
                ANY_PADDING
                    .decode_vec(&rest[..end], &mut bytes)
                    .map_err(|_| io::Error::other("a character does not belong there"))?;
                rest = &rest[end..];
            }
            self.symbols.drain(..decoded);
            self.bytes = io::Cursor::new(bytes);
        }
        self.bytes.read(out)
    }
}

pub(crate) fn encode(out: &mut Writer<'_>, tensor: Tensor<'_>) -> Result<()> {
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
        self.write_lines(self.pending.len() / BYTES_PER_LINE * BYTES_PER_LINE).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
