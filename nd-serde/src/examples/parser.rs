//! The one parser of saved data sets, and loading with it.

use nd_core::{DType, Result, Warning};
use nd_io::java::{self, Graph};
use nd_io::{Reader, Source, TensorInfo};

use super::outline::{METADATA_MARKER, Opening, Outline};
use super::{Arity, Examples, Extras, Mask, Part, count_examples, serialized};
use crate::nd4j::parser::Records;

/// DL4J writes label names as a plain list, which is harmless to load.
const LISTS_OF_TEXT: [&str; 3] =
    ["java.util.ArrayList", "java.util.Arrays$ArrayList", "[Ljava.lang.String;"];

pub(super) struct Parser<'a> {
    pub records: Records<'a>,
    pub outline: Outline,
    parts: Box<dyn Iterator<Item = Part>>,
    shapes: Vec<(String, Vec<usize>)>,
}

/// A Java object stream after the arrays.
struct Appendix {
    graph: Graph,
    bytes: Vec<u8>,
}

impl Appendix {
    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let (graph, bytes) = reader.capture(Graph::read)?;
        Ok(Self { graph, bytes })
    }

    fn is_list_of_text(&self) -> bool {
        self.graph.class_names().iter().all(|class| LISTS_OF_TEXT.contains(class))
    }
}

impl<'a> Parser<'a> {
    pub fn open(mut reader: Reader<'a>, arity: Arity) -> Result<Self> {
        let outline = reader.field(|reader| Outline::read(reader, arity))?;
        Ok(Self {
            records: Records::new(reader),
            outline,
            parts: Box::new(Part::all(outline.counts)),
            shapes: Vec::new(),
        })
    }

    pub fn next_part(&mut self) -> Result<Option<(Part, TensorInfo)>> {
        let Some(part) = self.parts.next() else { return Ok(None) };
        let name = part.name(self.outline.arity());
        let info = self.records.begin(&name).map_err(|error| error.about(&name))?;

        if !self.may_be_gap(part, &info) {
            self.shapes.push((name, info.shape().to_vec()));
        }
        Ok(Some((part, info)))
    }

    /// Whether only its value can tell a record from the placeholder of a missing mask.
    pub fn may_be_gap(&self, part: Part, info: &TensorInfo) -> bool {
        self.outline.arity() == Arity::Multi && part.is_mask && info.layout.len() == 1
    }

    pub fn take_mask(
        &mut self,
        part: Part,
        info: TensorInfo,
        dtype: Option<DType>,
    ) -> Result<Mask> {
        if !self.may_be_gap(part, &info) {
            return self.records.take(info, dtype).map(Mask::Present);
        }

        let record = self.records.take(info, None)?;
        if record.view().scalars().all(|value| value.to_f64() == -1.0) {
            return Ok(Mask::Absent(Some(record)));
        }
        match dtype {
            Some(dtype) => Ok(Mask::Present(record.into_array().into_cast(dtype)?.into())),
            None => Ok(Mask::Present(record)),
        }
    }

    /// Reads what follows the arrays.
    pub fn read_extras(&mut self) -> Result<Extras> {
        let outline = self.outline;
        let written_by = self.records.written_by().map(|range| range.narrow(outline.written_by()));
        let reader = self.records.between()?;

        let has_metadata = match outline.arity() {
            Arity::Single => outline.has_metadata,
            Arity::Multi => skip_metadata_marker(reader)?,
        };
        let metadata = if has_metadata { Some(Appendix::read(reader)?) } else { None };
        let names = if outline.has_label_names { Some(Appendix::read(reader)?) } else { None };

        if let Some(metadata) = &metadata {
            metadata.graph.declare(reader);
        }
        let mut label_names = Vec::new();
        if let Some(names) = &names {
            if !names.is_list_of_text() {
                names.graph.declare(reader);
            }
            label_names = serialized::texts(names.graph.root());
        }

        let shapes = self.shapes.iter().map(|(name, shape)| (name.clone(), shape.as_slice()));
        if let Err(error) = count_examples(shapes) {
            reader.cx().findings().warn(Warning::from(error.at(reader.origin())));
        }

        Ok(Extras {
            labels_are_features: outline.labels_are_features,
            label_names,
            metadata: metadata.map(|metadata| metadata.bytes),
            stored_names: names.map(|names| names.bytes),
            idle_flags: outline.idle_flags,
            is_unflagged: outline.opening == Opening::Bare,
            written_by,
        })
    }

    fn load(mut self, dtype: Option<DType>) -> Result<Examples> {
        let mut examples = Examples::new(self.outline.arity());
        while let Some((part, info)) = self.next_part()? {
            let side = examples.side_mut(part.role);
            if part.is_mask {
                side.masks.push(self.take_mask(part, info, dtype)?);
            } else {
                side.arrays.push(self.records.take(info, dtype)?);
            }
        }

        examples.extras = self.read_extras()?;
        self.records.finish()?;
        Ok(examples)
    }
}

/// Returns whether the marker was there. A part of it means that the file is cut.
fn skip_metadata_marker(reader: &mut Reader<'_>) -> Result<bool> {
    let next = reader.peek(METADATA_MARKER.len())?;
    if next.is_empty() || !METADATA_MARKER.starts_with(next) {
        return Ok(false);
    }
    reader.skip(METADATA_MARKER.len() as u64, "the metadata")?;
    Ok(true)
}

impl Examples {
    /// Reads what `save` wrote, or a Java-serialized data set, to the end of the input.
    ///
    /// # Errors
    ///
    /// If the input is no sound data set of this kind.
    pub fn read(mut reader: Reader<'_>, arity: Arity, dtype: Option<DType>) -> Result<Self> {
        let findings = reader.cx().findings().clone();
        let examples = if reader.peek(java::MAGIC.len())? == java::MAGIC {
            serialized::read(&mut reader, arity, dtype)
                .map_err(|error| error.at(reader.origin()))?
        } else {
            Parser::open(reader, arity)?.load(dtype)?
        };
        Ok(Self { warnings: findings.warnings(), ..examples })
    }
}
