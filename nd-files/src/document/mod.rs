//! Any file as named tensors and a description.

mod attachments;
mod body;
mod detect;
mod foreign;
mod options;
mod serialized;
mod tensors;

use std::io::Read;
use std::path::Path;

use nd_core::internal::{Layout, list};
use nd_core::{Array, Code, DType, Error, ErrorKind, Order, Place, ReleaseRange, Result, Warning};
use nd_io::{Blob, Context, Source, TensorInfo, Tensors};
use nd_model_io::checkpoint::Checkpoint;
use nd_model_io::samediff::Graph;
use nd_model_io::{Configuration, ModelArchive};
use nd_normalize::Normalizer;
use nd_serde::internal::{ARRAY, Examples, ExamplesSource, Extras, Part};

pub(crate) use self::attachments::Attachment;
pub(crate) use self::body::Body;
pub(crate) use self::detect::{Identified, identify};
pub use self::options::OpenOptions;
pub(crate) use self::tensors::Cursor;
use crate::vectors::Vectors;
use crate::{Format, Kind};

/// An open file or folder of any format, whose headers have been read.
///
/// Values are read only when they are asked for, so size is no obstacle.
#[derive(Debug)]
pub struct Document {
    pub(crate) place: Place,
    pub(crate) body: Body,
    pub(crate) options: OpenOptions,
    pub(crate) cx: Context,
    /// The bytes of a file, after any gunzipping.
    pub(crate) blob: Option<Blob<'static>>,
    /// What a data set has beside its arrays.
    pub(crate) extras: Extras,
    format: Format,
    kind: Kind,
    tensors: Vec<TensorSummary>,
    written_by: Option<ReleaseRange>,
}

/// A tensor's name, type and shape.
#[derive(Clone, Debug)]
pub struct TensorSummary {
    pub(crate) info: TensorInfo,
    /// The place among all the file's tensors, selected or not.
    position: usize,
}

impl TensorSummary {
    /// The name, by the rules of the document's [`Kind`].
    pub fn name(&self) -> &str {
        &self.info.name
    }

    /// The element type.
    pub fn dtype(&self) -> DType {
        self.info.dtype
    }

    /// The shape.
    pub fn shape(&self) -> &[usize] {
        self.info.shape()
    }
}

