//! Reading a zip from its start, for one that was cut off before its directory.

use std::io::{self, Read};

use byteorder::LE;
use flate2::bufread::DeflateDecoder;
use nd_core::{Code, Error, ErrorKind, Limit, Result};
use zip::{CompressionMethod, DateTime};

use super::entry::Listing;
use super::{Archive, Entry, Timestamp};
use crate::unpack::blame_data;
use crate::{Blob, Reader};

const LOCAL_HEADER: &[u8] = b"PK\x03\x04";
const CENTRAL_HEADER: &[u8] = b"PK\x01\x02";
const DESCRIPTOR: &[u8] = b"PK\x07\x08";

/// The flag of an entry whose sizes and checksum follow its data, as Java writes them.
const HAS_DESCRIPTOR: u16 = 1 << 3;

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
        let (mut entries, mut losses, mut is_open_ended) = (Vec::new(), Vec::new(), false);
        match Archive::open(blob) {
            Ok(archive) => entries = archive.entries().to_vec(),
            Err(error) if error.code() == Code::Truncated => {
                let outcome = walk(blob, &mut entries);
                is_open_ended = !matches!(outcome, Ok(true));
                losses.extend(only_damage(outcome.map(drop))?);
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

fn only_damage(outcome: Result<()>) -> Result<Option<Error>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::Malformed => Ok(Some(error)),
        other => other.map(|()| None),
    }
}

/// Says whether the start of the directory was reached.
fn walk<'a>(blob: &Blob<'a>, entries: &mut Vec<Entry<'a>>) -> Result<bool> {
    let mut reader = blob.reader();
    while reader.peek(4)? == LOCAL_HEADER {
        let count = entries.len() as u64 + 1;
        blob.cx().limits().check(Limit::Entries, count, "the number of entries")?;
        let (mut listing, mut packed_len, flags) = local_header(&mut reader)?;
        let (start, place) = (reader.offset(), blob.place().in_entry(&listing.name));
        let lost = |error: Error| Error::new(error.code(), error.message()).at(&place);
        if listing.method == CompressionMethod::Deflated {
            let crc;
            (crc, listing.size) = inflate(&mut reader).map_err(lost)?;
            packed_len = reader.offset() - start;
            if flags & HAS_DESCRIPTOR != 0 {
                // Deflate marks its own end, so an entry is whole even if its checksum is cut off.
                listing.crc = descriptor(&mut reader, listing.size.max(packed_len))?.unwrap_or(crc);
            }
        } else {
            reader.skip(packed_len, "the entry").map_err(lost)?;
        }
        entries.push(Entry::new(listing, blob.section(start, packed_len)));
    }
    Ok(reader.peek(4)? == CENTRAL_HEADER)
}

/// Also returns the packed size and the flags.
fn local_header(reader: &mut Reader<'_>) -> Result<(Listing, u64, u16)> {
    const WHAT: &str = "the header of an entry";
    reader.skip(6, WHAT)?;
    let mut half_words = [0; 4];
    for word in &mut half_words {
        *word = reader.u16::<LE>(WHAT)?;
    }
    let [flags, method, time, date] = half_words;
    let [crc, packed_len, size] = [(); 3].map(|()| reader.u32::<LE>(WHAT));
    let (name_len, extra_len) = (reader.u16::<LE>(WHAT)?, reader.u16::<LE>(WHAT)?);
    let name = String::from_utf8_lossy(&reader.bytes(name_len.into(), WHAT)?).into_owned();
    reader.skip(extra_len.into(), WHAT)?;
    let listing = Listing {
        name,
        size: size?.into(),
        crc: crc?,
        method: if method == 8 { CompressionMethod::Deflated } else { CompressionMethod::Stored },
        is_encrypted: flags & 1 != 0,
        modified: DateTime::try_from_msdos(date, time).map(Timestamp).unwrap_or_default(),
    };
    Ok((listing, packed_len?.into(), flags))
}

/// Passes over one deflate stream, and returns the checksum and the size of what it holds.
fn inflate(reader: &mut Reader<'_>) -> Result<(u32, u64)> {
    let (limits, cx) = (*reader.cx().limits(), reader.cx().clone());
    let mut contents = flate2::CrcReader::new(DeflateDecoder::new(reader));
    let mut bounded = contents.by_ref().take(limits.get(Limit::Expanded).saturating_add(1));
    let size =
        io::copy(&mut bounded, &mut io::sink()).map_err(|error| blame_data(error, "deflate"))?;
    limits.check(Limit::Expanded, size, "the size of the entry")?;
    cx.check_ratio(size)?;
    Ok((contents.crc().sum(), size))
}

/// The checksum after an entry's data, unless the file ends first.
fn descriptor(reader: &mut Reader<'_>, size: u64) -> Result<Option<u32>> {
    let sizes_len = if size >= u32::MAX.into() { 16 } else { 8 };
    let signature_len = if DESCRIPTOR.starts_with(reader.peek(4)?) { 4 } else { 0 };
    let bytes = reader.up_to(signature_len as u64 + 4 + sizes_len)?;
    Ok(bytes.get(signature_len..).and_then(<[u8]>::first_chunk).map(|&crc| u32::from_le_bytes(crc)))
}
