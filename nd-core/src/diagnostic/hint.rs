//! What a caller can do about an error or a warning, in a form that each front end words itself.

use std::fmt;

macro_rules! settings {
    ($($(#[$doc:meta])* $variant:ident = $name:literal, $method:literal;)*) => {
        /// An option that a [`Hint`] can point to.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Setting {
            $($(#[$doc])* $variant,)*
        }

        impl Setting {
            /// Every setting.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// A stable name, such as `written_by`, from which a front end can spell its own option.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// The function that sets it in Rust.
            const fn method(self) -> &'static str {
                match self {
                    $(Self::$variant => $method,)*
                }
            }
        }
    };
}

settings! {
    /// The release that wrote the input.
    WrittenBy = "written_by", "ReadOptions::with_written_by";
    /// The release to write for.
    Release = "release", "WriteOptions::with_release";
    /// One of the [limits](crate::Limits).
    Limit = "limit", "ReadOptions::with_limits";
    /// The element type to cast to.
    DType = "dtype", "with_dtype";
    /// The format of the input.
    InputFormat = "from", "with_format";
    /// The format of the output.
    OutputFormat = "to", "with_format";
    /// Whether an existing output is replaced.
    Force = "force", "Output::replacing";
    /// The tensors to take from a file.
    Tensor = "tensor", "OpenOptions::with_tensors";
    /// Whether the whole entries of a damaged zip are recovered.
    Salvage = "salvage", "ModelArchive::salvage";
    /// Whether JSON holds an array in Base64.
    JsonBase64 = "json_base64", "ConvertOptions::with_json_base64";

    /// The encoding of a text.
    Encoding = "encoding", "TableOptions::with_encoding";
    /// What separates the cells of a table.
    Delimiter = "delimiter", "TableOptions::with_delimiter";
    /// The decimal mark of a table.
    Decimal = "decimal", "TableOptions::with_decimal";
    /// That the first row of a table names its columns.
    Header = "header", "with_header(Header::Present)";
    /// That the first row of a table is a record.
    NoHeader = "no_header", "with_header(Header::Absent)";
    /// How many lines to skip at the top of a table.
    SkipRows = "skip_rows", "TableOptions::with_skip_rows";
    /// How many lines to skip at the end of a table.
    SkipFooter = "skip_footer", "TableOptions::with_skip_footer";
    /// The columns to take from a table.
    Columns = "columns", "TableOptions::with_columns";
    /// The columns to leave out of a table.
    ExcludeColumns = "exclude_columns", "TableOptions::with_excluded_columns";
    /// The value of an empty cell.
    Missing = "missing", "TableOptions::with_missing";
    /// The texts that stand for a missing value.
    MissingMarkers = "missing_markers", "TableOptions::with_missing_markers";
    /// Whether labels are classes.
    OneHot = "one_hot", "Labels::one_hot";
    /// The columns of a table that hold its labels.
    LabelColumn = "label_column", "TableOptions::with_label_columns";
    /// The names of a model's classes.
    Labels = "labels", "with_class_names";
    /// Whether a model is scored as a classifier or as a regression.
    Task = "task", "EvaluateOptions::with_task";
    /// A normalizer that was saved beside a model.
    Normalizer = "normalizer", "with_normalizer";
    /// The classes, in their order.
    Classes = "classes", "Labels::with_classes";

    /// The target range of a min-max scaler.
    Range = "range", "ConvertOptions::with_range";
    /// The weights that a model gets.
    Weights = "weights", "ModelEdit::with_weights";
    /// The one part of a model to take.
    Part = "part", "Document::model_part";
    /// Whether a model's updater state counts among its tensors.
    Updater = "updater", "OpenOptions::with_updater";
    /// Whether a model's updater state is left out.
    StripUpdater = "strip_updater", "SaveOptions::without_updater";
    /// How many examples make a batch.
    BatchSize = "batch_size", "with_batch_size";
    /// Whether a model's normalizer is left out.
    NoNormalizer = "no_normalizer", "without_normalizer";
    /// The shape of a model's input.
    InputShape = "input_shape", "ExportOptions::with_input_shape";
    /// Whether an ONNX graph has its weights in a second file.
    ExternalData = "external_data", "ExportOptions::with_external_data";

    /// Whether faulty words are mended.
    Lenient = "lenient", "LoadOptions::with_leniency";
    /// Whether words that a format cannot hold are written in Base64.
    Escape = "escape", "with_escaping";

    /// The height and the width that pictures are resized to.
    ImageSize = "image_size", "PictureOptions::with_size";
    /// The number of channels that pictures get.
    Channels = "channels", "PictureOptions::with_channels";
    /// That each table is one sequence.
    Sequences = "sequences", "OpenOptions::with_sequences";
    /// The layers or variables whose values are wanted.
    Layer = "layer", "with_layers";
}

/// An option that would settle an error or a warning.
///
/// It prints as a Rust caller would read it: `` `with_dtype` converts the values ``. Another front
/// end puts its own name for the [setting](Self::setting) before the [effect](Self::effect).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hint {
    setting: Setting,
    value: Option<String>,
    effect: String,
}

impl Hint {
    /// The option.
    pub fn setting(&self) -> Setting {
        self.setting
    }

    /// The value to give it, where one is suggested.
    pub fn value(&self) -> Option<&str> {
        self.value.as_deref()
    }

    /// What it would do, as the rest of a sentence that starts with the option.
    pub fn effect(&self) -> &str {
        &self.effect
    }
}

/// For the nd crates, which make hints. Callers only read them.
#[doc(hidden)]
impl Hint {
    /// `Hint::new(Setting::Force, "replaces it")`
    pub fn new(setting: Setting, effect: impl Into<String>) -> Self {
        Self { setting, value: None, effect: effect.into() }
    }

    /// Suggests a value for the option.
    #[must_use]
    pub fn with_value(self, value: impl fmt::Display) -> Self {
        Self { value: Some(value.to_string()), ..self }
    }
}

impl fmt::Display for Hint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.setting.method())?;
        if let Some(value) = &self.value {
            write!(f, " with {value}")?;
        }
        write!(f, " {}", self.effect)
    }
}

/// The message and then each hint, as `word` puts it.
pub(super) fn with_hints(message: &str, hints: &[Hint], word: impl Fn(&Hint) -> String) -> String {
    let mut text = message.to_owned();
    for hint in hints {
        text.push_str("; ");
        text.push_str(&word(hint));
    }
    text
}
