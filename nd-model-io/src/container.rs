//! Finding a model's entries in the forms that people pass it on in, and that DL4J refuses.

#![allow(clippy::missing_errors_doc)]

use std::fs;
use std::path::{Path, PathBuf};

use nd_core::{Code, Error, Place, Result, Warning};
use nd_io::java::{self, Graph, Item};
use nd_io::zip::{self, Archive, Entry, Salvage};
use nd_io::{Blob, Context};

use crate::Configuration;
use crate::entry_names::{COEFFICIENTS, CONFIGURATION, OBJECTS, USUAL_ENTRIES};

/// Whether a zip holds a model, at its top or inside one folder.
pub fn is_model(zip: &Archive<'_>) -> bool {
    zip.find(CONFIGURATION).is_some()
        || zip.find(COEFFICIENTS).is_some()
        || !folders_in(zip).is_empty()
}

/// Each folder of a zip that holds a model, with its last separator.
fn folders_in<'z>(zip: &'z Archive<'_>) -> Vec<&'z str> {
    let entries = zip.entries().iter().filter(|entry| entry.is_content());
    entries
        .filter_map(|entry| entry.name().strip_suffix(COEFFICIENTS))
        .filter(|folder| folder.ends_with(['/', '\\']))
        .collect()
}

/// The zip itself, or the model that was unzipped and zipped again inside a folder.
pub(crate) fn out_of_folder(zip: Archive<'_>) -> Result<Archive<'_>> {
    if zip.find(COEFFICIENTS).is_some() {
        return Ok(zip);
    }
    let folder = match folders_in(&zip)[..] {
        [] => return Ok(zip),
        [only] => only,
        [first, second, ..] => {
            let message = format!(
                "this zip holds several models, as in {first} and {second}; unzip it, and name one of those folders"
            );
            return Err(Error::new(Code::Ambiguous, message).at(zip.place()));
        }
    };

    let mut entries = Vec::new();
    for entry in zip.entries().iter().filter(|entry| entry.is_content()) {
        if let Some(name) = entry.name().strip_prefix(folder) {
            entries.push(entry.renamed(&name.replace('\\', "/")));
        } else {
            let message = "left out, as it lies outside the model's folder";
            warn(zip.cx(), Code::Lossy, entry.place(), message);
        }
    }
    entries.sort_by_key(|entry| usual_position(entry.name()));

    let message = format!(
        "the model was zipped again inside the folder {folder}, so DL4J will not load it; converting it to a new .zip repairs it"
    );
    warn(zip.cx(), Code::Compatibility, zip.place(), message);
    Archive::of_entries(entries, zip.place(), zip.cx())
}

fn usual_position(name: &str) -> usize {
    let position = USUAL_ENTRIES.iter().position(|&usual_name| usual_name == name);
    position.unwrap_or(USUAL_ENTRIES.len())
}

/// The files of an unzipped model, each with its entry's name; none if the folder is no such thing.
pub fn files_in(folder: &Path) -> Vec<(String, PathBuf)> {
    if !folder.join(CONFIGURATION).is_file() || !folder.join(COEFFICIENTS).is_file() {
        return Vec::new();
    }

    let mut names = Vec::from(USUAL_ENTRIES.map(str::to_owned));
    names.extend(object_names(folder));

    let mut files = Vec::new();
    for name in names {
        let path = folder.join(&name);
        if path.is_file() {
            files.push((name, path));
        }
    }
    files
}

/// The entries' names of the objects in an unzipped model, sorted.
fn object_names(folder: &Path) -> Vec<String> {
    let Ok(listing) = fs::read_dir(folder.join(OBJECTS)) else { return Vec::new() };
    let mut names: Vec<_> = listing
        .filter_map(|object| object.ok()?.file_name().into_string().ok())
        .filter(|name| !name.starts_with('.'))
        .map(|name| format!("{OBJECTS}/{name}"))
        .collect();
    names.sort();
    names
}

/// The entries of a model zip, or of a folder that one was unzipped into.
pub fn open(path: &Path, cx: &Context) -> Result<Archive<'static>> {
    let files = files_in(path);
    if files.is_empty() {
        return of_file(&Blob::open(path, cx)?);
    }

    let place = Place::file(path);
    let message =
        "this is an unzipped model, which DL4J will not load; converting it to a .zip repairs it";
    warn(cx, Code::Compatibility, &place, message);

    let mut entries = Vec::new();
    for (name, path) in &files {
        entries.push(Entry::of_file(name, Blob::open_one_of_many(path, cx)?));
    }
    Archive::of_entries(entries, &place, cx)
}

