//! A model with everything loaded.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use nd_files::nd_model_io::{self, Configuration, Layer, Parameter};
use nd_files::{ClassNames, Code, Error};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};
use serde_json::{Value, json};

use crate::arrays::{Access, Lent, Named, share, to_dict};
use crate::call::{self, guard};
use crate::error::{Failure, Result, warn};
use crate::json;
use crate::normalizer::Normalizer;
use crate::options::{Keywords, Reading};
use crate::streams::to_bytes;

/// Arrays and running jobs share the model. A change leaves them the one that they have.
#[pyclass(frozen, module = "nd4py._native")]
#[derive(Debug)]
pub struct Model(Mutex<Arc<nd_model_io::Model>>);

/// All parameters, or all of the updater's state.
enum Values {
    ByName(Named),
    Flat(Lent),
}

impl From<nd_model_io::Model> for Model {
    fn from(model: nd_model_io::Model) -> Self {
        Self(Mutex::new(Arc::new(model)))
    }
}

impl Model {
    /// The model as it is now.
    pub fn snapshot(&self) -> Arc<nd_model_io::Model> {
        self.lock().clone()
    }

    /// No Python code may run while this is held, since that could wait for another thread that wants it.
    fn lock(&self) -> MutexGuard<'_, Arc<nd_model_io::Model>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn edit(
        &self,
        change: impl FnOnce(&mut nd_model_io::Model) -> nd_files::Result<()>,
    ) -> Result<()> {
        guard(|| change(Arc::make_mut(&mut self.lock())))
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new(
        py: Python<'_>,
        configuration: &str,
        params: &Bound<'_, PyAny>,
        options: Keywords<'_>,
    ) -> Result<Self> {
        let params = Values::of(params)?;
        let reading = Reading::take_all(options)?;
        call::run(py, |call| {
            let configuration = Configuration::read_with(configuration.as_bytes(), &reading.read)?;
            call.warn(configuration.warnings());
            let model = match &params {
                Values::ByName(named) => {
                    nd_model_io::Model::from_params(configuration, named.views())?
                }
                Values::Flat(flat) => {
                    nd_model_io::Model::new(configuration, flat.view().pack_any_order()?)?
                }
            };
            Ok(model.into())
        })
    }

    fn copy(&self) -> Self {
        Self(Mutex::new(self.snapshot()))
    }

    fn cast(&self, options: Keywords<'_>) -> Result<()> {
        let dtype = options.dtype("dtype")?;
        let dtype = dtype.ok_or_else(|| Failure::of_argument("dtype: expected a float type"))?;
        self.edit(|model| model.cast(dtype))
    }

    fn json(&self) -> String {
        self.snapshot().configuration().json().into_owned()
    }

    /// What follows from the configuration, as a dict.
    fn outline<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let model = self.snapshot();
        let configuration = model.configuration();
        let inputs = configuration
            .inputs()
            .map(|input| json!({ "name": input.name(), "shape": input.shape() }));
        let outline = json!({
            "network": configuration.kind().to_string(),
            "written_by": configuration.written_by().to_string(),
            "inputs": inputs.collect::<Value>(),
            "outputs": configuration.outputs(),
            "layers": configuration.layers().map(outline_layer).collect::<Value>(),
            "parameters": configuration.parameters().iter().map(Parameter::name).collect::<Value>(),
        });
        json::to_python(py, &outline)
    }

    fn dtype(&self) -> &'static str {
        self.snapshot().dtype().name()
    }

    fn param<'py>(&self, py: Python<'py>, name: &str) -> Result<Bound<'py, PyAny>> {
        share(py, &self.snapshot(), Access::ReadOnly, |model| model.param(name))
    }

    fn flat_params<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        share(py, &self.snapshot(), Access::ReadOnly, |model| Ok(model.coefficients()))
    }

    fn set_params(&self, params: &Bound<'_, PyAny>) -> Result<()> {
        match Values::of(params)? {
            Values::ByName(named) => self.edit(|model| model.set_params(named.views())),
            Values::Flat(flat) => self.edit(|model| model.set_coefficients(flat.view())),
        }
    }

    fn updater_state<'py>(&self, py: Python<'py>) -> Result<Option<Bound<'py, PyDict>>> {
        let model = self.snapshot();
        if !model.has_updater() {
            return Ok(None);
        }
        to_dict(py, guard(|| model.updater_params())?).map(Some)
    }

    fn set_updater_state(&self, state: Option<&Bound<'_, PyAny>>) -> Result<()> {
        let state = state.map(Values::of).transpose()?;
        self.edit(|model| match &state {
            Some(Values::ByName(named)) => model.set_updater_params(named.views()),
            Some(Values::Flat(flat)) => model.set_updater_state(flat.view().pack_any_order()?),
            None => {
                model.remove_updater();
                Ok(())
            }
        })
    }

    fn normalizer(&self, py: Python<'_>) -> Result<Option<Normalizer>> {
        let Some(normalizer) = guard(|| self.snapshot().normalizer())? else { return Ok(None) };
        warn(py, normalizer.warnings())?;
        Ok(Some(normalizer.into()))
    }

    fn set_normalizer(&self, normalizer: Option<&Normalizer>) -> Result<()> {
        self.edit(|model| {
            match normalizer {
                Some(normalizer) => model.set_normalizer(&normalizer.0)?,
                None => _ = model.remove_normalizer(),
            }
            Ok(())
        })
    }

    fn class_names(&self) -> Result<Option<Vec<String>>> {
        guard(|| Ok(ClassNames::in_model(&self.snapshot()).map(|names| names.names().to_vec())))
    }

    fn entry_names(&self) -> Vec<String> {
        self.snapshot().entry_names().map(str::to_owned).collect()
    }

    fn entry<'py>(&self, py: Python<'py>, name: &str) -> Result<Bound<'py, PyBytes>> {
        let model = self.snapshot();
        let bytes = guard(|| model.entry(name)?.ok_or_else(|| no_entry(name)))?;
        Ok(to_bytes(py, &bytes)?)
    }

    fn remove_entry(&self, name: &str) -> Result<()> {
        self.edit(|model| if model.remove_entry(name)? { Ok(()) } else { Err(no_entry(name)) })
    }
}

impl Values {
    fn of(object: &Bound<'_, PyAny>) -> Result<Self> {
        if object.is_instance_of::<PyDict>() {
            return Ok(Self::ByName(object.extract()?));
        }
        Lent::of(object).map(Self::Flat)
    }
}

fn no_entry(name: &str) -> Error {
    Error::new(Code::Argument, format!("the model has no entry {name:?}"))
}

fn outline_layer(layer: Layer<'_>) -> Value {
    json!({
        "name": layer.name(),
        "label": layer.label(),
        "type": layer.type_name(),
        "inputs": layer.inputs(),
        "activation": layer.activation(),
        "output_shape": layer.output_shape(),
        "params": layer.parameters().iter().map(Parameter::name).collect::<Value>(),
        "frozen": layer.is_frozen(),
    })
}
