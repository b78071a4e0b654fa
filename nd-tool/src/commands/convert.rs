//! `nd convert`

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::str::FromStr;

use clap::{Args, ValueEnum};
use nd_files::nd_onnx::{ExportOptions, ImportOptions};
use nd_files::nd_serde::nd4j::Compression;
use nd_files::{ConvertOptions, DType, Document, Format, ModelPart, OpenOptions, Result};

use crate::arguments::{self, Selection, Table, Words, Writing};
use crate::session::{Session, Status, open};

/// Write a file in another format, or for another release
///
/// Without --to, the output's extension chooses: .npy, .npz, .csv, .tsv, .json, .onnx and .safetensors mean
/// themselves; .bin, .txt and .zip mean the form in which DL4J saves such data; a further .gz compresses.
/// For a model, .json is its configuration. For an ONNX graph, .zip is a model of DL4J's own layers.
/// For word vectors, .bin is word2vec-binary, .txt and .vec are word2vec-text, and .zip is dl4j-word2vec.
#[derive(Args)]
#[command(after_help = "\
Examples:
  nd convert model.zip weights.npz
  nd convert model.zip model.onnx
  nd convert from-pytorch.onnx for-java.zip
  nd convert model.zip flat.npy --part weights
  nd convert old.zip new.zip --release 1.0.0-M2.1
  nd convert batch.bin features.csv --tensor features")]
pub struct Convert {
    /// Any file that nd reads, or a folder of batches
    #[arg(value_name = "IN")]
    input: PathBuf,

    /// The file to write
    #[arg(value_name = "OUT")]
    output: PathBuf,

    /// Read the input as this format, whatever it looks like
    #[arg(long, value_name = "FORMAT", value_parser = arguments::format(), ignore_case = true, hide_possible_values = true)]
    from: Option<Format>,

    /// The format to write
    #[arg(long, value_name = "FORMAT", value_parser = arguments::format(), ignore_case = true)]
    to: Option<Format>,

    /// Cast the values, with a warning if any changes
    #[arg(long, value_name = "TYPE", value_parser = arguments::dtype(), ignore_case = true)]
    dtype: Option<DType>,

    /// Take only this part of a model
    #[arg(long, ignore_case = true, conflicts_with_all = ["tensors", "updater"])]
    part: Option<Part>,

    /// The size of the batches that a model is trained on, so that one from before 1.0.0-beta3 trains on as it did
    #[arg(long, value_name = "N", requires = "release")]
    batch_size: Option<NonZeroUsize>,

    /// Compress ND4J's buffers or an npz with gzip; for old releases also float16, float8, int8, uint8, int16 or threshold[=SIZE]
    #[arg(long, value_name = "CODEC")]
    compress: Option<Compression>,

    /// Put this normalizer into a model's zip or ONNX graph, in place of any that it holds
    #[arg(long, value_name = "FILE", conflicts_with_all = ["no_normalizer", "part"])]
    normalizer: Option<PathBuf>,

    /// Recover the entries that are whole from a model zip that was cut off or damaged
    #[arg(long)]
    salvage: bool,

    /// Write JSON in its Base64 form
    #[arg(long)]
    json_base64: bool,

    /// Write a word that the format cannot hold, such as one with a space, as B64: and its Base64
    #[arg(long)]
    escape: bool,

    /// The target range of a normalizer that is made from minima and maxima
    #[arg(long, value_name = "A,B", value_parser = arguments::range, allow_hyphen_values = true)]
    range: Option<(f64, f64)>,

    #[command(flatten)]
    selection: Selection,

    #[command(flatten)]
    writing: Writing,

    #[command(flatten)]
    table: Table,

    #[command(flatten)]
    words: Words,
    #[command(flatten)]
    onnx: Onnx,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    /// All parameters as one flat vector, which `model edit --weights` takes
    Weights,
    /// The updater's state as one flat vector, which `model edit --updater` takes
    Updater,
    /// The normalizer; an npz or safetensors file gets its statistics
    Normalizer,
}