impl Document {
    /// Opens a file, which may be gzipped or alone in a zip; a folder of batches; an unzipped model;
    /// or the newest whole model in a folder of checkpoints.
    ///
    /// # Errors
    ///
    /// If it cannot be read, is of no known format, or has a damaged header.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &OpenOptions::new())
    }

    /// Like [`Document::open`], with options.
    ///
    /// # Errors
    ///
    /// As for [`Document::open`], or if it lacks a tensor that the options name.
    pub fn open_with(path: impl AsRef<Path>, options: &OpenOptions) -> Result<Self> {
        let (path, cx) = (path.as_ref(), Context::reading(&options.read));
        let open = || {
            if !path.is_dir() {
                return Self::of_blob(&Blob::open(path, &cx)?, options);
            }
            let (body, format) = Body::of_folder(path, options, &cx)?;
            Self::new(body, format, None, Place::file(path), options, cx.clone())
        };
        open().map_err(|error| error.at(&Place::file(path)))
    }

    /// Reads a stream to its end, into a temporary file if it is long.
    ///
    /// # Errors
    ///
    /// As for [`Document::open`].
    pub fn read(stream: impl Read) -> Result<Self> {
        Self::read_with(stream, &OpenOptions::new())
    }

    /// Like [`Document::read`], with options.
    ///
    /// # Errors
    ///
    /// As for [`Document::read`].
    pub fn read_with(mut stream: impl Read, options: &OpenOptions) -> Result<Self> {
        Self::of_blob(&Blob::spool(&mut stream, &Context::reading(&options.read))?, options)
    }

    fn of_blob(blob: &Blob<'static>, options: &OpenOptions) -> Result<Self> {
        let (place, cx) = (blob.place().clone(), blob.cx().clone());
        match identify(blob, options)? {
            Identified::Vectors(input, format) => {
                let body = Body::Vectors(Box::new(Vectors::open(&input, options)?));
                Self::new(body, format, None, place, options, cx)
            }
            Identified::File(blob, format) => {
                let body = Body::of_file(&blob, format, options)?;
                Self::new(body, format, Some(blob), place, options, cx)?.with_selected_words()
            }
        }
    }

    /// A result in memory, to be written as this document would be.
    pub(crate) fn derived(&self, body: Body) -> Result<Self> {
        Self::new(body, self.format, None, self.place.clone(), &OpenOptions::new(), self.cx.clone())
    }

    pub(crate) fn new(
        body: Body,
        format: Format,
        blob: Option<Blob<'static>>,
        place: Place,
        options: &OpenOptions,
        cx: Context,
    ) -> Result<Self> {
        let kind = body.kind().unwrap_or(Kind::Arrays);
        let (options, extras) = (options.clone(), Extras::default());
        let mut document = Self {
            place,
            body,
            options,
            cx,
            blob,
            extras,
            format,
            kind,
            tensors: Vec::new(),
            written_by: None,
        };
        let mut all = document.survey()?;
        if let ([only], Kind::Arrays) = (all.as_mut_slice(), kind)
            && ![Format::Npz, Format::Safetensors].contains(&format)
            && (format != Format::Java || only.name == ARRAY)
        {
            (only.name, document.kind) = (ARRAY.to_owned(), Kind::Array);
        }
        if let Some(absent) = document
            .options
            .tensors
            .iter()
            .find(|pattern| !all.iter().any(|info| options::matches(pattern, &info.name)))
        {
            let names = list(
                all.iter()
                    .take(12)
                    .map(|info| info.name.as_str())
                    .chain((all.len() > 12).then_some("...")),
            );
            let names = if all.is_empty() { "none" } else { &names };
            let mut message = format!("there is no tensor {absent:?}; the file has {names}");
            let member = format!("{absent}.npy");
            if let Some(warning) =
                document.warnings().iter().find(|warning| warning.place().entry() == Some(&member))
            {
                message = format!("{message}, and {member} is {}", warning.message());
            }
            return Err(Error::new(Code::Argument, message));
        }
        let summaries =
            all.into_iter().enumerate().map(|(position, info)| TensorSummary { info, position });
        document.tensors =
            summaries.filter(|tensor| document.options.selects(tensor.name())).collect();
        Ok(document)
    }

    /// Reads every header.
    fn survey(&mut self) -> Result<Vec<TensorInfo>> {
        let mut all = Vec::new();
        let mut walk = |source: &mut dyn Source| {
            while let Some(info) = source.next()? {
                all.push(info);
            }
            source.finish().map(|()| source.written_by())
        };
        self.written_by = match &self.body {
            Body::SavedExamples(blob, is_multi) => {
                let mut source = ExamplesSource::open(blob, *is_multi)?;
                walk(&mut source).inspect(|_| self.extras = source.extras().clone())?
            }
            Body::Configuration(configuration) => {
                let planned = |own: &nd_model_io::Parameter| {
                    Ok(TensorInfo::new(
                        own.name(),
                        configuration.dtype(),
                        Layout::packed(own.shape(), Order::C)?,
                        false,
                    ))
                };
                self.written_by = Some(configuration.written_by());
                return configuration.parameters().iter().map(planned).collect();
            }
            body => walk(&mut body.source(&self.options, &self.cx)?)?,
        };
        match &self.body {
            Body::Examples(examples) => self.extras = examples.extras.clone(),
            Body::Folder(folder) => self.extras.label_names = folder.label_names(&self.cx)?,
            Body::Model { archive, .. } => {
                let survivable = |error: Error| {
                    if matches!(error.kind(), ErrorKind::Malformed | ErrorKind::Unsupported) {
                        Ok(vec![error.into()])
                    } else {
                        Err(error)
                    }
                };
                let of_updater = archive.updater_len().map(|_| Vec::new()).or_else(survivable)?;
                let of_normalizer = archive
                    .normalizer()
                    .map(|found| found.map(|found| found.warnings().to_vec()).unwrap_or_default())
                    .or_else(survivable)?;
                of_updater
                    .into_iter()
                    .chain(of_normalizer)
                    .for_each(|warning| self.cx.findings().warn(warning));
            }
            _ => {}
        }
        Ok(all)
    }

    /// A parser before the first tensor, with the progress back at its start.
    pub(crate) fn restart(&self) -> Result<Box<dyn Source>> {
        self.blob.iter().for_each(|blob| self.cx.meter().begin(blob.len()));
        self.body.source(&self.options, &self.cx).map_err(|error| error.at(&self.place))
    }

    /// The layout of the bytes; for a folder, that of its files.
    pub fn format(&self) -> Format {
        self.format
    }

    /// What the document holds.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The DL4J releases that may have written it; `None` for other people's formats, or if nothing shows it.
    pub fn written_by(&self) -> Option<ReleaseRange> {
        self.written_by
    }

    /// The selected tensors. For a bare configuration, those that it calls for.
    pub fn tensors(&self) -> &[TensorSummary] {
        &self.tensors
    }

    /// What was odd about all that has been read so far.
    pub fn warnings(&self) -> Vec<Warning> {
        self.cx.findings().warnings()
    }

    /// Loads the selected tensors, one at a time.
    pub fn arrays(&self) -> impl Iterator<Item = Result<(&str, Array)>> {
        let mut cursor = Cursor::new(self);
        self.tensors.iter().enumerate().map(move |(index, tensor)| {
            let array = cursor.open(index)?.into_array()?;
            if index + 1 == self.tensors.len() {
                cursor.finish()?;
            }
            Ok((tensor.name(), array))
        })
    }

    /// The model, if this is one.
    pub fn model(&self) -> Option<&ModelArchive<'static>> {
        if let Body::Model { archive, .. } = &self.body { Some(archive) } else { None }
    }

    /// The graph, if this is a SameDiff file.
    pub fn samediff(&self) -> Option<&Graph> {
        if let Body::SameDiff(file) = &self.body { Some(file.graph()) } else { None }
    }

    /// The configuration of a model, or a bare one.
    pub fn configuration(&self) -> Option<&Configuration> {
        if let Body::Configuration(configuration) = &self.body {
            Some(configuration)
        } else {
            self.model().map(ModelArchive::configuration)
        }
    }

    /// The normalizer that this is, that a model holds, or that these statistics make up.
    ///
    /// # Errors
    ///
    /// If there is none, or it cannot be read.
    pub fn normalizer(&self) -> Result<Normalizer> {
        self.normalizer_onto(None)
    }

    /// `range` is the target of bare minima and maxima.
    pub(crate) fn normalizer_onto(&self, range: Option<(f64, f64)>) -> Result<Normalizer> {
        let absent = |message: String| Error::new(Code::Unsupported, message);
        match &self.body {
            Body::Normalizer(normalizer) => Ok((**normalizer).clone()),
            Body::Model { archive, .. } => {
                archive.normalizer()?.ok_or_else(|| absent("this model holds no normalizer".into()))
            }
            _ if self.kind == Kind::Arrays => {
                let normalizer = Normalizer::from_named(self.named()?, range);
                if range.is_none()
                    && self.tensors.iter().any(|tensor| tensor.name().ends_with("_min"))
                {
                    self.cx.findings().warn(Warning::new(
                        Code::Ambiguous,
                        self.place.clone(),
                        "the target range is taken to be 0 to 1; `nd convert --range` sets another",
                    ));
                }
                normalizer
            }
            _ => {
                Err(absent(format!("expected a normalizer, but this is of the kind {}", self.kind)))
            }
        }
        .map_err(|error| error.at(&self.place))
    }

    /// The names of a data set's classes.
    pub fn label_names(&self) -> &[String] {
        &self.extras.label_names
    }

    /// The names of a table's selected columns, if it has a header.
    pub fn column_names(&self) -> Vec<&str> {
        let Body::Table(table) = &self.body else { return Vec::new() };
        table
            .columns()
            .iter()
            .filter_map(|&column| table.names().get(column))
            .map(String::as_str)
            .collect()
    }

    /// The number of batches in a folder.
    pub fn batch_count(&self) -> Option<usize> {
        match &self.body {
            Body::Folder(folder) => Some(folder.len()),
            Body::Framed(batches, _) => Some(batches.len()),
            _ => None,
        }
    }

    /// The checkpoints in a folder of them, oldest first.
    pub fn checkpoints(&self) -> &[Checkpoint] {
        if let Body::Model { checkpoints, .. } = &self.body { checkpoints } else { &[] }
    }

    pub(crate) fn named(&self) -> Result<Vec<(String, Array)>> {
        self.arrays().map(|loaded| loaded.map(|(name, array)| (name.to_owned(), array))).collect()
    }

    /// Whether the tensors have the names of a data set's, and if so, of a multi-data set's.
    pub(crate) fn examples_flavor(&self) -> Option<bool> {
        match (&self.body, self.kind) {
            (Body::Folder(folder), _) => Some(folder.is_multi()),
            (_, Kind::DataSet | Kind::MultiDataSet) => Some(self.kind == Kind::MultiDataSet),
            _ => self
                .tensors
                .iter()
                .map(|tensor| Some(Part::parse(tensor.name())?.1))
                .reduce(|a, b| a.filter(|_| a == b))?,
        }
    }

    /// The whole data set in memory, if this is one.
    pub(crate) fn examples(&self) -> Result<Option<Examples>> {
        let Some(is_multi) = self.examples_flavor() else { return Ok(None) };
        Ok(Some(match &self.body {
            Body::SavedExamples(blob, _) => Examples::read(blob.reader(), is_multi, None)?,
            Body::Examples(examples) => (**examples).clone(),
            _ => {
                let mut parts: Vec<_> = self
                    .named()?
                    .into_iter()
                    .filter_map(|(name, array)| Some((Part::parse(&name)?.0, array)))
                    .collect();
                parts.sort_by_key(|(part, _)| *part);
                let mut examples = Examples { is_multi, ..Examples::default() };
                parts.into_iter().try_for_each(|(part, array)| examples.insert(part, array))?;
                examples
            }
        }))
    }
}

/// A normalizer in memory, to be converted as a file would be.
impl TryFrom<Normalizer> for Document {
    type Error = Error;

    fn try_from(normalizer: Normalizer) -> Result<Self> {
        Self::new(
            Body::Normalizer(Box::new(normalizer)),
            Format::Normalizer,
            None,
            Place::default(),
            &OpenOptions::new(),
            Context::default(),
        )
    }
}
