//! What nd's own front ends need beyond the public API. None of it is covered by any promise.

#![allow(clippy::missing_errors_doc)]

use nd_core::{Hint, Result, Saved, Setting, WriteOptions};
pub use nd_io::parallel::limit_threads;
use serde_json::Value;

use crate::convert::{formats_named_by, no_format_named};
pub use crate::describe::Parts;
pub use crate::diff::diff_json;
use crate::document::Attachment;
pub use crate::facts::{Fact, facts};
#[cfg(feature = "predict")]
pub use crate::jobs::predict_arriving;
#[cfg(feature = "predict")]
pub use crate::jobs::{Answer, PaddedSteps, Ranking, for_each_example};
pub use crate::jobs::{apply_to_array, apply_to_examples, apply_to_view, fit_and_report};
pub use crate::json::{json_number, json_scalar};
pub use crate::kinds::data_sets::LentExamples;
pub use crate::kinds::lent::Lender;
pub use crate::kinds::model::parameter_count;
pub use crate::open::open_blob;
pub use crate::validate::{report_json, validate_blob};
pub use crate::values::{
    Held, Loaded, document_of, load_examples, load_lean_model, load_model, load_tensors, load_value,
};
pub use crate::wording::{brief, grouped, join, layer_shape, layer_title, variable_shape};
use crate::{ConvertOptions, DescribeOptions, Description, Document, Format, OpenOptions, Output};

/// What a description is made of, for showing it to a person.
pub fn parts_of(description: &Description) -> &Parts {
    &description.parts
}

/// What a description serializes as, without a second copy of its values.
pub fn json_of(description: &Description) -> Value {
    description.to_json()
}

/// Has a description word its hints as the front end does.
pub fn with_wording(mut options: DescribeOptions, word: fn(&Hint) -> String) -> DescribeOptions {
    options.word = Some(word);
    options
}

/// Loads word vectors while opening them, which spares a second pass if all are needed.
pub fn with_preloading(options: OpenOptions) -> OpenOptions {
    OpenOptions { preloads: true, ..options }
}

/// Sets the format to write if the output's extension stands for none.
pub fn with_default_format(options: ConvertOptions, format: Format) -> ConvertOptions {
    ConvertOptions { default_format: Some(format), ..options }
}

/// Writes the floats of a table with the shortest digits that read back as the same `float32`.
pub fn with_short_digits(options: ConvertOptions) -> ConvertOptions {
    ConvertOptions { has_short_digits: true, ..options }
}

/// The option that would have spared one of the [changes](Saved::changes) of a conversion.
pub fn hint_for_change(change: &str) -> Option<Hint> {
    let is_updater = change == Attachment::UpdaterState.omission();
    is_updater.then(|| Hint::new(Setting::Updater, "takes it too"))
}

/// Fails, before any work is done, if the path names a folder or a file that may not be replaced.
pub fn check_output(output: &Output<'_>) -> Result<()> {
    output.check()
}

/// Like [`check_output`], and fails too if neither `format` nor the extension names a format.
pub fn check_output_as(output: &Output<'_>, format: Option<Format>) -> Result<()> {
    output.check()?;
    if format.is_none() && formats_named_by(output).is_empty() {
        return Err(no_format_named());
    }
    Ok(())
}

/// Whether the bytes leave as they are written, so that a failure has nothing to remove.
pub fn is_stream(output: &Output<'_>) -> bool {
    output.is_stream()
}

/// Saves bytes that a front end has made.
pub fn save_bytes(output: Output<'_>, bytes: &[u8]) -> Result<Saved> {
    output.save(&WriteOptions::new(), |out| out.put(bytes))
}

/// Whether it is a SameDiff graph or an ONNX graph, and not just some of its tensors.
pub fn is_whole_graph(document: &Document) -> bool {
    (document.samediff().is_some() || document.onnx().is_some()) && !document.options.is_selection()
}

/// All that a page tells of a file.
pub mod digest {
    pub use crate::digest::{
        Balance, Change, Changes, Class, Column, DataPart, Digest, DigestOptions, Family, Filters,
        Finding, Graph, HeatMap, Histogram, History, Level, Levels, Link, MappedWord, Node,
        Picture, Samples, Subject, Tally, Target, Tensor, TensorChange, WordMap,
    };
}
