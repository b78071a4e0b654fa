use std::fmt;
use std::io::Write;
use std::path::{Path, PathBuf};

use nd_core::{Code, Error, Place, Result, Saved, WriteOptions};
use nd_io::{Writer, has_gzip_name};
use nd_serde::folder::{FolderWriter, Naming};

/// Where a result goes. A path that ends in `.gz` is compressed.
pub struct Output<'a> {
    target: Target<'a>,
    replaces: bool,
}

enum Target<'a> {
    Path(PathBuf),
    Stream(&'a mut dyn Write),
}

impl<'a> Output<'a> {
    /// A new file or folder, which appears only once it is whole.
    pub fn path(path: impl Into<PathBuf>) -> Self {
        Self { target: Target::Path(path.into()), replaces: false }
    }

    /// A stream.
    pub fn stream(stream: &'a mut dyn Write) -> Self {
        Self { target: Target::Stream(stream), replaces: false }
    }

    /// Allows replacing a file, or a folder of batches, that is at the path already.
    #[must_use]
    pub fn replacing(self) -> Self {
        Self { replaces: true, ..self }
    }

    /// The extension in lower case, without a further `.gz`.
    pub(crate) fn extension(&self) -> Option<String> {
        extension_of(self.as_path()?)
    }

    /// Finds out before any work is done whether the output may be written.
    ///
    /// # Errors
    ///
    /// If something is at the path, and replacing it was not allowed.
    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        let is_taken = |path: &&Path| {
            path.is_file() || path.read_dir().is_ok_and(|mut entries| entries.next().is_some())
        };
        match self.as_path().filter(is_taken) {
            Some(path) if !self.replaces => {
                Err(Error::new(Code::Exists, "this exists already; --force replaces it")
                    .at(&Place::file(path)))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn save(
        self,
        options: &WriteOptions,
        body: impl FnOnce(&mut Writer<'_>) -> Result<()>,
    ) -> Result<Saved> {
        self.check()?;
        match self.target {
            Target::Path(path) if has_gzip_name(&path) => {
                nd_io::save(&path, options, |out| out.gzip(body))
            }
            Target::Path(path) => nd_io::save(&path, options, body),
            Target::Stream(stream) => nd_io::write(stream, options, body),
        }
    }

    pub(crate) fn folder(&self, naming: Naming, options: &WriteOptions) -> Result<FolderWriter> {
        self.check()?;
        let path = self.as_path().ok_or_else(|| {
            Error::new(Code::Argument, "a folder of batches cannot go to a stream")
        })?;
        Ok(FolderWriter::replace(path, naming)?.with_write_options(options.clone()))
    }

    /// A second file of the same result.
    pub(crate) fn beside(&self, path: PathBuf) -> Self {
        Self { target: Target::Path(path), replaces: self.replaces }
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
            .field("replaces", &self.replaces)
            .finish_non_exhaustive()
    }
}
