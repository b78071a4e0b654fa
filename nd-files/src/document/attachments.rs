//! What a document holds beside its tensors: what a conversion may lose, and a comparison must see.

use std::fmt;

use nd_core::{Code, Hint, Place, Result, Setting, Warning};
use nd_io::Findings;
use nd_model_io::samediff::Graph;
use nd_normalize::Normalizer;
use nd_serde::internal::{self, BatchOutline};

use super::{Body, Document};
use crate::Format;

/// The entries of a model zip that nd reads as its configuration, weights, updater and normalizer.
const USUAL_ENTRIES: [&str; 6] = [
    "configuration.json",
    "coefficients.bin",
    "noParams.marker",
    "updaterState.bin",
    "updater.bin",
    "normalizer.bin",
];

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
    /// The operations and the training configuration of SameDiff.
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
            Self::Graph | Self::Strings(_) => format == Format::SameDiff,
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

/// An attachment with bytes that are equal if its content is.
///
/// They are empty for a configuration, a normalizer and an updater's state, which have many spellings.
pub(crate) type WithContent = (Attachment, Vec<u8>);

impl Document {
    /// The names of a model's entries that nd keeps without using them.
    #[doc(hidden)]
    pub fn other_entries(&self) -> impl Iterator<Item = &str> {
        let names = self.model().into_iter().flat_map(|model| model.entry_names());
        names.filter(|name| !USUAL_ENTRIES.contains(name))
    }

    /// None if only some tensors were asked for.
    pub(crate) fn attachments(&self) -> Result<Vec<WithContent>> {
        if !self.options.tensors.is_empty() {
            return Ok(Vec::new());
        }

        let mut attachments = self.attachments_of_examples()?;
        if !self.column_names().is_empty() {
            attachments.push((Attachment::ColumnNames, fingerprint(&self.column_names())));
        }
        if self.configuration().is_some() {
            attachments.push((Attachment::Configuration, Vec::new()));
        }
        attachments.extend(self.attachments_of_model()?);
        if let Some(graph) = self.samediff() {
            attachments.extend(self.attachments_of_graph(graph));
        }
        attachments.extend(self.attachments_of_arrays()?);
        Ok(attachments)
    }

    fn attachments_of_examples(&self) -> Result<Vec<WithContent>> {
        let mut attachments = Vec::new();
        if !self.label_names().is_empty() {
            attachments.push((Attachment::LabelNames, fingerprint(&self.label_names())));
        }
        if let Some(metadata) = &self.extras.metadata {
            attachments.push((Attachment::ExampleMetadata, metadata.clone()));
        }

        let batches = self.batch_outlines()?;
        if batches.len() > 1 {
            let size = |batch: &BatchOutline| batch.tensors.first()?.shape().first().copied();
            let sizes: Vec<_> = batches.iter().map(size).collect();
            attachments.push((Attachment::Batching, fingerprint(&sizes)));
        }
        let mut names: Vec<_> = batches.iter().map(|batch| &batch.extras.label_names).collect();
        names.retain(|names| !names.is_empty() && *names != self.label_names());
        if !names.is_empty() {
            attachments.push((Attachment::BatchLabelNames, fingerprint(&names)));
        }
        let metadata: Vec<_> =
            batches.into_iter().filter_map(|batch| batch.extras.metadata).collect();
        if !metadata.is_empty() {
            attachments.push((Attachment::BatchMetadata, metadata.concat()));
        }
        Ok(attachments)
    }

    fn attachments_of_model(&self) -> Result<Vec<WithContent>> {
        let Some(model) = self.model() else { return Ok(Vec::new()) };
        let mut attachments = Vec::new();
        if model.has_updater() && !self.options.has_updater {
            attachments.push((Attachment::UpdaterState, Vec::new()));
        }
        if !matches!(model.normalizer(), Ok(None)) {
            attachments.push((Attachment::Normalizer, Vec::new()));
        }
        for name in self.other_entries() {
            let bytes = model.entry(name)?.unwrap_or_default();
            attachments.push((Attachment::Entry(name.to_owned()), bytes.into_owned()));
        }
        Ok(attachments)
    }

