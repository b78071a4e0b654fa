//! The files beside a graph that hold its weights. None may lie outside its folder.

use std::collections::HashMap;
use std::io;
use std::path::{Component, Path, PathBuf};

use nd_core::internal::counted;
use nd_core::{Code, Error, Result};
use nd_io::{Blob, Context};

use crate::proto::Entry;

pub(super) struct DataFiles {
    /// `None` for a graph that comes from a stream.
    folder: Option<PathBuf>,
    cx: Context,
    /// By their real paths.
    opened: HashMap<PathBuf, Blob<'static>>,
    /// As the graph names them.
    pub locations: Vec<String>,
    /// The bytes of the opened files that no tensor has claimed.
    unclaimed: u64,
}

impl DataFiles {
    pub fn beside(graph: &Blob<'_>) -> Self {
        let is_plain_file = graph.place().entry().is_none();
        let parent = graph.place().path().and_then(Path::parent).filter(|_| is_plain_file);
        Self {
            folder: parent.map(|parent| Path::new(".").join(parent)),
            cx: graph.cx().clone(),
            opened: HashMap::new(),
            locations: Vec::new(),
            unclaimed: 0,
        }
    }

    /// The bytes that a tensor's entries point to.
    pub fn section(&mut self, entries: &[Entry]) -> Result<Blob<'static>> {
        let Some(location) = value_of(entries, "location") else {
            return Err(Error::new(Code::Structure, "its external data have no location"));
        };
        let file = self.open(location)?;

        let offset = number_of(entries, "offset")?.unwrap_or(0);
        let len = number_of(entries, "length")?.unwrap_or(file.len().saturating_sub(offset));
        if offset.saturating_add(len) > file.len() {
            let message = format!(
                "expected {} from byte {offset} of {location}, but that file ends after {}",
                counted(len, "byte"),
                file.len()
            );
            return Err(Error::new(Code::Truncated, message));
        }
        Ok(file.section(offset, len))
    }

    /// Keeps many tensors from standing for the same bytes, and so for any amount of memory.
    pub fn count(&mut self, section: &Blob<'_>) -> Result<()> {
        let overlap = || Error::new(Code::Structure, "its external data overlap another tensor's");
        self.unclaimed = self.unclaimed.checked_sub(section.len()).ok_or_else(overlap)?;
        Ok(())
    }

    fn open(&mut self, location: &str) -> Result<Blob<'static>> {
        let path = self.resolve(location)?;
        if let Some(file) = self.opened.get(&path) {
            return Ok(file.clone());
        }

        let file = Blob::open_one_of_many(&path, &self.cx)?;
        self.unclaimed += file.len();
        self.locations.push(location.to_owned());
        self.opened.insert(path, file.clone());
        Ok(file)
    }

    fn resolve(&self, location: &str) -> Result<PathBuf> {
        let outside = || {
            let message =
                format!("its external data, {location:?}, lie outside the graph's folder");
            Error::new(Code::Structure, message)
        };
        let stays_inside = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        if !Path::new(location).components().all(stays_inside) {
            return Err(outside());
        }
        let Some(folder) = &self.folder else {
            let message = format!(
                "its values are in {location:?}, which only a graph that is a file of its own can have beside it"
            );
            return Err(Error::new(Code::Unsupported, message));
        };

        let missing = || {
            let message =
                format!("its values are in {location:?}, which is no file beside the graph");
            Error::new(Code::MissingEntry, message)
        };
        let path = match folder.join(location).canonicalize() {
            Ok(path) => path,
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                return Err(error.into());
            }
            Err(_) => return Err(missing()),
        };
        if !path.starts_with(folder.canonicalize()?) {
            return Err(outside());
        }
        if path.is_file() { Ok(path) } else { Err(missing()) }
    }
}

fn value_of<'e>(entries: &'e [Entry], key: &str) -> Option<&'e str> {
    entries.iter().find(|entry| entry.key == key).map(|entry| entry.value.as_str())
}

fn number_of(entries: &[Entry], key: &str) -> Result<Option<u64>> {
    let Some(text) = value_of(entries, key) else { return Ok(None) };
    let message = || format!("the {key} of its external data is {text:?}, which is no number");
    text.parse().map(Some).map_err(|_| Error::new(Code::Structure, message()))
}
