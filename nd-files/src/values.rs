//! Between documents and the values that a front end holds in memory.

#![allow(clippy::missing_errors_doc, reason = "each fails where reading the document does")]

use std::sync::Arc;

use nd_core::{Array, Code, Error, Place, Result};
use nd_io::Context;
use nd_model_io::Model;
use nd_normalize::Normalizer;
use nd_serde::internal::Examples;
use nd_word2vec::Embeddings;
use nd_word2vec::internal::marked_words;

use crate::document::{Content, Origin};
use crate::kinds::data_sets::{DataSets, LentExamples, format_of};
use crate::kinds::lent::{Lender, LentArrays};
use crate::kinds::{model, vectors};
use crate::{Document, Format, Kind, OpenOptions};

/// All that a document holds, as the type that suits its kind.
#[derive(Debug)]
pub enum Loaded {
    /// An array or a table.
    Array(Array),
    /// Arrays with names, a selection of tensors, or the tensors of a kind that has no type here.
    Arrays(Vec<(String, Array)>),
    /// A data set, a multi-data set, or the batches of a folder joined.
    Examples(Box<Examples>),
    /// A normalizer.
    Normalizer(Box<Normalizer>),
    /// A model.
    Model(Box<Model>),
    /// Word vectors.
    Embeddings(Arc<Embeddings>),
}

/// What a document can be made of without a copy of its values.
#[derive(Clone, Debug)]
pub enum Held {
    /// One array.
    Array(Arc<dyn Lender>),
    /// Arrays with names.
    Arrays(Arc<dyn Lender>),
    /// A data set or a multi-data set.
    Examples(Arc<LentExamples>),
    /// A normalizer.
    Normalizer(Arc<Normalizer>),
    /// A model.
    Model(Arc<Model>),
    /// Word vectors.
    Embeddings(Arc<Embeddings>),
}

/// Loads whatever the document holds.
pub fn load_value(document: &Document) -> Result<Loaded> {
    if document.options.is_selection() {
        return load_tensors(document).map(Loaded::Arrays);
    }
    if document.has_words() {
        return document.embeddings().map(Loaded::Embeddings);
    }

    Ok(match document.kind() {
        Kind::Array => match load_tensors(document)?.pop() {
            Some((_, array)) => Loaded::Array(array),
            None => Loaded::Arrays(Vec::new()),
        },
        Kind::DataSet | Kind::MultiDataSet | Kind::DataSetFolder => {
            Loaded::Examples(load_examples(document)?.into())
        }
        Kind::Normalizer => Loaded::Normalizer(document.normalizer()?.into()),
        Kind::Model => Loaded::Model(load_model(document)?.into()),
        _ => Loaded::Arrays(load_tensors(document)?),
    })
}

/// Loads the selected tensors.
pub fn load_tensors(document: &Document) -> Result<Vec<(String, Array)>> {
    match document.content.lack_of_values() {
        Some(error) => Err(error.at(&document.place)),
        None => document.named(),
    }
}

/// Loads a model with all its entries.
pub fn load_model(document: &Document) -> Result<Model> {
    document.reopen_model()?.load()
}

/// Loads a model without its updater.
pub fn load_lean_model(document: &Document) -> Result<Model> {
    document.model_for_inference()
}

/// Loads a data set of either kind, or arrays that are named like its parts.
pub fn load_examples(document: &Document) -> Result<Examples> {
    let Some(mut examples) = document.examples()? else {
        let message = format!("expected a data set, but this is of the kind {}", document.kind());
        return Err(Error::new(Code::Unsupported, message).at(&document.place));
    };
    // Parts that were joined or lent come without them.
    examples.extras.label_names = document.label_names().to_vec();
    Ok(examples)
}

/// A value as a document, whose format is the one that it is usually saved in.
pub fn document_of(held: Held, options: &OpenOptions) -> Result<Document> {
    let cx = Context::reading(&options.read);
    let (content, format): (Box<dyn Content>, _) = match held {
        Held::Array(lender) => (Box::new(LentArrays { lender, kind: Kind::Array }), Format::Nd4j),
        Held::Arrays(lender) => (Box::new(LentArrays { lender, kind: Kind::Arrays }), Format::Npz),
        Held::Examples(lent) => {
            let format = format_of(lent.arity);
            (Box::new(DataSets::of_lent(lent)), format)
        }
        Held::Normalizer(normalizer) => {
            (Box::new(Arc::unwrap_or_clone(normalizer)), Format::Normalizer)
        }
        Held::Model(model) => (model::of_loaded(&model, options, &cx)?, Format::Model),
        Held::Embeddings(embeddings) => {
            let has_labels = marked_words(&embeddings).any(|(_, is_label)| is_label);
            (vectors::of_loaded(embeddings, options), vectors::zip_format(has_labels))
        }
    };
    Document::new(content, Origin { format, place: Place::default(), blob: None, cx }, options)
}
