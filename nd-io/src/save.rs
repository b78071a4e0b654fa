//! Files that get their names only once they are whole and on the disk.

use std::fs::{self, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use nd_core::{Error, Place, Result, Saved, WriteOptions};
use tempfile::TempPath;

use crate::destination::{HIDDEN_PREFIX, exists_already, folder_of, sync_folder};
use crate::stream::run;
use crate::writer::Sink;
use crate::{Destination, Existing, Writer};

/// Has `body` write a file that replaces `path` only once it is whole and on the disk.
///
/// What `body` owns is dropped before the rename, so it may be reading the file that it replaces.
pub fn save(
    path: &Path,
    options: &WriteOptions,
    body: impl FnOnce(&mut Writer<'_>) -> Result<()>,
) -> Result<Saved> {
    let mut files = NewFiles::new(Existing::Replace);
    let saved = files.add(path, options, body)?;
    files.commit()?;
    Ok(saved)
}

/// The files of one result, of which none appears before all are whole.
///
/// Dropping it before [`commit`](Self::commit) leaves nothing.
#[derive(Debug)]
pub struct NewFiles {
    existing: Existing,
    drafts: Vec<Draft>,
}

impl NewFiles {
    /// Starts with no files.
    pub fn new(existing: Existing) -> Self {
        Self { existing, drafts: Vec::new() }
    }

    /// What is done about a file that is in the way.
    pub fn existing(&self) -> Existing {
        self.existing
    }

    /// Has `body` write one file. A pipe or a device gets its bytes at once.
    pub fn add(
        &mut self,
        path: &Path,
        options: &WriteOptions,
        body: impl FnOnce(&mut Writer<'_>) -> Result<()>,
    ) -> Result<Saved> {
        let place = Place::file(path);
        let add = || match Destination::of(path, self.existing)? {
            Destination::Stream => {
                // A descriptor may lead to a file, whose contents stay.
                let stream = OpenOptions::new().write(true).append(path.is_file()).open(path)?;
                run(stream, &place, options, |out| Sink::Stream(out), body)
            }
            Destination::File(target) => {
                let mut draft = Draft::start(target, self.existing, place.clone())?;
                let saved = run(&mut draft.file, &place, options, |out| Sink::Seekable(out), body)?;
                // A full disk may show only now, and must do so before any file is replaced.
                draft.file.sync_all()?;
                self.drafts.push(draft);
                Ok(saved)
            }
        };
        add().map_err(|error| error.at(&place))
    }

    /// Gives the files their names. If one is refused, those before it are removed again.
    pub fn commit(self) -> Result<()> {
        let mut created = Vec::new();
        for draft in self.drafts {
            let target = draft.target.clone();
            let place = draft.place.clone();
            if let Err(error) = draft.publish() {
                for path in created {
                    // The first error is the one to report.
                    let _ = fs::remove_file(path);
                }
                return Err(error.at(&place));
            }
            if self.existing == Existing::Refuse {
                created.push(target);
            }
        }
        Ok(())
    }
}

/// A file that is being written, and has no name yet where the system allows that.
#[derive(Debug)]
struct Draft {
    file: AtomicWriteFile,
    /// Committing `file` always replaces. Where that is not allowed, it is committed to this hidden
    /// name, and moved on from there by a rename that refuses.
    stopover: Option<TempPath>,
    target: PathBuf,
    place: Place,
}

impl Draft {
    fn start(target: PathBuf, existing: Existing, place: Place) -> io::Result<Self> {
        if existing == Existing::Replace {
            let file = AtomicWriteFile::open(&target)?;
            return Ok(Self { file, stopover: None, target, place });
        }

        let (file, stopover) = tempfile::Builder::new()
            .prefix(HIDDEN_PREFIX)
            .rand_bytes(16)
            .make_in(folder_of(&target), |hidden| AtomicWriteFile::open(hidden))?
            .into_parts();
        Ok(Self { file, stopover: Some(stopover), target, place })
    }

    fn publish(self) -> Result<()> {
        self.file.commit()?;
        let Some(stopover) = self.stopover else { return Ok(()) };

        match stopover.persist_noclobber(&self.target) {
            Ok(()) => Ok(sync_folder(folder_of(&self.target))?),
            Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => {
                Err(exists_already())
            }
            Err(failure) => Err(Error::from(failure.error)),
        }
    }
}
