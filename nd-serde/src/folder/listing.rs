//! Finding the batches in a folder.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use nd_core::{Code, Error, Place, Result, Warning};
use nd_io::{Blob, Context};
use walkdir::{DirEntry, WalkDir};

use crate::examples::{Flavor, recognize};
use crate::nd4j::header::MAGIC_LEN;

pub(super) const FEATURES_SUFFIX: &str = ".bin";
pub(super) const LABELS_SUFFIX: &str = ".labels.bin";

#[derive(Clone, Debug)]
pub(super) struct BatchFile {
    pub path: PathBuf,
    /// The second file of a pair.
    pub labels: Option<PathBuf>,
    pub is_multi: bool,
    pub size: u64,
}

pub(super) fn list(folder: &Path, cx: &Context) -> Result<Vec<BatchFile>> {
    let files = files_in(folder)?;
    let names: HashSet<_> = files.iter().collect();
    let twin = |path: &Path, from: &str, to: &str| {
        let twin =
            path.with_file_name(format!("{}{to}", path.file_name()?.to_str()?.strip_suffix(from)?));
        names.contains(&twin).then_some(twin)
    };
    let (mut batches, mut others) = (Vec::new(), Vec::new());
    for path in files.iter().filter(|path| twin(path, LABELS_SUFFIX, FEATURES_SUFFIX).is_none()) {
        let (blob, labels) = (Blob::open(path, cx)?, twin(path, FEATURES_SUFFIX, LABELS_SUFFIX));
        let head = blob.head(MAGIC_LEN + 1)?;
        match recognize(&head, blob.len()) {
            None if labels.is_none() => others.push(path),
            flavor => batches.push(BatchFile {
                path: path.clone(),
                labels,
                is_multi: flavor == Some(Flavor::Multi),
                size: blob.len(),
            }),
        }
    }
    let Some(first) = batches.first() else {
        return Err(Error::new(Code::UnknownFormat, "the folder holds no batches of a data set"));
    };
    if let Some(odd) = batches.iter().find(|batch| batch.is_multi != first.is_multi) {
        return Err(Error::new(
            Code::Unsupported,
            "the folder mixes data sets and multi-data sets",
        )
        .at(&Place::file(&odd.path)));
    }
    for path in others {
        // A damaged batch must not pass for a stray file, or its examples would go missing unseen.
        if pattern(path) == pattern(&first.path)
            || (first.labels.is_some() && path.extension() == first.path.extension())
        {
            return Err(Error::new(
                Code::UnknownFormat,
                "this is named like the batches, but is no whole one",
            )
            .at(&Place::file(path)));
        }
        cx.findings().warn(Warning::new(
            Code::Compatibility,
            Place::file(path),
            "passed over, as it is no batch; DL4J's iterators would take it for one",
        ));
    }
    Ok(batches)
}

pub(super) fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_bookkeeping = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() > 0
            && (name.starts_with('.')
                || name == "_SUCCESS"
                || name == "__MACOSX"
                || (name == "paths" && entry.file_type().is_dir()))
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(folder)
        .follow_links(true)
        .into_iter()
        .filter_entry(|entry| !is_bookkeeping(entry))
    {
        let entry = entry.map_err(|error| {
            error
                .into_io_error()
                .map_or_else(|| Error::new(Code::Io, "the folder's links form a loop"), Error::from)
        })?;
        files.extend(entry.file_type().is_file().then(|| entry.into_path()));
    }
    // Ids are no numbers, though they hold digits.
    files.sort_by_cached_key(|path| {
        (if is_named_by_id(path) { Vec::new() } else { natural_key(path) }, path.clone())
    });
    Ok(files)
}

fn is_named_by_id(path: &Path) -> bool {
    path.file_name()
        .and_then(|name| name.to_str()?.split('.').next())
        .is_some_and(|stem| uuid::Uuid::try_parse(stem).is_ok())
}

/// Sorts runs of digits by their value, so that `-10` follows `-9`.
fn natural_key(path: &Path) -> Vec<(usize, Vec<u8>)> {
    let runs = path
        .as_os_str()
        .as_encoded_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let key = |run: &[u8]| match run.iter().position(|&byte| byte != b'0') {
        Some(start) if run[0].is_ascii_digit() => (run.len() - start, run[start..].to_vec()),
        Some(_) => (0, run.to_vec()),
        None => (0, Vec::new()),
    };
    runs.map(key).collect()
}

/// A file's name without its digits.
fn pattern(path: &Path) -> Vec<u8> {
    path.file_name()
        .unwrap_or_default()
        .as_encoded_bytes()
        .iter()
        .copied()
        .filter(|byte| !byte.is_ascii_digit())
        .collect()
}
