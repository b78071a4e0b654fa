//! The one parser of data sets, and its two uses: loading, and the view as named tensors.

use nd_core::internal::SliceMut;
use nd_core::{Code, DType, Release, ReleaseRange, Result, Warning};
use nd_io::java::{self, Graph};
use nd_io::{Blob, Loaded, Reader, Source, TensorInfo};

use super::outline::{Flavor, Outline};
use super::{Examples, Extras, Mask, Part, Role, count_examples};
use crate::nd4j::Record;
use crate::nd4j::parser::Records;

/// Stands before the metadata of a multi-data set.
pub(super) const METADATA_MARKER: [u8; 4] = 1_i32.to_be_bytes();

const LISTS_OF_TEXT: [&str; 3] =
    ["java.util.ArrayList", "java.util.Arrays$ArrayList", "[Ljava.lang.String;"];

struct Parser<'a> {
    records: Records<'a>,
    outline: Outline,
    parts: Box<dyn Iterator<Item = Part>>,
    shapes: Vec<(String, Vec<usize>)>,
}

impl<'a> Parser<'a> {
    fn open(mut reader: Reader<'a>, is_multi: bool) -> Result<Self> {
        let outline = reader.field(|reader| Outline::read(reader, is_multi))?;
        Ok(Self {
            records: Records::new(reader),
            outline,
            parts: Box::new(Part::all(outline.counts)),
            shapes: Vec::new(),
        })
    }

    fn next_part(&mut self) -> Result<Option<(Part, TensorInfo)>> {
        let Some(part) = self.parts.next() else { return Ok(None) };
        let name = part.name(self.outline.flavor == Flavor::Multi);
        let info = self.records.begin(&name).map_err(|error| error.about(&name))?;
        if !self.may_be_gap(part, &info) {
            self.shapes.push((name, info.shape().to_vec()));
        }
        Ok(Some((part, info)))
    }

    fn may_be_gap(&self, part: Part, info: &TensorInfo) -> bool {
        self.outline.flavor == Flavor::Multi && part.is_mask && info.layout.len() == 1
    }

    fn take_mask(&mut self, part: Part, info: TensorInfo, dtype: Option<DType>) -> Result<Mask> {
        if !self.may_be_gap(part, &info) {
            return self.records.take(info, dtype).map(Mask::Present);
        }
        let record = self.records.take(info, None)?;
        Ok(match dtype {
            _ if record.view().scalars().all(|value| value.to_f64() == -1.0) => {
                Mask::Absent(Some(record))
            }
            Some(dtype) => Mask::Present(record.into_array().into_cast(dtype)?.into()),
            None => Mask::Present(record),
        })
    }

    /// Reads what follows the arrays.
    fn extras(&mut self) -> Result<Extras> {
        let Outline {
            flavor,
            labels_are_features,
            idle_flags,
            mut has_metadata,
            has_label_names,
            ..
        } = self.outline;
        let arrays_by = self.records.written_by();
        let reader = self.records.between()?;
        let next = reader.peek(METADATA_MARKER.len())?;
        if flavor == Flavor::Multi && !next.is_empty() && METADATA_MARKER.starts_with(next) {
            reader.skip(METADATA_MARKER.len() as u64, "the metadata")?;
            has_metadata = true;
        }
        let mut stream = |is_there: bool| is_there.then(|| reader.capture(Graph::read)).transpose();
        let (metadata, names) = (stream(has_metadata)?, stream(has_label_names)?);
        // DL4J writes label names as a plain list, which is harmless to load.
        let odd_names = names.as_ref().filter(|(graph, _)| {
            graph.class_names().iter().any(|class| !LISTS_OF_TEXT.contains(class))
        });
        metadata.iter().chain(odd_names).for_each(|(graph, _)| graph.declare(reader));
        if let Err(error) =
            count_examples(self.shapes.iter().map(|(name, shape)| (name.clone(), shape.as_slice())))
        {
            reader.cx().findings().warn(Warning::from(error.at(reader.origin())));
        }
        let header_by = match flavor {
            _ if has_label_names => ReleaseRange::since(Release::M2),
            Flavor::Unflagged => ReleaseRange::until(Release::Rc3_10),
            Flavor::Single | Flavor::Multi => ReleaseRange::since(Release::V0_4_0),
        };
        Ok(Extras {
            labels_are_features,
            label_names: names
                .as_ref()
                .map(|(graph, _)| crate::java::texts(graph.root()))
                .unwrap_or_default(),
            metadata: metadata.map(|(_, bytes)| bytes),
            stored_names: names.map(|(_, bytes)| bytes),
            idle_flags,
            is_unflagged: flavor == Flavor::Unflagged,
            written_by: arrays_by.map(|arrays_by| arrays_by.narrow(header_by)),
        })
    }
}

