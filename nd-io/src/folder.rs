use std::fs::{self, File};
use std::path::{Path, PathBuf};

use nd_core::{Error, Place, Result, Saved, WriteOptions};
use tempfile::TempDir;

use crate::Writer;
use crate::save::follow_links;

/// A folder that is filled under a hidden name, and gets its real one only when it is whole.
///
/// Dropping it before [`commit`](Self::commit) removes it.
#[derive(Debug)]
pub struct NewFolder {
    target: PathBuf,
    /// Holds `new`, and during a commit also `old`.
    scaffold: TempDir,
}

impl NewFolder {
    /// Starts a folder that is to become `path`.
    pub fn create(path: &Path) -> Result<Self> {
        let create = || {
            let target = std::path::absolute(follow_links(path)?)?;
            let scaffold = tempfile::Builder::new()
                .prefix(".nd-")
                .tempdir_in(target.parent().unwrap_or(&target))?;
            fs::create_dir(scaffold.path().join("new"))?;
            Ok(Self { target, scaffold })
        };
        create().map_err(|error: Error| error.at(&Place::file(path)))
    }

    /// Has `body` write one file. `name` is the caller's own, never text from an input.
    pub fn add(
        &self,
        name: &str,
        options: &WriteOptions,
        body: impl FnOnce(&mut Writer<'_>) -> Result<()>,
    ) -> Result<Saved> {
        let path = self.scaffold.path().join("new").join(name);
        let add = || {
            let mut file = File::create_new(&path)?;
            let saved = crate::write(&mut file, options, body)
                .inspect_err(|_| drop(fs::remove_file(&path)))?;
            #[cfg(not(target_os = "linux"))]
            file.sync_all()?;
            Ok(saved)
        };
        add().map_err(|error: Error| error.at(&Place::file(&self.target.join(name))))
    }

    /// Gives the folder its name. A folder of that name is removed, with all that it holds.
    pub fn commit(self) -> Result<()> {
        let (new, old) = (self.scaffold.path().join("new"), self.scaffold.path().join("old"));
        let commit = || {
            // One sync for all the files is far cheaper than one for each.
            #[cfg(target_os = "linux")]
            rustix::fs::syncfs(File::open(&new)?)?;
            if self.target.is_dir() {
                fs::rename(&self.target, &old)?;
            }
            fs::rename(&new, &self.target).inspect_err(|_| drop(fs::rename(&old, &self.target)))
        };
        commit().map_err(|error| Error::from(error).at(&Place::file(&self.target)))
    }
}
