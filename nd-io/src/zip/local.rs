//! The records around an entry's data: the local header and the data descriptor.
//!
//! The numbers in the comments are sections of PKWARE's APPNOTE.

use byteorder::LE;
use nd_core::{Code, Error, Result};
use zip::{CompressionMethod, DateTime};

use super::entry::{Listing, Timestamp};
use crate::Reader;

const WHAT: &str = "the header of an entry";

// The general purpose flags (4.4.4).
const IS_ENCRYPTED: u16 = 1;
const HAS_DESCRIPTOR: u16 = 1 << 3;

const ZIP64_FIELD: u16 = 1;
/// Stands for a size that is in the Zip64 field.
const SEE_ZIP64: u64 = u32::MAX as u64;

const DESCRIPTOR_SIGNATURE: &[u8] = b"PK\x07\x08";
/// How whatever follows an entry starts.
const NEXT_RECORD: &[u8] = b"PK";

#[derive(Clone, Copy, Debug)]
pub(super) struct Sizes {
    pub packed: u64,
    pub unpacked: u64,
}

/// What stands before an entry's data (4.3.7).
pub(super) struct LocalHeader {
    pub listing: Listing,
    pub packed_len: u64,
    /// Whether the sizes and the checksum follow the data instead, as Java writes them.
    pub has_descriptor: bool,
}

impl LocalHeader {
    pub fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let _signature_and_version = reader.array::<6>(WHAT)?;
        let flags = reader.u16::<LE>(WHAT)?;
        let method = reader.u16::<LE>(WHAT)?;
        let time = reader.u16::<LE>(WHAT)?;
        let date = reader.u16::<LE>(WHAT)?;
        let crc = reader.u32::<LE>(WHAT)?;
        let packed = reader.u32::<LE>(WHAT)?.into();
        let unpacked = reader.u32::<LE>(WHAT)?.into();
        let name_len = reader.u16::<LE>(WHAT)?;
        let extra_len = reader.u16::<LE>(WHAT)?;
        let name = String::from_utf8_lossy(&reader.bytes(name_len.into(), WHAT)?).into_owned();
        let extra = reader.bytes(extra_len.into(), WHAT)?;

        let refuse = |message: &str| {
            Err(Error::new(Code::Unsupported, message).at(&reader.origin().in_entry(&name)))
        };
        let method = match method {
            _ if flags & IS_ENCRYPTED != 0 => return refuse("the entry is encrypted"),
            0 => CompressionMethod::Stored,
            8 => CompressionMethod::Deflated,
            _ => {
                return refuse(&format!(
                    "the entry is compressed by method {method}; like DL4J, we read only deflate"
                ));
            }
        };

        let sizes = Sizes { packed, unpacked }.widened(zip64_field(&extra).unwrap_or_default());
        let modified = DateTime::try_from_msdos(date, time).map(Timestamp).unwrap_or_default();
        Ok(Self {
            listing: Listing {
                name,
                size: sizes.unpacked,
                crc,
                method,
                is_encrypted: false,
                modified,
            },
            packed_len: sizes.packed,
            has_descriptor: flags & HAS_DESCRIPTOR != 0,
        })
    }
}

fn zip64_field(mut extra: &[u8]) -> Option<&[u8]> {
    loop {
        let (id, rest) = extra.split_first_chunk()?;
        let (len, rest) = rest.split_first_chunk()?;
        let (field, rest) = rest.split_at_checked(u16::from_le_bytes(*len).into())?;
        if u16::from_le_bytes(*id) == ZIP64_FIELD {
            return Some(field);
        }
        extra = rest;
    }
}

impl Sizes {
    /// A local header's Zip64 field has both sizes (4.5.3), but some writers give only the one needed.
    fn widened(self, zip64_field: &[u8]) -> Self {
        let (unpacked, packed) = match zip64_field.as_chunks().0 {
            [unpacked, packed, ..] => (unpacked, packed),
            [only] => (only, only),
            [] => return self,
        };
        let widen = |size, wide: &[u8; 8]| {
            if size == SEE_ZIP64 { u64::from_le_bytes(*wide) } else { size }
        };
        Self { packed: widen(self.packed, packed), unpacked: widen(self.unpacked, unpacked) }
    }
}

/// What may follow an entry's data (4.3.9).
///
/// Its signature is optional. Its sizes have 8 bytes each if the header has a Zip64 field, but Java
/// widens them without one. So the form is told by which one holds the sizes of the data.
pub(super) struct Descriptor {
    /// `None` if the file ends first.
    pub crc: Option<u32>,
    pub len: u64,
}

#[derive(Clone, Copy)]
struct Form {
    is_signed: bool,
    size_len: usize,
}

/// The wide ones come first: cut short, they look like the narrow ones with an empty entry.
const FORMS: [Form; 4] = [
    Form { is_signed: true, size_len: 8 },
    Form { is_signed: true, size_len: 4 },
    Form { is_signed: false, size_len: 8 },
    Form { is_signed: false, size_len: 4 },
];

impl Descriptor {
    /// How many bytes it takes to tell the form.
    pub const LOOKAHEAD: usize = 24 + DESCRIPTOR_SIGNATURE.len();

    /// The descriptor of data of these sizes, if `bytes` start with one. They may end within it.
    pub fn recognize(bytes: &[u8], sizes: Sizes) -> Option<Self> {
        let form = FORMS.into_iter().find(|form| form.fits(bytes, sizes))?;
        Some(form.read(bytes))
    }

    /// The descriptor that `bytes` must start with, even if it is damaged.
    pub fn after_deflate(bytes: &[u8], sizes: Sizes) -> Self {
        Self::recognize(bytes, sizes).unwrap_or_else(|| {
            Form { is_signed: agree(bytes, DESCRIPTOR_SIGNATURE), size_len: 4 }.read(bytes)
        })
    }
}

impl Form {
    fn crc_start(self) -> usize {
        if self.is_signed { DESCRIPTOR_SIGNATURE.len() } else { 0 }
    }

    fn len(self) -> usize {
        self.crc_start() + 4 + 2 * self.size_len
    }

    fn fits(self, bytes: &[u8], sizes: Sizes) -> bool {
        let holds_at = |offset: usize, expected: &[u8]| {
            agree(bytes.get(offset..).unwrap_or_default(), expected)
        };

        let sizes_start = self.crc_start() + 4;
        self.stands_out(bytes, sizes)
            && holds_at(sizes_start, &sizes.packed.to_le_bytes()[..self.size_len])
            && holds_at(sizes_start + self.size_len, &sizes.unpacked.to_le_bytes()[..self.size_len])
            && holds_at(self.len(), NEXT_RECORD)
    }

    /// Without a signature, only whole sizes tell a descriptor from data. That of an empty entry is
    /// all zeros, so it also takes the record after it.
    fn stands_out(self, bytes: &[u8], sizes: Sizes) -> bool {
        if self.is_signed {
            return bytes.starts_with(DESCRIPTOR_SIGNATURE);
        }
        let Some(rest) = bytes.get(self.len()..) else { return false };
        sizes.packed > 0 || !agree(rest, DESCRIPTOR_SIGNATURE)
    }

    fn read(self, bytes: &[u8]) -> Descriptor {
        let crc = bytes.get(self.crc_start()..).and_then(<[u8]>::first_chunk);
        Descriptor { crc: crc.copied().map(u32::from_le_bytes), len: self.len() as u64 }
    }
}

/// Whether both are the same as far as the shorter goes.
fn agree(bytes: &[u8], expected: &[u8]) -> bool {
    bytes.iter().zip(expected).all(|(byte, expected)| byte == expected)
}
