//! Zips and gzips, whole and damaged.

use std::io::Write;

use flate2::Compression;
use flate2::write::DeflateEncoder;
use nd_core::{Code, Limit, Limits, ReadOptions, Result, Setting, WriteOptions};
use nd_io::zip::{Archive, Packing, Salvage, Timestamp};
use nd_io::{Blob, Context};

fn zip(packing: Packing) -> Vec<u8> {
    let entries = |out: &mut nd_io::Writer<'_>| {
        out.zip(|zip| {
            for name in ["one", "two"] {
                zip.add(name, Timestamp::default(), packing, 0, |out| out.put(name.repeat(100)))?;
            }
            Ok(())
        })
    };
    let mut streamed = Vec::new();
    nd_io::write(&mut streamed, &WriteOptions::new(), entries).unwrap();
    assert_eq!(streamed, nd_io::to_bytes(&WriteOptions::new(), entries).unwrap());
    streamed
}

fn second_entry(bytes: &[u8], limits: Limits) -> Result<Vec<u8>> {
    let cx = Context::reading(&ReadOptions::new().with_limits(limits));
    let archive = Archive::open(&Blob::memory(bytes, &cx))?;
    archive.require("two", "the test")?.bytes()
}

fn replaced(bytes: &[u8], from: &[u8], to: &[u8]) -> Vec<u8> {
    let mut changed = bytes.to_vec();
    for start in (0..bytes.len()).filter(|&start| bytes[start..].starts_with(from)) {
        changed[start..start + to.len()].copy_from_slice(to);
    }
    changed
}

#[test]
fn entries_come_back() {
    for packing in [Packing::Stored, Packing::Deflated] {
        assert_eq!(
            second_entry(&zip(packing), Limits::default()).unwrap(),
            "two".repeat(100).as_bytes()
        );
    }
}

#[test]
fn each_kind_of_damage_has_its_code() {
    let stored = zip(Packing::Stored);
    let deflated = zip(Packing::Deflated);
    let code = |bytes: &[u8]| second_entry(bytes, Limits::default()).unwrap_err().code();
    assert_eq!(code(&replaced(&stored, b"otwotwo", b"oTwo")), Code::Checksum);
    assert_eq!(code(&stored[..stored.len() - 30]), Code::Truncated);
    assert_eq!(code(&replaced(&deflated, b"one", b"two")), Code::Structure);
    assert_eq!(code(&replaced(&deflated, b"two", b"six")), Code::MissingEntry);
    assert_eq!(code(b"no zip at all"), Code::UnknownFormat);
    for size in [299_u32, 301, 4_000_000_000] {
        assert_eq!(
            code(&replaced(&deflated, &300_u32.to_le_bytes(), &size.to_le_bytes())),
            Code::Structure,
            "{size}"
        );
    }
}

#[test]
fn a_cut_zip_points_to_salvage() {
    let stored = zip(Packing::Stored);
    let error = second_entry(&stored[..stored.len() - 30], Limits::default()).unwrap_err();
    assert_eq!(error.hints()[0].setting(), Setting::Salvage);
}

#[test]
fn limits_name_themselves() {
    for limit in [Limit::Entries, Limit::Expanded] {
        let error =
            second_entry(&zip(Packing::Deflated), Limits::default().with(limit, 1)).unwrap_err();
        assert_eq!(error.code(), Code::Limit, "{error}");
        assert_eq!(error.hints()[0].value(), Some(format!("{limit}=N").as_str()));
    }
}

/// How a writer lays out an entry (APPNOTE 4.3.9, 4.4.4 and 4.5.3).
#[derive(Clone, Copy, Debug)]
struct Form {
    packing: Packing,
    has_zip64_field: bool,
    /// Its signature, and the bytes of each size.
    descriptor: Option<(&'static [u8], usize)>,
}

impl Form {
    fn all() -> Vec<Self> {
        let mut descriptors = vec![None];
        for signature in [&b"PK\x07\x08"[..], b""] {
            descriptors.extend([Some((signature, 4)), Some((signature, 8))]);
        }

        let mut forms = Vec::new();
        for packing in [Packing::Stored, Packing::Deflated] {
            for has_zip64_field in [false, true] {
                for &descriptor in &descriptors {
                    forms.push(Self { packing, has_zip64_field, descriptor });
                }
            }
        }
        forms
    }

