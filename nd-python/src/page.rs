//! The page that shows a file or a value.

use std::path::PathBuf;

use nd_view::internal::{Digest, DigestOptions, Subject, page_of};
use pyo3::prelude::*;

use crate::call;
use crate::error::Result;
use crate::hints;
use crate::options::{Keywords, Reading};
use crate::source::Source;

#[pyclass(frozen, module = "nd4py._native")]
#[derive(Debug)]
pub struct Page(nd_view::Page);

#[pymethods]
impl Page {
    /// With `later`, the page is of that, and shows what has changed since `source`.
    #[new]
    fn new(
        py: Python<'_>,
        source: Source,
        later: Option<Source>,
        options: Keywords<'_>,
    ) -> Result<Self> {
        let reading = Reading::take_all(options)?.for_describing();
        call::run(py, |call| {
            let options = DigestOptions { open: reading.options(call), word: hints::word };
            let subject_of = |source| match source {
                Source::Path(path) => Subject::of_path(path, &options.open),
                Source::Bytes(blob) => Ok(Subject::Bytes(blob)),
                Source::Held(held) => Ok(Subject::Held(held)),
            };

            let subject = subject_of(source)?;
            let digest = match later {
                Some(later) => Digest::of_pair(&subject, &subject_of(later)?, &options)?,
                None => Digest::of(&subject, &options)?,
            };
            page_of(digest).map(Self)
        })
    }

    fn html(&self) -> &str {
        self.0.html()
    }

    fn iframe(&self) -> String {
        self.0.iframe()
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        call::run_briefly(py, || self.0.save(path).map(drop))
    }
}
