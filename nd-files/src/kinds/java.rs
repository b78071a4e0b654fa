//! Which kind a file of Java-serialized objects is taken for.

use nd_core::{Code, Error, Result, Warning};
use nd_io::Reader;
use nd_io::java::{self, Graph, Item};
use nd_model_io::internal::container;
use nd_normalize::internal::is_serialized as is_normalizer;
use nd_serde::internal::{ARRAY, examples_of, is_array, record_of};

use super::arrays::InMemory;
use super::data_sets::DataSets;
use super::{File, model, normalizer};
use crate::document::Content;

pub(crate) fn shows(head: &[u8]) -> bool {
    head.starts_with(java::MAGIC)
}

/// A model, a normalizer or a data set, or else all the arrays that the objects hold.
pub(crate) fn open(file: &File<'_>) -> Result<Box<dyn Content>> {
    let blob = &file.blob;
    let (graph, mut reader) = Graph::read_all(|| Ok(blob.reader()))?;
    reader.finish()?;
    graph.declare(&reader);
    if let Some(zip) = container::of_serialized(&graph, blob)? {
        return model::of_zip(zip, file.options, blob.cx());
    }

    let first = graph.root();
    if is_normalizer(first) {
        warn_of_the_rest(&graph, &reader);
        return normalizer::parse(blob);
    }

    let arrays_in_first = first.find_all(blob.cx(), is_array)?;
    let all_arrays = graph.top().find_all(blob.cx(), is_array)?;
    if all_arrays.len() > arrays_in_first.len() {
        let message = "this holds several Java-serialized objects; only the arrays among and inside them are read, named by their positions";
        warn(&reader, message);
        return load_arrays(all_arrays, &reader);
    }

    warn_of_the_rest(&graph, &reader);
    if let Some(examples) = examples_of(first, &reader)? {
        return Ok(Box::new(DataSets::in_memory(examples)));
    }
    if !is_array(first) {
        let class = first.class_name().unwrap_or("array or string");
        if arrays_in_first.is_empty() {
            let message = format!(
                "this is a Java-serialized {class}, and holds no ND4J array; only a Java program that has that class can open it"
            );
            return Err(Error::new(Code::UnknownFormat, message));
        }
        let message = format!(
            "this is a Java-serialized {class}; only the arrays inside it are read, named by their fields, positions and keys"
        );
        warn(&reader, message);
    }
    load_arrays(arrays_in_first, &reader)
}

fn load_arrays(items: Vec<(String, Item<'_>)>, reader: &Reader<'_>) -> Result<Box<dyn Content>> {
    let mut arrays = Vec::new();
    let mut written_by = None;
    for (path, item) in items {
        let record = record_of(item, reader)?;
        written_by = written_by.or(record.written_by());
        let name = if path.is_empty() { ARRAY.to_owned() } else { path };
        arrays.push((name, record.into_array()));
    }

    let content = match &arrays[..] {
        [(name, _)] if name == ARRAY => InMemory::array(arrays.remove(0).1),
        _ => InMemory::named(arrays),
    };
    Ok(Box::new(content.with_written_by(written_by)))
}

fn warn_of_the_rest(graph: &Graph, reader: &Reader<'_>) {
    let has_loose_bytes = graph.top().block().is_some_and(|bytes| !bytes.is_empty());
    if has_loose_bytes || graph.top().elements().len() > 1 {
        let message = "only the first object is read, and not the other values that Java wrote to this stream";
        warn(reader, message);
    }
}

fn warn(reader: &Reader<'_>, message: impl Into<String>) {
    reader.cx().findings().warn(Warning::new(Code::Lossy, reader.origin().clone(), message));
}
