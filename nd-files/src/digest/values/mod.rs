//! Summing up each tensor's values in one pass.

mod heat_map;
mod histogram;
mod picture;
mod tally;
mod units;

use nd_core::Result;
use nd_core::internal::Layout;
use nd_io::Tensors;
use serde::Serialize;

pub use self::heat_map::HeatMap;
use self::heat_map::{Grid, long_sides, streaming_layout};
pub use self::histogram::Histogram;
pub use self::picture::{Levels, Picture};
pub use self::tally::Tally;
pub(super) use self::units::Units;
use crate::document::Cursor;
use crate::{Document, TensorSummary};

/// The heat maps of all matrices have about this many cells together.
const CELLS: usize = 600_000;

/// One tensor, summed up.
#[derive(Debug, Serialize)]
pub struct Tensor {
    pub name: String,
    pub dtype: &'static str,
    pub shape: Vec<usize>,
    /// `None` if the values are missing, or could not all be read.
    pub tally: Option<Tally>,
    pub heat_map: Option<HeatMap>,
}

impl Tensor {
    pub(super) fn new(summary: &TensorSummary, tally: Option<Tally>) -> Self {
        Self {
            name: summary.name().to_owned(),
            dtype: summary.dtype().name(),
            shape: summary.shape().to_vec(),
            tally,
            heat_map: None,
        }
    }
}

/// What is gathered from one tensor's values.
#[derive(Debug)]
pub(super) struct Reading {
    layout: Layout,
    position: usize,
    tally: Tally,
    grid: Option<Grid>,
    /// Set where the tensor holds the weights of some units.
    pub units: Option<Units>,
    /// Set where the values themselves are needed.
    pub kept: Option<Vec<f64>>,
}

impl Reading {
    /// One for each of a document's tensors.
    pub fn all_of(document: &Document) -> Result<Vec<Self>> {
        let layouts = document.tensors().iter().map(|tensor| &tensor.info.layout);
        let matrices = layouts.clone().filter(|layout| long_sides(layout).len() > 1).count();
        let largest_side = if document.tensors().len() == 1 { 256 } else { 64 };
        let side = (CELLS / matrices.max(1)).isqrt().clamp(4, largest_side);
        layouts.map(|layout| Ok(Self::new(streaming_layout(layout)?, side))).collect()
    }

    fn new(layout: Layout, side: usize) -> Self {
        let grid = (!layout.is_empty()).then(|| Grid::new(&layout, side));
        Self { layout, position: 0, tally: Tally::default(), grid, units: None, kept: None }
    }

    /// Takes the next values.
    pub fn add(&mut self, values: &[f64]) {
        // A file that has changed since it was opened may have more.
        let values = &values[..values.len().min(self.layout.len() - self.position)];
        self.tally.add(values);
        if let Some(grid) = &mut self.grid {
            grid.add(self.position, values);
        }
        if let Some(units) = &mut self.units {
            units.add(self.position, values);
        }
        if let Some(kept) = &mut self.kept {
            kept.extend(values);
        }
        self.position += values.len();
    }

    pub fn is_whole(&self) -> bool {
        self.position == self.layout.len()
    }

    pub fn finish(self, summary: &TensorSummary) -> Tensor {
        if !self.is_whole() {
            return Tensor::new(summary, None);
        }
        Tensor { heat_map: self.grid.map(Grid::finish), ..Tensor::new(summary, Some(self.tally)) }
    }
}

/// Reads the tensors of which no value has passed yet.
pub(super) fn read_the_rest(document: &Document, readings: &mut [Reading]) -> Result<()> {
    let mut cursor = Cursor::new(document);
    for (index, reading) in readings.iter_mut().enumerate() {
        if reading.position == 0 && !reading.is_whole() {
            cursor.open(index)?.for_each(&reading.layout.clone(), &mut |values| {
                reading.add(&values.to_f64s());
                Ok(())
            })?;
        }
    }
    cursor.finish()
}
