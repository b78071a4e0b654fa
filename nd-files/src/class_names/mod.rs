//! The names of a model's classes, from a file of their own or from the model's zip.

mod java;
mod text;

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

use nd_core::{Code, Error, Place, Result};
use nd_io::{Blob, Charset, Context};
use nd_model_io::Model;
use nd_serde::internal::TableOptionsExt;

use crate::{Document, OpenOptions};

/// An entry of a zip may hold the names if its own name has one of these words.
const TELLING_WORDS: [&str; 2] = ["label", "class"];

/// The names of a model's classes, in the order of its output.
///
/// A file has one name on each line, perhaps beside its number; or all on one line, between commas;
/// or a list or a map in JSON or in a Java object stream.
///
/// ```
/// use nd_files::ClassNames;
///
/// let names = ClassNames::read("id,name\r\n1,dog\r\n0,cat\r\n".as_bytes())?;
/// assert_eq!(names.names(), ["cat", "dog"]);
/// # Ok::<(), nd_files::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClassNames {
    names: Vec<String>,
    place: Place,
}

impl ClassNames {
    /// Loads a file of names.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is not UTF-8 and has no byte order mark, or holds no list of names.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path, &OpenOptions::new())
    }

    /// Like [`ClassNames::load`], within the options' limits and in the encoding of their tables.
    ///
    /// # Errors
    ///
    /// As for [`ClassNames::load`].
    pub fn load_with(path: impl AsRef<Path>, options: &OpenOptions) -> Result<Self> {
        let blob = Blob::open(path.as_ref(), &Context::reading(&options.read))?;
        Self::of_blob(&blob, options.table.charset())
    }

    /// Reads a stream to its end.
    ///
    /// # Errors
    ///
    /// As for [`ClassNames::load`].
    pub fn read(mut stream: impl Read) -> Result<Self> {
        Self::of_blob(&Blob::spool(&mut stream, &Context::default())?, Charset::UTF_8)
    }

    /// The names in the first entry of a model's zip that has `label` or `class` in its own name and
    /// holds a list of them, as `addObjectToFile(file, "labels", names)` writes one.
    pub fn in_model(model: &Model) -> Option<Self> {
        Self::in_entries(&Place::default(), model.entry_names(), |name| model.entry(name))
    }

    /// The names.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Where they were read.
    pub(crate) fn place(&self) -> &Place {
        &self.place
    }

    fn in_entries<'a>(
        zip: &Place,
        entry_names: impl Iterator<Item = &'a str>,
        bytes_of: impl Fn(&str) -> Result<Option<Cow<'a, [u8]>>>,
    ) -> Option<Self> {
        let is_telling = |entry: &&str| {
            let entry = entry.to_lowercase();
            TELLING_WORDS.iter().any(|word| entry.contains(word))
        };
        // Users keep anything in a zip, so what is no list of names is no fault.
        entry_names.filter(is_telling).find_map(|entry| {
            let blob = Blob::memory(bytes_of(entry).ok()??, &Context::default());
            Self::of_blob(&blob.named(zip.in_entry(entry)), Charset::UTF_8).ok()
        })
    }

    fn of_blob(blob: &Blob<'_>, charset: Charset) -> Result<Self> {
        let place = blob.place().clone();
        let names = names_in(blob, charset).map_err(|error| error.at(&place))?;
        if names.is_empty() {
            return Err(Error::new(Code::Value, "there is no name of a class").at(&place));
        }
        Ok(Self { names, place })
    }
}

impl<Name: Into<String>> FromIterator<Name> for ClassNames {
    fn from_iter<I: IntoIterator<Item = Name>>(names: I) -> Self {
        Self { names: names.into_iter().map(Into::into).collect(), place: Place::default() }
    }
}

impl Document {
    /// The names of the classes that a model's zip holds, as for [`ClassNames::in_model`].
    pub fn class_names(&self) -> Option<ClassNames> {
        let archive = self.model()?;
        ClassNames::in_entries(&self.place, archive.entry_names(), |name| archive.entry(name))
    }
}

fn names_in(blob: &Blob<'_>, charset: Charset) -> Result<Vec<String>> {
    if java::shows(blob)? {
        return java::names_in(blob);
    }
    let bytes = blob.reader().whole_text("a list of names")?;
    let text = charset.decode(&bytes);
    let is_binary = text.as_ref().map_or(bytes.contains(&0), |text| text.contains('\0'));
    if is_binary {
        return Err(Error::new(
            Code::UnknownFormat,
            "expected names in a text, but this is binary",
        ));
    }
    text::names_in(&text?)
}
