use std::io::{self, Read};

use flate2::bufread::DeflateDecoder;
use nd_core::{Code, Error, Limit, Place, Result};
use zip::read::ZipFile;
use zip::{CompressionMethod, DateTime};

use super::explain;
use crate::{Blob, Reader};

/// No deflate stream expands by more.
const MAX_DEFLATE_RATIO: u64 = 1032;

/// One file inside a zip. It does not borrow the [`Archive`](super::Archive).
#[derive(Clone, Debug)]
pub struct Entry<'a> {
    pub(super) index: usize,
    name: String,
    size: u64,
    crc: u32,
    method: CompressionMethod,
    is_encrypted: bool,
    modified: Timestamp,
    packed: Blob<'a>,
}

/// The time on an entry. The default, 1980-01-01, stands for none and keeps output reproducible.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timestamp(pub(super) DateTime);

impl Default for Timestamp {
    fn default() -> Self {
        Self(DateTime::DEFAULT)
    }
}

impl Timestamp {
    /// The year and the month.
    pub fn month(self) -> (u16, u8) {
        (self.0.year(), self.0.month())
    }
}

impl<'a> Entry<'a> {
    pub(super) fn new(index: usize, file: &ZipFile<'_, impl Read>, zip: &Blob<'a>) -> Result<Self> {
        let name = file.name().map_err(explain)?.into_owned();
        let start = file.data_start().unwrap_or(u64::MAX);
        Ok(Self {
            index,
            size: file.size(),
            crc: file.crc32(),
            method: file.compression(),
            is_encrypted: file.encrypted(),
            modified: file.last_modified().map(Timestamp).unwrap_or_default(),
            packed: zip.section(start, file.compressed_size()).named(zip.place().in_entry(&name)),
            name,
        })
    }

    /// The name, which is text from a stranger and never a path.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The unpacked size that the directory claims.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// When the entry was written, by its writer's clock.
    pub fn modified(&self) -> Timestamp {
        self.modified
    }

    /// The file and this entry.
    pub fn place(&self) -> &Place {
        self.packed.place()
    }

    /// A reader of the contents. The size and the checksum are verified with the last byte.
    pub fn reader(&self) -> Result<Reader<'a>> {
        self.open().map_err(|error| error.at(self.place()))
    }

    /// The whole contents.
    pub fn bytes(&self) -> Result<Vec<u8>> {
        self.reader()?.up_to(u64::MAX)
    }

    /// Verifies the size and the checksum.
    pub fn check(&self) -> Result<()> {
        self.reader()?.pass(u64::MAX, |_| Ok(())).map(drop)
    }

    fn open(&self) -> Result<Reader<'a>> {
        let ratio = match self.method {
            _ if self.is_encrypted => {
                return Err(Error::new(Code::Unsupported, "the entry is encrypted"));
            }
            CompressionMethod::Stored => 1,
            CompressionMethod::Deflated => MAX_DEFLATE_RATIO,
            other => {
                let message =
                    format!("the entry is compressed by {other}; like DL4J, we read only deflate");
                return Err(Error::new(Code::Unsupported, message));
            }
        };
        if self.size > self.packed.len().saturating_mul(ratio) {
            let message = format!(
                "the entry claims {} bytes, which its {} cannot hold",
                self.size,
                self.packed.len()
            );
            return Err(Error::new(Code::Structure, message));
        }
        self.packed.cx().limits().check(Limit::Expanded, self.size, "the size of the entry")?;
        let (packed, size) = (self.packed.reader(), Some(self.size));
        Ok(if self.method == CompressionMethod::Stored {
            packed.decode("stored", size, |packed| Verified::new(packed, self))
        } else {
            packed
                .decode("deflate", size, |packed| Verified::new(DeflateDecoder::new(packed), self))
        })
    }
}

/// Holds an entry's contents to the size and the checksum in the directory.
struct Verified<R> {
    contents: R,
    bytes_left: u64,
    crc: crc32fast::Hasher,
    expected_crc: u32,
}

impl<R: Read> Verified<R> {
    fn new(contents: R, entry: &Entry<'_>) -> Self {
        Self {
            contents,
            bytes_left: entry.size,
            crc: crc32fast::Hasher::new(),
            expected_crc: entry.crc,
        }
    }

    fn verify(&mut self, bytes: &[u8]) -> Result<()> {
        let wrong_size = |how| {
            Error::new(Code::Structure, format!("the entry is {how} than the zip's directory says"))
        };
        if bytes.is_empty() && self.bytes_left > 0 {
            return Err(wrong_size("shorter"));
        }
        self.bytes_left =
            self.bytes_left.checked_sub(bytes.len() as u64).ok_or_else(|| wrong_size("longer"))?;
        self.crc.update(bytes);
        let (found, expected) = (self.crc.clone().finalize(), self.expected_crc);
        if self.bytes_left == 0 && found != expected {
            let message = format!(
                "the entry is damaged: its CRC is {found:08x}, but should be {expected:08x}"
            );
            return Err(Error::new(Code::Checksum, message));
        }
        Ok(())
    }
}

impl<R: Read> Read for Verified<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if out.is_empty() {
            return Ok(0);
        }
        let read = self.contents.read(out)?;
        self.verify(&out[..read])?;
        Ok(read)
    }
}
