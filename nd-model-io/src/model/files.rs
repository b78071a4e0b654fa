//! Loading and saving a model.

use std::io::{Cursor, Read, Write};
use std::path::Path;

use nd_core::{DType, ReadOptions, Result, Saved, WriteOptions};
use nd_io::{Blob, Context, Writer};

use super::Model;
use crate::container;
use crate::contents::Contents;
use crate::options::{SaveOptions, UpdaterState};
use crate::retarget::retarget;

impl Model {
    /// Loads a model zip, whatever its name.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or its configuration or coefficients are missing, damaged or at
    /// odds. Any other damaged entry is only a [warning](Self::warnings).
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path, &ReadOptions::new())
    }

    /// Like [`Model::load`], with options.
    ///
    /// # Errors
    ///
    /// As for [`Model::load`].
    pub fn load_with(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let zip = container::open(path.as_ref(), &Context::reading(options))?;
        Self::of_contents(&Contents::open(zip)?, options.dtype())
    }

    /// Reads a stream to its end. A long one goes through a temporary file, since a zip is read
    /// from its end; [`ModelArchive::new`](crate::ModelArchive::new) takes a stream that can seek.
    ///
    /// # Errors
    ///
    /// As for [`Model::load`].
    pub fn read(stream: impl Read) -> Result<Self> {
        Self::read_with(stream, &ReadOptions::new())
    }

    /// Like [`Model::read`], with options.
    ///
    /// # Errors
    ///
    /// As for [`Model::load`].
    pub fn read_with(mut stream: impl Read, options: &ReadOptions) -> Result<Self> {
        Self::of_blob(&Blob::spool(&mut stream, &Context::reading(options))?, options)
    }

    /// Reads a model zip in memory.
    ///
    /// # Errors
    ///
    /// As for [`Model::load`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let options = ReadOptions::new();
        Self::of_blob(&Blob::seekable(Cursor::new(bytes), &Context::reading(&options))?, &options)
    }

    fn of_blob(blob: &Blob<'_>, options: &ReadOptions) -> Result<Self> {
        let zip = container::of_file(blob)?;
        Self::of_contents(&Contents::open(zip)?, options.dtype())
    }

    /// Loads the entries of an open zip.
    pub(crate) fn of_contents(contents: &Contents<'_>, dtype: Option<DType>) -> Result<Self> {
        let loaded = contents.load(dtype)?;
        let mut model = Self { contents: loaded, warnings: contents.cx.findings().warnings() };
        if let Some(dtype) = dtype {
            model.cast(dtype)?;
        }
        Ok(model)
    }

    /// Saves the model. The file at `path` is replaced only once the new one is whole.
    ///
    /// # Errors
    ///
    /// If the file cannot be written, or an entry is damaged and has not been removed.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Saved> {
        self.save_with(path, &SaveOptions::new())
    }

    /// Like [`Model::save`], with options.
    ///
    /// # Errors
    ///
    /// As for [`Model::save`], and if the release cannot compute what this model does.
    pub fn save_with(&self, path: impl AsRef<Path>, options: &SaveOptions) -> Result<Saved> {
        nd_io::save(path.as_ref(), &options.write, |out| self.write_zip(out, options.state))
    }

    /// Writes the model to a stream.
    ///
    /// # Errors
    ///
    /// As for [`Model::save`].
    pub fn write(&self, stream: impl Write) -> Result<Saved> {
        self.write_with(stream, &SaveOptions::new())
    }

    /// Like [`Model::write`], with options.
    ///
    /// # Errors
    ///
    /// As for [`Model::save_with`].
    pub fn write_with(&self, mut stream: impl Write, options: &SaveOptions) -> Result<Saved> {
        nd_io::write(&mut stream, &options.write, |out| self.write_zip(out, options.state))
    }

    /// The model as a zip in memory.
    ///
    /// # Errors
    ///
    /// If an entry is damaged and has not been removed.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        nd_io::to_bytes(&WriteOptions::new(), |out| self.write_zip(out, UpdaterState::Included))
    }

    /// Converts the model first, if the writer has a target.
    pub(crate) fn write_zip(&self, out: &mut Writer<'_>, state: UpdaterState) -> Result<()> {
        let Some(release) = out.cx().target() else { return self.contents.write(out, state) };
        let converted = retarget(&self.contents, release, state, out.cx())?;
        converted.write(out, state)
    }
}
