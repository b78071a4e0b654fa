//! Data sets and multi-data sets: one in a file or in memory, or many batches joined along axis 0.

mod arity;
mod batches;
mod frames;

use std::path::Path;
use std::sync::Arc;

use nd_core::{ArrayView, Code, Result, Warning};
use nd_io::{Blob, Context, Loaded, Source, Writer};
use nd_serde::folder::Folder;
use nd_serde::internal::{
    self, Arity, BatchOutline, Batches, Examples, ExamplesSource, Extras, FolderExt, Part,
};

pub(crate) use self::arity::format_of;
use self::arity::{arity_of_names, kind_of};
pub(crate) use self::batches::{Batch, batches_of};
use self::frames::Frames;
use super::lent::{Lender, source_of};
use super::{File, records};
use crate::conversion::Conversion;
use crate::document::{Attached, Attachment, Content, Cursor, Details, Survey};
use crate::{Document, Format, Kind, OpenOptions};

#[derive(Debug)]
pub(crate) struct DataSets {
    storage: Storage,
    arity: Arity,
    /// What lies beside the arrays, as far as it holds for the whole.
    extras: Extras,
}

#[derive(Debug)]
enum Storage {
    File(Blob<'static>),
    /// Data sets that each follow their length in one file.
    Framed(Arc<Frames>),
    Folder(Folder, Context),
    Memory(Box<Examples>),
    Lent(Arc<LentExamples>),
}

/// A data set whose arrays a front end owns.
#[derive(Debug)]
pub struct LentExamples {
    /// The parts, under the names of their tensors.
    pub parts: Arc<dyn Lender>,
    /// Which kind it is.
    pub arity: Arity,
    /// Everything that is no array.
    pub extras: Extras,
    /// The same data set as it was loaded, if nothing has changed, so that it keeps its bytes.
    pub loaded: Option<Arc<Examples>>,
}

pub(crate) fn shows_single(blob: &Blob<'_>, head: &[u8]) -> bool {
    shown_arity(blob, head) == Some(Arity::Single)
}

pub(crate) fn shows_multi(blob: &Blob<'_>, head: &[u8]) -> bool {
    shown_arity(blob, head) == Some(Arity::Multi)
}

fn shown_arity(blob: &Blob<'_>, head: &[u8]) -> Option<Arity> {
    if internal::has_nd4j_magic(head) {
        return records::is_unflagged_data_set(blob).then_some(Arity::Single);
    }
    if records::is_normalizer(blob, head) {
        return None;
    }
    records::data_set_arity(blob, head)
}

#[expect(clippy::unnecessary_wraps, reason = "the table of formats has one type of opener")]
pub(crate) fn open_single(file: &File<'_>) -> Result<Box<dyn Content>> {
    Ok(Box::new(DataSets::of_file(&file.blob, Arity::Single)))
}

#[expect(clippy::unnecessary_wraps, reason = "the table of formats has one type of opener")]
pub(crate) fn open_multi(file: &File<'_>) -> Result<Box<dyn Content>> {
    Ok(Box::new(DataSets::of_file(&file.blob, Arity::Multi)))
}

/// Also says which format the folder's files have.
pub(super) fn open_folder(
    path: &Path,
    options: &OpenOptions,
    cx: &Context,
) -> Result<(Box<dyn Content>, Format)> {
    let folder = Folder::open_with(path, &options.read)?;
    cx.findings().warn_all(folder.warnings().iter().cloned());

    let arity = folder.arity();
    let starts_with_pair = folder.files().next().is_some_and(|(_, is_pair)| is_pair);
    let format = if starts_with_pair { Format::Nd4j } else { format_of(arity) };
    let storage = Storage::Folder(folder, cx.clone());
    Ok((Box::new(DataSets { storage, arity, extras: Extras::default() }), format))
}

pub(crate) fn write_single(
    conversion: &Conversion<'_>,
    cursor: &mut Cursor<'_>,
    out: &mut Writer<'_>,
) -> Result<()> {
    write(Arity::Single, conversion, cursor, out)
}

pub(crate) fn write_multi(
    conversion: &Conversion<'_>,
    cursor: &mut Cursor<'_>,
    out: &mut Writer<'_>,
) -> Result<()> {
    write(Arity::Multi, conversion, cursor, out)
}

fn write(
    arity: Arity,
    conversion: &Conversion<'_>,
    cursor: &mut Cursor<'_>,
    out: &mut Writer<'_>,
) -> Result<()> {
    let Conversion { document, options, .. } = conversion;
    if let Some(Storage::Lent(lent)) = document.data_sets().map(|data| &data.storage)
        && let Some(loaded) = &lent.loaded
        && loaded.arity == arity
        && !options.asks_for_changes()
        && !document.options.is_selection()
    {
        return loaded.encode(out);
    }

    let only_names = Extras { label_names: document.label_names().to_vec(), ..Extras::default() };
    let extras = document.data_sets().map_or(&only_names, |data| &data.extras);
    internal::encode_tensors(out, cursor, arity, extras, conversion.encoding())
}

impl Document {
    /// The names of a data set's classes.
    pub fn label_names(&self) -> &[String] {
        self.content.label_names()
    }

