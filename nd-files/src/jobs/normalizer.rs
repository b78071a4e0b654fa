use std::collections::HashSet;

use nd_core::internal::list;
use nd_core::{Array, Code, DType, Error, Result, Saved, Warning, WriteOptions};
use nd_io::Writer;
use nd_normalize::{DataSet, Fitter, Normalizer};
use nd_serde::folder::{Folder, Naming};
use nd_serde::internal::{ARRAY, Examples, Role, Table};

use crate::document::Body;
use crate::{ConvertOptions, Document, Format, Output};

/// Adds a data set, a folder of batches, or one array of features to a fit.
///
/// # Errors
///
/// If the data cannot be read, lacks labels that the fit needs, or has another number of features
/// than the data before.
pub fn fit_normalizer(fitter: &mut Fitter, data: &Document) -> Result<()> {
    let mut add = || {
        if let Body::Folder(folder) = &data.body {
            return folder.files().zip(folder.all_examples()).try_for_each(|((path, _), batch)| {
                fitter
                    .add_examples(&batch?)
                    .map_err(|error| error.at(&nd_core::Place::file(&folder.path().join(path))))
            });
        }
        let examples = data
            .examples()?
            .map_or_else(|| Ok::<_, Error>(DataSet::new(only_array(data)?).0), Ok)?;
        let before: HashSet<_> = fitter.features_with_nan().into_iter().collect();
        fitter.add_examples(&examples)?;
        let names = data.column_names();
        let columns: Vec<_> = fitter
            .features_with_nan()
            .into_iter()
            .filter(|feature| !before.contains(feature))
            .filter_map(|feature| names.get(feature))
            .collect();
        if !columns.is_empty() {
            data.cx.findings().warn(Warning::new(
                Code::Value,
                data.place.clone(),
                format!("NaN in the column {}", list(columns)),
            ));
        }
        Ok(())
    };
    add().map_err(|error| error.at(&data.place))
}

/// Options for applying a normalizer to a file.
#[derive(Clone, Debug, Default)]
pub struct ApplyOptions {
    write: WriteOptions,
    format: Option<Format>,
    reverts: bool,
    is_labels: bool,
}

impl ApplyOptions {
    /// The defaults: transform, and take a bare array for features.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the release to write for, and the progress callback.
    #[must_use]
    pub fn with_write_options(self, write: WriteOptions) -> Self {
        Self { write, ..self }
    }

    /// Sets the format to write. A folder of batches then becomes one file.
    #[must_use]
    pub fn with_format(self, format: impl Into<Option<Format>>) -> Self {
        Self { format: format.into(), ..self }
    }

    /// Reverts instead of transforming.
    #[must_use]
    pub fn with_revert(self) -> Self {
        Self { reverts: true, ..self }
    }

    /// Takes a bare array or a table for labels or predictions.
    #[must_use]
    pub fn with_labels(self) -> Self {
        Self { is_labels: true, ..self }
    }
}

/// Normalizes an array, a table, a data set or a folder of batches.
///
/// The output has the input's format, unless the options or its extension say otherwise. From table
/// to table, the header and the columns that were not selected pass through. Integers become `float32`.
///
/// # Errors
///
/// If the data cannot be read or does not fit the normalizer, or the output cannot be written.
pub fn apply_normalizer(
    normalizer: &Normalizer,
    data: &Document,
    output: Output<'_>,
    options: &ApplyOptions,
) -> Result<Saved> {
    if options.is_labels && !normalizer.has_labels() {
        return Err(Error::new(
            Code::Unsupported,
            "the normalizer was not fitted on labels, so predictions are in their own units already",
        ));
    }
    if let (Body::Folder(folder), None) = (&data.body, options.format) {
        return apply_to_folder(normalizer, folder, &output, options);
    }
    output.check()?;

    let format = options.format.unwrap_or_else(|| implied_format(data, &output));
    let result = match data.examples()? {
        Some(examples) => apply_to_examples(normalizer, examples, options)
            .map(|examples| Body::Examples(Box::new(examples))),
        None => apply_to_array(normalizer, only_array(data)?, options).map(|array| {
            Body::Arrays(
                vec![(data.tensors().first().map_or(ARRAY, |only| only.name()).to_owned(), array)],
                None,
            )
        }),
    };
    match (result.map_err(|error| error.at(&data.place))?, &data.body, format) {
        (Body::Arrays(arrays, _), Body::Table(table), Format::Csv) => {
            output.save(&options.write, |out| write_table(out, table, &arrays[0].1))
        }
        (Body::Examples(examples), _, Format::DataSet | Format::MultiDataSet)
            if examples.is_multi == (format == Format::MultiDataSet) =>
        {
            output.save(&options.write, |out| examples.encode(out))
        }
        (result, ..) => data.derived(result)?.write(
            format,
            output,
            &ConvertOptions::new().with_write_options(options.write.clone()),
        ),
    }
}

