//! Between named tensors and the two flat vectors.

use std::collections::{HashMap, HashSet};

use nd_core::internal::{Buffer, Layout, Loss, Slice, SliceMut, cast_slice, list};
use nd_core::{Array, ArrayView, Code, DType, Error, Order, Result};
use nd_io::Tensor;

use crate::updater::StateLayout;
use crate::{Configuration, Parameter};

/// Tensors by name, each to be used exactly once.
pub(crate) struct Named<'a>(HashMap<String, ArrayView<'a>>);

impl<'a> Named<'a> {
    pub fn new(
        tensors: impl IntoIterator<Item = (impl AsRef<str>, impl Into<ArrayView<'a>>)>,
    ) -> Self {
        Self(
            tensors
                .into_iter()
                .map(|(name, view)| (name.as_ref().to_owned(), view.into()))
                .collect(),
        )
    }

    /// The widest float type among them, in which all are exact.
    pub fn dtype(&self) -> DType {
        let mut types = self.0.values().map(ArrayView::dtype);
        match types.next() {
            _ if self.0.values().any(|view| view.dtype() == DType::F64) => DType::F64,
            Some(first) if first.is_float() && types.all(|dtype| dtype == first) => first,
            _ => DType::F32,
        }
    }

    pub fn total_len(&self) -> usize {
        self.0.values().fold(0, |sum, view| sum.saturating_add(view.len()))
    }

    /// Checks every name and shape against `wanted`, and lists all that is wrong.
    fn check(&self, wanted: &[(String, &Parameter)], needs_all: bool) -> Result<()> {
        let mut problems = Vec::new();
        for (name, parameter) in wanted {
            match self.0.get(name) {
                None if needs_all => problems.push(format!("{name} is missing")),
                Some(given) if !fits(given.shape(), parameter.shape()) => {
                    problems.push(format!(
                        "{name} should have the shape {:?}, not {:?}",
                        parameter.shape(),
                        given.shape()
                    ));
                }
                _ => {}
            }
        }

        let known_names: HashSet<_> = wanted.iter().map(|(name, _)| name).collect();
        let mut strangers: Vec<_> =
            self.0.keys().filter(|name| !known_names.contains(name)).collect();
        strangers.sort();
        problems.extend(strangers.iter().map(|name| format!("the model has no {name}")));
        if problems.is_empty() {
            return Ok(());
        }

        let mut message = first_few(&problems);
        if let Some(stranger) = strangers.first().filter(|_| !wanted.is_empty()) {
            // A name that differs only in case is most likely the one that was meant.
            let mut names: Vec<_> = wanted.iter().map(|(name, _)| name.clone()).collect();
            names.sort_by_key(|name| !name.eq_ignore_ascii_case(stranger));
            message = format!("{message}; it has {}", first_few(&names));
        }
        Err(Error::new(Code::Mismatch, message))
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

    /// Puts the tensors into a flat vector, or changes nothing if any does not fit.
    pub fn fill_coefficients(
        &self,
        configuration: &Configuration,
        needs_all: bool,
        flat: &mut SliceMut<'_>,
    ) -> Result<Loss> {
        self.check(&by_name(configuration), needs_all)?;

        let mut loss = Loss::default();
        for parameter in configuration.parameters() {
            loss += self.copy(parameter.name(), parameter, flat.range(parameter.range()))?;
        }
        Ok(loss)
    }

    pub fn to_coefficients(&self, configuration: &Configuration, dtype: DType) -> Result<Buffer> {
        // Checking first keeps a configuration from claiming more memory than the tensors have.
        self.check(&by_name(configuration), true)?;

        let len = configuration.parameters().last().map_or(0, |last| last.range().end);
        let mut flat = Buffer::zeros(dtype, len)?;
        self.fill_coefficients(configuration, true, &mut flat.as_slice_mut())?;
        Ok(flat)
    }

    pub fn to_state(&self, configuration: &Configuration, dtype: DType) -> Result<Buffer> {
        let layout = StateLayout::new(configuration)?;
        let wanted: Vec<_> = state_tensors(configuration, &layout)
            .map(|(name, parameter, _)| (name, parameter))
            .collect();
        self.check(&wanted, true)?;

        let mut state = Buffer::zeros(dtype, layout.len)?;
        for (name, parameter, part) in state_tensors(configuration, &layout) {
            let mut values = Buffer::zeros(dtype, parameter.layout.len())?;
            self.copy(&name, parameter, values.as_slice_mut())?;
            layout.scatter(values.as_slice(), parameter, part, &mut state.as_slice_mut());
        }
        Ok(state)
    }
}

fn by_name(configuration: &Configuration) -> Vec<(String, &Parameter)> {
    let parameters = configuration.parameters().iter();
    parameters.map(|parameter| (parameter.name().to_owned(), parameter)).collect()
}

/// A list that stays short.
fn first_few(items: &[String]) -> String {
    const SHOWN: usize = 8;
    let rest = (items.len() > SHOWN).then(|| format!("and {} more", items.len() - SHOWN));
    list(items.iter().take(SHOWN).cloned().chain(rest))
}

/// The name, the parameter and the part of each tensor of the updater's state.
pub(crate) fn state_tensors<'c>(
    configuration: &'c Configuration,
    layout: &StateLayout,
) -> impl Iterator<Item = (String, &'c Parameter, &'static str)> {
    let of = |parameter: &'c Parameter| {
        layout
            .parts(parameter)
            .into_iter()
            .map(move |part| (format!("{}/{part}", parameter.name()), parameter, part))
    };
    configuration.parameters().iter().flat_map(of)
}

pub(crate) fn split_state(
    configuration: &Configuration,
    state: Slice<'_>,
) -> Result<Vec<(String, Array)>> {
    let layout = StateLayout::of_len(configuration, state.len())?;
    state_tensors(configuration, &layout)
        .map(|(name, parameter, part)| Ok((name, layout.gather(state, parameter, part)?)))
        .collect()
}

/// A flat vector in the shape `[1, n]`, which every release loads.
pub(crate) fn as_row(values: Buffer) -> Result<Array> {
    Layout::packed(&[1, values.len()], Order::C)?.array(values)
}

/// Releases before 1.0.0-M2 show a vector as one row, and some show a scalar as one too.
fn fits(given: &[usize], wanted: &[usize]) -> bool {
    match (given, wanted) {
        ([1, given], [wanted]) => given == wanted,
        ([1] | [1, 1], []) => true,
        _ => given == wanted,
    }
}
