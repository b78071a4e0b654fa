//! Finding the batches in a folder.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nd_core::{Code, Error, Place, ReadOptions, Result, Warning};
use nd_io::{Blob, Context, parallel};
use walkdir::DirEntry;

use super::batch_file::{BatchFile, FEATURES_SUFFIX, LABELS_SUFFIX};
use super::walk;
use crate::examples::{Arity, BatchOutline, ExamplesSource, recognize};
use crate::nd4j::header::MAGIC_LEN;

/// The files that one thread looks at in one go.
const SHARE: usize = 256;
/// What a look at a file costs, as so many bytes of work.
const FILE_COST: u64 = 8 << 10;

/// A file that may be a batch, with the second file of its pair if it has one.
struct Candidate<'p> {
    path: &'p Path,
    labels: Option<PathBuf>,
}

/// What some of the files have proved to be.
#[derive(Default)]
struct Sorted<'p> {
    batches: Vec<BatchFile>,
    strays: Vec<&'p Path>,
}

pub(super) fn list(folder: &Path, cx: &Context) -> Result<Vec<BatchFile>> {
    let files = files_in(folder)?;
    let candidates = pair_up(&files);
    let cost = FILE_COST * candidates.len() as u64;
    let shares =
        parallel::map(candidates.chunks(SHARE).collect(), cost, |share| sort_out(share, cx))?;

    let mut batches = Vec::new();
    let mut strays = Vec::new();
    for share in shares {
        batches.extend(share.batches);
        strays.extend(share.strays);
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

fn pair_up(files: &[PathBuf]) -> Vec<Candidate<'_>> {
    let is_of_labels =
        |path: &PathBuf| path.as_os_str().as_encoded_bytes().ends_with(LABELS_SUFFIX.as_bytes());
    if !files.iter().any(is_of_labels) {
        return files.iter().map(|path| Candidate { path, labels: None }).collect();
    }

    let existing: HashSet<_> = files.iter().collect();
    let twin = |path: &Path, suffix: &str, twin_suffix: &str| {
        replace_suffix(path, suffix, twin_suffix).filter(|twin| existing.contains(twin))
    };
    let firsts = files.iter().filter(|path| twin(path, LABELS_SUFFIX, FEATURES_SUFFIX).is_none());
    firsts
        .map(|path| Candidate { path, labels: twin(path, FEATURES_SUFFIX, LABELS_SUFFIX) })
        .collect()
}

/// While a file is open its outline is read too, as opening it again would cost more.
fn sort_out<'p>(candidates: &[Candidate<'p>], cx: &Context) -> Result<Sorted<'p>> {
    let strict = Context::validating(&ReadOptions::new().with_limits(*cx.limits()));
    let mut sorted = Sorted::default();
    for &Candidate { path, ref labels } in candidates {
        let blob = Blob::open(path, &strict)?;
        let mut reader = blob.reader();
        let arity = recognize(reader.peek(MAGIC_LEN + 1)?, blob.len());

        let outline = match (arity, labels) {
            (None, None) => {
                sorted.strays.push(path);
                continue;
            }
            (Some(arity), None) => {
                plain_outline(ExamplesSource::of_reader(&blob, reader, arity), &strict)
            }
            (_, Some(_)) => None,
        };
        let previous = sorted.batches.last().and_then(|batch| batch.known_outline.clone());
        let alike = previous.filter(|previous| outline.as_ref() == Some(previous));
        sorted.batches.push(BatchFile {
            path: path.to_owned(),
            labels: labels.clone(),
            arity: arity.unwrap_or(Arity::Single),
            size: blob.len(),
            known_outline: alike.or(outline.map(Arc::new)),
        });
    }
    Ok(sorted)
}

/// `None` if there is anything to tell, which is left to the operation that needs the outline, or
/// if it has metadata, which would take much memory.
fn plain_outline(source: Result<ExamplesSource<'_>>, cx: &Context) -> Option<BatchOutline> {
    let outline = source.and_then(BatchOutline::of_examples).ok()?;
    (outline.extras.metadata.is_none() && cx.findings().warnings().is_empty()).then_some(outline)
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
    let (mut by_id, by_number): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|path| is_named_by_id(path));
    by_id.sort_unstable();
    by_id.extend(walk::in_natural_order(by_number));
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
