//! The files below a folder, and the order in which a person expects them.

use std::cmp::Ordering;
use std::path::{Path, PathBuf};

use nd_core::{Code, Error, Place, Result};
use walkdir::{DirEntry, WalkDir};

/// The files below a folder that are not hidden, with the numbers in their paths sorted by value.
///
/// # Errors
///
/// If a folder cannot be listed.
pub fn visible_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = files_below(folder, |_| false)?;
    files.sort_unstable_by(|left, right| natural_order(left, right));
    Ok(files)
}

/// In no order, and without hidden files.
pub(super) fn files_below(
    folder: &Path,
    is_skipped: fn(&DirEntry) -> bool,
) -> Result<Vec<PathBuf>> {
    let is_wanted =
        |entry: &DirEntry| entry.depth() == 0 || !(is_hidden(entry) || is_skipped(entry));

    let mut files = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).into_iter().filter_entry(is_wanted) {
        let entry = entry.map_err(of_walk)?;
        if entry.file_type().is_file() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

fn of_walk(error: walkdir::Error) -> Error {
    let place = error.path().map(Place::file).unwrap_or_default();
    let error = match error.into_io_error() {
        Some(error) => Error::from(error),
        None => Error::new(Code::Io, "the folder's links form a loop"),
    };
    error.at(&place)
}

fn is_hidden(entry: &DirEntry) -> bool {
    let name = entry.file_name();
    name.as_encoded_bytes().starts_with(b".") || name == "__MACOSX"
}

/// Sorts runs of digits by their value, so that `-10` follows `-9`.
pub(super) fn natural_order(left: &Path, right: &Path) -> Ordering {
    let [left_bytes, right_bytes] = [left, right].map(|path| path.as_os_str().as_encoded_bytes());

    // Most of two paths is alike, so the work starts at the run in which they part.
    let shared =
        left_bytes.iter().zip(right_bytes).take_while(|(left, right)| left == right).count();
    let start =
        shared - left_bytes[..shared].chunk_by(is_same_run).next_back().map_or(0, <[_]>::len);
    runs(&left_bytes[start..]).cmp(runs(&right_bytes[start..])).then_with(|| left.cmp(right))
}

#[expect(clippy::trivially_copy_pass_by_ref, reason = "`chunk_by` passes references")]
fn is_same_run(left: &u8, right: &u8) -> bool {
    left.is_ascii_digit() == right.is_ascii_digit()
}

/// Each run of digits or of other bytes: its number of significant digits, and its text.
fn runs(bytes: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    bytes.chunk_by(is_same_run).map(|run| {
        if !run[0].is_ascii_digit() {
            return (0, run);
        }
        let zeros = run.iter().take_while(|&&digit| digit == b'0').count();
        (run.len() - zeros, &run[zeros..])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_in_a_path_sort_by_value() {
        let paths = ["a/set-0.bin", "a/set-2.bin", "a/set-009.bin", "a/set-10.bin", "b/set-1.bin"];
        assert!(
            paths.map(Path::new).is_sorted_by(|left, right| natural_order(left, right).is_lt())
        );
    }
}
