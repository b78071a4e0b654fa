//! What a document holds beside its tensors: what a conversion may lose, and a comparison must see.

use std::fmt;

use nd_core::Code;
use nd_io::Findings;

use crate::Format;

/// One thing that is no tensor. Two documents have the same attachment even if its content differs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Attachment {
    ColumnNames,
    LabelNames,
    ExampleMetadata,
    /// Which examples are in which batch.
    Batching,
    /// Label names of batches, other than those that stand for the whole.
    BatchLabelNames,
    BatchMetadata,
    Configuration,
    UpdaterState,
    Normalizer,
    /// Another entry of a model zip.
    Entry(String),
    /// The operations of ONNX, or those of SameDiff with its training configuration.
    Graph,
    /// A variable of SameDiff.
    Strings(String),
    Words,
    /// A key in the metadata of safetensors.
    Metadata(String),
    /// A member of an npz that holds no numbers.
    Member(String),
}

impl Attachment {
    /// Whether a file of the format can have it.
    pub fn fits(&self, format: Format) -> bool {
        match self {
            Self::LabelNames => format == Format::DataSet,
            Self::ExampleMetadata => matches!(format, Format::DataSet | Format::MultiDataSet),
            Self::Configuration => matches!(format, Format::Model | Format::Configuration),
            Self::UpdaterState => matches!(format, Format::Model | Format::SameDiff),
            Self::Normalizer | Self::Entry(_) => format == Format::Model,
            Self::Graph => matches!(format, Format::SameDiff | Format::Onnx),
            Self::Strings(_) => format == Format::SameDiff,
            Self::Words => {
                matches!(format, Format::Npz | Format::Safetensors) || format.of_vectors().is_some()
            }
            Self::Metadata(_) => format == Format::Safetensors,
            Self::Member(_) => format == Format::Npz,
            Self::ColumnNames | Self::Batching | Self::BatchLabelNames | Self::BatchMetadata => {
                false
            }
        }
    }

    /// Tells of its loss, if a new file of the format and of the tensors alone will not have it.
    pub fn warn_of_loss(&self, format: Format, findings: &Findings) {
        let is_data_set = matches!(format, Format::DataSet | Format::MultiDataSet);
        match self {
            // Opening the npz said so, and so does the writer of a data set.
            Self::Member(_) => {}
            Self::LabelNames if is_data_set => {}
            _ if self.fits(format) => {}
            // Whoever asks for bare numbers expects to go without these.
            Self::ColumnNames
            | Self::Batching
            | Self::Configuration
            | Self::UpdaterState
            | Self::Graph => findings.changed(self.omission()),
            Self::LabelNames
            | Self::ExampleMetadata
            | Self::BatchLabelNames
            | Self::BatchMetadata
            | Self::Normalizer
            | Self::Entry(_)
            | Self::Strings(_)
            | Self::Words
            | Self::Metadata(_) => {
                findings.caution(Code::Lossy, format!("{format} has no place for {self}"));
            }
        }
    }

    /// The change that a save reports for leaving it out on purpose.
    pub fn omission(&self) -> String {
        format!("left out {self}")
    }

    /// For one that has many spellings, such as a configuration, and so is compared by its meaning.
    pub fn unspelled(self) -> Attached {
        self.with_bytes(Vec::new())
    }

    pub fn with_bytes(self, bytes: Vec<u8>) -> Attached {
        Attached { attachment: self, fingerprint: bytes }
    }

    pub fn with_value(self, value: &impl fmt::Debug) -> Attached {
        self.with_bytes(format!("{value:?}").into())
    }
}

impl fmt::Display for Attachment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ColumnNames => f.write_str("the column names"),
            Self::LabelNames => f.write_str("the label names"),
            Self::ExampleMetadata => f.write_str("the example metadata"),
            Self::Batching => f.write_str("the division into batches"),
            Self::BatchLabelNames => f.write_str("the label names of single batches"),
            Self::BatchMetadata => f.write_str("the example metadata of the batches"),
            Self::Configuration => f.write_str("the configuration"),
            Self::UpdaterState => f.write_str("the updater's state"),
            Self::Normalizer => f.write_str("the normalizer"),
            Self::Entry(name) => write!(f, "the entry {name}"),
            Self::Graph => f.write_str("the graph"),
            Self::Strings(name) => write!(f, "the strings of {name}"),
            Self::Words => f.write_str("the words"),
            Self::Metadata(key) => write!(f, "the metadata {key:?}"),
            Self::Member(name) => write!(f, "the member {name}"),
        }
    }
}

/// An attachment as one document has it.
pub(crate) struct Attached {
    pub attachment: Attachment,
    /// Bytes that differ whenever the content does.
    pub fingerprint: Vec<u8>,
}
