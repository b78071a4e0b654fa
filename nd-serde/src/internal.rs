//! What the other nd crates need of this one: parsers, encoders, and the insides of data sets.
//!
//! None of it is public API. Each item is documented where it is defined, and the traits add
//! methods to public types. The modules of this crate import nothing from here.

pub use crate::codec::{ARRAY, ArrayCodec, Open};
#[cfg(feature = "csv")]
pub use crate::csv::arriving::ArrivingTable;
#[cfg(feature = "csv")]
pub use crate::csv::dataset::LabelsExt;
#[cfg(feature = "csv")]
pub use crate::csv::encode::encode_table;
#[cfg(feature = "csv")]
pub use crate::csv::labelled::{ColumnClasses, LabelRows, class_keys};
#[cfg(feature = "csv")]
pub use crate::csv::options::TableOptionsExt;
#[cfg(feature = "csv")]
pub use crate::csv::sample::looks_like_table;
#[cfg(feature = "csv")]
pub use crate::csv::sequence::{Sequence as TableSequence, SequenceReader};
#[cfg(feature = "csv")]
pub use crate::csv::table::Table;
pub use crate::examples::{
    Arity, BatchOutline, Batches, Examples, ExamplesSource, Extras, HoldsExamples, Joined, Mask,
    Part, Role, Side, SplitMix64, check_batch_size, encode_tensors, examples_of, permutation,
    recognize,
};
pub use crate::folder::contents::FolderExt;
pub use crate::folder::walk::visible_files;
pub use crate::folder::writer::FolderWriterExt;
#[cfg(any(feature = "json", feature = "safetensors"))]
pub use crate::json_text::{JsonValue, check as check_json, explain as explain_json};
pub use crate::nd4j::encode::Encoding;
pub use crate::nd4j::header::has_magic as has_nd4j_magic;
pub use crate::nd4j::parser::Records;
pub use crate::nd4j::record::RecordExt;
pub use crate::nd4j::sequence::Sequence;
pub use crate::nd4j::serialized::{is_array, record_of, unexpected};
pub use crate::npz::archive::{
    OPEN as OPEN_NPZ, encode as encode_npz, encode_with_words as encode_npz_with_words, is_npz,
    other_members as npz_other_members, words as npz_words,
};
#[cfg(feature = "pictures")]
pub use crate::picture::{
    file::PictureFile,
    format::{FORMATS as PICTURE_FORMATS, has_magic as has_picture_magic},
    options::{PictureOptionsExt, Size},
};
#[cfg(feature = "safetensors")]
pub use crate::safetensors::file::{
    Metadata, OPEN as OPEN_SAFETENSORS, encode as encode_safetensors,
    has_magic as has_safetensors_magic, metadata as safetensors_metadata,
    words as safetensors_words,
};
pub use crate::shape_info::{ExtraWord, ShapeInfo};
