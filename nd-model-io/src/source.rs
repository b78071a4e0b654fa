//! A model zip as named tensors, streamed from its entries.

use nd_core::internal::SliceMut;
use nd_core::{Array, ReleaseRange, Result};
use nd_io::{Loaded, Source, Tensor, TensorInfo};

use crate::Configuration;
use crate::contents::Contents;
use crate::entry_names::{COEFFICIENTS, UPDATER_STATE};
use crate::flat::PackedVector;
use crate::options::UpdaterState;
use crate::updater::StateLayout;

/// The parameters, and then any parts of the updater's state.
pub(crate) struct ModelSource<'a> {
    configuration: Configuration,
    coefficients: Option<PackedVector<'a>>,
    /// How many tensors have been announced.
    announced: usize,
    /// The values read or passed over so far. Passing over waits until later ones are wanted.
    position: usize,
    state: Loaded,
}

/// The length of the updater's state, from its header, after checking it against the configuration.
pub(crate) fn state_len(contents: &Contents<'_>) -> Result<Option<usize>> {
    let Some(state) = open_vector(contents, UPDATER_STATE)? else { return Ok(None) };
    let layout = StateLayout::of_len(&contents.configuration, state.len())
        .map_err(|error| error.at(&contents.place.in_entry(UPDATER_STATE)))?;
    Ok(Some(layout.len))
}

fn open_vector<'a>(contents: &Contents<'a>, name: &str) -> Result<Option<PackedVector<'a>>> {
    match contents.packed(name) {
        Some(entry) => PackedVector::open(entry),
        None => Ok(None),
    }
}

fn load_state(contents: &Contents<'_>) -> Result<Vec<(String, Array)>> {
    let Some(state) = open_vector(contents, UPDATER_STATE)? else { return Ok(Vec::new()) };
    let record = state.load(None)?;
    match record.view().storage_slice() {
        Some(values) => contents.split_state(values),
        None => Ok(Vec::new()),
    }
}

impl<'a> ModelSource<'a> {
    /// The updater's state, if it is included, is held in memory.
    pub fn new(contents: &Contents<'a>, state: UpdaterState) -> Result<Self> {
        let state_parts = match state {
            UpdaterState::Included => load_state(contents)?,
            UpdaterState::Omitted => Vec::new(),
        };
        Ok(Self {
            configuration: contents.configuration.clone(),
            coefficients: open_vector(contents, COEFFICIENTS)?,
            announced: 0,
            position: 0,
            state: Loaded::new(state_parts, None),
        })
    }
}

impl Source for ModelSource<'_> {
    fn next(&mut self) -> Result<Option<TensorInfo>> {
        let parameter = self.configuration.parameters().get(self.announced);
        self.announced += 1;
        let (Some(parameter), Some(vector)) = (parameter, &self.coefficients) else {
            return self.state.next();
        };

        let layout = parameter.layout.clone();
        let TensorInfo { dtype, is_backed, .. } = vector.info;
        Ok(Some(TensorInfo::new(parameter.name(), dtype, layout, is_backed)))
    }

    fn fill(&mut self, out: SliceMut<'_>) -> Result<()> {
        let parameters = self.configuration.parameters();
        let parameter = self.announced.checked_sub(1).and_then(|index| parameters.get(index));
        let (Some(parameter), Some(vector)) = (parameter, &mut self.coefficients) else {
            return self.state.fill(out);
        };

        if parameter.start > self.position {
            let gap = TensorInfo { count: parameter.start - self.position, ..vector.info.clone() };
            Tensor::of_source(gap, &mut vector.records).check()?;
            self.position = parameter.start;
        }
        self.position += out.len();
        vector.records.fill(out)
    }

    /// Inflates the rest only if values were read, since those are trusted only with the checksum.
    fn finish(&mut self) -> Result<()> {
        match &mut self.coefficients {
            Some(vector) if self.position > 0 => vector.records.finish(),
            _ => Ok(()),
        }
    }

    fn written_by(&self) -> Option<ReleaseRange> {
        Some(self.configuration.written_by())
    }
}
