//! The members of an npz: tensors, the words of word vectors, and whatever else the zip holds.

#![expect(clippy::missing_errors_doc, reason = "each function fails where the zip does")]

use nd_core::internal::SliceMut;
use nd_core::{Code, Error, Result, Warning};
use nd_io::zip::{Archive, Entry, Packing, Timestamp, ZipWriter};
use nd_io::{Blob, Context, Reader, Source, TensorInfo, Tensors, Writer};

use crate::codec::Open;
use crate::named::{WORDS, check_distinct};
use crate::npy::{self, header::Header};

/// Starts the parser of an npz.
pub const OPEN: Open = |blob| Ok(Box::new(open(blob)?));

const EXTENSION: &str = ".npy";

/// Whether a zip is empty or holds an npy file.
pub fn is_npz(archive: &Archive<'_>) -> bool {
    archive.entries().is_empty()
        || archive.entries().iter().any(|entry| entry.name().ends_with(EXTENSION))
}

struct Parser<'a> {
    entries: std::vec::IntoIter<Entry<'a>>,
    current: Option<npy::Parser<'a>>,
    /// Values of the current member that are still to be read.
    unread: usize,
    cx: Context,
}

fn open<'a>(blob: &Blob<'a>) -> Result<Parser<'a>> {
    let entries = Archive::open(blob)?.entries().to_vec();
    if entries.is_empty() && blob.cx().is_validating() {
        blob.cx().findings().warn(Warning::new(
            Code::Empty,
            blob.place().clone(),
            "the zip has no entries",
        ));
    }
    Ok(Parser { entries: entries.into_iter(), current: None, unread: 0, cx: blob.cx().clone() })
}

/// What an entry of the zip is.
enum Member<'a> {
    Tensor {
        name: String,
        header: Header,
        reader: Box<Reader<'a>>,
    },
    Words,
    /// With the reason why it is no tensor.
    Other(Error),
}

impl<'a> Member<'a> {
    fn of(entry: &Entry<'a>) -> Result<Self> {
        let Some(name) = entry.name().strip_suffix(EXTENSION).filter(|_| entry.is_content()) else {
            return Ok(Self::Other(Error::new(Code::Lossy, "it is no npy file")));
        };
        let mut reader = entry.reader()?;
        let header = reader.field(Header::read)?;

        if name == WORDS && npy::strings::is_vector(&header) {
            return Ok(Self::Words);
        }
        Ok(match header.numeric_type() {
            Err(_) if header.descr.contains(['U', 'S']) => {
                Self::Other(Error::new(Code::Lossy, "it holds strings"))
            }
            Err(error) if error.code() == Code::Unsupported => Self::Other(error),
            _ => Self::Tensor { name: name.to_owned(), header, reader: Box::new(reader) },
        })
    }
}

impl Source for Parser<'_> {
    fn next(&mut self) -> Result<Option<TensorInfo>> {
        for entry in self.entries.by_ref() {
            match Member::of(&entry)? {
                Member::Tensor { name, header, reader } => {
                    self.unread = header.layout.len();
                    if self.unread == 0 && self.cx.is_validating() {
                        entry.check()?;
                    }
                    let parser = npy::Parser::after_header(*reader, header, &name)?;
                    return self.current.insert(parser).next();
                }
                Member::Words => {}
                // What cannot be read, such as a pickle, cannot be vouched for.
                Member::Other(reason)
                    if reason.code() == Code::Unsupported && self.cx.is_validating() =>
                {
                    return Err(reason.at(entry.place()));
                }
                Member::Other(reason) => {
                    let message = format!("left out of the tensors, as {}", reason.message());
                    self.cx.findings().warn(Warning::new(
                        Code::Lossy,
                        entry.place().clone(),
                        message,
                    ));
                }
            }
            if self.cx.is_validating() {
                entry.check()?;
            }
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

/// Writes each tensor as a member.
pub fn encode(out: &mut Writer<'_>, tensors: &mut dyn Tensors, packing: Packing) -> Result<()> {
    out.zip(|zip| add_members(zip, tensors, packing))
}

/// The words beside word vectors, if the npz has them.
pub fn words(blob: &Blob<'_>) -> Result<Option<Vec<String>>> {
    match Archive::open(blob)?.find(&member_name(WORDS)?) {
        Some(entry) => npy::strings::read(entry.reader()?),
        None => Ok(None),
    }
}

/// The files in the zip that are neither tensors nor the words.
pub fn other_members<'a>(blob: &Blob<'a>) -> Result<Vec<Entry<'a>>> {
    let mut members = Vec::new();
    for entry in Archive::open(blob)?.entries().iter().filter(|entry| entry.is_content()) {
        if let Member::Other(_) = Member::of(entry)? {
            members.push(entry.clone());
        }
    }
    Ok(members)
}

/// Like [`encode`], with the words of word vectors as the first member.
pub fn encode_with_words(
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
    for index in 0..tensors.list().len() {
        let tensor = tensors.open(index)?;
        let size = tensor.len() as u64 * tensor.dtype().size().max(4) as u64;
        let name = member_name(tensor.name())?;
        zip.add(&name, Timestamp::default(), packing, size, |out| npy::encode(out, tensor))?;
    }
    Ok(())
}

/// Names come from strangers' files, and people unzip npz files.
fn member_name(name: &str) -> Result<String> {
    if name.starts_with(['/', '\\'])
        || name.contains('\0')
        || name.split(['/', '\\']).any(|part| part == "..")
    {
        let message =
            format!("the name {name:?} would be a path out of the npz; safetensors can hold it");
        return Err(Error::new(Code::Unsupported, message));
    }
    Ok(format!("{name}{EXTENSION}"))
}
