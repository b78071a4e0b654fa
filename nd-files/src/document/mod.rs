//! Any file as named tensors. What depends on its kind lies behind [`Content`].

mod attachment;
mod content;
mod cursor;

use nd_core::internal::list;
use nd_core::{Array, Code, DType, Error, Place, ReleaseRange, Result, Warning};
use nd_io::{Blob, Context, Findings, Source, TensorInfo, Tensors};

pub(crate) use self::attachment::{Attached, Attachment};
pub(crate) use self::content::{Content, Details, Survey};
pub(crate) use self::cursor::Cursor;
use crate::{Format, Kind, OpenOptions};

/// An open file or folder of any format, whose headers have been read.
///
/// Values are read only when they are asked for, so size is no obstacle.
#[derive(Debug)]
pub struct Document {
    pub(crate) content: Box<dyn Content>,
    pub(crate) place: Place,
    pub(crate) options: OpenOptions,
    /// Its findings are those of reading. A job returns its own.
    pub(crate) cx: Context,
    /// The bytes of a file.
    pub(crate) blob: Option<Blob<'static>>,
    format: Format,
    tensors: Vec<TensorSummary>,
    written_by: Option<ReleaseRange>,
}

/// Where a document's content comes from.
pub(crate) struct Origin {
    pub format: Format,
    pub place: Place,
    /// `None` for a folder, and for a result in memory.
    pub blob: Option<Blob<'static>>,
    pub cx: Context,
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
    /// The layout of the bytes; for a folder, that of its files.
    pub fn format(&self) -> Format {
        self.format
    }

    /// What the document holds.
    pub fn kind(&self) -> Kind {
        self.content.kind()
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

    /// Reads the content's headers, and selects among its tensors.
    pub(crate) fn new(
        mut content: Box<dyn Content>,
        origin: Origin,
        options: &OpenOptions,
    ) -> Result<Self> {
        let Origin { format, place, blob, cx } = origin;
        let Survey { tensors, written_by } = content.survey()?;

        let names: Vec<_> = tensors.iter().map(|info| info.name.as_str()).collect();
        if let Some(pattern) = options.unmatched_pattern(&names) {
            return Err(no_such_tensor(pattern, &names, &cx.findings().warnings()));
        }
        let tensors = tensors
            .into_iter()
            .enumerate()
            .map(|(position, info)| TensorSummary { info, position })
            .filter(|tensor| options.selects(tensor.name()))
            .collect();

        let options = options.clone();
        Ok(Self { content, place, options, cx, blob, format, tensors, written_by })
    }

    /// A result that comes from no file. Its [warnings](Self::warnings) start empty.
    pub(crate) fn in_memory(content: impl Content, format: Format) -> Result<Self> {
        let origin = Origin { format, place: Place::default(), blob: None, cx: Context::default() };
        Self::new(Box::new(content), origin, &OpenOptions::new())
    }

    /// A result in memory, to be written as this document would be. The two share their warnings.
    pub(crate) fn derived(&self, content: impl Content) -> Result<Self> {
        let origin = Origin {
            format: self.format,
            place: self.place.clone(),
            blob: None,
            cx: self.cx.clone(),
        };
        Self::new(Box::new(content), origin, &OpenOptions::new())
    }

    /// The content, for the module of its own kind.
    pub(crate) fn content_as<C: Content>(&self) -> Option<&C> {
        self.content.downcast()
    }

    /// Puts the progress back at the start of the file.
    pub(crate) fn rewind_progress(&self) {
        if let Some(blob) = &self.blob {
            self.cx.meter().begin(blob.len());
        }
    }

    /// A parser before the first tensor, selected or not.
    fn restart(&self) -> Result<Box<dyn Source>> {
        self.rewind_progress();
        self.content.source().map_err(|error| error.at(&self.place))
    }

    /// Loads all the selected tensors.
    pub(crate) fn named(&self) -> Result<Vec<(String, Array)>> {
        self.arrays().map(|loaded| loaded.map(|(name, array)| (name.to_owned(), array))).collect()
    }

    /// What it holds beside its tensors; nothing if only some tensors were asked for.
    pub(crate) fn attachments(&self) -> Result<Vec<Attached>> {
        if self.options.is_selection() { Ok(Vec::new()) } else { self.content.attachments() }
    }

    /// Tells of all that a new file of the tensors alone will not have.
    pub(crate) fn warn_of_losses(&self, format: Format, findings: &Findings) -> Result<()> {
        if self.options.is_selection() {
            return Ok(());
        }
        for attached in self.content.attachments()? {
            attached.attachment.warn_of_loss(format, findings);
        }
        self.content.warn_of_losses(format, findings);
        Ok(())
    }
}

/// `warnings` may explain it: a member of an npz that holds no numbers is no tensor.
fn no_such_tensor(pattern: &str, names: &[&str], warnings: &[Warning]) -> Error {
    const SHOWN: usize = 12;
    let shown = match names.len() {
        0 => "none".to_owned(),
        1..=SHOWN => list(names),
        _ => list(names[..SHOWN].iter().chain(&["..."])),
    };
    let mut message = format!("there is no tensor {pattern:?}; the file has {shown}");

    let member = format!("{pattern}.npy");
    if let Some(warning) = warnings.iter().find(|warning| warning.place().entry() == Some(&member))
    {
        message = format!("{message}, and {member} is {}", warning.message());
    }
    Error::new(Code::Argument, message)
}