impl From<Part> for ModelPart {
    fn from(part: Part) -> Self {
        match part {
            Part::Weights => Self::Weights,
            Part::Updater => Self::Updater,
            Part::Normalizer => Self::Normalizer,
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "For ONNX")]
#[expect(clippy::struct_excessive_bools, reason = "they are flags")]
struct Onnx {
    /// Leave the model's normalizer out of the graph
    #[arg(long)]
    no_normalizer: bool,
    /// Fix an input's shape, such as ?,3,224,224, where ? stays symbolic. Repeat it for the next input
    #[arg(long, value_name = "SHAPE", allow_hyphen_values = true)]
    input_shape: Vec<Shape>,
    /// Put the weights in a second file, OUT.data, as for any model over 2 GiB
    #[arg(long)]
    external_data: bool,
    /// Make the activations of this layer, or this variable of a SameDiff graph, an output, instead of the model's. May be repeated
    #[arg(long = "layer", value_name = "NAME")]
    layers: Vec<String>,
    /// Take the masks of padded sequences as further inputs
    #[arg(long, conflicts_with = "state")]
    masks: bool,
    /// Take and give the state of the recurrent layers, to go step by step as rnnTimeStep does
    #[arg(long)]
    state: bool,
}

#[derive(Clone)]
struct Shape(Vec<Option<usize>>);

impl FromStr for Shape {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let side = |side: &str| match side.trim() {
            "?" | "-1" => Ok(None),
            name if !name.is_empty() && name.chars().all(char::is_alphabetic) => Ok(None),
            size => size.parse().map(|size: NonZeroU32| Some(size.get() as usize)),
        };
        let sides = text.trim_matches(['[', ']', '(', ')', ' ']).split(',').map(side);
        sides
            .collect::<Result<_, _>>()
            .map(Self)
            .map_err(|_| "expected sizes with the batch first, such as ?,3,224,224".into())
    }
}

impl Onnx {
    /// The shapes are for an import if the input is a graph, and else for an export.
    fn add_to(&self, options: ConvertOptions, input: &Document) -> ConvertOptions {
        let shapes = self.input_shape.iter().map(|Shape(sides)| sides.clone());
        let export = self.export_options();
        if input.onnx().is_none() || self.input_shape.is_empty() {
            return options.with_onnx(shapes.fold(export, ExportOptions::with_input_shape));
        }
        let import = shapes.fold(ImportOptions::new(), ImportOptions::with_input_shape);
        options.with_onnx(export).with_import(import)
    }

    fn export_options(&self) -> ExportOptions {
        let mut options = ExportOptions::new().with_layers(&self.layers);
        if self.no_normalizer {
            options = options.without_normalizer();
        }
        if self.external_data {
            options = options.with_external_data();
        }
        if self.masks {
            options = options.with_masks();
        }
        if self.state {
            options = options.with_state();
        }
        options
    }
}

impl Convert {
    pub fn run(self, session: &Session) -> Result<Status> {
        let input = open(&self.input, &self.open_options(session)?)?;
        let mut options = self.onnx.add_to(self.convert_options(session), &input);
        if let Some(path) = &self.normalizer {
            options = options.with_normalizer(session.load_normalizer(path)?);
        }
        session.write(&self.output, self.writing.force, &[&input], |output| match self.part {
            Some(part) => input.model_part(part.into())?.convert(output, &options),
            None => input.convert(output, &options),
        })
    }

    fn open_options(&self, session: &Session) -> Result<OpenOptions> {
        let options = session
            .open_options(&self.table, Some(&self.selection))?
            .with_vectors(self.words.options()?)
            .with_format(self.from);
        Ok(if self.salvage { options.with_salvage() } else { options })
    }

    fn convert_options(&self, session: &Session) -> ConvertOptions {
        let write = session.write_options(&self.writing).with_batch_size(self.batch_size);
        let mut options = ConvertOptions::new()
            .with_write_options(write)
            .with_format(self.to)
            .with_dtype(self.dtype)
            .with_compression(self.compress)
            .with_range(self.range);
        if self.json_base64 {
            options = options.with_json_base64();
        }
        if self.escape {
            options = options.with_escaping();
        }
        options
    }
}