impl Examples {
    /// Reads what `save` wrote, or a Java-serialized data set, to the end of the input.
    pub fn read(mut reader: Reader<'_>, is_multi: bool, dtype: Option<DType>) -> Result<Self> {
        let cx = reader.cx().clone();
        let examples = if reader.peek(java::MAGIC.len())? == java::MAGIC {
            Self::read_serialized(&mut reader, is_multi, dtype)
                .map_err(|error| error.at(reader.origin()))?
        } else {
            Self::read_saved(Parser::open(reader, is_multi)?, dtype)?
        };
        Ok(Self { warnings: cx.findings().warnings(), ..examples })
    }

    /// Reads every value, in constant memory unless the data set is Java-serialized.
    pub(crate) fn check(blob: &Blob<'_>, is_multi: bool) -> Result<()> {
        if blob.head(java::MAGIC.len())? != java::MAGIC {
            return nd_io::check_source(&mut ExamplesSource::open(blob, is_multi)?, blob.cx());
        }
        let arrays = Self::read(blob.reader(), is_multi, None)?.to_named()?;
        nd_io::check_source(&mut Loaded::new(arrays, None), blob.cx())
    }

    fn read_saved(mut parser: Parser<'_>, dtype: Option<DType>) -> Result<Self> {
        let mut examples =
            Self { is_multi: parser.outline.flavor == Flavor::Multi, ..Self::default() };
        while let Some((part, info)) = parser.next_part()? {
            let side = examples.side_mut(part.role);
            if part.is_mask {
                side.masks.push(parser.take_mask(part, info, dtype)?);
            } else {
                side.arrays.push(parser.records.take(info, dtype)?);
            }
        }
        examples.extras = parser.extras()?;
        parser.records.finish().map(|()| examples)
    }

    fn read_serialized(
        reader: &mut Reader<'_>,
        is_multi: bool,
        dtype: Option<DType>,
    ) -> Result<Self> {
        let graph = Graph::read(reader)?;
        graph.declare(reader);
        let found = crate::java::examples_of(graph.root(), reader)?
            .filter(|examples| examples.is_multi == is_multi);
        let examples = found.ok_or_else(|| {
            crate::java::unexpected(graph.root(), if is_multi { "MultiDataSet" } else { "DataSet" })
        })?;
        reader.finish()?;
        match dtype {
            Some(dtype) => examples.map(|array| array.cast(dtype)),
            None => Ok(examples),
        }
    }
}

/// A saved data set as named tensors.
pub struct ExamplesSource<'a> {
    blob: Blob<'a>,
    parser: Parser<'a>,
    /// Serves the current tensor, where the parser does not.
    detour: Option<Box<dyn Source + 'a>>,
    repeats_features: bool,
    extras: Extras,
}

impl<'a> ExamplesSource<'a> {
    pub fn open(blob: &Blob<'a>, is_multi: bool) -> Result<Self> {
        let parser = Parser::open(blob.reader(), is_multi)?;
        Ok(Self {
            blob: blob.clone(),
            parser,
            detour: None,
            repeats_features: false,
            extras: Extras::default(),
        })
    }

    /// What followed the arrays, once the source is finished.
    pub fn extras(&self) -> &Extras {
        &self.extras
    }

    fn take_detour(
        &mut self,
        source: impl Source + 'a,
        name: String,
    ) -> Result<Option<TensorInfo>> {
        Ok(self.detour.insert(Box::new(source)).next()?.map(|info| TensorInfo { name, ..info }))
    }
}

impl Source for ExamplesSource<'_> {
    fn next(&mut self) -> Result<Option<TensorInfo>> {
        self.detour = None;
        if std::mem::take(&mut self.repeats_features) {
            return self.take_detour(Self::open(&self.blob, false)?, Role::Labels.name().into());
        }
        while let Some((part, info)) = self.parser.next_part()? {
            self.repeats_features = self.parser.outline.labels_are_features && !part.is_mask;
            if !self.parser.may_be_gap(part, &info) {
                return Ok(Some(info));
            }
            let name = info.name.clone();
            if let Mask::Present(mask) = self.parser.take_mask(part, info, None)? {
                return self.take_detour(
                    Loaded::new([(String::new(), Record::into_array(mask))], None),
                    name,
                );
            }
        }
        Ok(None)
    }

    fn fill(&mut self, out: SliceMut<'_>) -> Result<()> {
        match &mut self.detour {
            Some(detour) => detour.fill(out),
            None => self.parser.records.fill(out),
        }
    }

    fn finish(&mut self) -> Result<()> {
        self.extras = self.parser.extras()?;
        if self.extras.is_unflagged {
            let message = "DL4J 0.4.0 and later load a data set this old as an empty one; --release rewrites it";
            self.blob.cx().findings().warn(Warning::new(
                Code::Compatibility,
                self.blob.place().clone(),
                message,
            ));
        }
        self.parser.records.finish()
    }

    fn written_by(&self) -> Option<ReleaseRange> {
        self.extras.written_by
    }
}

impl std::fmt::Debug for ExamplesSource<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ExamplesSource").field("blob", &self.blob).finish_non_exhaustive()
    }
}