    /// The number of batches in a folder.
    pub fn batch_count(&self) -> Option<usize> {
        self.data_sets()?.batch_count()
    }

    /// The folder, if this is one of batches. [`batches_of`] goes through it.
    pub(crate) fn folder(&self) -> Option<&Folder> {
        match &self.data_sets()?.storage {
            Storage::Folder(folder, _) => Some(folder),
            Storage::File(_) | Storage::Framed(_) | Storage::Memory(_) | Storage::Lent(_) => None,
        }
    }

    /// The headers of each batch, if this is joined from batches. Neighbours that are alike may count as one.
    #[cfg(feature = "predict")]
    pub(crate) fn batch_outlines(&self) -> Result<Vec<Arc<BatchOutline>>> {
        let Some(data) = self.data_sets() else { return Ok(Vec::new()) };
        match &data.storage {
            Storage::Folder(folder, cx) => folder.merged_outlines(cx),
            _ => data.batch_outlines(),
        }
    }

    /// Whether this is a data set or a multi-data set, or its tensors are named like one's.
    pub(crate) fn arity(&self) -> Option<Arity> {
        match self.data_sets() {
            Some(data) => Some(data.arity),
            None => arity_of_names(self.tensors().iter().map(|tensor| tensor.name())),
        }
    }

    /// The whole data set in memory, if this has an [`arity`](Self::arity).
    pub(crate) fn examples(&self) -> Result<Option<Examples>> {
        let Some(arity) = self.arity() else { return Ok(None) };
        let examples = match self.data_sets().map(|data| &data.storage) {
            Some(Storage::File(blob)) => Examples::read(blob.reader(), arity, None)?,
            Some(Storage::Memory(examples)) => (**examples).clone(),
            Some(Storage::Framed(_) | Storage::Folder(..) | Storage::Lent(_)) | None => {
                self.examples_by_name(arity)?
            }
        };
        Ok(Some(examples))
    }

    fn examples_by_name(&self, arity: Arity) -> Result<Examples> {
        let mut parts = Vec::new();
        for (name, array) in self.named()? {
            if let Some((part, _)) = Part::parse(&name) {
                parts.push((part, array));
            }
        }
        parts.sort_by_key(|(part, _)| *part);

        let mut examples = Examples::new(arity);
        for (part, array) in parts {
            examples.insert(part, array)?;
        }
        Ok(examples)
    }

    fn data_sets(&self) -> Option<&DataSets> {
        self.content_as()
    }
}

impl DataSets {
    pub fn in_memory(examples: Examples) -> Self {
        Self {
            arity: examples.arity,
            extras: examples.extras.clone(),
            storage: Storage::Memory(Box::new(examples)),
        }
    }

    pub fn of_lent(lent: Arc<LentExamples>) -> Self {
        Self { arity: lent.arity, extras: lent.extras.clone(), storage: Storage::Lent(lent) }
    }

