//! Finding the documents below a folder.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use nd_model_io::checkpoint::Checkpoints;
use nd_model_io::internal::{CheckpointsExt, container};
use nd_serde::folder::Folder;

use crate::{Document, Format, OpenOptions};

/// The path itself, or for a folder, everything below it that is one document, in order of name.
///
/// A folder of batches, a folder of checkpoints and an unzipped model each count as one. Hidden
/// files and links to folders are passed over. A folder that is empty or cannot be listed is given
/// as it is, so that opening it tells why.
pub fn walk(path: impl AsRef<Path>, options: &OpenOptions) -> Vec<PathBuf> {
    let root = path.as_ref();
    let mut documents = Vec::new();
    let mut pending = vec![root.to_owned()];
    let mut parts_of_documents = HashSet::new();

    while let Some(path) = pending.pop() {
        if parts_of_documents.contains(&path) {
            continue;
        }
        let holds_many = path.is_dir() && !is_batches(&path, options);
        let children = if holds_many { children(&path) } else { None };
        let Some(children) = children else {
            documents.push(path);
            continue;
        };

        let model_files = model_files(&path);
        if !model_files.is_empty() {
            documents.push(path);
        }
        parts_of_documents.extend(model_files);
        pending.extend(children.into_iter().rev());
    }

    if documents.is_empty() {
        documents.push(root.to_owned());
    }
    documents
}

fn children(folder: &Path) -> Option<Vec<PathBuf>> {
    let mut children = Vec::new();
    for entry in fs::read_dir(folder).ok()? {
        let entry = entry.ok()?;
        let name = entry.file_name();
        let is_hidden = name.as_encoded_bytes().starts_with(b".") || name == "__MACOSX";
        let is_wanted = entry.file_type().ok()?.is_dir() || entry.path().is_file();
        if is_wanted && !is_hidden {
            children.push(entry.path());
        }
    }
    children.sort();
    Some(children)
}

/// The files that make a folder a model, or a series of them.
fn model_files(folder: &Path) -> Vec<PathBuf> {
    if Checkpoints::is_in(folder) {
        return Checkpoints::open(folder)
            .map(|checkpoints| checkpoints.files())
            .unwrap_or_default();
    }
    container::files_in(folder).into_iter().map(|(_, path)| path).collect()
}

/// Whether the batches fit together, and anything beside them is a stray of no interest.
fn is_batches(path: &Path, options: &OpenOptions) -> bool {
    let options = &OpenOptions::new().with_read_options(options.read.clone());
    let Ok(folder) = Folder::open_with(path, &options.read) else { return false };
    let strays: Vec<_> =
        folder.warnings().iter().filter_map(|warning| warning.place().path()).collect();
    let is_of_interest = |stray: &&Path| match Document::open_with(stray, options) {
        Ok(document) => document.format() != Format::Csv,
        Err(error) => error.code() != nd_core::Code::UnknownFormat,
    };
    strays.len() < folder.len()
        && !strays.iter().any(is_of_interest)
        && Document::open_with(path, options).is_ok()
}
