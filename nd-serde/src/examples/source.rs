//! A saved data set as named tensors, one at a time.

use std::fmt;

use nd_core::internal::SliceMut;
use nd_core::{Code, Hint, ReleaseRange, Result, Setting, Warning};
use nd_io::{Blob, Loaded, Reader, Source, TensorInfo, java};

use super::parser::Parser;
use super::{Arity, Examples, Extras, Mask, Role};

/// A saved data set as named tensors.
pub struct ExamplesSource<'a> {
    blob: Blob<'a>,
    parser: Parser<'a>,
    /// Serves the current tensor, where the parser does not.
    detour: Option<Box<dyn Source + 'a>>,
    /// The next tensor is the features again, as the labels.
    repeats_features: bool,
    extras: Extras,
}

impl<'a> ExamplesSource<'a> {
    /// Starts before the first tensor.
    ///
    /// # Errors
    ///
    /// If the file does not start as a data set of this kind.
    pub fn open(blob: &Blob<'a>, arity: Arity) -> Result<Self> {
        Self::of_reader(blob, blob.reader(), arity)
    }

    /// `reader` stands at the blob's start, and may have some of it in its buffer already.
    pub(crate) fn of_reader(blob: &Blob<'a>, reader: Reader<'a>, arity: Arity) -> Result<Self> {
        Ok(Self {
            blob: blob.clone(),
            parser: Parser::open(reader, arity)?,
            detour: None,
            repeats_features: false,
            extras: Extras::default(),
        })
    }

    /// What followed the arrays, once the source is finished.
    pub fn extras(&self) -> &Extras {
        &self.extras
    }

    /// Serves the first tensor of `source` under `name`.
    fn take_detour(
        &mut self,
        source: impl Source + 'a,
        name: String,
    ) -> Result<Option<TensorInfo>> {
        let detour = self.detour.insert(Box::new(source));
        Ok(detour.next()?.map(|info| TensorInfo { name, ..info }))
    }
}

impl Source for ExamplesSource<'_> {
    fn next(&mut self) -> Result<Option<TensorInfo>> {
        self.detour = None;
        if self.repeats_features {
            self.repeats_features = false;
            let from_the_start = Self::open(&self.blob, Arity::Single)?;
            return self.take_detour(from_the_start, Role::Labels.name().into());
        }

        while let Some((part, info)) = self.parser.next_part()? {
            self.repeats_features = self.parser.outline.labels_are_features && !part.is_mask;
            if !self.parser.may_be_gap(part, &info) {
                return Ok(Some(info));
            }

            let name = info.name.clone();
            if let Mask::Present(mask) = self.parser.take_mask(part, info, None)? {
                let loaded = Loaded::new([(String::new(), mask.into_array())], None);
                return self.take_detour(loaded, name);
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
        self.extras = self.parser.read_extras()?;
        if self.extras.is_unflagged {
            let message = "DL4J 0.4.0 and later load a data set this old as an empty one";
            let warning = Warning::new(Code::Compatibility, self.blob.place().clone(), message)
                .with_hint(Hint::new(Setting::Release, "rewrites it"));
            self.blob.cx().findings().warn(warning);
        }
        self.parser.records.finish()
    }

    fn written_by(&self) -> Option<ReleaseRange> {
        self.extras.written_by
    }
}

impl fmt::Debug for ExamplesSource<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ExamplesSource").field("blob", &self.blob).finish_non_exhaustive()
    }
}

impl Examples {
    /// Reads every value, in constant memory unless the data set is Java-serialized.
    pub(crate) fn check(blob: &Blob<'_>, arity: Arity) -> Result<()> {
        if blob.head(java::MAGIC.len())? != java::MAGIC {
            return nd_io::check_source(&mut ExamplesSource::open(blob, arity)?, blob.cx());
        }

        let arrays = Self::read(blob.reader(), arity, None)?.to_named()?;
        nd_io::check_source(&mut Loaded::new(arrays, None), blob.cx())
    }
}
