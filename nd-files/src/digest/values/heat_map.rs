//! A tensor as a small matrix of levels.

use nd_core::internal::Layout;
use nd_core::{Order, Result};
use serde::Serialize;

use super::picture::{Levels, finite_range};
use super::tally::sum;

/// The tensor as a matrix whose rows follow its first long axis, with the mean of each block.
#[derive(Debug, Serialize)]
pub struct HeatMap {
    /// The rows and columns of that matrix.
    pub matrix: [usize; 2],
    /// How many of them a cell stands for.
    pub block: [usize; 2],
    pub columns: usize,
    /// What the lowest and the highest level stand for. With both signs, 0 lies in the middle.
    pub range: (f64, f64),
    /// Row by row.
    pub levels: Levels,
}

/// Sums up the blocks while the values pass. Each pair has the slower axis of the storage first.
#[derive(Debug)]
pub(super) struct Grid {
    sides: [usize; 2],
    block: [usize; 2],
    cells: [usize; 2],
    is_transposed: bool,
    means: Vec<f64>,
}

/// The sides that are longer than 1.
pub(super) fn long_sides(layout: &Layout) -> Vec<usize> {
    layout.shape().iter().copied().filter(|&side| side > 1).collect()
}

/// The order in which a [`Grid`] takes the values: the stored one, wherever it can.
pub(super) fn streaming_layout(stored: &Layout) -> Result<Layout> {
    let is_column_major = long_sides(stored).len() == 2 && stored.is_packed(Order::F);
    Layout::packed(stored.shape(), if is_column_major { Order::F } else { Order::C })
}

impl Grid {
    /// For a [`streaming_layout`] that is not empty. A matrix gets at most `side` cells each way.
    pub fn new(layout: &Layout, side: usize) -> Self {
        let is_transposed = !layout.is_packed(Order::C);
        let (sides, most_cells) = match long_sides(layout)[..] {
            [] | [_] => ([1, layout.len()], 2 * side),
            [rows, columns] if is_transposed => ([columns, rows], side),
            [rows, ..] => ([rows, layout.len() / rows], side),
        };
        let block = sides.map(|side| side.div_ceil(most_cells));
        let cells = [0, 1].map(|axis| sides[axis].div_ceil(block[axis]));
        Self { sides, block, cells, is_transposed, means: vec![0.0; cells[0] * cells[1]] }
    }

    /// `position` is that of the first of the values.
    pub fn add(&mut self, mut position: usize, mut values: &[f64]) {
        let weight = ((self.block[0] * self.block[1]) as f64).recip();
        while !values.is_empty() {
            let (line, mut offset) = (position / self.sides[1], position % self.sides[1]);
            let mut cell = line / self.block[0] * self.cells[1] + offset / self.block[1];
            let (mut rest_of_line, rest) =
                values.split_at(values.len().min(self.sides[1] - offset));
            position += rest_of_line.len();
            values = rest;

            offset %= self.block[1];
            while !rest_of_line.is_empty() {
                let len = rest_of_line.len().min(self.block[1] - offset);
                self.means[cell] += sum(&rest_of_line[..len], |value| value * weight);
                rest_of_line = &rest_of_line[len..];
                offset = 0;
                cell += 1;
            }
        }
    }

    pub fn finish(self) -> HeatMap {
        let in_logical_order = |[slow, fast]: [usize; 2]| {
            if self.is_transposed { [fast, slow] } else { [slow, fast] }
        };
        let [rows, columns] = in_logical_order(self.cells);
        let means: Vec<_> = (0..rows * columns)
            .map(|cell| self.mean_of(in_logical_order([cell / columns, cell % columns])))
            .collect();

        let range = match finite_range(&means) {
            (min, max) if min < 0.0 && max > 0.0 => (min.min(-max), max.max(-min)),
            range => range,
        };
        HeatMap {
            matrix: in_logical_order(self.sides),
            block: in_logical_order(self.block),
            columns,
            range,
            levels: Levels::of(&means, range),
        }
    }

    /// The last block along an axis may be short.
    fn mean_of(&self, cell: [usize; 2]) -> f64 {
        let share = |axis: usize| {
            let len = self.block[axis].min(self.sides[axis] - cell[axis] * self.block[axis]);
            len as f64 / self.block[axis] as f64
        };
        self.means[cell[0] * self.cells[1] + cell[1]] / (share(0) * share(1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn heat_map(order: Order, values: &[f64], side: usize) -> Result<HeatMap> {
        let mut grid = Grid::new(&Layout::packed(&[2, 3], order)?, side);
        for (index, piece) in values.chunks(2).enumerate() {
            grid.add(2 * index, piece);
        }
        Ok(grid.finish())
    }

    #[test]
    fn the_stored_order_does_not_show() -> Result<()> {
        let by_rows = heat_map(Order::C, &[0.0, 1.0, 2.0, 3.0, 4.0, f64::NAN], 8)?;
        let by_columns = heat_map(Order::F, &[0.0, 3.0, 1.0, 4.0, 2.0, f64::NAN], 8)?;
        assert_eq!(by_rows.levels.0, [0, 64, 127, 191, 254, 255]);
        assert_eq!(by_columns.levels.0, by_rows.levels.0);
        Ok(())
    }

    #[test]
    fn a_short_block_has_its_own_mean() -> Result<()> {
        let map = heat_map(Order::C, &[0.0, 2.0, 3.0, 4.0, 6.0, 9.0], 2)?;
        assert_eq!((map.block, map.range), ([1, 2], (1.0, 9.0)));
        assert_eq!(map.levels.0, [0, 64, 127, 254]);
        Ok(())
    }
}
