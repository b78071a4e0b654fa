//! Finding the documents below a folder.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use nd_model_io::checkpoint::Checkpoints;
use nd_model_io::container;
use nd_serde::folder::Folder;

use crate::{Document, Format, OpenOptions};

/// The path itself, or for a folder, everything below it that is one document, in order of name.
///
/// A folder of batches, a folder of checkpoints and an unzipped model each count as one. Hidden
/// files and links to folders are passed over. A folder that is empty or cannot be listed is given
/// as it is, so that opening it tells why.
pub fn walk(path: impl AsRef<Path>, options: &OpenOptions) -> Vec<PathBuf> {
    let (path, mut found) = (path.as_ref(), Vec::new());
    let mut pending = vec![path.to_owned()];
    let mut claimed = HashSet::new();
    while let Some(path) = pending.pop() {
        if claimed.contains(&path) {
            continue;
        }
        let is_many = path.is_dir() && !is_batches(&path, options);
        let Some(children) = is_many.then(|| children(&path)).flatten() else {
            found.push(path);
            continue;
        };
        let members = members(&path);
        found.extend((!members.is_empty()).then_some(path));
        claimed.extend(members);
        pending.extend(children.into_iter().rev());
    }
    if found.is_empty() { vec![path.to_owned()] } else { found }
}

fn children(folder: &Path) -> Option<Vec<PathBuf>> {
    let mut children = Vec::new();
    for entry in fs::read_dir(folder).ok()? {
        let entry = entry.ok()?;
        let name = entry.file_name();
        let is_hidden = name.as_encoded_bytes().starts_with(b".") || name == "__MACOSX";
        let is_wanted = entry.file_type().ok()?.is_dir() || entry.path().is_file();
        children.extend((is_wanted && !is_hidden).then(|| entry.path()));
    }
    children.sort();
    Some(children)
}

/// The files that make a folder a model, or a series of them.
fn members(folder: &Path) -> Vec<PathBuf> {
    if Checkpoints::is_in(folder) {
        return Checkpoints::open(folder).map(|found| found.files()).unwrap_or_default();
    }
    container::files_in(folder).into_iter().map(|(_, path)| path).collect()
}

/// Whether the batches fit together, and anything beside them is a stray of no interest.
fn is_batches(path: &Path, options: &OpenOptions) -> bool {
    let options = &OpenOptions::new().with_read_options(options.read.clone());
    let Ok(folder) = Folder::open_with(path, &options.read) else { return false };
    let strays: Vec<_> = folder.warnings().iter().filter_map(|own| own.place().path()).collect();
    let is_of_interest = |stray: &&Path| match Document::open_with(stray, options) {
        Ok(document) => document.format() != Format::Csv,
        Err(error) => error.code() != nd_core::Code::UnknownFormat,
    };
    strays.len() < folder.len()
        && !strays.iter().any(is_of_interest)
        && Document::open_with(path, options).is_ok()
}
