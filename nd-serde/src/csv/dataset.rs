//! From a table to training data.

use std::io::Read;
use std::path::Path;

use nd_core::{Array, Code, DType, Error, Hint, Order, Result, Setting};
use nd_io::{Blob, Context, Source, Tensor};

use super::classes::Classes;
use super::options::TableOptions;
use super::outline::Outline;
use super::table::Table;
use crate::dataset::DataSet;

/// Where a table's labels are, and how they become an array.
#[derive(Clone, Debug)]
pub struct Labels {
    columns: Vec<String>,
    /// `Some` for classes; an empty list has them collected from the table.
    classes: Option<Vec<String>>,
}

impl Labels {
    /// Numbers to predict, in columns named as for [`TableOptions::with_columns`].
    pub fn targets(columns: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { columns: columns.into_iter().map(Into::into).collect(), classes: None }
    }

    /// Classes in one column, one-hot encoded in sorted order: by value if all are numbers.
    pub fn one_hot(column: impl Into<String>) -> Self {
        Self { columns: vec![column.into()], classes: Some(Vec::new()) }
    }

    /// For pictures or sequences in files of their own: the name of a file's folder is its class.
    /// The classes are sorted as DataVec sorts them, so `10` comes before `2`, and `Z` before `a`.
    pub fn subfolders() -> Self {
        Self { columns: Vec::new(), classes: Some(Vec::new()) }
    }

    /// Makes the labels these classes, in this order, so that several tables are encoded alike.
    /// With none given, they are collected as for [`one_hot`](Self::one_hot).
    #[must_use]
    pub fn with_classes(self, classes: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { classes: Some(classes.into_iter().map(Into::into).collect()), ..self }
    }
}

/// What the crates above ask of [`Labels`].
#[doc(hidden)]
pub trait LabelsExt {
    /// Whether they are in a table, and not in the names of folders.
    fn are_in_columns(&self) -> bool;

    /// The classes that the caller gave, which may be none; `None` for targets.
    fn classes(&self) -> Option<&[String]>;
}

impl LabelsExt for Labels {
    fn are_in_columns(&self) -> bool {
        !self.columns.is_empty()
    }

    fn classes(&self) -> Option<&[String]> {
        self.classes.as_deref()
    }
}

/// Loads a table as a data set of `float32`.
///
/// The features are all columns but the labels'. The classes of one-hot
/// labels become the [label names](DataSet::label_names).
///
/// # Errors
///
/// As for [`load`](super::load), and if a class is missing or not among the given ones.
pub fn load_dataset(path: impl AsRef<Path>, labels: &Labels) -> Result<DataSet> {
    load_dataset_with(path, labels, &TableOptions::new())
}

/// Like [`load_dataset`], with options, which may name the features' columns and the element type.
///
/// # Errors
///
/// As for [`load_dataset`].
pub fn load_dataset_with(
    path: impl AsRef<Path>,
    labels: &Labels,
    options: &TableOptions,
) -> Result<DataSet> {
    let blob = Blob::open(path.as_ref(), &Context::reading(&options.read))?;
    dataset_of_table(&blob, labels, options)
}

/// Like [`load_dataset`], from a stream.
///
/// ```
/// use nd_serde::csv::{self, Labels, TableOptions};
///
/// let text = "length,species\n7.0,versicolor\n5.1,setosa\n";
/// let data = csv::read_dataset(text.as_bytes(), &Labels::one_hot("species"))?;
/// assert_eq!(data.label_names(), ["setosa", "versicolor"]);
/// assert_eq!(data.labels().unwrap().typed::<f32>()?[[0, 1]], 1.0);
/// # Ok::<(), nd_serde::Error>(())
/// ```
///
/// # Errors
///
/// As for [`load_dataset`].
pub fn read_dataset(stream: impl Read, labels: &Labels) -> Result<DataSet> {
    read_dataset_with(stream, labels, &TableOptions::new())
}

/// Like [`read_dataset`], with options.
///
/// # Errors
///
/// As for [`read_dataset`].
pub fn read_dataset_with(
    mut stream: impl Read,
    labels: &Labels,
    options: &TableOptions,
) -> Result<DataSet> {
    let blob = Blob::spool(&mut stream, &Context::reading(&options.read))?;
    dataset_of_table(&blob, labels, options)
}

