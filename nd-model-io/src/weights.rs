//! Between named tensors and the two flat vectors.

use std::collections::{HashMap, HashSet};

use nd_core::internal::{Buffer, Layout, Loss, Slice, SliceMut, cast_slice};
use nd_core::{Array, ArrayView, Code, DType, Error, Order, Result};
use nd_io::Tensor;

use crate::updater::StateLayout;
use crate::wording::abridged;
use crate::{Configuration, Parameter};

/// How many faults, or names, a message lists.
const LISTED: usize = 8;

/// A tensor that a model has a place for: a parameter, or one part of its updater's state.
pub(crate) struct Wanted<'c> {
    pub name: String,
    pub parameter: &'c Parameter,
    pub part: Option<&'static str>,
}

impl<'c> Wanted<'c> {
    pub fn parameters(configuration: &'c Configuration) -> Vec<Self> {
        let wanted = |parameter: &'c Parameter| Self {
            name: parameter.name().into(),
            parameter,
            part: None,
        };
        configuration.parameters().iter().map(wanted).collect()
    }

    pub fn state(configuration: &'c Configuration, layout: &StateLayout) -> Vec<Self> {
        let mut wanted = Vec::new();
        for parameter in configuration.parameters() {
            for part in layout.parts(parameter) {
                let name = part_name(parameter.name(), part);
                wanted.push(Self { name, parameter, part: Some(part) });
            }
        }
        wanted
    }
}

/// The name of one part of a parameter's state: `0_W/m`.
pub(crate) fn part_name(parameter_name: &str, part: &str) -> String {
    format!("{parameter_name}/{part}")
}

/// Cuts the updater's state into named parts, each shaped like its parameter.
pub(crate) fn split_state(
    configuration: &Configuration,
    state: Slice<'_>,
) -> Result<Vec<(String, Array)>> {
    let layout = StateLayout::of_len(configuration, state.len())?;

    let mut parts = Vec::new();
    for parameter in configuration.parameters() {
        for part in layout.parts(parameter) {
            let values = layout.gather(state, parameter, part)?;
            parts.push((part_name(parameter.name(), part), values));
        }
    }
    Ok(parts)
}

/// Which of the wanted tensors have to be given.
#[derive(Clone, Copy, PartialEq)]
enum Needed {
    All,
    Any,
}

/// Tensors by name, each to be used exactly once.
pub(crate) struct Named<'a>(HashMap<String, ArrayView<'a>>);

