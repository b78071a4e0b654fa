//! Driving a format's one parser to check a file.

use std::path::Path;

use nd_core::internal::{Convert, Slice, counted, list_first};
use nd_core::{Code, Place, ReadOptions, Report, Result, Warning, match_typed};

use crate::{Blob, Context, Findings, Source, Tensor, TensorInfo};

/// Has `check` read a whole file, and turns all that it finds into a report.
pub fn validate(
    format: &'static str,
    path: &Path,
    options: &ReadOptions,
    check: impl FnOnce(&Blob<'static>) -> Result<()>,
) -> Report {
    let cx = Context::validating(options);
    let outcome = Blob::open(path, &cx).and_then(|blob| check(&blob));
    cx.findings().report(Some(format), Place::file(path), outcome)
}

/// Reads every value of a source in constant memory, and runs the checks at its end.
pub fn check_source(source: &mut dyn Source, cx: &Context) -> Result<()> {
    while let Some(info) = source.next()? {
        cx.findings().saw_tensor(&info.name, info.dtype);
        Tensor::of_source(info, source).check()?;
    }
    source.finish()
}

/// Finds the tensors that hold NaN or infinity, where a sound file has neither.
#[derive(Debug, Default)]
pub struct NonFinite {
    tensors: Vec<String>,
    values: usize,
}

impl NonFinite {
    /// Reads the tensor that `source` has just announced.
    pub fn scan(&mut self, info: TensorInfo, source: &mut dyn Source) -> Result<()> {
        let name = info.name.clone();
        Tensor::of_source(info, source).for_each_stored(&mut |values| {
            self.add(&name, values);
            Ok(())
        })
    }

    /// Takes some of a tensor's values.
    pub fn add(&mut self, name: &str, values: Slice<'_>) {
        let count = count_non_finite(values);
        if count > 0 && self.tensors.last().is_none_or(|last| last != name) {
            self.tensors.push(name.to_owned());
        }
        self.values += count;
    }

    /// Warns once of all such values.
    pub fn warn(&self, place: &Place, findings: &Findings) {
        const SHOWN: usize = 8;
        if self.values == 0 {
            return;
        }
        let values = counted(self.values, "value");
        let message =
            format!("NaN or infinity in {values} of {}", list_first(SHOWN, &self.tensors));
        findings.warn(Warning::new(Code::NonFinite, place.clone(), message));
    }
}

fn count_non_finite(values: Slice<'_>) -> usize {
    if let Some(floats) = values.typed::<f32>() {
        return floats.iter().filter(|value| !value.is_finite()).count();
    }
    match_typed!(values.0, values => {
        values.iter().filter(|value| !value.to_scalar().to_f64().is_finite()).count()
    })
}
