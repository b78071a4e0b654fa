//! A model zip that stays open, and whose entries are read on demand.

use std::io::{Read, Seek, Write};
use std::path::Path;

use nd_core::{ReadOptions, Result, Saved, Warning};
use nd_io::zip::{Archive, Entry};
use nd_io::{Blob, Context, Writer};

use crate::contents::{Contents, shared_methods};
use crate::options::{SaveOptions, UpdaterState};
use crate::{Configuration, Model, container};

/// An open model zip, of which only the configuration has been read.
///
/// Use it to look at a large model, or to change its small entries: saving copies the others without
/// inflating them, and so without checking them. The lifetime is that of the stream, if it is borrowed.
///
/// ```no_run
/// let mut archive = nd_model_io::ModelArchive::open("model.zip")?;
/// archive.remove_updater();
/// archive.save("model.zip")?;
/// # Ok::<(), nd_model_io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ModelArchive<'a> {
    pub(crate) contents: Contents<'a>,
    options: ReadOptions,
}

impl ModelArchive<'static> {
    /// Opens a model zip. One that was unzipped, zipped again inside a folder, or written by Java's
    /// serialization of a network opens with a warning.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is no model, or has another number of coefficients than its
    /// configuration needs.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &ReadOptions::new())
    }

    /// Like [`ModelArchive::open`], with options.
    ///
    /// # Errors
    ///
    /// As for [`ModelArchive::open`].
    pub fn open_with(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        Self::of_zip(container::open(path.as_ref(), &Context::reading(options))?, options)
    }

    /// Opens what is whole in a model zip that was cut off or damaged. The
    /// [warnings](Self::warnings) say what is lost, and saving gives a sound zip of the rest.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or the configuration or the coefficients are lost.
    pub fn salvage(path: impl AsRef<Path>) -> Result<Self> {
        Self::salvage_with(path, &ReadOptions::new())
    }

    /// Like [`ModelArchive::salvage`], with options.
    ///
    /// # Errors
    ///
    /// As for [`ModelArchive::salvage`].
    pub fn salvage_with(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let blob = Blob::open(path.as_ref(), &Context::reading(options))?;
        Self::of_zip(container::salvage(&blob)?, options)
    }
}

/// A loaded model, for what takes an archive.
pub fn archive_of(model: &Model) -> ModelArchive<'static> {
    ModelArchive { contents: model.contents.clone(), options: ReadOptions::new() }
}

impl<'a> ModelArchive<'a> {
    /// Opens a model zip that runs from a stream's position to its end.
    ///
    /// # Errors
    ///
    /// As for [`ModelArchive::open`].
    pub fn new(stream: impl Read + Seek + Send + 'a) -> Result<Self> {
        Self::new_with(stream, &ReadOptions::new())
    }

    /// Like [`ModelArchive::new`], with options.
    ///
    /// # Errors
    ///
    /// As for [`ModelArchive::open`].
    pub fn new_with(stream: impl Read + Seek + Send + 'a, options: &ReadOptions) -> Result<Self> {
        Self::of_blob(&Blob::seekable(stream, &Context::reading(options))?, options)
    }

    pub(crate) fn of_blob(blob: &Blob<'a>, options: &ReadOptions) -> Result<Self> {
        Self::of_zip(container::of_file(blob)?, options)
    }

    pub(crate) fn of_zip(zip: Archive<'a>, options: &ReadOptions) -> Result<Self> {
        Ok(Self { contents: Contents::open(zip)?, options: options.clone() })
    }

    shared_methods!();

    /// What was odd about the parts that have been read so far.
    pub fn warnings(&self) -> Vec<Warning> {
        self.contents.cx.findings().warnings()
    }

    /// Loads the model, with the changes made so far.
    ///
    /// # Errors
    ///
    /// If the coefficients cannot be read. Any other damaged entry is only a warning.
    pub fn load(&self) -> Result<Model> {
        Model::of_contents(&self.contents, self.options.dtype())
    }

    /// Inflates every entry to verify its size and checksum, in constant memory.
    ///
    /// # Errors
    ///
    /// For the first entry that is damaged.
    pub fn check(&self) -> Result<()> {
        nd_io::parallel::map(self.contents.packed_entries(), self.contents.size(), Entry::check)?;
        Ok(())
    }

    /// Saves the model. The zip is closed before it is replaced, so `path` may be its own.
    ///
    /// # Errors
    ///
    /// As for [`Model::save`].
    pub fn save(self, path: impl AsRef<Path>) -> Result<Saved> {
        self.save_with(path, &SaveOptions::new())
    }

    /// Like [`ModelArchive::save`], with options. Converting for a release loads the model.
    ///
    /// # Errors
    ///
    /// As for [`Model::save_with`].
    pub fn save_with(self, path: impl AsRef<Path>, options: &SaveOptions) -> Result<Saved> {
        nd_io::save(path.as_ref(), &options.write, |out| self.write_zip(out, options.state))
    }

    /// Writes the model to a stream.
    ///
    /// # Errors
    ///
    /// As for [`Model::save`].
    pub fn write(self, stream: impl Write) -> Result<Saved> {
        self.write_with(stream, &SaveOptions::new())
    }

    /// Like [`ModelArchive::write`], with options.
    ///
    /// # Errors
    ///
    /// As for [`Model::save_with`].
    pub fn write_with(self, mut stream: impl Write, options: &SaveOptions) -> Result<Saved> {
        nd_io::write(&mut stream, &options.write, |out| self.write_zip(out, options.state))
    }

    /// Copies the entries as they are, unless the writer has a target.
    pub(crate) fn write_zip(mut self, out: &mut Writer<'_>, state: UpdaterState) -> Result<()> {
        // What is left out need not be loaded.
        if state == UpdaterState::Omitted {
            self.remove_updater();
        }
        if out.cx().target().is_some() {
            self.load()?.write_zip(out, state)
        } else {
            self.contents.write(out, state)
        }
    }
}
