//! The keyword arguments of everything that writes.

use std::num::NonZeroU32;

use nd_files::nd_onnx::ExportOptions;
use nd_files::{ConvertOptions, ModelPart, Output, WriteOptions};
use pyo3::prelude::*;

use super::keywords::{Keywords, extract, invalid};
use super::running::normalizer;
use crate::call::Call;
use crate::error::Result;

pub struct Writing {
    pub part: Option<ModelPart>,
    write: WriteOptions,
    convert: ConvertOptions,
    replaces: bool,
}

impl Writing {
    pub fn take(keywords: &Keywords<'_>) -> Result<Self> {
        let write = WriteOptions::new()
            .with_release(keywords.choice("release")?)
            .with_batch_size(keywords.take("batch_size")?);

        let mut convert = ConvertOptions::new()
            .with_format(keywords.choice("to")?)
            .with_dtype(keywords.dtype("dtype")?)
            .with_compression(keywords.choice("compress")?)
            .with_range(keywords.range("range")?)
            .with_onnx(export(keywords)?);
        if let Some(normalizer) = normalizer(keywords)? {
            convert = convert.with_normalizer(normalizer);
        }
        if keywords.switch("json_base64")? {
            convert = convert.with_json_base64();
        }
        if keywords.switch("escape")? {
            convert = convert.with_escaping();
        }
        Ok(Self { part: part(keywords)?, write, convert, replaces: keywords.switch("force")? })
    }

    pub fn write_options(&self, call: &Call) -> WriteOptions {
        self.write.clone().with_progress(call.progress())
    }

    pub fn options(&self, call: &Call) -> ConvertOptions {
        self.convert.clone().with_write_options(self.write_options(call))
    }

    pub fn allow<'a>(&self, output: Output<'a>) -> Output<'a> {
        if self.replaces { output.replacing() } else { output }
    }
}

fn part(keywords: &Keywords<'_>) -> Result<Option<ModelPart>> {
    match keywords.take::<String>("part")?.map(|text| text.to_lowercase()).as_deref() {
        None => Ok(None),
        Some("weights") => Ok(Some(ModelPart::Weights)),
        Some("updater") => Ok(Some(ModelPart::Updater)),
        Some("normalizer") => Ok(Some(ModelPart::Normalizer)),
        Some(_) => Err(invalid("part", "\"weights\", \"updater\" or \"normalizer\"")),
    }
}

fn export(keywords: &Keywords<'_>) -> Result<ExportOptions> {
    let mut options = ExportOptions::new().with_layers(keywords.names("layers")?);
    for shape in input_shapes(keywords)? {
        options = options.with_input_shape(shape);
    }
    let normalizes = keywords.take("normalize")?.unwrap_or(true);
    if keywords.switch("no_normalizer")? || !normalizes {
        options = options.without_normalizer();
    }
    if keywords.switch("masks")? {
        options = options.with_masks();
    }
    if keywords.switch("state")? {
        options = options.with_state();
    }
    if keywords.switch("external_data")? {
        options = options.with_external_data();
    }
    Ok(options)
}

/// One shape, or one for each input.
pub fn input_shapes(keywords: &Keywords<'_>) -> Result<Vec<Vec<Option<usize>>>> {
    const NAME: &str = "input_shape";
    let side = |side: &Bound<'_, PyAny>| match extract::<Option<i64>>(NAME, side)? {
        None | Some(-1) => Ok(None),
        Some(size) => match u32::try_from(size).ok().and_then(NonZeroU32::new) {
            Some(size) => Ok(Some(size.get() as usize)),
            None => Err(invalid(NAME, "sizes with the batch first, such as (None, 3, 224, 224)")),
        },
    };

    let items = keywords.items(NAME)?;
    let shapes = match items.first() {
        None => Vec::new(),
        Some(first) if first.len().is_err() => vec![items],
        Some(_) => items.iter().map(|shape| extract(NAME, shape)).collect::<Result<_>>()?,
    };
    shapes.iter().map(|shape| shape.iter().map(side).collect()).collect()
}
