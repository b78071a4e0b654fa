//! Arrays and nothing else: in a file that gives them no names, or in memory.

use nd_core::{Array, ReleaseRange, Result};
use nd_io::{Blob, Loaded, Source, Tensors, Writer};
use nd_serde::internal::{self, ARRAY, ArrayCodec, Open, Sequence};

use super::{File, records};
use crate::conversion::Conversion;
use crate::document::{Content, Cursor, Survey};
use crate::{Format, Kind};

/// A file of one array, or of several in a row.
#[derive(Debug)]
struct Stream {
    blob: Blob<'static>,
    format: Format,
    parser: Open,
    kind: Kind,
    needs_repair: bool,
}

pub(crate) fn open(file: &File<'_>, parser: Open) -> Box<dyn Content> {
    Box::new(Stream {
        blob: file.blob.clone(),
        format: file.format,
        parser,
        kind: Kind::Arrays,
        needs_repair: false,
    })
}

impl Content for Stream {
    fn kind(&self) -> Kind {
        self.kind
    }

    fn source(&self) -> Result<Box<dyn Source>> {
        (self.parser)(&self.blob)
    }

    fn survey(&mut self) -> Result<Survey> {
        let mut survey = Survey::of(&mut self.source()?)?;
        if let [only] = &mut survey.tensors[..] {
            ARRAY.clone_into(&mut only.name);
            self.kind = Kind::Array;
        }
        // Only 1.0.0-beta3's npy files show their release, and NumPy refuses them as they are.
        self.needs_repair = self.format == Format::Npy && survey.written_by.is_some();
        Ok(survey)
    }

    fn is_verbatim(&self) -> bool {
        !self.needs_repair
    }
}

/// Arrays that have been loaded or computed.
#[derive(Debug)]
pub(crate) struct InMemory {
    arrays: Vec<(String, Array)>,
    kind: Kind,
    written_by: Option<ReleaseRange>,
}

impl InMemory {
    pub fn array(array: Array) -> Self {
        Self { arrays: vec![(ARRAY.to_owned(), array)], kind: Kind::Array, written_by: None }
    }

    pub fn named(arrays: Vec<(String, Array)>) -> Self {
        Self { arrays, kind: Kind::Arrays, written_by: None }
    }

    pub fn with_written_by(self, written_by: Option<ReleaseRange>) -> Self {
        Self { written_by, ..self }
    }
}

impl Content for InMemory {
    fn kind(&self) -> Kind {
        self.kind
    }

    fn source(&self) -> Result<Box<dyn Source>> {
        Ok(Box::new(Loaded::new(self.arrays.clone(), self.written_by)))
    }
}

pub(crate) const OPEN_ND4J: Open = |blob| Ok(Box::new(Sequence::new(blob.reader())));

pub(crate) const OPEN_BASE64: Open =
    |blob| Ok(Box::new(Sequence::new(ArrayCodec::decode_base64(blob))));

/// A network's configuration has a `dataType` too, which an editor may have put first.
pub(crate) fn shows_json(text: &[u8]) -> bool {
    const NETWORK_KEYS: [&str; 4] = ["backpropType", "confs", "defaultConfiguration", "vertices"];

    let start = String::from_utf8_lossy(text);
    let has_key = |key| start.contains(&format!("\"{key}\""));
    (ArrayCodec::JSON.has_magic)(text) && !NETWORK_KEYS.into_iter().any(has_key)
}

pub(crate) fn shows_nd4j(blob: &Blob<'_>, head: &[u8]) -> bool {
    internal::has_nd4j_magic(head) && !records::is_unflagged_data_set(blob)
}

/// Records that came in a row stay so. Tensors with names would lose them, and are refused.
pub(crate) fn write_nd4j(
    conversion: &Conversion<'_>,
    cursor: &mut Cursor<'_>,
    out: &mut Writer<'_>,
) -> Result<()> {
    let document = conversion.document;
    let encoding = conversion.encoding();
    let is_sequence = matches!(document.format(), Format::Nd4j | Format::Base64)
        && document.kind() == Kind::Arrays;
    if !is_sequence {
        return encoding.write(out, conversion.only_tensor(cursor)?);
    }

    for index in 0..document.tensors().len() {
        encoding.write(out, cursor.open(index)?)?;
    }
    Ok(())
}

pub(crate) fn write_json(
    conversion: &Conversion<'_>,
    cursor: &mut Cursor<'_>,
    out: &mut Writer<'_>,
) -> Result<()> {
    let form =
        if conversion.options.is_json_base64 { ArrayCodec::JSON_BASE64 } else { ArrayCodec::JSON };
    (form.encode)(out, conversion.only_tensor(cursor)?)
}
