//! A pool as an array, with a row for each feature, so that a fit can travel.

use nd_core::Array;
use nd_core::ndarray::Array2;

use super::pool::Pool;
use super::summary::Summary;
use super::wide::Wide;
use crate::Method;

/// The numbers that the array has for each feature. The last says whether any data was `float64`.
const WIDTH: usize = 9;

impl Pool {
    pub fn to_state(&self) -> Array {
        let mut rows: Vec<[f64; WIDTH]> = Vec::new();
        for summary in &self.summaries {
            rows.push([
                summary.count,
                summary.sum.high,
                summary.sum.low,
                summary.spread.high,
                summary.spread.low,
                summary.min,
                summary.max,
                summary.has_nan.into(),
                self.is_double.into(),
            ]);
        }
        Array2::from(rows).into()
    }

    /// `None` if the array is no such state.
    pub fn from_state(method: Method, state: Array) -> Option<Self> {
        let rows = Array2::<f64>::try_from(state).ok()?;
        if rows.ncols() != WIDTH {
            return None;
        }

        let mut summaries = Vec::new();
        for row in rows.rows() {
            summaries.push(Summary {
                count: row[0],
                sum: Wide { high: row[1], low: row[2] },
                spread: Wide { high: row[3], low: row[4] },
                min: row[5],
                max: row[6],
                has_nan: row[7] != 0.0,
            });
        }
        let is_double = rows.column(WIDTH - 1).sum() != 0.0;
        Some(Self { method, is_double, summaries })
    }
}
