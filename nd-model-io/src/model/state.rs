//! Reading and setting the state of a model's updater.

use nd_core::{Array, ArrayView, Code, Result};

use super::Model;
use crate::entry_names::OLD_UPDATER;
use crate::flat;
use crate::updater::StateLayout;
use crate::weights::Named;

impl Model {
    /// The updater's state as one vector; `None` if the zip has none.
    ///
    /// # Errors
    ///
    /// If it is damaged, or is the Java-serialized updater of 0.4.0.
    pub fn updater_state(&self) -> Result<Option<ArrayView<'_>>> {
        Ok(self.contents.state()?.map(flat::view))
    }

    /// A copy of the updater's state by parameter, each part shaped like its parameter: `0_W/m`, `0_W/v`.
    ///
    /// | Updater | Parts |
    /// | --- | --- |
    /// | Adam, Nadam; AMSGrad | `m`, `v`; also `vHat` |
    /// | AdaMax; AdaBelief | `m`, `u`; `m`, `s` |
    /// | Nesterovs; AdaGrad; RmsProp | `v`; `grad`; `g` |
    /// | AdaDelta | `msg`, `msdx` |
    ///
    /// # Errors
    ///
    /// As for [`updater_state`](Self::updater_state), and if its length does not fit the configuration.
    pub fn updater_params(&self) -> Result<Vec<(String, Array)>> {
        self.contents.state_parts()
    }

    /// Sets the updater's state from one vector, cast to the model's type.
    ///
    /// # Errors
    ///
    /// Unless that is a vector of floats of the length that the configuration needs.
    pub fn set_updater_state(&mut self, state: impl Into<Array>) -> Result<()> {
        let mut state = flat::row_of_array(state.into())?;

        // The length of a user's updater cannot be checked.
        if let Err(error) = StateLayout::of_len(self.configuration(), state.len())
            && error.code() != Code::Unsupported
        {
            return Err(error);
        }

        if state.dtype() != self.dtype() {
            let (cast, loss) = state.view().cast_counting(self.dtype())?;
            self.note_loss("the updater's state", loss, state.dtype());
            state = cast;
        }

        self.contents.remove(|name| name == OLD_UPDATER);
        self.contents.set_state(state);
        Ok(())
    }

    /// Sets the updater's state from all its parts, named as by [`updater_params`](Self::updater_params).
    ///
    /// # Errors
    ///
    /// If a part is missing or has another shape, or a name is none of the model's.
    pub fn set_updater_params<'a>(
        &mut self,
        parts: impl IntoIterator<Item = (impl AsRef<str>, impl Into<ArrayView<'a>>)>,
    ) -> Result<()> {
        let named = Named::new(parts);
        let state = named.to_state(self.configuration(), named.dtype())?;
        self.set_updater_state(flat::row_of_buffer(state)?)
    }
}
