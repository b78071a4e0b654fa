//! Tables as examples, each with a row for every step. Shorter ones are padded at their end, and masked.

use std::collections::BTreeSet;

use nd_core::internal::counted;
use nd_core::ndarray::Array2;
use nd_core::{Array, Code, DType, Error, Hint, Order, Place, Result, Setting};
use nd_io::Blob;
use nd_serde::internal::{Part, SequenceReader, TableSequence};

use super::files::Files;
use super::reader::{ExampleReader, FEATURES, LABELS, stack};
use super::subfolders::FolderClasses;

/// How many tables are held at once while all are checked.
const SURVEYED_AT_ONCE: usize = 64;

/// Where the steps of one example lie.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum StepLayout {
    ChannelsFirst,
    ChannelsLast,
    /// One value for each step, and no axis for the channels.
    Indices,
}

/// What every table of a data set becomes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SequenceForm {
    pub features: StepLayout,
    /// The number of features in a step, if a model fixes it.
    pub width: Option<usize>,
    /// `None` for one label to a sequence.
    pub labels: Option<StepLayout>,
}

#[derive(Debug)]
pub(crate) struct Sequences {
    files: Files,
    tables: SequenceReader,
    form: SequenceForm,
    /// Of each table.
    steps: Vec<usize>,
    width: usize,
    dtype: DType,
    labels: Option<LabelSource>,
}

#[derive(Debug)]
enum LabelSource {
    Folders(FolderClasses),
    Columns { width: usize, class_names: Vec<String> },
}

impl StepLayout {
    fn shape(self, steps: usize, width: usize) -> Vec<usize> {
        match self {
            Self::ChannelsFirst => vec![width, steps],
            Self::ChannelsLast => vec![steps, width],
            Self::Indices => vec![steps],
        }
    }

    /// A batch of one example, from its rows.
    fn arrange(self, rows: Array) -> Result<Array> {
        let shape = self.shape(rows.shape()[0], rows.shape()[1]);
        let ordered = match self {
            Self::ChannelsFirst => rows.view().permute(&[1, 0])?.pack(Order::C)?,
            Self::ChannelsLast | Self::Indices => rows,
        };
        ordered.reshape(&[&[1], &shape[..]].concat(), Order::C)
    }
}

impl Sequences {
    /// Checks every table, and finds their lengths and their classes. `place` stands for them all.
    pub fn survey(
        files: Files,
        mut tables: SequenceReader,
        form: SequenceForm,
        classes: Option<FolderClasses>,
        place: &Place,
    ) -> Result<Self> {
        let findings = files.cx().findings();
        let first = read_table(&tables, &files.open(0)?)?;
        check_width(&first, form).map_err(|error| error.at(&Place::file(&files.paths()[0])))?;
        tables.quieten();

        let mut steps = Vec::with_capacity(files.len());
        let mut met_classes = BTreeSet::new();
        files.begin_progress();
        let all: Vec<_> = (0..files.len()).collect();
        for chunk in all.chunks(SURVEYED_AT_ONCE) {
            let surveyed = files.map_with_progress(chunk, |blob| {
                let sequence = read_table(&tables, blob)?;
                sequence.check_columns(&first)?;
                Ok((sequence, blob.cx().findings().warnings()))
            })?;
            for (sequence, warnings) in surveyed {
                steps.push(sequence.steps());
                met_classes.extend(sequence.classes);
                findings.warn_all(warnings);
            }
        }

        let class_names = tables.settle_classes(&met_classes, place, findings);
        let in_columns = first.labels.as_ref().map(|labels| {
            let width = if class_names.is_empty() { labels.shape()[1] } else { class_names.len() };
            LabelSource::Columns { width, class_names }
        });
        let labels = in_columns.or(classes.map(LabelSource::Folders));
        let dtype = first.features.dtype();
        Ok(Self { files, tables, form, steps, width: first.width(), dtype, labels })
    }

    fn features(&self, examples: &[usize]) -> Result<Vec<Array>> {
        self.files.map_with_progress(examples, |blob| {
            self.form.features.arrange(read_table(&self.tables, blob)?.features)
        })
    }

    fn column_labels(&self, examples: &[usize]) -> Result<Vec<Array>> {
        self.files.map(examples, |blob| {
            let Some(rows) = read_table(&self.tables, blob)?.labels else {
                return Err(Error::new(Code::Argument, "no column holds the labels"));
            };
            let steps = rows.shape()[0];
            match self.form.labels {
                Some(layout) => layout.arrange(rows),
                None => rows.view().slice_axis(0, steps - 1..steps)?.pack(Order::C),
            }
        })
    }