impl Labels {
    fn check_columns(
        &self,
        outline: &Outline<'_>,
        features: &[usize],
        labels: &[usize],
    ) -> Result<()> {
        let place = outline.blob.place();
        if features.is_empty() {
            return Err(Error::new(Code::Argument, "no column is left for the features").at(place));
        }
        if labels.is_empty() || (self.classes.is_some() && labels.len() > 1) {
            let message = "targets need at least one column, and classes exactly one";
            return Err(Error::new(Code::Argument, message).at(place));
        }

        outline.warn_of_leak(features, labels);
        Ok(())
    }

    /// The table of the features, and after them any targets.
    fn survey<'a>(
        &self,
        outline: Outline<'a>,
        mut columns: Vec<usize>,
        labels: &[usize],
    ) -> Result<Table<'a>> {
        if self.classes.is_some() {
            return Table::survey(outline, columns);
        }

        columns.extend(labels);
        let places: Vec<_> = labels.iter().map(|&column| outline.column_number(column)).collect();
        Table::survey(outline, columns).map_err(|error| {
            let is_label = error.place().column().is_some_and(|column| places.contains(&column));
            if error.code() != Code::Value || !is_label {
                return error;
            }
            Error::new(Code::Value, format!("among the labels, {}", error.message()))
                .with_hint(Hint::new(Setting::OneHot, "reads them as the names of classes"))
                .at(error.place())
        })
    }
}

/// A table's features and labels, with the classes as they were met.
pub(super) struct Split<'a> {
    pub table: Table<'a>,
    pub features: Array,
    pub labels: SplitLabels,
}

pub(super) enum SplitLabels {
    Targets(Array),
    Classes(Classes),
}

impl<'a> Split<'a> {
    pub fn read(blob: &Blob<'a>, labels: &Labels, options: &TableOptions) -> Result<Self> {
        let outline = Outline::detect(blob, options)?;
        let label_columns = outline.resolve(&labels.columns)?;
        let feature_columns = outline.chosen_columns(&label_columns)?;
        labels.check_columns(&outline, &feature_columns, &label_columns)?;

        let feature_count = feature_columns.len();
        let table = labels.survey(outline, feature_columns, &label_columns)?;
        table.advise();

        let numbers = read_numbers(&table, dtype_of(options), blob)?;
        let columns = |range| numbers.view().slice_axis(1, range)?.pack(Order::C);
        let labels = match &labels.classes {
            Some(given) => {
                SplitLabels::Classes(Classes::read(table.outline(), label_columns[0], given)?)
            }
            None => SplitLabels::Targets(columns(feature_count..numbers.shape()[1])?),
        };
        Ok(Self { table, features: columns(0..feature_count)?, labels })
    }
}

pub(super) fn dtype_of(options: &TableOptions) -> DType {
    options.read.dtype().unwrap_or(DType::F32)
}

fn dataset_of_table(blob: &Blob<'_>, labels: &Labels, options: &TableOptions) -> Result<DataSet> {
    let split = Split::read(blob, labels, options)?;
    let data = DataSet::new(split.features);
    let mut data = match split.labels {
        SplitLabels::Targets(targets) => data.with_labels(targets)?,
        SplitLabels::Classes(mut classes) => {
            if labels.classes().is_some_and(<[_]>::is_empty) {
                classes.sort();
                classes.warn_of_gap(blob.place(), blob.cx().findings());
            }
            let one_hot = classes.one_hot(dtype_of(options))?;
            data.with_labels(one_hot)?.with_label_names(classes.into_names())
        }
    };

    data.0.warnings = blob.cx().findings().warnings();
    Ok(data)
}

pub(super) fn read_numbers(table: &Table<'_>, dtype: DType, blob: &Blob<'_>) -> Result<Array> {
    let mut source = table.source()?.checking_fit_in(dtype);
    let Some(info) = source.next()?.filter(|info| !info.layout.is_empty()) else {
        return Err(Error::new(Code::Shape, "the table has no rows").at(blob.place()));
    };

    // Rounding a fraction to the nearest float is what reading it means, so that is not audited.
    let numbers = Tensor::of_source(info, &mut source).cast(Some(dtype));
    let numbers = if dtype.is_float() { numbers } else { numbers.audited(blob.cx().findings()) };
    let numbers = numbers.into_array()?;
    source.finish()?;
    Ok(numbers)
}
