//! A model zip as named tensors, streamed from its entries.

use nd_core::internal::SliceMut;
use nd_core::{DType, ReleaseRange, Result};
use nd_io::{Loaded, Source, TensorInfo};
use nd_serde::internal::Records;

use crate::contents::{COEFFICIENTS, Content, UPDATER_STATE, open_vector};
use crate::updater::StateLayout;
use crate::weights::split_state;
use crate::{Configuration, ModelArchive};

struct ModelSource<'a> {
    configuration: Configuration,
    coefficients: Option<(Records<'a>, TensorInfo)>,
    /// The parameters announced so far.
    announced: usize,
    /// The values read or passed over so far. Passing over waits until later ones are wanted.
    position: usize,
    state: Loaded,
}

#[doc(hidden)]
#[allow(clippy::missing_errors_doc)]
impl<'a> ModelArchive<'a> {
    /// The parameters and, on request, the updater's state, which is then held in memory.
    pub fn source(&self, with_updater: bool) -> Result<impl Source + use<'a>> {
        let mut state = Vec::new();
        if with_updater && let Some((mut records, info)) = self.vector(UPDATER_STATE)? {
            let record = records.take(info, None)?;
            let split = record
                .view()
                .storage_slice()
                .map(|values| split_state(self.configuration(), values))
                .transpose();
            state = split
                .map_err(|error| error.at(&self.contents.place.in_entry(UPDATER_STATE)))?
                .unwrap_or_default();
        }
        let (configuration, coefficients) =
            (self.configuration().clone(), self.vector(COEFFICIENTS)?);
        Ok(ModelSource {
            configuration,
            coefficients,
            announced: 0,
            position: 0,
            state: Loaded::new(state, None),
        })
    }

    /// The length of the updater's state, from its header, after checking it against the configuration.
    pub fn updater_len(&self) -> Result<Option<usize>> {
        let Some((_, info)) = self.vector(UPDATER_STATE)? else { return Ok(None) };
        let layout = StateLayout::of_len(self.configuration(), info.layout.len());
        layout
            .map(|layout| Some(layout.len))
            .map_err(|error| error.at(&self.contents.place.in_entry(UPDATER_STATE)))
    }

    /// The type of the parameters, from their header.
    pub fn dtype(&self) -> Result<Option<DType>> {
        Ok(self.vector(COEFFICIENTS)?.map(|(_, info)| info.dtype))
    }

    fn vector(&self, name: &str) -> Result<Option<(Records<'a>, TensorInfo)>> {
        if let Some(Content::Packed(entry)) = self.contents.get(name) {
            open_vector(entry)
        } else {
            Ok(None)
        }
    }
}

impl Source for ModelSource<'_> {
    fn next(&mut self) -> Result<Option<TensorInfo>> {
        self.announced += 1;
        match (self.configuration.parameters().get(self.announced - 1), &self.coefficients) {
            (Some(parameter), Some((_, all))) => Ok(Some(TensorInfo::new(
                parameter.name(),
                all.dtype,
                parameter.layout.clone(),
                all.is_backed,
            ))),
            _ => self.state.next(),
        }
    }

    fn fill(&mut self, out: SliceMut<'_>) -> Result<()> {
        let current = self.configuration.parameters().get(self.announced.wrapping_sub(1));
        let (Some(parameter), Some((records, all))) = (current, &mut self.coefficients) else {
            return self.state.fill(out);
        };
        if let Some(skipped @ 1..) = parameter.start.checked_sub(self.position) {
            let gap = TensorInfo { count: skipped, ..all.clone() };
            nd_io::Tensor::of_source(gap, records).check()?;
            self.position += skipped;
        }
        self.position += out.len();
        records.fill(out)
    }

    /// Inflates the rest only if values were read, since those are trusted only with the checksum.
    fn finish(&mut self) -> Result<()> {
        self.coefficients
            .as_mut()
            .filter(|_| self.position > 0)
            .map_or(Ok(()), |(records, _)| records.finish())
    }

    fn written_by(&self) -> Option<ReleaseRange> {
        Some(self.configuration.written_by())
    }
}
