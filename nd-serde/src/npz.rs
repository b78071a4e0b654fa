//! NumPy's `.npz` files: a zip of [`npy`] files, stored or deflated.
//!
//! ```
//! use nd_serde::{ndarray::array, npz};
//!
//! let mut bytes = Vec::new();
//! npz::write(&mut bytes, [("mean", &array![0.5, 1.5]), ("std", &array![1.0, 2.0])])?;
//! assert_eq!(npz::read(bytes.as_slice())?.get("std"), Some(&array![1.0, 2.0].into()));
//! # Ok::<(), nd_serde::Error>(())
//! ```
//!
//! The functions here write stored entries, like `numpy.savez`; ND4J reads no others.

use nd_core::internal::SliceMut;
use nd_core::{Code, Result, Warning};
use nd_io::zip::{Archive, Entry, Packing, Timestamp, ZipWriter};
use nd_io::{Blob, Source, TensorInfo, Tensors, Writer};

use crate::internal::WORDS;
use crate::named::check_distinct;
use crate::npy::{self, header::Header};

crate::named::reading_verbs!("npz", open);
crate::named::writing_verbs!(|out, tensors| encode(out, tensors, Packing::Stored));

pub mod compressed {
    //! Writes deflated entries, like `numpy.savez_compressed`.

    crate::named::writing_verbs!(|out, tensors| super::encode(
        out,
        tensors,
        super::Packing::Deflated
    ));
}

const EXTENSION: &str = ".npy";

pub(crate) fn is_npz(archive: &Archive<'_>) -> bool {
    archive.entries().is_empty()
        || archive.entries().iter().any(|entry| entry.name().ends_with(EXTENSION))
}

pub(crate) struct Parser<'a> {
    entries: std::vec::IntoIter<Entry<'a>>,
    current: Option<npy::Parser<'a>>,
    /// Values of the current member that are still to be read.
    unread: usize,
}

pub(crate) fn open<'a>(blob: &Blob<'a>) -> Result<Parser<'a>> {
    let entries = Archive::open(blob)?.entries().to_vec();
    if entries.is_empty() && blob.cx().is_validating() {
        blob.cx().warn(Warning::new(Code::Empty, blob.place().clone(), "the zip has no entries"));
    }
    Ok(Parser { entries: entries.into_iter(), current: None, unread: 0 })
}

impl Source for Parser<'_> {
    fn next(&mut self) -> Result<Option<TensorInfo>> {
        for entry in self.entries.by_ref() {
            let mut reader = entry.reader()?;
            let left_out = |reader: &nd_io::Reader<'_>, why| {
                reader.cx().warn(Warning::new(Code::Lossy, entry.place().clone(), why))
            };
            let check_unused = |reader: &nd_io::Reader<'_>| {
                if reader.cx().is_validating() { entry.check() } else { Ok(()) }
            };
            let Some(name) = entry.name().strip_suffix(EXTENSION).filter(|_| entry.is_content())
            else {
                left_out(&reader, "left out, as it is no npy file");
                check_unused(&reader)?;
                continue;
            };
            let header = reader.field(Header::read)?;
            if header.descr.contains(['U', 'S']) {
                if name != WORDS {
                    left_out(&reader, "left out, as it holds strings");
                }
                check_unused(&reader)?;
                continue;
            }
            self.unread = header.layout.len();
            if self.unread == 0 {
                check_unused(&reader)?;
            }
            return self.current.insert(npy::Parser::after_header(reader, header, name)?).next();
        }
        Ok(None)
    }

    fn fill(&mut self, out: SliceMut<'_>) -> Result<()> {
        let Some(member) = &mut self.current else { return Ok(()) };
        self.unread = self.unread.saturating_sub(out.len());
        member.fill(out)?;
        // A member that is skipped is not inflated, so only one that was read is checked to its end.
        if self.unread == 0 { member.finish() } else { Ok(()) }
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}

pub(crate) fn encode(
    out: &mut Writer<'_>,
    tensors: &mut dyn Tensors,
    packing: Packing,
) -> Result<()> {
    out.zip(|zip| add_members(zip, tensors, packing))
}

pub(crate) fn words(blob: &Blob<'_>) -> Result<Option<Vec<String>>> {
    Archive::open(blob)?
        .find(&member_name(WORDS)?)
        .map_or(Ok(None), |entry| npy::strings::read(entry.reader()?))
}

pub(crate) fn encode_with_words(
    out: &mut Writer<'_>,
    tensors: &mut dyn Tensors,
    words: &[String],
    packing: Packing,
) -> Result<()> {
    let size = 4 * (words.len() * npy::strings::width(words)) as u64;
    out.zip(|zip| {
        zip.add(&member_name(WORDS)?, Timestamp::default(), packing, size, |out| {
            npy::strings::write(out, words)
        })?;
        add_members(zip, tensors, packing)
    })
}

fn add_members(zip: &mut ZipWriter<'_>, tensors: &mut dyn Tensors, packing: Packing) -> Result<()> {
    check_distinct(tensors.list(), Code::Argument)?;
    (0..tensors.list().len()).try_for_each(|index| {
        let tensor = tensors.open(index)?;
        let size = tensor.len() as u64 * tensor.dtype().size().max(4) as u64;
        zip.add(&member_name(tensor.name())?, Timestamp::default(), packing, size, |out| {
            npy::encode(out, tensor)
        })
    })
}

/// Names come from strangers' files, and people unzip npz files.
fn member_name(name: &str) -> Result<String> {
    if name.starts_with(['/', '\\'])
        || name.contains('\0')
        || name.split(['/', '\\']).any(|part| part == "..")
    {
        let message =
            format!("the name {name:?} would be a path out of the npz; safetensors can hold it");
        return Err(nd_core::Error::new(Code::Unsupported, message));
    }
    Ok(format!("{name}{EXTENSION}"))
}