impl<'a> Named<'a> {
    pub fn new(
        tensors: impl IntoIterator<Item = (impl AsRef<str>, impl Into<ArrayView<'a>>)>,
    ) -> Self {
        let mut by_name = HashMap::new();
        for (name, values) in tensors {
            by_name.insert(name.as_ref().to_owned(), values.into());
        }
        Self(by_name)
    }

    /// The widest float type among them, in which all are exact.
    pub fn dtype(&self) -> DType {
        let dtypes: Vec<_> = self.0.values().map(ArrayView::dtype).collect();
        if dtypes.contains(&DType::F64) {
            return DType::F64;
        }
        match dtypes.first() {
            Some(&first) if first.is_float() && dtypes.iter().all(|&dtype| dtype == first) => first,
            _ => DType::F32,
        }
    }

    pub fn total_len(&self) -> usize {
        self.0.values().map(ArrayView::len).fold(0, usize::saturating_add)
    }

    /// Puts the tensors into a flat vector, or changes nothing if any does not fit.
    pub fn update_coefficients(
        &self,
        configuration: &Configuration,
        flat: &mut SliceMut<'_>,
    ) -> Result<Loss> {
        self.check(&Wanted::parameters(configuration), Needed::Any)?;
        self.copy_parameters(configuration, flat)
    }

    pub fn to_coefficients(&self, configuration: &Configuration, dtype: DType) -> Result<Buffer> {
        // Checking first keeps a configuration from claiming more memory than the tensors have.
        self.check(&Wanted::parameters(configuration), Needed::All)?;

        let len = configuration.parameters().last().map_or(0, |last| last.range().end);
        let mut flat = Buffer::zeros(dtype, len)?;
        self.copy_parameters(configuration, &mut flat.as_slice_mut())?;
        Ok(flat)
    }

    pub fn to_state(&self, configuration: &Configuration, dtype: DType) -> Result<Buffer> {
        let layout = StateLayout::new(configuration)?;
        self.check(&Wanted::state(configuration, &layout), Needed::All)?;

        let mut state = Buffer::zeros(dtype, layout.len)?;
        for parameter in configuration.parameters() {
            for part in layout.parts(parameter) {
                let mut values = Buffer::zeros(dtype, parameter.layout.len())?;
                self.copy(&part_name(parameter.name(), part), parameter, values.as_slice_mut())?;
                layout.scatter(values.as_slice(), parameter, part, &mut state.as_slice_mut());
            }
        }
        Ok(state)
    }

    /// Checks every name and shape against `wanted`, and lists all that is wrong.
    fn check(&self, wanted: &[Wanted<'_>], needed: Needed) -> Result<()> {
        let mut faults = Vec::new();
        for Wanted { name, parameter, .. } in wanted {
            let shape = parameter.shape();
            match self.0.get(name).map(ArrayView::shape) {
                None if needed == Needed::All => faults.push(format!("{name} is missing")),
                Some(given) if !fits(given, shape) => {
                    faults.push(format!("{name} should have the shape {shape:?}, not {given:?}"));
                }
                _ => {}
            }
        }

        let unknown_names = self.names_beyond(wanted);
        for name in &unknown_names {
            faults.push(format!("the model has no {name}"));
        }
        if faults.is_empty() {
            return Ok(());
        }

        let mut message = abridged(&faults, LISTED);
        if let Some(unknown_name) = unknown_names.first()
            && !wanted.is_empty()
        {
            // A name that differs only in case is most likely the one that was meant.
            let mut names: Vec<_> = wanted.iter().map(|tensor| &tensor.name).collect();
            names.sort_by_key(|name| !name.eq_ignore_ascii_case(unknown_name));
            message = format!("{message}; it has {}", abridged(&names, LISTED));
        }
        Err(Error::new(Code::Mismatch, message))
    }

    /// The names that are not wanted, sorted.
    fn names_beyond(&self, wanted: &[Wanted<'_>]) -> Vec<&String> {
        let wanted_names: HashSet<_> = wanted.iter().map(|tensor| &tensor.name).collect();
        let mut names: Vec<_> = self.0.keys().filter(|name| !wanted_names.contains(name)).collect();
        names.sort();
        names
    }

    fn copy_parameters(
        &self,
        configuration: &Configuration,
        flat: &mut SliceMut<'_>,
    ) -> Result<Loss> {
        let mut loss = Loss::default();
        for parameter in configuration.parameters() {
            loss += self.copy(parameter.name(), parameter, flat.range(parameter.range()))?;
        }
        Ok(loss)
    }

    /// Copies the checked tensor of this name, if there is one, in the order of the flat vector.
    fn copy(&self, name: &str, parameter: &Parameter, mut out: SliceMut<'_>) -> Result<Loss> {
        let mut loss = Loss::default();
        let Some(view) = self.0.get(name) else { return Ok(loss) };
        let layout = if view.shape() == parameter.shape() {
            parameter.layout.clone()
        } else {
            Layout::packed(view.shape(), Order::C)?
        };

        let mut start = 0;
        Tensor::of_view(name, view.clone())?.for_each(&layout, &mut |chunk| {
            loss += cast_slice(chunk, out.range(start..start + chunk.len()));
            start += chunk.len();
            Ok(())
        })?;
        Ok(loss)
    }
}

/// Releases before 1.0.0-M2 show a vector as one row, and some show a scalar as one too.
fn fits(given: &[usize], wanted: &[usize]) -> bool {
    match (given, wanted) {
        ([1, given], [wanted]) => given == wanted,
        ([1] | [1, 1], []) => true,
        _ => given == wanted,
    }
}