/// The format that the output's extension stands for, unless the input has that extension too.
fn implied_format(data: &Document, output: &Output<'_>) -> Format {
    let input_extension = data.place.path().and_then(crate::output::extension_of);
    match data.format_for(output) {
        Some(format) if output.extension() != input_extension => format,
        _ if data.format() == Format::Java => data.usual_format(),
        _ => data.format(),
    }
}

fn only_array(data: &Document) -> Result<Array> {
    match (data.tensors(), data.arrays().next()) {
        ([_], Some(loaded)) => loaded.map(|(_, array)| array),
        _ => Err(Error::new(
            Code::Unsupported,
            format!(
                "expected an array, a table or a data set, but this is of the kind {}",
                data.kind()
            ),
        )
        .at(&data.place)),
    }
}

fn apply_to_array(normalizer: &Normalizer, array: Array, options: &ApplyOptions) -> Result<Array> {
    let mut array = if array.dtype().is_float() { array } else { array.into_cast(DType::F32)? };
    match (options.is_labels, options.reverts) {
        (false, false) => normalizer.transform_features(&mut array),
        (false, true) => normalizer.revert_features(&mut array),
        (true, false) => normalizer.transform_labels(&mut array),
        (true, true) => normalizer.revert_labels(&mut array),
    }
    .map(|()| array)
}

fn apply_to_examples(
    normalizer: &Normalizer,
    mut examples: Examples,
    options: &ApplyOptions,
) -> Result<Examples> {
    for role in Role::BOTH {
        for (index, record) in examples.side_mut(role).arrays.iter_mut().enumerate() {
            if !record.view().dtype().is_float() && normalizer.required(role, index)?.is_some() {
                *record = record.cast(DType::F32)?.0;
            }
        }
    }
    let mut data = DataSet(examples);
    if options.reverts { normalizer.revert(&mut data) } else { normalizer.transform(&mut data) }
        .map(|()| data.0)
}

fn apply_to_folder(
    normalizer: &Normalizer,
    folder: &Folder,
    output: &Output<'_>,
    options: &ApplyOptions,
) -> Result<Saved> {
    let has_pairs = folder.files().any(|(_, is_pair)| is_pair);
    let mut writer =
        output.folder(if has_pairs { Naming::Pairs } else { Naming::Numbered }, &options.write)?;
    for ((path, _), batch) in folder.files().zip(folder.all_examples()) {
        let batch = apply_to_examples(normalizer, batch?, options)
            .map_err(|error| error.at(&nd_core::Place::file(&folder.path().join(path))))?;
        writer.push_named(&batch, &path.file_name().unwrap_or_default().to_string_lossy())?;
    }
    writer.finish().map(|folder| folder.saved())
}

fn write_table(out: &mut Writer<'_>, table: &Table<'_>, values: &Array) -> Result<()> {
    if !table.names().is_empty() {
        table.write_row(out, table.names())?;
    }
    let (mut rows, mut values) = (table.rows()?, values.view().scalars());
    while rows.advance()? {
        let mut cells: Vec<_> =
            (0..table.width()).map(|column| table.cell(rows.row(), column).to_owned()).collect();
        table
            .columns()
            .iter()
            .zip(&mut values)
            .for_each(|(&column, value)| cells[column] = table.spell(value));
        table.write_row(out, cells)?;
    }
    Ok(())
}
