//! The errors of a regression, column by column.

use super::names::Names;
use super::rows::Rows;

/// How close an output comes to its labels, as DL4J's `RegressionEvaluation` tells it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RegressionScores {
    pub(super) names: Names,
    pub(super) sums: Vec<Sums>,
}

/// The errors in one column. Without examples, or with NaN in one that counts, they are NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ColumnScores<'a> {
    name: &'a str,
    sums: Sums,
}

/// What is kept of one column. The labels' spread is kept around their mean, since a sum of their
/// squares would lose it when they are large.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Sums {
    pub count: f64,
    pub mean_label: f64,
    /// The sum of the labels' squared distances from their mean.
    pub spread: f64,
    pub absolute_errors: f64,
    pub squared_errors: f64,
}

impl RegressionScores {
    /// Each column, in the order of the model's output.
    pub fn columns(&self) -> Vec<ColumnScores<'_>> {
        let sums = |column: usize| self.sums.get(column).copied().unwrap_or_default();
        let names = self.names.0.iter().enumerate();
        names.map(|(column, name)| ColumnScores { name, sums: sums(column) }).collect()
    }

    /// The labels have the width of the predictions.
    pub(super) fn add(&mut self, rows: &Rows) {
        // Summing each batch by itself keeps the rounding of a long run small.
        let mut batch = vec![Sums::default(); rows.width];
        for row in rows.iter() {
            for (column, sums) in batch.iter_mut().enumerate() {
                if row.keeps(column) {
                    sums.merge(&Sums::of(row.labels[column], row.predictions[column]));
                }
            }
        }

        self.names.fix_count(rows.width);
        self.add_sums(&batch);
    }

    pub(super) fn merge(&mut self, addition: &Self) {
        self.names.merge(&addition.names);
        self.add_sums(&addition.sums);
    }

    fn add_sums(&mut self, additions: &[Sums]) {
        self.sums.resize(self.names.0.len(), Sums::default());
        for (sums, addition) in self.sums.iter_mut().zip(additions) {
            sums.merge(addition);
        }
    }
}

impl Sums {
    fn of(label: f64, prediction: f64) -> Self {
        let error = prediction - label;
        Self {
            count: 1.0,
            mean_label: label,
            spread: 0.0,
            absolute_errors: error.abs(),
            squared_errors: error * error,
        }
    }

    /// Chan, Golub and LeVeque's rule for joining two spreads.
    fn merge(&mut self, addition: &Self) {
        if addition.count == 0.0 {
            return;
        }
        let share = addition.count / (self.count + addition.count);
        let apart = addition.mean_label - self.mean_label;

        self.spread += addition.spread + self.count * share * apart * apart;
        self.mean_label += apart * share;
        self.count += addition.count;
        self.absolute_errors += addition.absolute_errors;
        self.squared_errors += addition.squared_errors;
    }
}

impl<'a> ColumnScores<'a> {
    /// Its name, or else its number.
    pub fn name(self) -> &'a str {
        self.name
    }

    /// How many values were scored.
    pub fn count(self) -> u64 {
        self.sums.count as u64
    }

    /// The mean squared error.
    pub fn mse(self) -> f64 {
        self.sums.squared_errors / self.sums.count
    }

    /// The mean absolute error.
    pub fn mae(self) -> f64 {
        self.sums.absolute_errors / self.sums.count
    }

    /// The root of the mean squared error.
    pub fn rmse(self) -> f64 {
        self.mse().sqrt()
    }

    /// The share of the labels' variance that the model explains. It is not finite if they have none.
    pub fn r2(self) -> f64 {
        1.0 - self.sums.squared_errors / self.sums.spread
    }
}
