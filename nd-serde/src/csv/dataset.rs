//! From a table to training data.

use std::collections::HashMap;
use std::io::Read;
use std::path::Path;

use nd_core::internal::{Buffer, Layout, Slice, cast_slice, list};
use nd_core::{Array, Code, DType, Error, Order, Result, Warning};
use nd_io::{Blob, Context, Source, Tensor};
use unicode_normalization::UnicodeNormalization;

use super::table::Table;
use super::{DecimalMark, TableOptions, cell};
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

    /// Makes the labels these classes, in this order, so that several tables are encoded alike.
    /// With none given, they are collected as for [`one_hot`](Self::one_hot).
    #[must_use]
    pub fn with_classes(self, classes: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { classes: Some(classes.into_iter().map(Into::into).collect()), ..self }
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
    labels.take(&Blob::open(path.as_ref(), &Context::reading(&options.read))?, options)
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
    labels.take(&Blob::spool(&mut stream, &Context::reading(&options.read))?, options)
}

impl Labels {
    #[doc(hidden)]
    pub fn take(&self, blob: &Blob<'_>, options: &TableOptions) -> Result<DataSet> {
        let (outline, dtype) =
            (Table::outline(blob, options)?, options.read.dtype().unwrap_or(DType::F32));
        let label_columns = outline.resolve(&self.columns)?;
        let feature_columns = outline.chosen_columns(&label_columns)?;
        let width = feature_columns.len();
        let problem = match (&self.classes, &*label_columns) {
            _ if width == 0 => Some("no column is left for the features"),
            (_, []) | (Some(_), [_, _, ..]) => {
                Some("targets need at least one column, and classes exactly one")
            }
            _ => None,
        };
        if let Some(problem) = problem {
            return Err(Error::new(Code::Argument, problem).at(blob.place()));
        }
        // One survey covers the targets too, so that they share the features' decimal mark.
        let table = outline
            .survey(
                [&*feature_columns, if self.classes.is_some() { &[] } else { &label_columns }]
                    .concat(),
            )
            .map_err(|error| {
                let is_label = error.code() == Code::Value
                    && self.classes.is_none()
                    && label_columns
                        .iter()
                        .any(|&column| error.place().column() == Some(column as u64 + 1));
                if is_label {
                    Error::new(
                        Code::Value,
                        "a label is missing or no number; names of classes need --one-hot",
                    )
                    .at(error.place())
                } else {
                    error
                }
            })?;
        let mut source = table.source()?;
        let Some(info) = source.next()?.filter(|info| !info.layout.is_empty()) else {
            return Err(Error::new(Code::Shape, "the table has no rows").at(blob.place()));
        };
        let numbers = Tensor::of_source(info, &mut source).cast(Some(dtype));
        // Rounding decimals to the nearest float is what reading them means.
        let numbers =
            if dtype.is_float() { numbers } else { numbers.audited(blob.cx()) }.into_array()?;
        let columns = |range| numbers.view().slice_axis(1, range)?.pack(Order::C);
        let data = DataSet::new(columns(0..width)?);
        let mut data = match &self.classes {
            Some(given) => {
                let (labels, names) = one_hot(&table, label_columns[0], given, dtype, blob.cx())?;
                data.with_labels(labels)?.with_label_names(names)
            }
            None => data.with_labels(columns(width..numbers.shape()[1])?)?,
        };
        data.0.warnings = blob.cx().warnings();
        Ok(data)
    }
}

/// A class that is a number is the same however it is spelt: `1`, `1.0` or `1,0`.
fn canonical(class: &str) -> (String, Option<f64>) {
    let number = cell::parse(class, DecimalMark::Point)
        .filter(|_| !class.contains(','))
        .or_else(|| cell::parse(class, DecimalMark::Comma));
    match number {
        Some(nd_core::Scalar::Bool(truth)) => (truth.to_string(), Some(truth.into())),
        Some(nd_core::Scalar::Float(float)) => (float.to_string(), Some(float)),
        Some(integer) => (integer.to_string(), Some(integer.to_f64())),
        None => (class.trim().to_owned(), None),
    }
}

/// What the spellings of one class are likely to share.
fn likeness(class: &str) -> String {
    class.trim_end_matches(['.', '\0']).nfkc().flat_map(char::to_lowercase).collect()
}

fn one_hot(
    table: &Table<'_>,
    column: usize,
    given: &[String],
    dtype: DType,
    cx: &Context,
) -> Result<(Array, Vec<String>)> {
    let mut classes: Vec<_> = given.iter().map(|class| canonical(class)).collect();
    let mut ids: HashMap<_, _> =
        classes.iter().enumerate().map(|(id, (name, _))| (name.clone(), id)).collect();
    let (mut rows, mut labels, mut spellings) = (table.rows()?, Vec::new(), HashMap::new());
    while rows.advance()? {
        let (class, place) =
            (canonical(table.cell(rows.row(), column)), || table.place(rows.row(), column));
        if !ids.contains_key(&class.0) {
            if class.0.is_empty() || !given.is_empty() {
                let message = if class.0.is_empty() {
                    "the class is missing".to_owned()
                } else {
                    format!("{:?} is not one of the classes {}", class.0, list(given))
                };
                return Err(Error::new(Code::Value, message).at(&place()));
            }
            if let Some(twin) = spellings.insert(likeness(&class.0), class.0.clone()) {
                cx.warn(Warning::new(
                    Code::Ambiguous,
                    place(),
                    format!("{:?} and {twin:?} count as two classes", class.0),
                ));
            }
            ids.insert(class.0.clone(), classes.len());
            classes.push(class.clone());
        }
        labels.push(ids[&class.0]);
    }
    let mut order: Vec<_> = (0..classes.len()).collect();
    if given.is_empty() {
        let values: Option<Vec<_>> = classes.iter().map(|(_, value)| *value).collect();
        order.sort_by(|&a, &b| {
            values.as_ref().map_or_else(
                || classes[a].0.cmp(&classes[b].0),
                |values| values[a].total_cmp(&values[b]),
            )
        });
    }
    let mut positions = vec![0; order.len()];
    order.iter().enumerate().for_each(|(position, &id)| positions[id] = position);

    let layout = Layout::packed(&[labels.len(), classes.len()], Order::C)?;
    let mut values = Buffer::zeros(dtype, layout.len())?;
    for (row, id) in labels.into_iter().enumerate() {
        let hot = row * classes.len() + positions[id];
        cast_slice(Slice::new(&[true]), values.as_slice_mut().range(hot..hot + 1));
    }
    Ok((layout.array(values)?, order.into_iter().map(|id| classes[id].0.clone()).collect()))
}
