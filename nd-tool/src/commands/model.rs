use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use nd_files::{DType, Document, ModelEdit, Output, Result, Saved, edit_model, pack_model};

use crate::arguments::{self, Writing};
use crate::session::{Session, Status};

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

    #[command(flatten)]
    writing: Writing,
}

type Job = fn(&Document, Output<'_>, &ModelEdit<'_>) -> Result<Saved>;

impl Model {
    pub fn run(self, session: &Session) -> Result<Status> {
        match self {
            Self::Pack { output, config, weights, parts } => {
                parts.run(session, pack_model, [&config, &output], Some(&weights), ModelEdit::new())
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
                let edit = remove.into_iter().fold(ModelEdit::new(), ModelEdit::without_entry);
                let edit = if strip_updater { edit.without_updater() } else { edit };
                let edit = if strip_normalizer { edit.without_normalizer() } else { edit };
                parts.run(session, edit_model, [&input, &output], weights.as_deref(), edit)
            }
        }
    }
}

impl Parts {
    fn run(
        &self,
        session: &Session,
        job: Job,
        [input, output]: [&Path; 2],
        weights: Option<&Path>,
        edit: ModelEdit<'static>,
    ) -> Result<Status> {
        let open = |path: Option<&Path>| path.map(|path| session.open_plain(path)).transpose();
        let (input, weights, normalizer) =
            (session.open_plain(input)?, open(weights)?, open(self.normalizer.as_deref())?);
        let with_state = session.open_options(&arguments::Table::default(), None)?.with_updater();
        let updater = self
            .updater
            .as_deref()
            .map(|path| crate::session::open(path, &with_state))
            .transpose()?;
        let edit = edit
            .with_weights(weights.as_ref())
            .with_updater(updater.as_ref())
            .with_normalizer(normalizer.as_ref());
        let edit =
            edit.with_dtype(self.dtype).with_write_options(session.write_options(&self.writing));
        let inputs: Vec<_> =
            [Some(&input), weights.as_ref(), updater.as_ref(), normalizer.as_ref()]
                .into_iter()
                .flatten()
                .collect();
        session.write(output, self.writing.force, &inputs, |output| job(&input, output, &edit))
    }
}
