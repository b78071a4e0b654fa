//! The two flat vectors of a model that has been loaded.

use std::sync::Arc;

use nd_core::internal::{Slice, SliceMut};
use nd_core::{Array, ArrayView, Code, DType, Error, Result};

use super::{Content, Contents};
use crate::Parameter;
use crate::entry_names::{COEFFICIENTS, NO_PARAMS, OLD_UPDATER, UPDATER_STATE};
use crate::weights::split_state;

impl Contents<'_> {
    pub fn coefficients(&self) -> Slice<'_> {
        if let Some(Content::Vector(record)) = self.get(COEFFICIENTS)
            && let Some(values) = record.view().storage_slice()
        {
            return values;
        }
        Slice::new::<f32>(&[])
    }

    pub fn coefficients_mut(&mut self) -> SliceMut<'_> {
        let slot = self.slots.iter_mut().find(|slot| slot.name == COEFFICIENTS);
        if let Some(Content::Vector(record)) = slot.map(|slot| &mut slot.content)
            && let Some(values) = Arc::make_mut(record).view_mut().into_storage_slice()
        {
            return values;
        }
        SliceMut::new::<f32>(&mut [])
    }

    pub fn set_coefficients(&mut self, row: Array) {
        if row.is_empty() {
            // This form loads in more releases than an empty array does.
            self.set(COEFFICIENTS, Content::EMPTY);
            self.set(NO_PARAMS, Content::EMPTY);
        } else {
            self.set(COEFFICIENTS, Content::of_row(row));
        }
    }

    pub fn dtype(&self) -> DType {
        self.coefficients().dtype()
    }

    pub fn values_of(&self, parameter: &Parameter) -> Result<ArrayView<'_>> {
        parameter.layout.view(self.coefficients().range(parameter.range()))
    }

    /// Every parameter with its name.
    pub fn named_values(&self) -> impl Iterator<Item = (&str, ArrayView<'_>)> {
        let parameters = self.configuration.parameters().iter();
        parameters.filter_map(|parameter| Some((parameter.name(), self.values_of(parameter).ok()?)))
    }

    /// The updater's state, if there is any.
    pub fn state(&self) -> Result<Option<Slice<'_>>> {
        match self.get(UPDATER_STATE) {
            Some(Content::Vector(record)) => Ok(record.view().storage_slice()),
            Some(Content::Damaged(error)) => Err(error.clone()),
            None if self.get(OLD_UPDATER).is_some() => {
                let message =
                    "the updater of DL4J 0.4.0 is a Java object, which is kept but not read";
                Err(Error::new(Code::Unsupported, message).at(&self.place.in_entry(OLD_UPDATER)))
            }
            _ => Ok(None),
        }
    }

    /// An empty state has no entry.
    pub fn set_state(&mut self, row: Array) {
        if row.is_empty() {
            self.remove(|name| name == UPDATER_STATE);
        } else {
            self.set(UPDATER_STATE, Content::of_row(row));
        }
    }

    /// A copy of the updater's state, by names such as `0_W/m`.
    pub fn state_parts(&self) -> Result<Vec<(String, Array)>> {
        match self.state()? {
            Some(state) => self.split_state(state),
            None => Ok(Vec::new()),
        }
    }

    /// Cuts up a state that was read from this model's entry.
    pub fn split_state(&self, state: Slice<'_>) -> Result<Vec<(String, Array)>> {
        split_state(&self.configuration, state)
            .map_err(|error| error.at(&self.place.in_entry(UPDATER_STATE)))
    }
}
