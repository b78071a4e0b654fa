//! A document's tensors, taken in any order from a parser that only goes forward.

use nd_core::{Code, DType, Error, Result};
use nd_io::{Findings, Source, Tensor, TensorInfo, Tensors};

use super::Document;

pub(crate) struct Cursor<'d> {
    document: &'d Document,
    list: Vec<TensorInfo>,
    cast: Option<(DType, Findings)>,
    source: Option<Box<dyn Source>>,
    /// How many tensors the source has announced.
    announced: usize,
}

impl<'d> Cursor<'d> {
    pub fn new(document: &'d Document) -> Self {
        Self {
            document,
            list: document.tensors.iter().map(|tensor| tensor.info.clone()).collect(),
            cast: None,
            source: None,
            announced: 0,
        }
    }

    /// Delivers the tensors in another type, and tells `auditor` what that loses.
    pub fn cast(mut self, dtype: Option<DType>, auditor: &Findings) -> Self {
        if let Some(dtype) = dtype {
            self.list
                .iter_mut()
                .filter(|info| is_cast(self.document, info))
                .for_each(|info| info.dtype = dtype);
            self.cast = Some((dtype, auditor.clone()));
        }
        self
    }

    /// Moves the parser to a tensor of the list.
    pub fn seek(&mut self, index: usize) -> Result<(TensorInfo, &mut dyn Source)> {
        let (document, position) = (self.document, self.document.tensors[index].position);
        if self.announced > position {
            self.finish()?;
        }
        let source = match &mut self.source {
            Some(source) => source,
            none => none.insert(document.restart()?),
        };
        let mut info = None;
        while self.announced <= position {
            (info, self.announced) = (source.next()?, self.announced + 1);
        }
        let expected = &document.tensors[index].info;
        let info =
            info.filter(|info| info.dtype == expected.dtype && info.layout == expected.layout);
        let info = info.ok_or_else(|| {
            Error::new(Code::Io, "the file changed while it was read").at(&document.place)
        })?;
        Ok((TensorInfo { name: expected.name.clone(), ..info }, &mut **source))
    }

    /// Runs the checks at the end of the input, on which the values taken so far depend.
    pub fn finish(&mut self) -> Result<()> {
        self.announced = 0;
        let Some(mut source) = self.source.take() else { return Ok(()) };
        while source.next()?.is_some() {}
        source.finish()
    }
}

impl Tensors for Cursor<'_> {
    fn list(&self) -> &[TensorInfo] {
        &self.list
    }

    fn open(&mut self, index: usize) -> Result<Tensor<'_>> {
        let cast = self.cast.clone().filter(|_| is_cast(self.document, &self.list[index]));
        let (info, source) = self.seek(index)?;
        let tensor = Tensor::of_source(info, source);
        Ok(match cast {
            Some((dtype, auditor)) => tensor.cast(Some(dtype)).audited(&auditor),
            None => tensor,
        })
    }
}

/// The marks of labels stay marks.
fn is_cast(document: &Document, info: &TensorInfo) -> bool {
    document.kind() != crate::Kind::WordVectors || info.name != crate::vectors::IS_LABEL
}
