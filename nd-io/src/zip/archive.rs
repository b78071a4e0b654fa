use std::io::BufReader;
use std::sync::{Mutex, MutexGuard, PoisonError};

use nd_core::internal::list;
use nd_core::{Code, Error, Limit, Place, Result};
use zip::ZipArchive;
use zip::result::ZipError;

use super::{Entry, explain, has_magic};
use crate::blob::Cursor;
use crate::{Blob, Context};

type Directory<'a> = ZipArchive<BufReader<Cursor<'a>>>;

/// An open zip. Its entries can be read in any order, and on several threads at once.
#[derive(Debug)]
pub struct Archive<'a> {
    blob: Blob<'a>,
    entries: Vec<Entry<'a>>,
    directory: Mutex<Directory<'a>>,
}

impl<'a> Archive<'a> {
    /// Reads the directory, and inflates nothing.
    pub fn open(blob: &Blob<'a>) -> Result<Self> {
        Self::read_directory(blob).map_err(|error| error.at(blob.place()))
    }

    fn read_directory(blob: &Blob<'a>) -> Result<Self> {
        let mut directory = match ZipArchive::new(BufReader::new(blob.cursor())) {
            Ok(directory) => directory,
            Err(ZipError::InvalidArchive(cause)) => return Err(without_directory(blob, &cause)?),
            Err(other) => return Err(explain(other)),
        };
        blob.cx().limits().check(
            Limit::Entries,
            directory.len() as u64,
            "the number of entries",
        )?;
        if directory.has_duplicate_names() {
            let message =
                "two entries have the same name, so readers would disagree on what the zip holds";
            return Err(Error::new(Code::Structure, message));
        }
        // Entries that share bytes would let a small file expand without bound.
        if directory.has_overlapping_files().map_err(explain)? {
            return Err(Error::new(Code::Structure, "the zip is damaged: its entries overlap"));
        }
        let entries = (0..directory.len())
            .map(|index| Entry::new(index, &directory.by_index_raw(index).map_err(explain)?, blob))
            .collect::<Result<_>>()?;
        Ok(Self { blob: blob.clone(), entries, directory: Mutex::new(directory) })
    }

    /// The entries, in the directory's order.
    pub fn entries(&self) -> &[Entry<'a>] {
        &self.entries
    }

    /// The entry of exactly this name.
    pub fn find(&self, name: &str) -> Option<&Entry<'a>> {
        self.entries.iter().find(|entry| entry.name() == name)
    }

    /// The entry of this name, without which the zip is not `what` it should be.
    pub fn require(&self, name: &str, what: &str) -> Result<&Entry<'a>> {
        const SHOWN: usize = 8;
        self.find(name).ok_or_else(|| {
            let names = self.entries.iter().take(SHOWN).map(Entry::name);
            let held = list(names.chain((self.entries.len() > SHOWN).then_some("...")));
            let held = if held.is_empty() { "nothing" } else { &held };
            Error::new(
                Code::MissingEntry,
                format!("{what} needs the entry {name}, but this zip holds {held}"),
            )
            .at(self.place())
        })
    }

    /// The file that errors name.
    pub fn place(&self) -> &Place {
        self.blob.place()
    }

    /// The operation that the zip is read for.
    pub fn cx(&self) -> &Context {
        self.blob.cx()
    }

    pub(super) fn directory(&self) -> MutexGuard<'_, Directory<'a>> {
        self.directory.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn without_directory(blob: &Blob<'_>, cause: &str) -> Result<Error> {
    if !has_magic(&blob.head(4)?) {
        return Ok(Error::new(Code::UnknownFormat, "this is not a zip file"));
    }
    let message = format!(
        "the zip does not end with a sound directory, so it was cut off or damaged ({cause})"
    );
    Ok(Error::new(Code::Truncated, message).at(&blob.place().at_offset(blob.len())))
}
