//! A folder whose files appear only once all of them are whole and on the disk.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use nd_core::{Code, Error, Place, Result, Saved, WriteOptions};
use tempfile::{TempDir, TempPath};

use crate::Writer;
use crate::destination::{HIDDEN_PREFIX, folder_of, follow_links, sync_folder};

/// Files that are gathered under a hidden name, to make a new folder or to fill one that exists.
///
/// A folder that exists is never replaced itself: it has permissions, may be a mount point, and may
/// be where a shell stands. Dropping this before [`commit`](Self::commit) leaves nothing.
#[derive(Debug)]
pub struct NewFolder {
    /// As the caller spelt it.
    path: PathBuf,
    target: PathBuf,
    /// The files in the target that are to go.
    old_names: HashSet<OsString>,
    scaffold: TempDir,
}

impl NewFolder {
    /// Starts a folder at `path`, where there may be an empty one.
    pub fn create(path: &Path) -> Result<Self> {
        Self::replacing(path, &[])
    }

    /// Starts a folder at `path`, where there may be one that holds nothing but `old_files`.
    pub fn replacing(path: &Path, old_files: &[PathBuf]) -> Result<Self> {
        let old_names = old_files
            .iter()
            .filter(|file| file.parent() == Some(path))
            .filter_map(|file| Some(file.file_name()?.to_owned()))
            .collect();
        Self::start(path, old_names).map_err(|error| error.at(&Place::file(path)))
    }

    fn start(path: &Path, old_names: HashSet<OsString>) -> Result<Self> {
        // With a slash at its end, a link would not be seen as one.
        let without_slash: PathBuf = path.components().collect();
        let target = std::path::absolute(follow_links(&without_slash)?)?;

        let site = if target.exists() {
            check_vacant(&target, &old_names)?;
            &target
        } else {
            folder_of(&target)
        };
        // The error of `tempdir_in` would name the hidden folder.
        let scaffold = tempfile::Builder::new()
            .prefix(HIDDEN_PREFIX)
            .tempdir_in(site)
            .map_err(|error| io::Error::from(error.kind()))?;

        let folder = Self { path: path.to_owned(), target, old_names, scaffold };
        fs::create_dir(folder.new_files())?;
        Ok(folder)
    }

    /// Has `body` write one file. `name` is the caller's own, never text from an input.
    pub fn add(
        &self,
        name: &str,
        options: &WriteOptions,
        body: impl FnOnce(&mut Writer<'_>) -> Result<()>,
    ) -> Result<Saved> {
        let path = self.new_files().join(name);
        let add = || {
            let mut file = File::create_new(&path)?;
            let saved = crate::write(&mut file, options, body).inspect_err(|_| {
                let _ = fs::remove_file(&path);
            })?;
            #[cfg(not(target_os = "linux"))]
            file.sync_all()?;
            Ok(saved)
        };
        add().map_err(|error: Error| error.at(&Place::file(&self.path.join(name))))
    }

    /// Puts the files in place, unless something else has appeared there in the meantime.
    pub fn commit(self) -> Result<()> {
        self.publish().map_err(|error| error.at(&Place::file(&self.path)))
    }

    fn publish(&self) -> Result<()> {
        // One sync for all the files is far cheaper than one for each.
        #[cfg(target_os = "linux")]
        rustix::fs::syncfs(File::open(self.new_files())?).map_err(io::Error::from)?;

        if self.target.symlink_metadata().is_err() {
            // This fails on a file, and on a folder that holds anything.
            fs::rename(self.new_files(), &self.target)?;
            return Ok(sync_folder(folder_of(&self.target))?);
        }
        check_vacant(&self.target, &self.old_names)?;
        self.exchange_files()?;
        Ok(sync_folder(&self.target)?)
    }

    /// Moves the old files out of the target and the new ones in, or after a failure, all back.
    fn exchange_files(&self) -> io::Result<()> {
        let old_files = self.scaffold.path().join("old");
        fs::create_dir(&old_files)?;

        let mut moves = Vec::new();
        for name in visible_names(&self.target)? {
            if self.old_names.contains(&name) {
                moves.push((self.target.join(&name), old_files.join(&name)));
            }
        }
        for name in visible_names(&self.new_files())? {
            moves.push((self.new_files().join(&name), self.target.join(&name)));
        }

        for (done, (from, to)) in moves.iter().enumerate() {
            if let Err(error) = move_file(from, to) {
                for (from, to) in moves[..done].iter().rev() {
                    let _ = move_file(to, from);
                }
                return Err(error);
            }
        }
        Ok(())
    }

    fn new_files(&self) -> PathBuf {
        self.scaffold.path().join("new")
    }
}

/// Fails unless `target` is a folder that holds nothing but `old_names`.
fn check_vacant(target: &Path, old_names: &HashSet<OsString>) -> Result<()> {
    if !target.is_dir() {
        return Err(Error::new(Code::Exists, "this exists already, and is not a folder"));
    }
    let obstacles = visible_names(target)?.into_iter().filter(|name| !old_names.contains(name));
    match obstacles.min() {
        Some(name) => {
            let message = format!("this folder exists already, and holds {}", name.display());
            Err(Error::new(Code::Exists, message))
        }
        None => Ok(()),
    }
}

/// The names in a folder, without our scaffold or one that a killed save has left.
fn visible_names(folder: &Path) -> io::Result<Vec<OsString>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name();
        if !name.to_string_lossy().starts_with(HIDDEN_PREFIX) {
            names.push(name);
        }
    }
    Ok(names)
}

/// A rename that fails where `to` exists.
fn move_file(from: &Path, to: &Path) -> io::Result<()> {
    let mut file = TempPath::try_from_path(from)?;
    file.disable_cleanup(true);
    Ok(file.persist_noclobber(to)?)
}
