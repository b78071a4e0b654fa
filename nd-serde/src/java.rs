//! Arrays that went through Java's `ObjectOutputStream`, from every release. Read only.
//!
//! The stream is parsed as data: no class is loaded and nothing is run. For a serialized data set,
//! use [`dataset::load`](crate::dataset::load) or [`multi_dataset::load`](crate::multi_dataset::load).

use nd_core::Result;
use nd_io::java::Graph;
use nd_io::{Loaded, Reader};

use crate::codec::ARRAY;
use crate::nd4j::serialized::record_of;

crate::verbs::reading_verbs!("java", delimited open);

fn open(mut reader: Reader<'_>) -> Result<Loaded> {
    let graph = Graph::read(&mut reader)?;
    graph.declare(&reader);

    let record = record_of(graph.root(), &reader)?;
    let written_by = record.written_by();
    Ok(Loaded::new([(ARRAY.to_owned(), record.into_array())], written_by))
}
