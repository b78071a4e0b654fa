//! One entry of a zip, whose size and checksum are verified as it is read.

use std::io::{self, Read};

use nd_core::{Code, Error, Limit, Place, Result};
use zip::read::ZipFile;
use zip::{CompressionMethod, DateTime};

use super::explain;
use crate::deflate::Inflater;
use crate::{Blob, Reader};

/// No deflate stream expands by more.
const MAX_DEFLATE_RATIO: u64 = 1032;

/// One file inside a zip. It does not borrow the [`Archive`](super::Archive).
#[derive(Clone, Debug)]
pub struct Entry<'a> {
    listing: Listing,
    /// Whether there is a checksum, which a plain file that stands in for an entry lacks.
    has_crc: bool,
    packed: Blob<'a>,
}

/// What a zip says of an entry.
#[derive(Clone, Debug)]
pub(super) struct Listing {
    pub name: String,
    pub size: u64,
    pub crc: u32,
    pub method: CompressionMethod,
    pub is_encrypted: bool,
    pub modified: Timestamp,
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
    pub(super) fn new(listing: Listing, packed: Blob<'a>) -> Self {
        let place = packed.place().in_entry(&listing.name);
        Self { listing, has_crc: true, packed: packed.named(place) }
    }

    pub(super) fn listed(file: &ZipFile<'_, impl Read>, zip: &Blob<'a>) -> Result<Self> {
        let listing = Listing {
            name: file.name().map_err(explain)?.into_owned(),
            size: file.size(),
            crc: file.crc32(),
            method: file.compression(),
            is_encrypted: file.encrypted(),
            modified: file.last_modified().map(Timestamp).unwrap_or_default(),
        };
        let start = file.data_start().unwrap_or(u64::MAX);
        Ok(Self::new(listing, zip.section(start, file.compressed_size())))
    }

    /// A file of an unzipped folder, as the entry that it was.
    pub fn of_file(name: &str, file: Blob<'a>) -> Self {
        let listing = Listing {
            name: name.to_owned(),
            size: file.len(),
            crc: 0,
            method: CompressionMethod::Stored,
            is_encrypted: false,
            modified: Timestamp::default(),
        };
        Self { listing, has_crc: false, packed: file }
    }

    /// The same contents under another name. Errors still give the old one.
    #[must_use]
    pub fn renamed(&self, name: &str) -> Self {
        Self { listing: Listing { name: name.to_owned(), ..self.listing.clone() }, ..self.clone() }
    }

    /// Whether this is a file of someone's own, and not a folder or what the Finder adds.
    pub fn is_content(&self) -> bool {
        let name = self.name();
        !name.ends_with(['/', '\\'])
            && !name.starts_with("__MACOSX/")
            && !name.ends_with(".DS_Store")
    }

    /// The name, which is text from a stranger and never a path.
    pub fn name(&self) -> &str {
        &self.listing.name
    }

    /// The unpacked size that the directory claims.
    pub fn size(&self) -> u64 {
        self.listing.size
    }

    /// The size, as far as the packed bytes can hold it.
    pub(super) fn plausible_size(&self) -> u64 {
        self.size().min(self.packed.len().saturating_mul(MAX_DEFLATE_RATIO))
    }

    /// When the entry was written, by its writer's clock.
    pub fn modified(&self) -> Timestamp {
        self.listing.modified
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
        self.reader()?.pass(u64::MAX, |_| Ok(()))?;
        Ok(())
    }

    fn open(&self) -> Result<Reader<'a>> {
        self.check_listing()?;

        let packed = self.packed.reader();
        let size = Some(self.size());
        if self.listing.method == CompressionMethod::Stored {
            return Ok(packed.decode("stored", size, |stored| Verified::new(stored, self)));
        }
        let inflate = |deflated| Verified::new(Inflater::new(deflated), self);
        Ok(packed.decode("deflate", size, inflate))
    }

    /// Refuses an entry that we cannot unpack, or whose size cannot be true or is over the limit.
    fn check_listing(&self) -> Result<()> {
        if self.listing.is_encrypted {
            return Err(Error::new(Code::Unsupported, "the entry is encrypted"));
        }
        let ratio = match self.listing.method {
            CompressionMethod::Stored => 1,
            CompressionMethod::Deflated => MAX_DEFLATE_RATIO,
            method => {
                let message =
                    format!("the entry is compressed by {method}; like DL4J, we read only deflate");
                return Err(Error::new(Code::Unsupported, message));
            }
        };

        let size = self.size();
        let packed_len = self.packed.len();
        if size > packed_len.saturating_mul(ratio) {
            let message =
                format!("the entry claims {size} bytes, which its {packed_len} cannot hold");
            return Err(Error::new(Code::Structure, message));
        }
        self.packed.cx().limits().check(Limit::Expanded, size, "the size of the entry")
    }
}

/// Holds an entry's contents to the size and the checksum in the directory.
struct Verified<R> {
    contents: R,
    bytes_left: u64,
    crc: crc32fast::Hasher,
    expected_crc: Option<u32>,
}

impl<R: Read> Verified<R> {
    fn new(contents: R, entry: &Entry<'_>) -> Self {
        Self {
            contents,
            bytes_left: entry.listing.size,
            crc: crc32fast::Hasher::new(),
            expected_crc: entry.has_crc.then_some(entry.listing.crc),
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
        let computed = self.crc.clone().finalize();
        if self.bytes_left == 0
            && let Some(expected) = self.expected_crc
            && expected != computed
        {
            let message = format!(
                "the entry is damaged: its CRC is {computed:08x}, but should be {expected:08x}"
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
