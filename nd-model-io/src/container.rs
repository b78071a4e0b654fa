//! Finding a model's entries in the forms that people pass it on in, and that DL4J refuses.
//! Not public API.

#![allow(clippy::missing_errors_doc)]

use std::fs;
use std::path::{Path, PathBuf};

use nd_core::{Code, Error, Place, Result, Warning};
use nd_io::java::{self, Graph, Item};
use nd_io::zip::{self, Archive, Entry, Salvage};
use nd_io::{Blob, Context};

use crate::Configuration;
use crate::contents::{
    COEFFICIENTS, CONFIGURATION, NO_PARAMS, NORMALIZER, OLD_UPDATER, UPDATER_STATE,
};

/// In the order in which DL4J writes them.
const USUAL_ENTRIES: [&str; 7] = [
    CONFIGURATION,
    COEFFICIENTS,
    NO_PARAMS,
    UPDATER_STATE,
    OLD_UPDATER,
    "preprocessor.bin",
    NORMALIZER,
];

/// Where `addObjectToFile` puts its entries.
const OBJECTS: &str = "objects";

/// Whether a zip holds a model, at its top or inside one folder.
pub fn is_model(zip: &Archive<'_>) -> bool {
    zip.find(CONFIGURATION).or(zip.find(COEFFICIENTS)).is_some() || !folders_in(zip).is_empty()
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
pub(crate) fn unwrap(zip: Archive<'_>) -> Result<Archive<'_>> {
    let folder = match folders_in(&zip)[..] {
        _ if zip.find(COEFFICIENTS).is_some() => return Ok(zip),
        [] => return Ok(zip),
        [only] => only,
        [first, second, ..] => {
            let message = format!(
                "this zip holds several models, as in {first} and {second}; unzip it, and name one of those folders"
            );
            return Err(Error::new(Code::Ambiguous, message).at(zip.place()));
        }
    };
    let inner = |entry: &Entry<'_>| Some(entry.name().strip_prefix(folder)?.replace('\\', "/"));
    let mut entries = Vec::new();
    for entry in zip.entries().iter().filter(|entry| entry.is_content()) {
        if let Some(name) = inner(entry) {
            entries.push(entry.renamed(&name));
        } else {
            let message = "left out, as it lies outside the model's folder";
            zip.cx().findings().warn(Warning::new(Code::Lossy, entry.place().clone(), message));
        }
    }
    entries.sort_by_key(|entry| position(entry.name()));
    let message = format!(
        "the model was zipped again inside the folder {folder}, so DL4J will not load it; `nd convert` to a new .zip repairs it"
    );
    zip.cx().findings().warn(Warning::new(Code::Compatibility, zip.place().clone(), message));
    Archive::of_entries(entries, zip.place(), zip.cx())
}

fn position(name: &str) -> usize {
    USUAL_ENTRIES.iter().position(|&own| own == name).unwrap_or(USUAL_ENTRIES.len())
}

/// The files of an unzipped model, each with its entry's name; none if the folder is no such thing.
pub fn files_in(folder: &Path) -> Vec<(String, PathBuf)> {
    if !folder.join(CONFIGURATION).is_file() || !folder.join(COEFFICIENTS).is_file() {
        return Vec::new();
    }
    let objects = fs::read_dir(folder.join(OBJECTS)).into_iter().flatten().flatten();
    let mut objects: Vec<_> = objects
        .filter_map(|object| object.file_name().into_string().ok())
        .filter(|name| !name.starts_with('.'))
        .map(|name| format!("{OBJECTS}/{name}"))
        .collect();
    objects.sort();
    let names = USUAL_ENTRIES.map(str::to_owned).into_iter().chain(objects);
    names.map(|name| (name.clone(), folder.join(name))).filter(|(_, path)| path.is_file()).collect()
}

/// The entries of a model zip, or of a folder that one was unzipped into.
pub fn open(path: &Path, cx: &Context) -> Result<Archive<'static>> {
    let (place, files) = (Place::file(path), files_in(path));
    if files.is_empty() {
        return of_file(&Blob::open(path, cx)?);
    }
    let entry = |(name, path): &(String, PathBuf)| {
        Ok(Entry::of_file(name, Blob::open_one_of_many(path, cx)?))
    };
    let message =
        "this is an unzipped model, which DL4J will not load; `nd convert` to a .zip repairs it";
    cx.findings().warn(Warning::new(Code::Compatibility, place.clone(), message));
    Archive::of_entries(files.iter().map(entry).collect::<Result<_>>()?, &place, cx)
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

    let warn = |code, message| {
        blob.cx().findings().warn(Warning::new(code, blob.place().clone(), message))
    };
    warn(
        Code::Compatibility,
        "this is a Java-serialized network, which ModelSerializer will not load; converting it to a .zip repairs it",
    );
    let objects = graph.top().elements();
    if !objects.iter().all(|object| object.is_same_object(*holder)) {
        warn(Code::Lossy, "only the network is read, and not the Java objects around it");
    }

    let bytes = holder.block().unwrap_or_default().to_vec();
    Archive::open(&Blob::memory(bytes, blob.cx()).named(blob.place().clone())).map(Some)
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
    let lost = |place: &Place, message: String| {
        blob.cx().findings().warn(Warning::new(Code::Lossy, place.clone(), message))
    };
    losses.iter().for_each(|loss| lost(loss.place(), format!("lost: {}", loss.message())));
    if is_open_ended {
        let message = format!(
            "recovered {}; any entry that was to follow the cut, such as a normalizer, is lost",
            archive.summary()
        );
        lost(blob.place(), message);
    }
    match losses.iter().find(|loss| loss.place().entry() == Some(CONFIGURATION)) {
        Some(loss) => Err(loss.clone().about("nothing can be salvaged without the configuration")),
        None => Ok(archive),
    }
}

/// The configuration of a salvaged zip that has lost its weights.
pub fn lone_configuration(zip: &Archive<'_>) -> Result<Option<Configuration>> {
    let entry = zip.find(CONFIGURATION).filter(|_| zip.find(COEFFICIENTS).is_none());
    entry.map(|entry| Configuration::of_reader(entry.reader()?, &[])).transpose()
}