    fn entry(self, name: &str, contents: &[u8]) -> Vec<u8> {
        let (method, packed) = match self.packing {
            Packing::Stored => (0, contents.to_vec()),
            Packing::Deflated => {
                let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
                encoder.write_all(contents).unwrap();
                (8, encoder.finish().unwrap())
            }
        };
        let crc = crc32fast::hash(contents).to_le_bytes();
        let sizes = [packed.len(), contents.len()].map(|size| (size as u64).to_le_bytes());
        let has_descriptor = self.descriptor.is_some();
        let flags = if has_descriptor { 8 } else { 0 };
        let early_crc = if has_descriptor { [0; 4] } else { crc };
        let early_sizes = if has_descriptor { [[0; 8]; 2] } else { sizes };

        let mut entry =
            [b"PK\x03\x04\x2D\0", &[flags, 0, method, 0, 0, 0, 0x21, 0][..], &early_crc].concat();
        let mut extra = b"UT\x01\0\0".to_vec();
        if self.has_zip64_field {
            entry.extend([0xFF; 8]);
            extra.extend([b"\x01\0\x10\0", &early_sizes[1][..], &early_sizes[0]].concat());
        } else {
            entry.extend([&early_sizes[0][..4], &early_sizes[1][..4]].concat());
        }
        entry.extend([name.len() as u8, 0, extra.len() as u8, 0]);
        entry.extend([name.as_bytes(), &extra, &packed].concat());
        if let Some((signature, len)) = self.descriptor {
            entry.extend([signature, &crc, &sizes[0][..len], &sizes[1][..len]].concat());
        }
        entry
    }
}

fn salvaged(bytes: &[u8]) -> Vec<Vec<u8>> {
    let salvage = Salvage::of(&Blob::memory(bytes, &Context::default())).unwrap();
    salvage.archive.entries().iter().map(|entry| entry.bytes().unwrap()).collect()
}

#[test]
fn every_form_of_entry_is_salvaged_as_far_as_it_is_whole() {
    let contents = [b"text".repeat(9), Vec::new(), vec![0; 20], b"aPK\x07\x08PK\x03\x04b".to_vec()];
    for form in Form::all() {
        let mut bytes = Vec::new();
        let mut ends = Vec::new();
        for (index, entry) in contents.iter().enumerate() {
            bytes.extend(form.entry(&index.to_string(), entry));
            // Only the next signature tells an empty entry's bare descriptor from stored zeros.
            let is_all_zeros = entry.is_empty()
                && matches!((form.packing, form.descriptor), (Packing::Stored, Some((b"", _))));
            ends.push(bytes.len() + if is_all_zeros { 3 } else { 0 });
        }
        bytes.extend(b"PK\x01\x02");

        for len in 4..=bytes.len() {
            let recovered = salvaged(&bytes[..len]);
            let whole = ends.iter().filter(|&&end| end <= len).count();
            assert!(recovered.len() >= whole, "{form:?}, {len}");
            assert_eq!(recovered, contents[..recovered.len()], "{form:?}, {len}");
        }
    }
}

#[test]
fn a_long_entry_is_salvaged_and_a_damaged_one_is_not() {
    let long: Vec<_> = (0..70_000_u32).map(|index| index as u8).collect();
    for form in Form::all() {
        let mut bytes = [form.entry("damaged", b"some text"), form.entry("long", &long)].concat();
        bytes = replaced(&bytes, &crc32fast::hash(b"some text").to_le_bytes(), b"oops");
        assert!(salvaged(&bytes) == [long.clone()], "{form:?}");
    }
}

#[test]
fn what_follows_a_gzip_member_is_another_or_trailing_bytes() {
    let member =
        nd_io::to_bytes(&WriteOptions::new(), |out| out.gzip(|out| out.put("ab"))).unwrap();
    let read = |rest: &[u8]| -> Result<(usize, Vec<String>)> {
        let cx = Context::default();
        let contents = Blob::memory([&member, rest].concat(), &cx).gunzipped_reader()?.up_to(99)?;
        let warnings =
            cx.findings().warnings().iter().map(|warning| warning.message().to_owned()).collect();
        Ok((contents.len(), warnings))
    };

    assert_eq!(read(&member).unwrap(), (4, Vec::new()));
    assert_eq!(read(&[0; 9]).unwrap(), (2, Vec::new()));
    for (rest, count) in [("\n", "1 trailing byte"), ("\0<html></html>", "14 trailing bytes")] {
        let warning = format!("the gzip data ends here, but the file has {count}");
        assert_eq!(read(rest.as_bytes()).unwrap(), (2, vec![warning]));
    }
    for len in 1..member.len() {
        assert_eq!(read(&member[..len]).unwrap_err().code(), Code::Truncated);
    }
}
