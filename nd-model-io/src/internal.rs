//! What the other crates of nd need from this one. It is no public API, and changes without notice.
//!
//! `nd-onnx` computes a [`network`]. `nd-files` opens models from streams and zips that it holds
//! already, and describes their [`training`]. The traits add to a public type what only they call.

#![allow(clippy::missing_errors_doc)]

use std::path::{Path, PathBuf};

use nd_core::{Limits, Place, ReadOptions, Result, Warning};
use nd_io::java::Graph;
use nd_io::zip::Archive;
use nd_io::{Blob, Context, Source, Writer};

pub use crate::archive::archive_of;
use crate::checkpoint::{Checkpoint, Checkpoints};
use crate::config::settings::settings;
use crate::network::{Network, Shapes};
pub use crate::options::UpdaterState;
use crate::source::{self, ModelSource};
use crate::training::{Group, Training};
pub use crate::validate::{Audience, Watcher, has_large_state};
use crate::{Configuration, Layer, Model, ModelArchive, validate};

/// What a model computes, whichever release wrote it.
pub mod network {
    pub use crate::network::{
        Activation, Channels, Dims, Dropout, Inputs, Intake, Masks, Memory, Network, NetworkInputs,
        Node, OLD_RELEASES_DIFFER, Op, PaddingMode, Passage, Placement, Reading, Review, Shapes,
        Shown, Span, Unit, Window, fitting_lengths, layers,
    };
}

/// Recognising a model, and finding its entries in a zip, a folder or a Java object stream.
pub mod container {
    pub use crate::container::{
        files_in, is_model, lone_configuration, of_file, of_serialized, open, salvage,
    };
}

/// The learning rates and penalties of a layer.
pub mod training {
    pub use crate::training::{Group, Scheduled, Training};
}

/// Recognising a SameDiff file, and reading its arrays on demand.
pub mod samediff {
    use nd_core::{Limits, Result};

    use crate::network::Intake;
    pub use crate::samediff::detect::{has_root, newer_container};
    pub use crate::samediff::file::{Part, SameDiffFile};
    use crate::samediff::{Graph, SameDiff, Variable};

    /// Loads what running the graph needs: its trainable variables and its constants.
    pub fn load_for_inference(file: &SameDiffFile<'_>) -> Result<SameDiff> {
        SameDiff::of_file(file, &[Part::Weights], None)
    }

    /// The placeholders in the order that a prediction takes them.
    pub fn placeholders_in_order(graph: &Graph) -> Vec<&Variable> {
        graph.placeholders_in_order()
    }

    /// What each input of the graph's outputs takes.
    pub fn intakes(graph: &Graph) -> Vec<Intake<'_>> {
        graph.inputs().into_iter().map(|input| Intake::of_shape(input.certain_shape())).collect()
    }

    /// A variable's shape, unless the file leaves open whether it has one.
    pub fn certain_shape(variable: &Variable) -> Option<&[Option<usize>]> {
        variable.certain_shape().map(Vec::as_slice)
    }

    /// The limits that the graph was read with.
    pub fn limits(saved: &SameDiff) -> Limits {
        saved.limits()
    }
}

/// More of [`Configuration`].
pub trait ConfigurationExt: Sized {
    /// Reads a bare configuration, or the one in a model zip.
    fn of_blob(blob: &Blob<'_>) -> Result<Self>;

    /// The configuration that DL4J 1.0.0-M2.1 would write for a network.
    fn of_network(network: &Network) -> Result<Self>;

    /// What the model computes.
    fn network(&self) -> &Network;

    /// What follows from the inputs that the layers expect.
    fn shapes(&self) -> &Shapes;

    /// Fails if DL4J could not run it on any input, or if one example would pass the limit.
    fn check_runnable(&self, limits: &Limits) -> Result<()>;

    /// Adds to a validation what parsing accepts without a word.
    fn audit(&self, place: &Place, cx: &Context);
}

impl ConfigurationExt for Configuration {
    fn of_blob(blob: &Blob<'_>) -> Result<Self> {
        Configuration::of_blob(blob)
    }

    fn of_network(network: &Network) -> Result<Self> {
        Configuration::of_network(network)
    }

    fn network(&self) -> &Network {
        Configuration::network(self)
    }

    fn shapes(&self) -> &Shapes {
        Configuration::shapes(self)
    }

    fn check_runnable(&self, limits: &Limits) -> Result<()> {
        Configuration::check_runnable(self, limits)
    }