    fn of_file(blob: &Blob<'static>, arity: Arity) -> Self {
        let batches = records::framed_batches(blob);
        let storage = if batches.is_empty() {
            Storage::File(blob.clone())
        } else {
            let message = "each data set here follows its length, so DL4J cannot load the file as it is; converting it joins them";
            let warning = Warning::new(Code::Compatibility, blob.place().clone(), message);
            blob.cx().findings().warn(warning);
            Storage::Framed(Arc::new(Frames { blobs: batches, arity }))
        };
        Self { storage, arity, extras: Extras::default() }
    }

    fn batch_count(&self) -> Option<usize> {
        match &self.storage {
            Storage::Folder(folder, _) => Some(folder.len()),
            Storage::Framed(frames) => Some(frames.count()),
            Storage::File(_) | Storage::Memory(_) | Storage::Lent(_) => None,
        }
    }

    /// The headers of each batch. Empty for a single data set.
    fn batch_outlines(&self) -> Result<Vec<Arc<BatchOutline>>> {
        match &self.storage {
            Storage::Folder(folder, cx) => folder.outlines(cx),
            Storage::Framed(frames) => {
                (0..frames.count()).map(|index| frames.outline(index)).collect()
            }
            Storage::File(_) | Storage::Memory(_) | Storage::Lent(_) => Ok(Vec::new()),
        }
    }
}

impl Content for DataSets {
    fn kind(&self) -> Kind {
        match self.storage {
            Storage::Folder(..) => Kind::DataSetFolder,
            Storage::File(_) | Storage::Framed(_) | Storage::Memory(_) | Storage::Lent(_) => {
                kind_of(self.arity)
            }
        }
    }

    fn source(&self) -> Result<Box<dyn Source>> {
        Ok(match &self.storage {
            Storage::File(blob) => Box::new(ExamplesSource::open(blob, self.arity)?),
            Storage::Framed(frames) => Box::new(Frames::joined(frames)?),
            Storage::Folder(folder, cx) => Box::new(folder.joined(cx)?),
            Storage::Memory(examples) => {
                Box::new(Loaded::new(examples.to_named()?, examples.written_by()))
            }
            Storage::Lent(lent) => source_of(lent.parts.clone()),
        })
    }

    fn lent(&self, position: usize) -> Option<ArrayView<'_>> {
        let Storage::Lent(lent) = &self.storage else { return None };
        lent.parts.array(position).map(|(_, view)| view)
    }

    fn survey(&mut self) -> Result<Survey> {
        match &self.storage {
            Storage::File(blob) => {
                let mut parser = ExamplesSource::open(blob, self.arity)?;
                let survey = Survey::of(&mut parser)?;
                self.extras = parser.extras().clone();
                Ok(survey)
            }
            Storage::Folder(folder, cx) => {
                let survey = Survey::of(&mut self.source()?)?;
                self.extras.label_names = folder.label_names(cx)?;
                Ok(survey)
            }
            Storage::Framed(_) | Storage::Memory(_) | Storage::Lent(_) => {
                Survey::of(&mut self.source()?)
            }
        }
    }

    fn describe(&self, document: &Document, details: &mut Details) -> Result<()> {
        if self.kind() != Kind::MultiDataSet {
            details.set("label_names", self.extras.label_names.as_slice());
        }
        if let Some(count) = self.batch_count() {
            let first_side = document.tensors().first().and_then(|tensor| tensor.shape().first());
            details.set("batches", count);
            details.set("examples", first_side.copied().unwrap_or(0));
            details.set("batch_shapes", batches::describe_shapes(&self.batch_outlines()?));
        }
        Ok(())
    }

    fn label_names(&self) -> &[String] {
        &self.extras.label_names
    }

    fn attachments(&self) -> Result<Vec<Attached>> {
        let label_names = &self.extras.label_names;
        let mut attachments = Vec::new();
        if !label_names.is_empty() {
            attachments.push(Attachment::LabelNames.with_value(label_names));
        }
        if let Some(metadata) = &self.extras.metadata {
            attachments.push(Attachment::ExampleMetadata.with_bytes(metadata.clone()));
        }
        attachments.extend(batches::attachments(&self.batch_outlines()?, label_names));
        Ok(attachments)
    }

    fn usual_format(&self) -> Option<Format> {
        Some(format_of(self.arity))
    }

    fn is_verbatim(&self) -> bool {
        !matches!(self.storage, Storage::Framed(_))
    }
}
