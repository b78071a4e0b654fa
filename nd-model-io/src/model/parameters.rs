//! Reading and changing a model's parameters.

use nd_core::internal::{cast_slice, list};
use nd_core::{ArrayView, ArrayViewMut, Code, Error, Result};

use super::Model;
use crate::weights::Named;
use crate::{Parameter, flat};

impl Model {
    /// All parameters as one vector, as DL4J's `params()` has them.
    pub fn coefficients(&self) -> ArrayView<'_> {
        flat::view(self.contents.coefficients())
    }

    /// One parameter by its name in DL4J's `paramTable()`: a view into the flat vector.
    ///
    /// # Errors
    ///
    /// If the model has no such parameter.
    pub fn param(&self, name: &str) -> Result<ArrayView<'_>> {
        self.contents.values_of(self.find_parameter(name)?)
    }

    /// One parameter, for changing.
    ///
    /// # Errors
    ///
    /// If the model has no such parameter.
    pub fn param_mut(&mut self, name: &str) -> Result<ArrayViewMut<'_>> {
        let parameter = self.find_parameter(name)?.clone();
        let values = self.contents.coefficients_mut().into_range(parameter.range());
        parameter.layout.view_mut(values)
    }

    /// Every parameter with its name, in a form that the `save` functions of npz and safetensors take.
    pub fn params(&self) -> impl Iterator<Item = (&str, ArrayView<'_>)> {
        self.contents.named_values()
    }

    /// Replaces the named parameters and keeps the others. Values are cast to the model's type;
    /// saving warns if that rounded any.
    ///
    /// # Errors
    ///
    /// If a name is none of the model's, or a shape differs. Nothing is changed then.
    pub fn set_params<'a>(
        &mut self,
        params: impl IntoIterator<Item = (impl AsRef<str>, impl Into<ArrayView<'a>>)>,
    ) -> Result<()> {
        let named = Named::new(params);
        let configuration = self.configuration().clone();

        let loss =
            named.update_coefficients(&configuration, &mut self.contents.coefficients_mut())?;
        self.note_loss("the weights", loss, named.dtype());
        Ok(())
    }

    /// Replaces all parameters with a flat vector, cast to the model's type.
    ///
    /// # Errors
    ///
    /// Unless that is a vector of floats of the model's length.
    pub fn set_coefficients<'a>(&mut self, coefficients: impl Into<ArrayView<'a>>) -> Result<()> {
        let given = coefficients.into();
        flat::check(&given)?;
        let count = self.contents.coefficients().len();
        if given.len() != count {
            let message = format!(
                "the model has {count} parameters, but the flat vector has {}",
                given.len()
            );
            return Err(Error::new(Code::Mismatch, message));
        }

        let (cast, loss) = given.cast_counting(self.dtype())?;
        if let Some(values) = cast.view().storage_slice() {
            cast_slice(values, self.contents.coefficients_mut());
        }
        self.note_loss("the weights", loss, given.dtype());
        Ok(())
    }

    fn find_parameter(&self, name: &str) -> Result<&Parameter> {
        let configuration = self.configuration();
        configuration.parameter(name).ok_or_else(|| {
            let examples = list(configuration.parameters().iter().take(4).map(Parameter::name));
            let message =
                format!("the model has no parameter {name:?}; its first ones are {examples}");
            Error::new(Code::Argument, message)
        })
    }
}
