//! Tables that each hold one sequence, with a row for each step.

#![expect(clippy::missing_errors_doc, reason = "each method fails where a table does")]

use std::collections::BTreeSet;

use nd_core::internal::{counted, list};
use nd_core::{Array, Code, Error, Hint, Place, Result, Setting};
use nd_io::{Blob, Findings};

use super::classes::Classes;
use super::dataset::{Labels, LabelsExt, Split, SplitLabels, dtype_of, read_numbers};
use super::options::TableOptions;
use super::table::Table;

/// Reads tables that belong together, and so have the same columns and share their classes.
#[derive(Clone, Debug)]
pub struct SequenceReader {
    options: TableOptions,
    labels: Option<Labels>,
    /// Whether the classes will be paired with a model's, so that their positions do not matter.
    is_for_model: bool,
}

/// One table, loaded.
#[derive(Debug)]
pub struct Sequence {
    /// `[steps, features]`
    pub features: Array,
    /// `[steps, targets]`, or one-hot rows of the `classes`.
    pub labels: Option<Array>,
    /// The classes that were given, or else those of this table as they come.
    pub classes: Vec<String>,
    /// The header's names of the features and of any targets.
    names: Vec<String>,
    place: Place,
}

impl SequenceReader {
    /// `labels` are those in the tables' columns, if any are wanted.
    pub fn new(options: &TableOptions, labels: Option<&Labels>) -> Self {
        Self { options: options.clone(), labels: labels.cloned(), is_for_model: false }
    }

    /// Says that the classes will be paired with a model's, so that a gap among them is no fault.
    #[must_use]
    pub fn for_model(self) -> Self {
        Self { is_for_model: true, ..self }
    }

    /// Stops telling the observer how each table is read. One note stands for them all.
    pub fn quieten(&mut self) {
        self.options.observer = None;
    }

    /// Loads one table.
    pub fn read(&self, blob: &Blob<'_>) -> Result<Sequence> {
        self.read_columns(blob).map_err(|error| error.at(blob.place()))
    }

    fn read_columns(&self, blob: &Blob<'_>) -> Result<Sequence> {
        let dtype = dtype_of(&self.options);
        let Some(labels) = &self.labels else {
            let table = Table::open(blob, &self.options)?;
            return Ok(Sequence::unlabelled(read_numbers(&table, dtype, blob)?, &table));
        };

        let split = Split::read(blob, labels, &self.options)?;
        let sequence = Sequence::unlabelled(split.features, &split.table);
        Ok(match split.labels {
            SplitLabels::Targets(targets) => Sequence { labels: Some(targets), ..sequence },
            SplitLabels::Classes(classes) => Sequence {
                labels: Some(classes.one_hot(dtype)?),
                classes: classes.into_names(),
                ..sequence
            },
        })
    }

    /// Has all tables encode their classes alike from now on, given those that were met in them.
    /// Returns the classes in their order, and none for targets.
    pub fn settle_classes(
        &mut self,
        met: &BTreeSet<String>,
        place: &Place,
        findings: &Findings,
    ) -> Vec<String> {
        let Some(labels) = &mut self.labels else { return Vec::new() };
        match labels.classes() {
            None => Vec::new(),
            Some(given @ [_, ..]) => given.to_vec(),
            Some([]) => {
                let mut classes = Classes::of_names(met, place, findings);
                classes.sort();
                if !self.is_for_model {
                    classes.warn_of_gap(place, findings);
                }
                let names = classes.into_names();
                *labels = labels.clone().with_classes(&names);
                names
            }
        }
    }
}

impl Sequence {
    fn unlabelled(features: Array, table: &Table<'_>) -> Self {
        let names = table.columns().iter().filter_map(|&column| table.names().get(column));
        Self {
            features,
            labels: None,
            classes: Vec::new(),
            names: names.cloned().collect(),
            place: table.outline().blob.place().clone(),
        }
    }

    /// The number of rows.
    pub fn steps(&self) -> usize {
        self.features.shape()[0]
    }

    /// The number of features.
    pub fn width(&self) -> usize {
        self.features.shape()[1]
    }

    /// Fails unless the columns are those of the first table, as far as the headers show.
    pub fn check_columns(&self, first: &Self) -> Result<()> {
        let lower_case = |names: &[String]| list(names).to_lowercase();
        let both_have_names = !self.names.is_empty() && !first.names.is_empty();

        let message = if both_have_names && lower_case(&self.names) != lower_case(&first.names) {
            format!(
                "the columns are {:?}, but those of {} are {:?}",
                self.names, first.place, first.names
            )
        } else if self.width() != first.width() {
            let features = counted(self.width(), "feature");
            format!("a step has {features}, but in {} it has {}", first.place, first.width())
        } else {
            return Ok(());
        };
        let hint = Hint::new(Setting::Columns, "takes the same ones from each table");
        Err(Error::new(Code::Mismatch, message).with_hint(hint).at(&self.place))
    }
}