/// The entries of a model zip, or of a Java-serialized network.
pub fn of_file<'a>(blob: &Blob<'a>) -> Result<Archive<'a>> {
    if blob.head(java::MAGIC.len())? != java::MAGIC {
        return Archive::open(blob);
    }

    let (graph, mut reader) = Graph::read_all(|| Ok(blob.reader()))?;
    reader.finish()?;
    graph.declare(&reader);
    of_serialized(&graph, blob)?.ok_or_else(|| {
        let message = "expected a model zip, but this is a Java-serialized object that holds none";
        Error::new(Code::UnknownFormat, message).at(blob.place())
    })
}

/// The model zip among the objects of `blob`, if there is one. A network's `writeObject` writes one.
pub fn of_serialized<'a>(graph: &Graph, blob: &Blob<'a>) -> Result<Option<Archive<'a>>> {
    let holders = graph.top().find_all(blob.cx(), holds_model_zip)?;
    let Some((path, holder)) = holders.first() else { return Ok(None) };
    if let Some((second_path, _)) = holders.iter().find(|(_, item)| !item.is_same_object(*holder)) {
        let message = format!(
            "this Java object stream holds several networks, as at {path} and {second_path}; save each with ModelSerializer"
        );
        return Err(Error::new(Code::Unsupported, message).at(blob.place()));
    }

    let message = "this is a Java-serialized network, which ModelSerializer will not load; converting it to a .zip repairs it";
    warn(blob.cx(), Code::Compatibility, blob.place(), message);
    let objects = graph.top().elements();
    if !objects.iter().all(|object| object.is_same_object(*holder)) {
        let message = "only the network is read, and not the Java objects around it";
        warn(blob.cx(), Code::Lossy, blob.place(), message);
    }

    let bytes = holder.block().unwrap_or_default().to_vec();
    let zip = Blob::memory(bytes, blob.cx()).named(blob.place().clone());
    Archive::open(&zip).map(Some)
}

/// Goes by the name of the first entry.
fn holds_model_zip(item: Item<'_>) -> bool {
    const NAME_OFFSET: usize = 30;
    let bytes = item.block().unwrap_or_default();
    let name = bytes.get(NAME_OFFSET..).unwrap_or_default();
    zip::has_magic(bytes) && name.starts_with(CONFIGURATION.as_bytes())
}

/// The whole entries of a damaged zip, with a warning for each that is lost.
pub fn salvage<'a>(blob: &Blob<'a>) -> Result<Archive<'a>> {
    let Salvage { archive, losses, is_open_ended } = Salvage::of(blob)?;

    for loss in &losses {
        warn(blob.cx(), Code::Lossy, loss.place(), format!("lost: {}", loss.message()));
    }
    if is_open_ended {
        let message = format!(
            "recovered {}; any entry that was to follow the cut, such as a normalizer, is lost",
            archive.summary()
        );
        warn(blob.cx(), Code::Lossy, blob.place(), message);
    }

    match losses.iter().find(|loss| loss.place().entry() == Some(CONFIGURATION)) {
        Some(loss) => Err(loss.clone().about("nothing can be salvaged without the configuration")),
        None => Ok(archive),
    }
}

/// The configuration of a salvaged zip that has lost its weights.
pub fn lone_configuration(zip: &Archive<'_>) -> Result<Option<Configuration>> {
    match zip.find(CONFIGURATION) {
        Some(entry) if zip.find(COEFFICIENTS).is_none() => {
            Configuration::of_reader(entry.reader()?, &[]).map(Some)
        }
        _ => Ok(None),
    }
}

fn warn(cx: &Context, code: Code, place: &Place, message: impl Into<String>) {
    cx.findings().warn(Warning::new(code, place.clone(), message));
}
