//! Reading a zip from its start, for one that was cut off before its directory.

use std::io::{self, Read};

use flate2::bufread::DeflateDecoder;
use nd_core::{Code, Error, ErrorKind, Limit, Result};
use zip::CompressionMethod;

use super::local::{Descriptor, LocalHeader, Sizes};
use super::{Archive, Entry};
use crate::unpack::blame_data;
use crate::writer::BUFFER_SIZE;
use crate::{Blob, Reader};

const LOCAL_HEADER: &[u8] = b"PK\x03\x04";
const CENTRAL_HEADER: &[u8] = b"PK\x01\x02";

/// What is left of a damaged zip.
#[derive(Debug)]
pub struct Salvage<'a> {
    /// The entries that are whole.
    pub archive: Archive<'a>,
    /// Why each of the others is lost.
    pub losses: Vec<Error>,
    /// Whether further entries may have been meant to follow.
    pub is_open_ended: bool,
}

impl<'a> Salvage<'a> {
    /// Goes by the directory if there is one, and otherwise by the headers before the entries.
    pub fn of(blob: &Blob<'a>) -> Result<Self> {
        let mut entries = Vec::new();
        let mut losses = Vec::new();
        let mut is_open_ended = false;
        match Archive::open(blob) {
            Ok(archive) => entries = archive.entries().to_vec(),
            Err(error) if error.code() == Code::Truncated => {
                let outcome = walk(blob, &mut entries);
                is_open_ended = !matches!(outcome, Ok(true));
                if let Some(damage) = only_damage(outcome)? {
                    losses.push(damage);
                }
            }
            Err(error) => return Err(error),
        }

        let mut whole = Vec::new();
        for entry in entries {
            match only_damage(entry.check())? {
                Some(damage) => losses.push(damage),
                None => whole.push(entry),
            }
        }
        let archive = Archive::of_entries(whole, blob.place(), blob.cx())?;
        Ok(Self { archive, losses, is_open_ended })
    }
}

/// The error if it is about damage; any other failure stays one.
fn only_damage<T>(outcome: Result<T>) -> Result<Option<Error>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::Malformed => Ok(Some(error)),
        Err(error) => Err(error),
        Ok(_) => Ok(None),
    }
}

/// Says whether the start of the directory was reached.
fn walk<'a>(blob: &Blob<'a>, entries: &mut Vec<Entry<'a>>) -> Result<bool> {
    let mut reader = blob.reader();
    while reader.peek(4)? == LOCAL_HEADER {
        let count = entries.len() as u64 + 1;
        blob.cx().limits().check(Limit::Entries, count, "the number of entries")?;

        let mut header = LocalHeader::read(&mut reader)?;
        let start = reader.offset();
        let place = blob.place().in_entry(&header.listing.name);
        pass_data(&mut reader, &mut header).map_err(|error| error.at(&place))?;
        entries.push(Entry::new(header.listing, blob.section(start, header.packed_len)));
    }
    Ok(reader.peek(4)? == CENTRAL_HEADER)
}

/// Passes over an entry's data and any descriptor, and adds to the header what it did not know.
fn pass_data(reader: &mut Reader<'_>, header: &mut LocalHeader) -> Result<()> {
    if !header.has_descriptor {
        return reader.skip(header.packed_len, "the entry");
    }

    let (sizes, crc) = if header.listing.method == CompressionMethod::Deflated {
        pass_deflated(reader)?
    } else {
        pass_stored(reader)?
    };
    header.packed_len = sizes.packed;
    header.listing.size = sizes.unpacked;
    header.listing.crc = crc;
    Ok(())
}

/// Returns the sizes and the checksum that the contents should have.
fn pass_deflated(reader: &mut Reader<'_>) -> Result<(Sizes, u32)> {
    let start = reader.offset();
    let cx = reader.cx().clone();
    let mut contents = flate2::CrcReader::new(DeflateDecoder::new(&mut *reader));
    let mut bounded = contents.by_ref().take(cx.limits().get(Limit::Expanded).saturating_add(1));
    let unpacked =
        io::copy(&mut bounded, &mut io::sink()).map_err(|error| blame_data(error, "deflate"))?;
    cx.limits().check(Limit::Expanded, unpacked, "the size of the entry")?;
    cx.check_ratio(unpacked)?;
    let computed_crc = contents.crc().sum();

    let sizes = Sizes { packed: reader.offset() - start, unpacked };
    let descriptor = Descriptor::after_deflate(reader.peek(Descriptor::LOOKAHEAD)?, sizes);
    reader.up_to(descriptor.len)?;
    // Deflate marks its own end, so an entry is whole even if its checksum is cut off.
    Ok((sizes, descriptor.crc.unwrap_or(computed_crc)))
}

/// Stored data marks no end, so this looks for a descriptor that counts the bytes before it.
fn pass_stored(reader: &mut Reader<'_>) -> Result<(Sizes, u32)> {
    let start = reader.offset();
    loop {
        let passed = reader.offset() - start;
        let window = reader.peek(BUFFER_SIZE + Descriptor::LOOKAHEAD)?;
        if window.is_empty() {
            let message = "the file ends before the descriptor that gives the entry's size";
            return Err(Error::new(Code::Truncated, message));
        }

        let positions = window.len().min(BUFFER_SIZE);
        let end = (0..positions).find_map(|position| {
            let len = passed + position as u64;
            let sizes = Sizes { packed: len, unpacked: len };
            Some((sizes, Descriptor::recognize(&window[position..], sizes)?))
        });
        if let Some((sizes, Descriptor { crc: Some(crc), len })) = end {
            reader.up_to(sizes.packed - passed + len)?;
            return Ok((sizes, crc));
        }
        reader.skip(positions as u64, "the entry")?;
    }
}
