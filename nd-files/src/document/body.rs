//! Opening each format, and reading it as named tensors.

use std::path::Path;

use nd_core::{Array, Code, Error, Place, ReleaseRange, Result, Warning};
use nd_io::zip::Archive;
use nd_io::{Blob, Context, Loaded, Source};
use nd_model_io::checkpoint::{Checkpoint, Checkpoints};
use nd_model_io::samediff::{Part, SameDiffFile};
use nd_model_io::{Configuration, ModelArchive, container};
use nd_normalize::Normalizer;
use nd_serde::folder::Folder;
use nd_serde::internal::{self, Examples, ExamplesSource, Joined, Open, Sequence, Table};

use super::detect::{HEAD_LEN, framed_batches};
use super::{OpenOptions, foreign};
use crate::vectors::Vectors;
use crate::{Format, Kind};

#[derive(Debug)]
pub(crate) enum Body {
    /// A format that has nothing but tensors, and parses as a stream.
    Streamed(Blob<'static>, Open),
    Table(Box<Table<'static>>),
    SavedExamples(Blob<'static>, bool),
    /// Data sets that each follow their length in one file.
    Framed(Vec<Blob<'static>>, bool),
    Folder(Folder),
    Model {
        archive: Box<ModelArchive<'static>>,
        checkpoints: Vec<Checkpoint>,
    },
    SameDiff(Box<SameDiffFile<'static>>),
    Configuration(Configuration),
    Normalizer(Box<Normalizer>),
    Examples(Box<Examples>),
    Arrays(Vec<(String, Array)>, Option<ReleaseRange>),
    Vectors(Box<Vectors>),
}

impl Body {
    pub fn of_file(blob: &Blob<'static>, format: Format, options: &OpenOptions) -> Result<Self> {
        let streamed = |open: Open| Self::Streamed(blob.clone(), open);
        Ok(match format {
            Format::Nd4j => streamed(|blob| Ok(Box::new(Sequence::new(blob.reader())))),
            Format::Base64 => {
                streamed(|blob| Ok(Box::new(Sequence::new(internal::decode_base64(blob)))))
            }
            Format::Npz => streamed(internal::OPEN_NPZ),
            Format::Safetensors => streamed(internal::OPEN_SAFETENSORS),
            Format::Csv => Self::Table(Box::new(Table::open(blob, &options.table)?)),
            Format::Java => Self::of_java(blob, options)?,
            Format::DataSet | Format::MultiDataSet => {
                Self::of_examples(blob, format == Format::MultiDataSet)
            }
            Format::Normalizer => Self::Normalizer(Box::new(Normalizer::parse(
                blob.reader(),
                ReleaseRange::ANY,
                None,
            )?)),
            Format::Model if options.salvages => Self::salvaged(blob, options)?,
            Format::Model => Self::of_model(container::of_file(blob)?, options)?,
            Format::Configuration => Self::of_configuration(blob)?,
            Format::SameDiff => Self::SameDiff(Box::new(SameDiffFile::open(blob)?)),
            other => streamed(
                other
                    .codec()
                    .ok_or_else(|| {
                        Error::new(Code::Unsupported, format!("nd cannot read {other}"))
                    })?
                    .open,
            ),
        })
    }

    pub fn of_folder(path: &Path, options: &OpenOptions, cx: &Context) -> Result<(Self, Format)> {
        if Checkpoints::is_in(path) {
            let (folder, mut passed_over) =
                (Checkpoints::open_with(path, &options.read)?, Vec::new());
            let (_, archive) = folder.newest(&mut passed_over, |path| {
                let archive = ModelArchive::of_blob(&Blob::open(path, cx)?, &options.read)?;
                archive.check().map(|()| Box::new(archive))
            })?;
            folder
                .warnings()
                .iter()
                .cloned()
                .chain(passed_over)
                .for_each(|warning| cx.findings().warn(warning));
            return Ok((
                Self::Model { archive, checkpoints: folder.list().cloned().collect() },
                Format::Model,
            ));
        }
        let unzipped = container::files_in(path);
        if !unzipped.is_empty() {
            for (_, file) in &unzipped {
                let head = Blob::open(file, cx)?.head(HEAD_LEN)?;
                let foreign = foreign::by_magic(&head).filter(|_| !head.is_empty());
                foreign.map_or(Ok(()), |foreign| Err(foreign.at(&Place::file(file))))?;
            }
            return Ok((Self::of_model(container::open(path, cx)?, options)?, Format::Model));
        }
        let folder = Folder::open_with(path, &options.read)?;
        folder.warnings().iter().for_each(|warning| cx.findings().warn(warning.clone()));
        let format = match folder.files().next() {
            Some((_, true)) => Format::Nd4j,
            _ if folder.is_multi() => Format::MultiDataSet,
            _ => Format::DataSet,
        };
        Ok((Self::Folder(folder), format))
    }

    pub(super) fn of_model(zip: Archive<'static>, options: &OpenOptions) -> Result<Self> {
        let archive = Box::new(ModelArchive::of_zip(zip, &options.read)?);
        Ok(Self::Model { archive, checkpoints: Vec::new() })
    }

    /// A model, or only its configuration if the weights are lost.
    fn salvaged(blob: &Blob<'static>, options: &OpenOptions) -> Result<Self> {
        let zip = container::salvage(blob)?;
        match container::lone_configuration(&zip)? {
            Some(configuration) => Ok(Self::Configuration(configuration)),
            None => Self::of_model(zip, options),
        }
    }

    fn of_configuration(blob: &Blob<'static>) -> Result<Self> {
        let configuration = match Configuration::of_blob(blob) {
            Err(error) if error.code() == Code::UnknownFormat => {
                return Err(foreign::of_json(&blob.head(64 * HEAD_LEN)?));
            }
            outcome => outcome?,
        };
        let message = "this is only the configuration of a network, which DL4J will not load as a model; `nd model pack` joins it with weights";
        blob.cx().findings().warn(Warning::new(Code::Compatibility, blob.place().clone(), message));
        Ok(Self::Configuration(configuration))
    }

    fn of_examples(blob: &Blob<'static>, is_multi: bool) -> Self {
        let batches = framed_batches(blob);
        if batches.is_empty() {
            return Self::SavedExamples(blob.clone(), is_multi);
        }
        let message = "each data set here follows its length, so DL4J cannot load the file as it is; converting it joins them";
        blob.cx().findings().warn(Warning::new(Code::Compatibility, blob.place().clone(), message));
        Self::Framed(batches, is_multi)
    }

    /// `None` where the number of tensors decides.
    pub fn kind(&self) -> Option<Kind> {
        let of_examples =
            |is_multi: bool| if is_multi { Kind::MultiDataSet } else { Kind::DataSet };
        Some(match self {
            Self::Streamed(..) | Self::Arrays(..) => return None,
            Self::Table(_) => Kind::Array,
            Self::SavedExamples(_, is_multi) | Self::Framed(_, is_multi) => of_examples(*is_multi),
            Self::Examples(examples) => of_examples(examples.is_multi),
            Self::Folder(_) => Kind::DataSetFolder,
            Self::Model { .. } | Self::Configuration(_) => Kind::Model,
            Self::SameDiff(_) => Kind::SameDiff,
            Self::Normalizer(_) => Kind::Normalizer,
            Self::Vectors(_) => Kind::WordVectors,
        })
    }

    pub fn source(&self, options: &OpenOptions, cx: &Context) -> Result<Box<dyn Source>> {
        Ok(match self {
            Self::Streamed(blob, open) => open(blob)?,
            Self::Table(table) => Box::new(table.source()?),
            Self::Vectors(vectors) => Box::new(vectors.source()?),
            Self::SavedExamples(blob, is_multi) => Box::new(ExamplesSource::open(blob, *is_multi)?),
            Self::Framed(batches, is_multi) => {
                let (count, batches, is_multi) = (batches.len(), batches.clone(), *is_multi);
                let open = move |index: usize| {
                    Ok((
                        Box::new(ExamplesSource::open(&batches[index], is_multi)?)
                            as Box<dyn Source>,
                        batches[index].place().clone(),
                    ))
                };
                Box::new(Joined::new(count, is_multi, Box::new(open))?)
            }
            Self::Folder(folder) => Box::new(folder.joined(cx)?),
            Self::Model { archive, .. } => Box::new(archive.source(options.has_updater)?),
            Self::SameDiff(file) => {
                let mut parts = vec![Part::Weights];
                parts.extend(options.has_updater.then_some(Part::UpdaterState));
                parts.extend((!options.tensors.is_empty()).then_some(Part::Others));
                Box::new(file.source(&parts))
            }
            Self::Configuration(_) => return Err(options.without_weights()),
            Self::Normalizer(normalizer) => {
                let named = normalizer
                    .to_named()
                    .into_iter()
                    .map(|(name, view)| Ok((name, view.pack_any_order()?)));
                Box::new(Loaded::new(named.collect::<Result<Vec<_>>>()?, normalizer.written_by()))
            }
            Self::Examples(examples) => {
                Box::new(Loaded::new(examples.to_named()?, examples.written_by()))
            }
            Self::Arrays(arrays, written_by) => Box::new(Loaded::new(arrays.clone(), *written_by)),
        })
    }
}
