//! What the table of formats says of how each is recognised, opened and written.

use nd_core::{Result, Saved};
use nd_io::zip::Archive;
use nd_io::{Blob, Tensor, Writer};
use nd_serde::internal::{self, ArrayCodec};

use crate::conversion::Conversion;
use crate::document::{Content, Cursor};
use crate::format::with_formats;
use crate::kinds::{
    File, arrays, bundle, data_sets, java, model, normalizer, onnx, records, samediff, table,
    vectors,
};
use crate::{Format, OpenOptions, Output};

/// The last three columns of a format's row.
pub(crate) struct Codec {
    pub sign: Sign,
    pub opener: Opener,
    pub encoder: Encoder,
}

/// How a format shows itself. Signs are tried in this order, and those of one sort in the table's.
pub(crate) enum Sign {
    /// `nd_word2vec` recognises it, by its name in the table.
    Words,
    /// The entries of a zip.
    Entries(fn(&Archive<'_>) -> bool),
    /// Constant bytes at the start. The test gets the first kilobyte.
    Magic(fn(&[u8]) -> bool),
    /// Headers that have to be followed. The test gets the file and its first kilobyte.
    Structure(fn(&Blob<'_>, &[u8]) -> bool),
    /// Plausible numbers in the first kilobyte, which another format might have by chance.
    Pattern(fn(&[u8]) -> bool),
    /// The start of a text, as UTF-8.
    Text(fn(&[u8]) -> bool),
    /// Text that is nothing else, and has rows.
    Rows(fn(&Blob<'_>, &OpenOptions) -> bool),
}

/// Who opens a format.
pub(crate) enum Opener {
    /// The parser of a format that holds nothing but arrays without names.
    Stream(internal::Open),
    /// A kind of document.
    Opens(fn(&File<'_>) -> Result<Box<dyn Content>>),
}

/// Who writes a format.
pub(crate) enum Encoder {
    /// Gets the document's only tensor.
    OneArray(fn(&mut Writer<'_>, Tensor<'_>) -> Result<()>),
    /// Gets the document's tensors. For this and for `OneArray`, the caller casts them, tells what
    /// else is lost, and copies a file that needs no change.
    Tensors(fn(&Conversion<'_>, &mut Cursor<'_>, &mut Writer<'_>) -> Result<()>),
    /// Gets the document, and sees to all that itself.
    Whole(fn(&Conversion<'_>, &mut Writer<'_>) -> Result<()>),
    /// Like `Whole`, for a format that may take more than one file.
    Files(fn(&Conversion<'_>, Output<'_>) -> Result<Saved>),
    /// A file of the format can be copied, but none is written anew.
    OnlyCopied,
}

macro_rules! declare_codecs {
    ($($(#[doc = $doc:literal])+ $variant:ident = $name:literal, $extensions:expr, $sign:expr, $opener:expr, $encoder:expr;)*) => {
        impl Codec {
            pub fn of(format: Format) -> Self {
                use Encoder::{Files, OneArray, OnlyCopied, Tensors, Whole};
                use Opener::{Opens, Stream};
                use Sign::{Entries, Magic, Pattern, Rows, Structure, Text, Words};

                match format {
                    $(Format::$variant => Self { sign: $sign, opener: $opener, encoder: $encoder },)*
                }
            }
        }
    };
}

with_formats!(declare_codecs);

/// Opens a file whose format is known, reading as little as that takes.
pub(crate) fn open(file: &File<'_>) -> Result<Box<dyn Content>> {
    match Codec::of(file.format).opener {
        Opener::Stream(parser) => Ok(arrays::open(file, parser)),
        Opener::Opens(open) => open(file),
    }
}
