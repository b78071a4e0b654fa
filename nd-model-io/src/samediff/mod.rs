//! The files of `SameDiff.save` and `asFlatFile`, from 1.0.0-beta4 to 1.0.0-M2.1. Read only.
//!
//! ```
//! use nd_model_io::samediff::SameDiff;
//!
//! # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/1.0.0-M2.1/samediff/adam.fb");
//! let saved = SameDiff::load(path)?;
//! assert_eq!(saved.graph().losses(), ["loss"]);
//! assert_eq!(saved.graph().outputs()?, ["out"]);
//! assert_eq!(saved.array("w").map(|weights| weights.shape()), Some(&[3, 2][..]));
//! # Ok::<(), nd_model_io::Error>(())
//! ```

mod arguments;
mod array;
pub(crate) mod detect;
pub(crate) mod file;
mod flatbuffer;
mod graph;
mod outputs;
mod parser;

use std::io::Read;
use std::path::Path;

use nd_core::{Array, ArrayView, DType, Limits, ReadOptions, Report, Result, Warning};
use nd_io::{Blob, Context, Source, Tensor};

pub use self::arguments::{Arguments, Property};
use self::file::{Part, SameDiffFile};
pub use self::graph::{Graph, Operation, Training, Variable, VariableKind};

type Named = Vec<(String, Array)>;

/// A SameDiff graph with all its arrays of numbers.
#[derive(Clone, Debug)]
pub struct SameDiff {
    graph: Graph,
    arrays: Named,
    updater_state: Named,
    others: Named,
    warnings: Vec<Warning>,
    limits: Limits,
}

impl SameDiff {
    /// Loads a file, whatever its name.
    ///
    /// # Errors
    ///
    /// If it cannot be read or is damaged, or has the layout of 1.0.0-beta3 or a container of later builds.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path, &ReadOptions::new())
    }

    /// Like [`SameDiff::load`], with options.
    ///
    /// # Errors
    ///
    /// As for [`SameDiff::load`].
    pub fn load_with(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        Self::of_blob(&Blob::open(path.as_ref(), &Context::reading(options))?, options)
    }

    /// Reads a stream to its end.
    ///
    /// # Errors
    ///
    /// As for [`SameDiff::load`].
    pub fn read(stream: impl Read) -> Result<Self> {
        Self::read_with(stream, &ReadOptions::new())
    }

    /// Like [`SameDiff::read`], with options.
    ///
    /// # Errors
    ///
    /// As for [`SameDiff::load`].
    pub fn read_with(mut stream: impl Read, options: &ReadOptions) -> Result<Self> {
        Self::of_blob(&Blob::spool(&mut stream, &Context::reading(options))?, options)
    }

    fn of_blob(blob: &Blob<'_>, options: &ReadOptions) -> Result<Self> {
        let parts = [Part::Weights, Part::UpdaterState, Part::Others];
        Self::of_file(&SameDiffFile::open(blob)?, &parts, options.dtype())
    }

    pub(crate) fn of_file(
        file: &SameDiffFile<'_>,
        parts: &[Part],
        dtype: Option<DType>,
    ) -> Result<Self> {
        let load = |part| {
            if parts.contains(&part) {
                load_all(&mut file.source(&[part]), dtype)
            } else {
                Ok(Named::new())
            }
        };
        Ok(Self {
            arrays: load(Part::Weights)?,
            updater_state: load(Part::UpdaterState)?,
            others: load(Part::Others)?,
            graph: file.graph().clone(),
            warnings: file.cx().findings().warnings(),
            limits: *file.cx().limits(),
        })
    }

    /// Those that it was read with.
    pub(crate) fn limits(&self) -> Limits {
        self.limits
    }

    /// Checks every table, reference and array of a file. The format has no checksum, so a changed
    /// weight goes unseen.
    pub fn validate(path: impl AsRef<Path>) -> Report {
        Self::validate_with(path, &ReadOptions::new())
    }

    /// Like [`SameDiff::validate`], with options.
    pub fn validate_with(path: impl AsRef<Path>, options: &ReadOptions) -> Report {
        nd_io::validate("samediff", path.as_ref(), options, |blob| {
            SameDiffFile::open(blob)?.audit()
        })
    }

    /// The variables, the operations and the training configuration.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// The trainable variables and the constants, in a form that the `save` functions of npz and
    /// safetensors take. For strings, see [`Variable::strings`].
    pub fn arrays(&self) -> impl ExactSizeIterator<Item = (&str, ArrayView<'_>)> {
        self.arrays.iter().map(|(name, array)| (name.as_str(), array.view()))
    }

    /// The updater's state under DL4J's keys, such as `w/M` and `w/V` for Adam.
    pub fn updater_params(&self) -> impl ExactSizeIterator<Item = (&str, ArrayView<'_>)> {
        self.updater_state.iter().map(|(name, array)| (name.as_str(), array.view()))
    }

    /// Any stored array by name: also a placeholder's, or an item of a sequence such as `list/0`.
    pub fn array(&self, name: &str) -> Option<&Array> {
        let mut all = self.arrays.iter().chain(&self.updater_state).chain(&self.others);
        all.find(|(array_name, _)| array_name == name).map(|(_, array)| array)
    }

    /// What was odd about the input.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

fn load_all(source: &mut impl Source, dtype: Option<DType>) -> Result<Named> {
    let mut arrays = Named::new();
    while let Some(info) = source.next()? {
        let tensor = Tensor::of_source(info, source).cast(dtype);
        let name = tensor.name().to_owned();
        arrays.push((name, tensor.into_array()?));
    }
    Ok(arrays)
}
