//! Finding the batches in a folder.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use nd_core::{Code, Error, Place, Result, Warning};
use nd_io::{Blob, Context};
use walkdir::DirEntry;

use super::batch_file::{BatchFile, FEATURES_SUFFIX, LABELS_SUFFIX};
use super::walk;
use crate::examples::{Arity, recognize};
use crate::nd4j::header::MAGIC_LEN;

pub(super) fn list(folder: &Path, cx: &Context) -> Result<Vec<BatchFile>> {
    let files = files_in(folder)?;
    let existing: HashSet<_> = files.iter().collect();
    let twin = |path: &Path, suffix: &str, twin_suffix: &str| {
        replace_suffix(path, suffix, twin_suffix).filter(|twin| existing.contains(twin))
    };

    let mut batches = Vec::new();
    let mut strays = Vec::new();
    for path in &files {
        let is_second_of_pair = twin(path, LABELS_SUFFIX, FEATURES_SUFFIX).is_some();
        if is_second_of_pair {
            continue;
        }

        let blob = Blob::open(path, cx)?;
        let arity = recognize(&blob.head(MAGIC_LEN + 1)?, blob.len());
        let labels = twin(path, FEATURES_SUFFIX, LABELS_SUFFIX);
        if arity.is_none() && labels.is_none() {
            strays.push(path);
        } else {
            let arity = arity.unwrap_or(Arity::Single);
            batches.push(BatchFile { path: path.clone(), labels, arity, size: blob.len() });
        }
    }

    let Some(first) = batches.first() else {
        return Err(Error::new(Code::UnknownFormat, "the folder holds no batches of a data set"));
    };
    if let Some(odd) = batches.iter().find(|batch| batch.arity != first.arity) {
        let message = "the folder mixes data sets and multi-data sets";
        return Err(Error::new(Code::Unsupported, message).at(&Place::file(&odd.path)));
    }
    for path in strays {
        report_stray(path, first, cx)?;
    }
    Ok(batches)
}

fn replace_suffix(path: &Path, suffix: &str, new_suffix: &str) -> Option<PathBuf> {
    let stem = path.file_name()?.to_str()?.strip_suffix(suffix)?;
    Some(path.with_file_name(format!("{stem}{new_suffix}")))
}

/// A damaged batch must not pass for a stray file, or its examples would go missing unseen.
fn report_stray(path: &Path, batch: &BatchFile, cx: &Context) -> Result<()> {
    let is_numbered_alike = name_without_digits(path) == name_without_digits(&batch.path);
    let is_half_of_pair = batch.is_pair() && path.extension() == batch.path.extension();
    if is_numbered_alike || is_half_of_pair {
        let message = "this is named like the batches, but is no whole one";
        return Err(Error::new(Code::UnknownFormat, message).at(&Place::file(path)));
    }

    let message = "passed over, as it is no batch; DL4J's iterators would take it for one";
    cx.findings().warn(Warning::new(Code::Compatibility, Place::file(path), message));
    Ok(())
}

fn name_without_digits(path: &Path) -> Vec<u8> {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    name.iter().copied().filter(|byte| !byte.is_ascii_digit()).collect()
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let files = walk::files_below(folder, is_bookkeeping)?;

    // Ids are no numbers, though they hold digits.
    let (mut by_id, mut by_number): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|path| is_named_by_id(path));
    by_id.sort_unstable();
    by_number.sort_unstable_by(|left, right| walk::natural_order(left, right));
    by_id.append(&mut by_number);
    Ok(by_id)
}

/// What Hadoop and Spark leave beside the batches.
fn is_bookkeeping(entry: &DirEntry) -> bool {
    let name = entry.file_name();
    name == "_SUCCESS" || (name == "paths" && entry.file_type().is_dir())
}

fn is_named_by_id(path: &Path) -> bool {
    path.file_name()
        .and_then(|name| name.to_str()?.split('.').next())
        .is_some_and(|stem| uuid::Uuid::try_parse(stem).is_ok())
}
