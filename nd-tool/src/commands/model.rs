//! `nd model`

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use nd_files::nd_core::Setting;
use nd_files::{DType, Document, ModelEdit, Result, Warning, edit_model, pack_model};

use crate::arguments::{self, Writing};
use crate::session::{Session, Status, open};

/// Change a model zip, or make a new one
#[derive(Subcommand)]
#[command(after_help = "Example:\n  nd model edit model.zip small.zip --strip-updater")]
pub enum Model {
    /// Change some entries of a model, and keep the others
    #[command(after_help = "\
Examples:
  nd model edit model.zip small.zip --strip-updater
  nd model edit model.zip tuned.zip --weights weights.npz --normalizer normalizer.bin")]
    Edit {
        /// The model to start from
        #[arg(value_name = "IN")]
        input: PathBuf,

        /// The zip to write
        #[arg(value_name = "OUT")]
        output: PathBuf,

        /// Replace some or all weights: by name from an npz, a safetensors file or a model, or as one flat vector
        #[arg(long, value_name = "FILE")]
        weights: Option<PathBuf>,

        /// Remove the updater's state, which only further training needs
        #[arg(long, conflicts_with = "updater")]
        strip_updater: bool,

        /// Remove the normalizer
        #[arg(long, conflicts_with = "normalizer")]
        strip_normalizer: bool,

        /// Remove another entry, such as objects/labels. May be repeated
        #[arg(long, value_name = "ENTRY")]
        remove: Vec<String>,

        #[command(flatten)]
        parts: Parts,
    },

    /// Make a model from a configuration and weights
    #[command(
        after_help = "Example:\n  nd model pack model.zip --config configuration.json --weights weights.npz"
    )]
    Pack {
        /// The zip to write
        #[arg(value_name = "OUT")]
        output: PathBuf,

        /// The configuration's JSON, or a model that holds it
        #[arg(long, value_name = "FILE")]
        config: PathBuf,

        /// All weights: by name from an npz, a safetensors file or a model, or as one flat vector
        #[arg(long, value_name = "FILE")]
        weights: PathBuf,

        #[command(flatten)]
        parts: Parts,
    },
}

#[derive(Args)]
pub struct Parts {
    /// The updater's state, by name or as one flat vector
    #[arg(long, value_name = "FILE")]
    updater: Option<PathBuf>,

    /// The normalizer, or a model that holds it
    #[arg(long, value_name = "FILE")]
    normalizer: Option<PathBuf>,

    /// The element type of the weights and of the updater's state
    #[arg(long, value_name = "TYPE", value_parser = arguments::dtype(), ignore_case = true, hide_possible_values = true)]
    dtype: Option<DType>,

    /// The size of the batches that a model is trained on, so that one from before 1.0.0-beta3 trains on as it did
    #[arg(long, value_name = "N", requires = "release")]
    batch_size: Option<NonZeroUsize>,

    #[command(flatten)]
    writing: Writing,
}

impl Model {
    pub fn run(self, session: &Session) -> Result<Status> {
        match self {
            Self::Pack { output, config, weights, parts } => {
                let config = session.open_plain(&config)?;
                let files = parts.open(session, Some(&weights))?;
                let edit = parts.add_to(ModelEdit::new(), &files, session);

                let mut warnings = config.warnings();
                warnings.retain(|warning| !advises_packing(warning));
                session.warn(&warnings);
                session.write(&output, parts.writing.force, &files.all(), |output| {
                    pack_model(&config, output, &edit)
                })
            }
            Self::Edit {
                input,
                output,
                weights,
                strip_updater,
                strip_normalizer,
                remove,
                parts,
            } => {
                let model = session.open_plain(&input)?;
                let files = parts.open(session, weights.as_deref())?;

                let mut edit = parts.add_to(ModelEdit::new(), &files, session);
                for entry in remove {
                    edit = edit.without_entry(entry);
                }
                if strip_updater {
                    edit = edit.without_updater();
                }
                if strip_normalizer {
                    edit = edit.without_normalizer();
                }

                let mut inputs = files.all();
                inputs.insert(0, &model);
                session.write(&output, parts.writing.force, &inputs, |output| {
                    edit_model(&model, output, &edit)
                })
            }
        }
    }
}

/// A bare configuration warns that it is no model yet, which is no news to whoever packs it.
fn advises_packing(warning: &Warning) -> bool {
    warning.hints().iter().any(|hint| hint.setting() == Setting::Weights)
}

/// The files that hold a model's new parts.
struct Files {
    weights: Option<Document>,
    updater: Option<Document>,
    normalizer: Option<Document>,
}

impl Files {
    fn all(&self) -> Vec<&Document> {
        [&self.weights, &self.updater, &self.normalizer].into_iter().flatten().collect()
    }
}

impl Parts {
    fn open(&self, session: &Session, weights: Option<&Path>) -> Result<Files> {
        let open_plain =
            |path: Option<&Path>| path.map(|path| session.open_plain(path)).transpose();
        let with_state = session.open_options(&arguments::Table::default(), None)?.with_updater();

        Ok(Files {
            weights: open_plain(weights)?,
            normalizer: open_plain(self.normalizer.as_deref())?,
            updater: self.updater.as_deref().map(|path| open(path, &with_state)).transpose()?,
        })
    }

    fn add_to<'a>(
        &self,
        edit: ModelEdit<'a>,
        files: &'a Files,
        session: &Session,
    ) -> ModelEdit<'a> {
        let write = session.write_options(&self.writing).with_batch_size(self.batch_size);
        edit.with_weights(files.weights.as_ref())
            .with_updater(files.updater.as_ref())
            .with_normalizer(files.normalizer.as_ref())
            .with_dtype(self.dtype)
            .with_write_options(write)
    }
}