    fn attachments_of_graph(&self, graph: &Graph) -> Vec<WithContent> {
        let placeholders: Vec<_> = graph
            .placeholders()
            .map(|variable| (variable.name(), variable.type_name(), variable.shape()))
            .collect();
        let structure = (placeholders, graph.operations(), graph.losses(), graph.training());
        let mut attachments = vec![(Attachment::Graph, fingerprint(&structure))];

        if graph.has_updater() && !self.options.has_updater {
            attachments.push((Attachment::UpdaterState, Vec::new()));
        }
        for variable in graph.variables() {
            if let Some(strings) = variable.strings() {
                attachments
                    .push((Attachment::Strings(variable.name().to_owned()), fingerprint(&strings)));
            }
        }
        attachments
    }

    fn attachments_of_arrays(&self) -> Result<Vec<WithContent>> {
        let mut attachments = Vec::new();
        if self.has_words() || self.stored_words()?.is_some() {
            attachments.push((Attachment::Words, Vec::new()));
        }
        for (key, value) in self.metadata()? {
            attachments.push((Attachment::Metadata(key), value.into()));
        }
        if let (Some(blob), Format::Npz) = (&self.blob, self.format()) {
            for entry in internal::npz_other_members(blob)? {
                attachments.push((Attachment::Member(entry.name().to_owned()), entry.bytes()?));
            }
        }
        Ok(attachments)
    }

    /// The metadata of safetensors, apart from the words.
    pub(crate) fn metadata(&self) -> Result<internal::Metadata> {
        match (&self.blob, self.format()) {
            (Some(blob), Format::Safetensors) => internal::safetensors_metadata(blob),
            _ => Ok(internal::Metadata::new()),
        }
    }

    /// Tells `findings` of all that a new file of the tensors alone will not have.
    pub(crate) fn warn_of_losses(&self, format: Format, findings: &Findings) -> Result<()> {
        let is_data_set = matches!(format, Format::DataSet | Format::MultiDataSet);
        for (attachment, _) in self.attachments()? {
            match attachment {
                // Opening the npz said so, and so does the writer of a data set.
                Attachment::Member(_) => {}
                Attachment::LabelNames if is_data_set => {}
                _ if attachment.fits(format) => {}
                // Whoever asks for bare numbers expects to go without these.
                Attachment::ColumnNames
                | Attachment::Batching
                | Attachment::Configuration
                | Attachment::UpdaterState
                | Attachment::Graph => {
                    findings.changed(format!("left out {attachment}"));
                }
                _ => {
                    findings.caution(Code::Lossy, format!("{format} has no place for {attachment}"))
                }
            }
        }

        if self.options.tensors.is_empty() {
            match &self.body {
                Body::SameDiff(file) => {
                    if let Some(warning) = file.warning_of_other_values() {
                        findings.warn(warning);
                    }
                }
                Body::Normalizer(normalizer) => warn_of_lost_settings(normalizer, format, findings),
                _ => {}
            }
        }
        Ok(())
    }
}

fn warn_of_lost_settings(normalizer: &Normalizer, format: Format, findings: &Findings) {
    let warning = |lost: &str| {
        Warning::new(Code::Lossy, Place::default(), format!("{format} has no place for {lost}"))
    };
    if normalizer.scheme().is_none() {
        findings.warn(warning(&format!(
            "the settings of a normalizer of the kind {}",
            normalizer.kind()
        )));
    } else if let Some((min, max)) = normalizer.range().filter(|&range| range != (0.0, 1.0)) {
        let hint = Hint::new(Setting::Range, "restores it on the way back")
            .with_value(format!("{min},{max}"));
        findings.warn(warning("the target range").with_hint(hint));
    } else if normalizer.kind() == nd_normalize::Kind::Hybrid {
        findings.warn(warning("a hybrid's strategies and their target ranges"));
    }
}

/// Bytes that differ whenever the values do.
fn fingerprint(value: &impl fmt::Debug) -> Vec<u8> {
    format!("{value:?}").into()
}
