//! A zip as its directory describes it.

use std::collections::HashSet;
use std::io::BufReader;
use std::sync::{Mutex, MutexGuard, PoisonError};

use nd_core::internal::list_first;
use nd_core::{Code, Error, Hint, Limit, Place, Result, Setting};
use zip::ZipArchive;
use zip::result::ZipError;

use super::{Entry, explain, has_magic};
use crate::blob::Cursor;
use crate::writer::BUFFER_SIZE;
use crate::{Blob, Context};

type Directory<'a> = ZipArchive<BufReader<Cursor<'a>>>;

/// An open zip. Its entries can be read in any order, and on several threads at once.
#[derive(Debug)]
pub struct Archive<'a> {
    entries: Vec<Entry<'a>>,
    /// `None` if the entries were gathered in another way.
    directory: Option<Mutex<Directory<'a>>>,
    place: Place,
    cx: Context,
}

impl<'a> Archive<'a> {
    /// Reads the directory, and inflates nothing.
    pub fn open(blob: &Blob<'a>) -> Result<Self> {
        Self::read_directory(blob).map_err(|error| error.at(blob.place()))
    }

    fn read_directory(blob: &Blob<'a>) -> Result<Self> {
        let stream = BufReader::with_capacity(BUFFER_SIZE, blob.cursor());
        let mut directory = match ZipArchive::new(stream) {
            Ok(directory) => directory,
            Err(ZipError::InvalidArchive(cause)) => return Err(without_directory(blob, &cause)?),
            Err(error) => return Err(explain(error)),
        };
        check_directory(&mut directory, blob.cx())?;

        let mut entries = Vec::new();
        for index in 0..directory.len() {
            let listed = directory.by_index_raw(index).map_err(explain)?;
            entries.push(Entry::listed(&listed, blob)?);
        }
        let total_size = entries.iter().map(Entry::plausible_size).fold(0, u64::saturating_add);
        blob.cx().check_ratio(total_size)?;

        let place = blob.place().clone();
        let cx = blob.cx().clone();
        Ok(Self { entries, directory: Some(Mutex::new(directory)), place, cx })
    }

    /// Entries that were salvaged, renamed or found in a folder, as if they were a zip.
    pub fn of_entries(entries: Vec<Entry<'a>>, place: &Place, cx: &Context) -> Result<Self> {
        let mut names = HashSet::new();
        if !entries.iter().all(|entry| names.insert(entry.name())) {
            return Err(two_faced("two entries have the same name").at(place));
        }
        Ok(Self { entries, directory: None, place: place.clone(), cx: cx.clone() })
    }

    /// Verifies the size and the checksum of every entry, and records each that is damaged.
    pub fn check_entries(&self) {
        for entry in &self.entries {
            self.cx.findings().fault(entry.check());
        }
    }

    /// The names of the first few entries, for a message.
    pub fn summary(&self) -> String {
        const SHOWN: usize = 8;
        let held = list_first(SHOWN, self.entries.iter().map(Entry::name));
        if held.is_empty() { "nothing".to_owned() } else { held }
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
        self.find(name).ok_or_else(|| {
            let held = self.summary();
            let message = format!("{what} needs the entry {name}, but this zip holds {held}");
            Error::new(Code::MissingEntry, message).at(self.place())
        })
    }

    /// The file that errors name.
    pub fn place(&self) -> &Place {
        &self.place
    }

    /// The operation that the zip is read for.
    pub fn cx(&self) -> &Context {
        &self.cx
    }

    pub(super) fn directory(&self) -> Option<MutexGuard<'_, Directory<'a>>> {
        Some(self.directory.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// Refuses a directory that is too long, or that can be read in two ways.
fn check_directory(directory: &mut Directory<'_>, cx: &Context) -> Result<()> {
    cx.limits().check(Limit::Entries, directory.len() as u64, "the number of entries")?;
    if directory.has_duplicate_names() {
        return Err(two_faced("two entries have the same name"));
    }
    // Entries that share bytes would let a small file expand without bound.
    if directory.has_overlapping_files().map_err(explain)? {
        return Err(Error::new(Code::Structure, "the zip is damaged: its entries overlap"));
    }
    if !cx.is_validating() {
        return Ok(());
    }

    match directory.validate_header_consistency() {
        Ok(()) => Ok(()),
        Err(ZipError::InvalidArchive(cause)) => {
            Err(two_faced(&format!("the entries' own headers and the directory differ ({cause})")))
        }
        Err(error) => Err(explain(error)),
    }
}

fn two_faced(cause: &str) -> Error {
    Error::new(Code::Structure, format!("{cause}, so readers would disagree on what the zip holds"))
}

fn without_directory(blob: &Blob<'_>, cause: &str) -> Result<Error> {
    if !has_magic(&blob.head(4)?) {
        return Ok(Error::new(Code::UnknownFormat, "this is not a zip file"));
    }

    let message = format!(
        "the zip does not end with a sound directory, so it was cut off or damaged ({cause})"
    );
    let hint = Hint::new(Setting::Salvage, "recovers the entries that are whole, if it is a model");
    let end = blob.place().at_offset(blob.len());
    Ok(Error::new(Code::Truncated, message).with_hint(hint).at(&end))
}
