//! The page, and the ways to make and keep one.

use std::fmt;
use std::io::{Read, Write};
use std::path::Path;

use nd_files::internal::digest::{Digest, DigestOptions, Subject};
use nd_files::internal::save_bytes;
use nd_files::nd_core::Hint;
use nd_files::{OpenOptions, Output, Report, Result, Saved};

use crate::render;

/// A self-contained HTML page about one file, or about what changed between two.
///
/// It holds summaries and stated samples, so its size does not grow with the number of values.
#[derive(Clone)]
pub struct Page {
    html: String,
    reports: Vec<Report>,
}

impl Page {
    /// Shows anything that [`Document::open`](nd_files::Document::open) takes. Of a folder of
    /// checkpoints, it also shows how the weights moved.
    ///
    /// # Errors
    ///
    /// If the path cannot be read. A file that is damaged or of no known format gives a page that says so.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &OpenOptions::new())
    }

    /// Like [`Page::open`], with options. A page is of all tensors, whichever the options select.
    ///
    /// # Errors
    ///
    /// As for [`Page::open`].
    pub fn open_with(path: impl AsRef<Path>, options: &OpenOptions) -> Result<Self> {
        let subject = Subject::of_path(path.as_ref(), options)?;
        Self::of(Digest::of(&subject, &for_digest(options))?)
    }

    /// Reads a stream to its end, into a temporary file if it is long.
    ///
    /// # Errors
    ///
    /// If the stream cannot be read.
    pub fn read(stream: impl Read) -> Result<Self> {
        Self::read_with(stream, &OpenOptions::new())
    }

    /// Like [`Page::read`], with options.
    ///
    /// # Errors
    ///
    /// As for [`Page::read`].
    pub fn read_with(stream: impl Read, options: &OpenOptions) -> Result<Self> {
        Self::of(Digest::of(&Subject::read(stream, options)?, &for_digest(options))?)
    }

    /// Shows `after`, with which of its tensors have changed since `before`, and by how much.
    ///
    /// # Errors
    ///
    /// As for [`Page::open`].
    pub fn diff(before: impl AsRef<Path>, after: impl AsRef<Path>) -> Result<Self> {
        Self::diff_with(before, after, &OpenOptions::new())
    }

    /// Like [`Page::diff`], with options.
    ///
    /// # Errors
    ///
    /// As for [`Page::open`].
    pub fn diff_with(
        before: impl AsRef<Path>,
        after: impl AsRef<Path>,
        options: &OpenOptions,
    ) -> Result<Self> {
        let before = Subject::of_path(before.as_ref(), options)?;
        let after = Subject::of_path(after.as_ref(), options)?;
        Self::of(Digest::of_pair(&before, &after, &for_digest(options))?)
    }

    /// The whole document.
    pub fn html(&self) -> &str {
        &self.html
    }

    /// An `iframe` element that holds the page, for a notebook or any other page.
    pub fn iframe(&self) -> String {
        render::iframe(&self.html)
    }

    /// The validation of each file, in the order in which they were given.
    pub fn reports(&self) -> &[Report] {
        &self.reports
    }

    /// Saves the page. A file at the path is replaced once the new one is whole.
    ///
    /// # Errors
    ///
    /// If it cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Saved> {
        save_bytes(Output::path(path.as_ref()).replacing(), self.html.as_bytes())
    }

    /// Writes the page to a stream.
    ///
    /// # Errors
    ///
    /// If it cannot be written.
    pub fn write(&self, mut stream: impl Write) -> Result<Saved> {
        save_bytes(Output::stream(&mut stream), self.html.as_bytes())
    }

    pub(crate) fn of(digest: Digest) -> Result<Self> {
        Ok(Self { html: render::page(&digest)?, reports: digest.reports })
    }
}

fn for_digest(options: &OpenOptions) -> DigestOptions {
    DigestOptions { open: options.clone(), word: Hint::to_string }
}

impl fmt::Debug for Page {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Page").field("reports", &self.reports).finish_non_exhaustive()
    }
}