    /// A model that answers at every step is held to the folder's class at the last one.
    fn folder_label(&self, classes: &FolderClasses, example: usize) -> Result<Array> {
        let row = classes.one_hot(&[example], self.dtype)?;
        let Some(layout) = self.form.labels else { return Ok(row) };

        let steps = self.steps[example];
        let mut rows = Array::zeros(self.dtype, &[steps, row.len()], Order::C)?;
        rows.view_mut().slice_axis(0, steps - 1..steps)?.assign(&row)?;
        layout.arrange(rows)
    }

    fn mask(&self, part: Part, longest: usize, examples: &[usize]) -> Result<Array> {
        let is_last_only = part == LABELS.to_mask() && self.has_folder_classes();
        let is_kept = |(row, step): (usize, usize)| {
            let steps = self.steps[examples[row]];
            if is_last_only { step + 1 == steps } else { step < steps }
        };
        Array::from(Array2::from_shape_fn((examples.len(), longest), is_kept)).into_cast(self.dtype)
    }

    pub(super) fn has_label_columns(&self) -> bool {
        matches!(self.labels, Some(LabelSource::Columns { .. }))
    }

    fn has_folder_classes(&self) -> bool {
        matches!(self.labels, Some(LabelSource::Folders(_)))
    }

    fn label_width(&self) -> Option<usize> {
        Some(match self.labels.as_ref()? {
            LabelSource::Folders(classes) => classes.names().len(),
            LabelSource::Columns { width, .. } => *width,
        })
    }
}

fn read_table(tables: &SequenceReader, blob: &Blob<'static>) -> Result<TableSequence> {
    tables.read(&blob.gunzipped()?)
}

fn check_width(sequence: &TableSequence, form: SequenceForm) -> Result<()> {
    let Some(width) = form.width.filter(|&width| width != sequence.width()) else { return Ok(()) };
    let message = format!(
        "a row of the table is one step, for which the model takes {}, but the table has the shape {:?}; sequences that lie otherwise need an array, such as an npy file",
        counted(width, "feature"),
        sequence.features.shape()
    );
    let error = Error::new(Code::Mismatch, message);
    if sequence.width() < width {
        return Err(error);
    }
    Err(error.with_hint(Hint::new(Setting::Columns, "picks the features")))
}

impl ExampleReader for Sequences {
    fn files(&self) -> &Files {
        &self.files
    }

    fn dtype(&self) -> DType {
        self.dtype
    }

    fn class_names(&self) -> &[String] {
        match &self.labels {
            Some(LabelSource::Folders(classes)) => classes.names(),
            Some(LabelSource::Columns { class_names, .. }) => class_names,
            None => &[],
        }
    }

    fn example_shapes(&self, examples: &[usize]) -> Vec<(Part, Vec<usize>)> {
        let lengths = || examples.iter().map(|&example| self.steps[example]);
        let longest = lengths().max().unwrap_or(0);
        let is_padded = lengths().any(|steps| steps < longest);
        let has_label_steps = self.labels.is_some() && self.form.labels.is_some();

        let mut shapes = vec![(FEATURES, self.form.features.shape(longest, self.width))];
        if let Some(width) = self.label_width() {
            let shape = self.form.labels.map_or(vec![width], |layout| layout.shape(longest, width));
            shapes.push((LABELS, shape));
        }
        if is_padded {
            shapes.push((FEATURES.to_mask(), vec![longest]));
        }
        if has_label_steps && (is_padded || self.has_folder_classes()) {
            shapes.push((LABELS.to_mask(), vec![longest]));
        }
        shapes
    }

    fn read(&self, part: Part, example_shape: &[usize], examples: &[usize]) -> Result<Array> {
        let arrays = match &self.labels {
            _ if part.is_mask => return self.mask(part, example_shape[0], examples),
            _ if part == FEATURES => self.features(examples)?,
            Some(LabelSource::Folders(classes)) => {
                let labels = examples.iter().map(|&example| self.folder_label(classes, example));
                labels.collect::<Result<_>>()?
            }
            _ => self.column_labels(examples)?,
        };
        stack(&arrays, example_shape, self.dtype)
    }
}
