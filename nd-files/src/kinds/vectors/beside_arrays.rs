//! Word vectors in a document of another kind: a matrix among its tensors, and words beside them.

use nd_core::internal::list;
use nd_core::ndarray::Ix2;
use nd_core::{Array, Code, DType, Error, Result, Warning};
use nd_io::Tensors;
use nd_word2vec::{Embeddings, internal};

use super::{IS_LABEL, Storage, VECTORS, Vectors};
use crate::Document;
use crate::document::{Attachment, Cursor};

/// Applies the options' selection of words to a file that is in no format of vectors.
pub(crate) fn select_words(document: Document) -> Result<Document> {
    if document.vectors().is_some() || !internal::is_selection(&document.options.vectors) {
        return Ok(document);
    }
    let vectors = Vectors::new(Storage::Memory(document.embeddings()?));

    let mut left_out = document.tensors_beside_vectors();
    for attached in document.content.attachments()? {
        if let Attachment::Metadata(_) = attached.attachment {
            left_out.push(attached.attachment.to_string());
        }
    }
    if !left_out.is_empty() {
        let message = format!("a selection of words leaves out {}", list(left_out));
        document.cx.findings().warn(Warning::new(Code::Lossy, document.place.clone(), message));
    }
    document.derived(vectors)
}

pub(super) fn load(document: &Document) -> Result<Embeddings> {
    let Some(words) = document.content.stored_words()?.filter(|_| document.matrix().is_some())
    else {
        let message = format!(
            "expected word vectors, but this is {}; an npz needs a matrix named vectors, and strings named words",
            document.format()
        );
        return Err(Error::new(Code::Unsupported, message));
    };
    let misfit = || {
        let count = words.len();
        let message = format!("{VECTORS} and {IS_LABEL} need a row for each of the {count} words");
        Error::new(Code::Shape, message)
    };

    let matrix = load_as(document, VECTORS, DType::F32)?.ok_or_else(misfit)?;
    let matrix = matrix.into_typed::<f32>()?.into_dimensionality::<Ix2>()?;
    let marks = label_marks(document)?.unwrap_or_else(|| vec![false; words.len()]);
    if matrix.nrows() != words.len() || marks.len() != words.len() {
        return Err(misfit());
    }

    let words = words.into_iter().zip(marks).collect();
    internal::load_parts(words, matrix, &document.options.vectors, &document.place, &document.cx)
}

/// Marks that cannot be read count as none here, and will fail whatever needs them.
pub(super) fn has_labels(document: &Document) -> bool {
    matches!(label_marks(document), Ok(Some(marks)) if marks.contains(&true))
}

fn label_marks(document: &Document) -> Result<Option<Vec<bool>>> {
    let Some(marks) = load_as(document, IS_LABEL, DType::Bool)? else { return Ok(None) };
    Ok(Some(marks.into_typed::<bool>()?.into_iter().collect()))
}

fn load_as(document: &Document, name: &str, dtype: DType) -> Result<Option<Array>> {
    let Some(index) = document.tensors().iter().position(|tensor| tensor.name() == name) else {
        return Ok(None);
    };
    let mut cursor = Cursor::new(document).cast(Some(dtype), document.cx.findings());
    let array = cursor.open(index)?.into_array()?;
    cursor.finish()?;
    Ok(Some(array))
}
