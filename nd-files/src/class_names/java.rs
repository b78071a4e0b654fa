//! Names in a Java object stream: a list, an array, a map from numbers, or one string that has all.

use nd_core::{Code, Error, Result};
use nd_io::Blob;
use nd_io::java::{Graph, MAGIC};

use super::text;

pub(super) fn shows(blob: &Blob<'_>) -> Result<bool> {
    Ok(blob.head(MAGIC.len())? == MAGIC)
}

pub(super) fn names_in(blob: &Blob<'_>) -> Result<Vec<String>> {
    let graph = Graph::read(&mut blob.reader())?;
    if let Some(all) = graph.root().text() {
        return text::names_in(all);
    }

    // The path to a string ends with its position in a list, or with its key in a map.
    let strings = graph.root().find_all(blob.cx(), |item| item.text().is_some())?;
    let numbered = strings.iter().map(|(path, string)| {
        let number = path.rsplit('/').next()?.parse().ok()?;
        Some((number, string.text()?.to_owned()))
    });
    let names = numbered.collect::<Option<_>>().and_then(text::in_order);
    names.ok_or_else(|| Error::new(Code::Value, "the Java object is no list or map of names"))
}
