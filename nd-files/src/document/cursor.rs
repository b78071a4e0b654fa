//! A document's tensors, taken in any order from a parser that only goes forward.

use nd_core::{Code, DType, Error, Result};
use nd_io::{Findings, Source, Tensor, TensorInfo, Tensors};

use super::Document;

/// Streams the selected tensors: [`seek`](Self::seek) gives a header and the parser that fills in
/// its values piece by piece, and [`open`](Tensors::open) gives both as a [`Tensor`].
pub(crate) struct Cursor<'d> {
    document: &'d Document,
    list: Vec<TensorInfo>,
    cast: Option<Cast>,
    source: Option<Box<dyn Source>>,
    /// How many tensors the source has announced.
    announced: usize,
}

#[derive(Clone)]
struct Cast {
    dtype: DType,
    findings: Findings,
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

    /// Opens the tensors in another type, and tells `findings` what that loses.
    pub fn cast(mut self, dtype: Option<DType>, findings: &Findings) -> Self {
        let Some(dtype) = dtype else { return self };
        for info in &mut self.list {
            if !self.document.content.keeps_dtype(&info.name) {
                info.dtype = dtype;
            }
        }
        self.cast = Some(Cast { dtype, findings: findings.clone() });
        self
    }

    /// Moves the parser to a tensor of the list. Its values come as they are stored.
    pub fn seek(&mut self, index: usize) -> Result<(TensorInfo, &mut dyn Source)> {
        let document = self.document;
        let wanted = &document.tensors[index];
        if self.announced > wanted.position {
            self.finish()?;
        }
        let source = match &mut self.source {
            Some(source) => source,
            none => none.insert(document.restart()?),
        };

        let mut header = None;
        while self.announced <= wanted.position {
            header = source.next()?;
            self.announced += 1;
        }

        let is_as_surveyed = |info: &TensorInfo| {
            info.dtype == wanted.info.dtype && info.layout == wanted.info.layout
        };
        let Some(info) = header.filter(is_as_surveyed) else {
            let error = Error::new(Code::Io, "the file changed while it was read");
            return Err(error.at(&document.place));
        };
        Ok((TensorInfo { name: wanted.info.name.clone(), ..info }, &mut **source))
    }

    /// The next stored values of the tensor that [`seek`](Self::seek) has moved to.
    #[cfg(feature = "predict")]
    pub fn fill(&mut self, out: nd_core::internal::SliceMut<'_>) -> Result<()> {
        let source = self.source.as_mut();
        source.ok_or_else(|| Error::new(Code::Argument, "no tensor has been chosen"))?.fill(out)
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
        let keeps_dtype = self.document.content.keeps_dtype(&self.list[index].name);
        let cast = if keeps_dtype { None } else { self.cast.clone() };

        let document = self.document;
        let wanted = &document.tensors[index];
        let tensor = if let Some(view) = document.content.lent(wanted.position) {
            Tensor::of_view(wanted.name(), view)?
        } else {
            let (info, source) = self.seek(index)?;
            Tensor::of_source(info, source)
        };
        Ok(match cast {
            Some(cast) => tensor.cast(Some(cast.dtype)).audited(&cast.findings),
            None => tensor,
        })
    }
}