    fn audit(&self, place: &Place, cx: &Context) {
        validate::audit_configuration(self, place, cx);
    }
}

/// More of [`Layer`].
pub trait LayerExt {
    /// How its weights or its biases are trained; `None` if it trains no such parameters.
    fn training(self, group: Group) -> Option<Training>;

    /// The settings that have a value, each as a name and a short text.
    fn settings(self) -> Vec<(String, String)>;
}

impl LayerExt for Layer<'_> {
    fn training(self, group: Group) -> Option<Training> {
        Training::of(self, group)
    }

    fn settings(self) -> Vec<(String, String)> {
        settings(self)
    }
}

/// More of [`Model`].
pub trait ModelExt {
    /// The limits that it was read with.
    fn limits(&self) -> Limits;

    /// Writes the zip, converted for the writer's target if it has one.
    fn encode(&self, out: &mut Writer<'_>) -> Result<()>;
}

impl ModelExt for Model {
    fn limits(&self) -> Limits {
        *self.contents.cx.limits()
    }

    fn encode(&self, out: &mut Writer<'_>) -> Result<()> {
        self.write_zip(out, UpdaterState::Included)
    }
}

/// More of [`ModelArchive`].
pub trait ModelArchiveExt<'a>: Sized {
    /// Opens a model zip, or a Java-serialized network.
    fn of_blob(blob: &Blob<'a>, options: &ReadOptions) -> Result<Self>;

    /// Opens the entries that a function of [`container`] gave.
    fn of_zip(zip: Archive<'a>, options: &ReadOptions) -> Result<Self>;

    /// The length of the updater's state, from its header, after checking it against the configuration.
    fn updater_len(&self) -> Result<Option<usize>>;

    /// The parameters and, if it is included, the updater's state, which is then held in memory.
    fn source(&self, state: UpdaterState) -> Result<Box<dyn Source + 'a>>;

    /// The text of an entry that is a Java-serialized `String`, as `addObjectToFile` writes one.
    fn string_object(&self, name: &str) -> Option<String>;

    /// Reads the entries once, and records each fault in the context that it was opened with.
    fn audit(&self, audience: Audience<'_>) -> Result<()>;

    /// Writes the zip, converted for the writer's target if it has one.
    fn encode(self, out: &mut Writer<'_>) -> Result<()>;
}

impl<'a> ModelArchiveExt<'a> for ModelArchive<'a> {
    fn of_blob(blob: &Blob<'a>, options: &ReadOptions) -> Result<Self> {
        ModelArchive::of_blob(blob, options)
    }

    fn of_zip(zip: Archive<'a>, options: &ReadOptions) -> Result<Self> {
        ModelArchive::of_zip(zip, options)
    }

    fn updater_len(&self) -> Result<Option<usize>> {
        source::state_len(&self.contents)
    }

    fn source(&self, state: UpdaterState) -> Result<Box<dyn Source + 'a>> {
        Ok(Box::new(ModelSource::new(&self.contents, state)?))
    }

    fn string_object(&self, name: &str) -> Option<String> {
        let mut reader = self.contents.packed(name)?.reader().ok()?;
        Graph::read_string(&mut reader).ok()?
    }

    fn audit(&self, audience: Audience<'_>) -> Result<()> {
        validate::audit_contents(&self.contents, audience)
    }

    fn encode(self, out: &mut Writer<'_>) -> Result<()> {
        self.write_zip(out, UpdaterState::Included)
    }
}

/// More of [`Checkpoints`].
pub trait CheckpointsExt {
    /// Whether a folder has an index of checkpoints.
    fn is_in(folder: &Path) -> bool;

    /// The checkpoints' zips, and the index.
    fn files(&self) -> Vec<PathBuf>;

    /// The newest checkpoint that `open` does not find malformed. Each newer one gets a warning.
    fn newest<T>(
        &self,
        passed_over: &mut Vec<Warning>,
        open: impl Fn(&Path) -> Result<T>,
    ) -> Result<(Checkpoint, T)>;
}

impl CheckpointsExt for Checkpoints {
    fn is_in(folder: &Path) -> bool {
        Checkpoints::is_in(folder)
    }

    fn files(&self) -> Vec<PathBuf> {
        Checkpoints::files(self)
    }

    fn newest<T>(
        &self,
        passed_over: &mut Vec<Warning>,
        open: impl Fn(&Path) -> Result<T>,
    ) -> Result<(Checkpoint, T)> {
        Checkpoints::newest(self, passed_over, open)
    }
}
