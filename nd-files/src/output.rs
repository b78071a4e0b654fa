//! Where a result goes: a file, a folder of batches or a stream.

use std::fmt;
use std::io::Write;
use std::path::{Path, PathBuf};

use nd_core::{Code, Error, Hint, Result, Saved, Setting, WriteOptions};
use nd_io::{Destination, Existing, NewFiles, Writer, has_gzip_name};
use nd_serde::folder::{FolderWriter, Naming};

/// Where a result goes. A path that ends in `.gz` is compressed.
pub struct Output<'a> {
    target: Target<'a>,
    existing: Existing,
}

enum Target<'a> {
    Path(PathBuf),
    Stream(&'a mut dyn Write),
}

impl<'a> Output<'a> {
    /// A new file or folder, which appears only once it is whole.
    ///
    /// Links are followed, and a pipe or a terminal is written as a stream. A file that is at the
    /// path is an error, even if it appears there during the save.
    pub fn path(path: impl Into<PathBuf>) -> Self {
        Self { target: Target::Path(path.into()), existing: Existing::Refuse }
    }

    /// A stream.
    pub fn stream(stream: &'a mut dyn Write) -> Self {
        Self { target: Target::Stream(stream), existing: Existing::Refuse }
    }

    /// Allows replacing a file, or a folder of batches, that is at the path already.
    #[must_use]
    pub fn replacing(self) -> Self {
        Self { existing: Existing::Replace, ..self }
    }

    /// The extension in lower case, without a further `.gz`.
    pub(crate) fn extension(&self) -> Option<String> {
        extension_of(self.as_path()?)
    }

    /// Finds out before any work is done whether the output may be written as a file.
    pub(crate) fn check(&self) -> Result<()> {
        if let Some(path) = self.as_path() {
            Destination::of(path, self.existing)?;
        }
        Ok(())
    }

    /// Whether the bytes leave as they are written, so that a failure has nothing to remove.
    pub(crate) fn is_stream(&self) -> bool {
        let Some(path) = self.as_path() else { return true };
        Destination::of(path, Existing::Replace).is_ok_and(|destination| destination.is_stream())
    }

    pub(crate) fn save(
        self,
        options: &WriteOptions,
        body: impl FnOnce(&mut Writer<'_>) -> Result<()>,
    ) -> Result<Saved> {
        let no_side_files = self.new_files();
        self.save_along_with(no_side_files, options, body)
    }

    /// Starts the files that go beside this output, and are replaced only if it may be.
    pub(crate) fn new_files(&self) -> NewFiles {
        NewFiles::new(self.existing)
    }

    /// Like [`save`](Self::save), and `files` appear together with the output.
    pub(crate) fn save_along_with(
        self,
        mut files: NewFiles,
        options: &WriteOptions,
        body: impl FnOnce(&mut Writer<'_>) -> Result<()>,
    ) -> Result<Saved> {
        let saved = match self.target {
            Target::Path(path) if has_gzip_name(&path) => {
                files.add(&path, options, |out| out.gzip(body))?
            }
            Target::Path(path) => files.add(&path, options, body)?,
            Target::Stream(stream) => nd_io::write(stream, options, body)?,
        };
        files.commit()?;
        Ok(saved)
    }

    pub(crate) fn folder(&self, naming: Naming, options: &WriteOptions) -> Result<FolderWriter> {
        let Some(path) = self.as_path() else {
            return Err(Error::new(Code::Argument, "a folder of batches cannot go to a stream"));
        };
        let writer = match self.existing {
            Existing::Replace => FolderWriter::replace(path, naming)?,
            Existing::Refuse => FolderWriter::create(path, naming).map_err(|error| {
                if error.code() == Code::Exists && path.is_dir() {
                    error.with_hint(Hint::new(Setting::Force, "replaces a folder of batches"))
                } else {
                    error
                }
            })?,
        };
        Ok(writer.with_write_options(options.clone()))
    }

    pub(crate) fn as_path(&self) -> Option<&Path> {
        if let Target::Path(path) = &self.target { Some(path) } else { None }
    }
}

pub(crate) fn extension_of(path: &Path) -> Option<String> {
    let inner = if has_gzip_name(path) { Path::new(path.file_stem()?) } else { path };
    Some(inner.extension()?.to_string_lossy().to_lowercase())
}

impl fmt::Debug for Output<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Output")
            .field("path", &self.as_path())
            .field("existing", &self.existing)
            .finish_non_exhaustive()
    }
}
