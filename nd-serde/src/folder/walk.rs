//! The files below a folder, and the order in which a person expects them.

use std::path::{Path, PathBuf};

use nd_core::{Code, Error, Place, Result};
use walkdir::{DirEntry, WalkDir};

/// The files below a folder that are not hidden, with the numbers in their paths sorted by value.
///
/// # Errors
///
/// If a folder cannot be listed.
pub fn visible_files(folder: &Path) -> Result<Vec<PathBuf>> {
    files_below(folder, |_| false).map(in_natural_order)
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
pub(super) fn in_natural_order(paths: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut keyed: Vec<_> = paths.into_iter().map(|path| (sort_key(&path), path)).collect();
    keyed.sort_unstable();
    keyed.into_iter().map(|(_, path)| path).collect()
}

/// For each run of digits or of other bytes: its number of significant digits, its text, and a zero.
fn sort_key(path: &Path) -> Vec<u8> {
    let bytes = path.as_os_str().as_encoded_bytes();
    let mut key = Vec::with_capacity(2 * bytes.len());
    for run in bytes.chunk_by(|left, right| left.is_ascii_digit() == right.is_ascii_digit()) {
        let text = &run[run.iter().take_while(|&&byte| byte == b'0').count()..];
        let digits = if run[0].is_ascii_digit() { text.len() as u16 } else { 0 };
        key.extend(digits.to_be_bytes());
        key.extend(text);
        key.push(0);
    }
    key
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_in_a_path_sort_by_value() {
        let paths = ["a/set-0.bin", "a/set-2.bin", "a/set-009.bin", "a/set-10.bin", "b/set-1.bin"];
        let reversed = paths.iter().rev().map(PathBuf::from).collect();
        assert_eq!(in_natural_order(reversed), paths.map(PathBuf::from));
    }
}
