//! What the path of an output means.

use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf, is_separator};

use nd_core::{Code, Error, Hint, Place, Result, Setting};

/// Linux gives up on a chain of symbolic links at the same length.
const MAX_LINKS: usize = 40;

/// Where `/dev/stdout` and a shell's `>(...)` lead.
const DESCRIPTOR_FOLDERS: [&str; 2] = ["/dev/fd", "/proc/self/fd"];

/// How the hidden name of an unfinished file or folder starts.
pub(crate) const HIDDEN_PREFIX: &str = ".nd-";

/// What a save does about a file that is in its way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Existing {
    /// The save fails, even if the file appears at the last moment.
    Refuse,
    /// The new file takes its place, with its permissions.
    Replace,
}

/// Where the bytes for a path go.
#[derive(Debug)]
pub enum Destination {
    /// A file, at the end of any links. It need not exist.
    File(PathBuf),
    /// A pipe, a device or an open descriptor, which a rename would replace instead of feeding it.
    Stream,
}

impl Destination {
    /// Fails if the path names a folder, or something whose contents may not be replaced.
    pub fn of(path: &Path, existing: Existing) -> Result<Self> {
        Self::resolve(path, existing).map_err(|error| error.at(&Place::file(path)))
    }

    /// Whether the bytes leave as they are written.
    pub fn is_stream(&self) -> bool {
        matches!(self, Self::Stream)
    }

    fn resolve(path: &Path, existing: Existing) -> Result<Self> {
        if path.is_dir() {
            return Err(Error::new(Code::Io, "this is a folder, not a file"));
        }
        let target = follow_links(path)?;
        if is_spelt_as_folder(&target) {
            return Err(Error::new(
                Code::Io,
                "this is a folder's name, but the output is one file",
            ));
        }
        if is_descriptor(&target) {
            return Ok(Self::Stream);
        }

        let metadata = match fs::metadata(&target) {
            Ok(metadata) => metadata,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Self::File(target)),
            Err(error) => return Err(error.into()),
        };
        if existing == Existing::Refuse && (metadata.is_file() || is_disk(&metadata)) {
            return Err(exists_already());
        }
        Ok(if metadata.is_file() { Self::File(target) } else { Self::Stream })
    }
}

pub(crate) fn exists_already() -> Error {
    Error::new(Code::Exists, "this exists already")
        .with_hint(Hint::new(Setting::Force, "replaces it"))
}

/// Finds what a path leads to, which need not exist yet.
pub(crate) fn follow_links(path: &Path) -> Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        if is_descriptor(&path) {
            return Ok(path);
        }
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(Error::new(Code::Io, "too many levels of symbolic links"))
}

/// The folder that holds `path`.
pub(crate) fn folder_of(path: &Path) -> &Path {
    let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty());
    parent.unwrap_or(Path::new("."))
}

/// Puts a folder's list of names on the disk, so that a rename in it outlasts a crash.
pub(crate) fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) {
        fs::File::open(folder)?.sync_all()?;
    }
    Ok(())
}

/// Goes by the text, since the methods of `Path` take `a/` and `a/.` for `a`.
fn is_spelt_as_folder(path: &Path) -> bool {
    let text = path.to_string_lossy();
    matches!(text.rsplit(is_separator).next(), Some("" | "." | ".."))
}

fn is_descriptor(path: &Path) -> bool {
    DESCRIPTOR_FOLDERS.iter().any(|folder| path.parent() == Some(Path::new(folder)))
}

#[cfg(unix)]
fn is_disk(metadata: &Metadata) -> bool {
    std::os::unix::fs::FileTypeExt::is_block_device(&metadata.file_type())
}

#[cfg(not(unix))]
fn is_disk(_: &Metadata) -> bool {
    false
}
