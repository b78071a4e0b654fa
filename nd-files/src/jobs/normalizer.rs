//! Fitting a normalizer to documents, and applying one.

use std::collections::HashSet;

use nd_core::internal::list;
use nd_core::{
    Array, ArrayViewMut, Code, DType, Error, Place, Result, Saved, Warning, WriteOptions,
};
use nd_normalize::internal::{add_examples, features_with_nan, required_scaling};
use nd_normalize::{DataSet, Fitter, Normalizer};
use nd_serde::folder::{Folder, Naming};
use nd_serde::internal::{Examples, FolderExt, FolderWriterExt, HoldsExamples, RecordExt, Role};

use crate::kinds::arrays::InMemory;
use crate::kinds::data_sets::{Batch, DataSets, batches_of, format_of};
use crate::{ConvertOptions, Document, Format, Kind, Output};

/// Adds a data set, a folder of batches, or one array of features to a fit.
///
/// # Errors
///
/// If the data cannot be read, lacks labels that the fit needs, or has another number of features
/// than the data before.
pub fn fit_normalizer(fitter: &mut Fitter, data: &Document) -> Result<()> {
    add_to_fit(fitter, data).map_err(|error| error.at(&data.place))
}

/// Like [`fit_normalizer`], with a warning that names the columns of a table that brought NaN into
/// the fit. The finished normalizer knows them only by their numbers.
///
/// # Errors
///
/// As for [`fit_normalizer`].
pub fn fit_and_report(fitter: &mut Fitter, data: &Document) -> Result<Option<Warning>> {
    let spoiled_before: HashSet<_> = features_with_nan(fitter).into_iter().collect();
    fit_normalizer(fitter, data)?;

    let names = data.column_names();
    let spoiled: Vec<_> = features_with_nan(fitter)
        .into_iter()
        .filter(|feature| !spoiled_before.contains(feature))
        .filter_map(|feature| names.get(feature))
        .collect();
    if spoiled.is_empty() {
        return Ok(None);
    }
    let message = format!("NaN in the column {}", list(spoiled));
    Ok(Some(Warning::new(Code::Value, data.place.clone(), message)))
}

fn add_to_fit(fitter: &mut Fitter, data: &Document) -> Result<()> {
    if let Some(folder) = data.folder() {
        for batch in batches_of(folder) {
            let Batch { examples, path } = batch?;
            add_examples(fitter, &examples).map_err(|error| error.at(&Place::file(&path)))?;
        }
        return Ok(());
    }

    match data.examples()? {
        Some(examples) => add_examples(fitter, &examples),
        None => fitter.add(&DataSet::new(only_array(data)?)),
    }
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
    if let Some(folder) = data.folder()
        && options.format.is_none()
    {
        return apply_to_folder(normalizer, folder, &output, options);
    }
    output.check()?;

    let format = options.format.unwrap_or_else(|| implied_format(data, &output));
    let at_data = |error: Error| error.at(&data.place);
    let result = if let Some(examples) = data.examples()? {
        let examples = apply_to_examples(normalizer, examples, options).map_err(at_data)?;
        if format == format_of(examples.arity) {
            return output.save(&options.write, |out| examples.encode(out));
        }
        data.derived(DataSets::in_memory(examples))?
    } else {
        let array = apply_to_array(normalizer, only_array(data)?, options).map_err(at_data)?;
        if let Some(table) = data.delimited()
            && format == Format::Csv
        {
            return output.save(&options.write, |out| table.write_with(&array, out));
        }
        data.derived(named_like(data, array))?
    };

    let convert =
        ConvertOptions::new().with_format(format).with_write_options(options.write.clone());
    result.convert(output, &convert)
}

/// The format that the output's extension stands for, unless the input has that extension too.
fn implied_format(data: &Document, output: &Output<'_>) -> Format {
    if output.extension() != data.extension()
        && let Some(format) = data.format_for(output)
    {
        return format;
    }
    if data.format() == Format::Java { data.usual_format() } else { data.format() }
}

fn only_array(data: &Document) -> Result<Array> {
    if data.tensors().len() == 1
        && let Some(loaded) = data.arrays().next()
    {
        return loaded.map(|(_, array)| array);
    }
    let kind = data.kind();
    let message =
        format!("expected an array, a table or a data set, but this is of the kind {kind}");
    Err(Error::new(Code::Unsupported, message).at(&data.place))
}

/// A result keeps the name of the data's only array, if that has one.
fn named_like(data: &Document, array: Array) -> InMemory {
    match data.tensors() {
        [only] if data.kind() == Kind::Arrays => {
            InMemory::named(vec![(only.name().to_owned(), array)])
        }
        _ => InMemory::array(array),
    }
}

/// Normalizes bare features or labels. Integers become `float32`.
///
/// # Errors
///
/// If the data does not fit the normalizer.
pub fn apply_to_array(
    normalizer: &Normalizer,
    array: Array,
    options: &ApplyOptions,
) -> Result<Array> {
    let mut array = if array.dtype().is_float() { array } else { array.into_cast(DType::F32)? };
    apply_to_view(normalizer, array.view_mut(), options)?;
    Ok(array)
}

/// Like [`apply_to_array`], in place.
///
/// # Errors
///
/// If the data has no floats, or does not fit the normalizer.
pub fn apply_to_view(
    normalizer: &Normalizer,
    array: ArrayViewMut<'_>,
    options: &ApplyOptions,
) -> Result<()> {
    match (options.is_labels, options.reverts) {
        (false, false) => normalizer.transform_features(array),
        (false, true) => normalizer.revert_features(array),
        (true, false) => normalizer.transform_labels(array),
        (true, true) => normalizer.revert_labels(array),
    }
}

/// Normalizes a data set of either kind. Integers become `float32`.
///
/// # Errors
///
/// If the data does not fit the normalizer.
pub fn apply_to_examples(
    normalizer: &Normalizer,
    mut examples: Examples,
    options: &ApplyOptions,
) -> Result<Examples> {
    for role in Role::BOTH {
        for (index, record) in examples.side_mut(role).arrays.iter_mut().enumerate() {
            if !record.view().dtype().is_float()
                && required_scaling(normalizer, role, index)?.is_some()
            {
                *record = record.cast(DType::F32)?.0;
            }
        }
    }

    let mut data = DataSet::from_examples(examples);
    if options.reverts {
        normalizer.revert(&mut data)?;
    } else {
        normalizer.transform(&mut data)?;
    }
    Ok(data.into_examples())
}

fn apply_to_folder(
    normalizer: &Normalizer,
    folder: &Folder,
    output: &Output<'_>,
    options: &ApplyOptions,
) -> Result<Saved> {
    let has_pairs = folder.files().any(|(_, is_pair)| is_pair);
    let naming = if has_pairs { Naming::Pairs } else { Naming::Numbered };
    let mut writer = output.folder(naming, &options.write)?;

    for batch in batches_of(folder) {
        let Batch { examples, path } = batch?;
        let examples = apply_to_examples(normalizer, examples, options)
            .map_err(|error| error.at(&Place::file(&path)))?;
        writer.push_named(&examples, &path.file_name().unwrap_or_default().to_string_lossy())?;
    }
    Ok(writer.finish()?.saved())
}
