use std::io::{Read, Write};
use std::path::Path;

use nd_core::internal::{Loss, Slice, SliceMut};
use nd_core::ndarray::aview1;
use nd_core::{
    Array, ArrayView, ArrayViewMut, Code, DType, Error, Order, Place, ReadOptions, Result, Saved,
    Warning, WriteOptions, map_typed,
};
use nd_io::{Blob, Context, Writer};
use serde_json::Value;

use crate::config::dialect::items;
use crate::config::{FLOAT_TYPES, text};
use crate::contents::{
    COEFFICIENTS, CONFIGURATION, Content, Contents, NO_PARAMS, OLD_UPDATER, UPDATER_STATE,
    check_vector, shared_methods,
};
use crate::updater::StateLayout;
use crate::weights::{Named, as_row, split_state};
use crate::{Configuration, ModelArchive, Parameter, SaveOptions};

/// A MultiLayerNetwork or a ComputationGraph, with everything that its zip holds.
///
/// Saving one that was loaded gives the same entries, in the same order, with the same contents.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) contents: Contents<'static>,
    pub(crate) warnings: Vec<Warning>,
}

impl Model {
    /// A model from a configuration and the flat vector of all its parameters.
    ///
    /// # Errors
    ///
    /// Unless that is a vector of floats of the length that the configuration needs.
    pub fn new(configuration: Configuration, coefficients: impl Into<Array>) -> Result<Self> {
        let coefficients = flat(coefficients.into())?;
        let (place, cx) = (Place::default(), Context::default());
        let configuration = Configuration {
            table: configuration.with_count(coefficients.len())?.table,
            ..configuration
        };
        let mut contents = Contents {
            configuration,
            slots: Vec::new(),
            zip: None,
            place,
            cx,
            cautions: Vec::new(),
        };
        contents.set(CONFIGURATION, Content::Bytes(contents.configuration.parsed.bytes.clone()));
        if coefficients.is_empty() {
            // This form loads in more releases than an empty array does.
            contents.set(COEFFICIENTS, Content::Bytes(Vec::new()));
            contents.set(NO_PARAMS, Content::Bytes(Vec::new()));
        } else {
            contents.set(COEFFICIENTS, Content::Vector(Box::new(coefficients.into())));
        }
        Ok(Self { contents, warnings: Vec::new() })
    }

    /// The limits that it was read with.
    #[doc(hidden)]
    pub fn limits(&self) -> nd_core::Limits {
        *self.contents.cx.limits()
    }

    /// A model from a configuration and every parameter by name, in the widest of their float types.
    ///
    /// # Errors
    ///
    /// If a parameter is missing or has another shape, or a name is none of the model's. The error lists them.
    pub fn from_params<'a>(
        configuration: Configuration,
        params: impl IntoIterator<Item = (impl AsRef<str>, impl Into<ArrayView<'a>>)>,
    ) -> Result<Self> {
        let named = Named::new(params);
        let sized = if configuration.parameter_count().is_none() {
            configuration.with_count(named.total_len()).unwrap_or(configuration)
        } else {
            configuration
        };
        let coefficients = as_row(named.to_coefficients(&sized, named.dtype())?)?;
        Self::new(sized, coefficients)
    }

    /// Loads a model zip, whatever its name.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or its configuration or coefficients are missing, damaged or at
    /// odds. Any other damaged entry is only a [warning](Self::warnings).
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path, &ReadOptions::new())
    }

    /// Like [`Model::load`], with options.
    ///
    /// # Errors
    ///
    /// As for [`Model::load`].
    pub fn load_with(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        ModelArchive::open_with(path, options)?.load()
    }

    /// Reads a stream to its end. A long one goes through a temporary file, since a zip is read
    /// from its end; [`ModelArchive::new`] takes a stream that can seek.
    ///
    /// # Errors
    ///
    /// As for [`Model::load`].
    pub fn read(stream: impl Read) -> Result<Self> {
        Self::read_with(stream, &ReadOptions::new())
    }

    /// Like [`Model::read`], with options.
    ///
    /// # Errors
    ///
    /// As for [`Model::load`].
    pub fn read_with(mut stream: impl Read, options: &ReadOptions) -> Result<Self> {
        ModelArchive::of_blob(&Blob::spool(&mut stream, &Context::reading(options))?, options)?
            .load()
    }

    /// Reads a model zip in memory.
    ///
    /// # Errors
    ///
    /// As for [`Model::load`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        ModelArchive::new(std::io::Cursor::new(bytes))?.load()
    }

    /// Saves the model. The file at `path` is replaced only once the new one is whole.
    ///
    /// # Errors
    ///
    /// If the file cannot be written, or an entry is damaged and has not been removed.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Saved> {
        self.save_with(path, &SaveOptions::new())
    }

    /// Like [`Model::save`], with options.
    ///
    /// # Errors
    ///
    /// As for [`Model::save`], and if the release cannot compute what this model does.
    pub fn save_with(&self, path: impl AsRef<Path>, options: &SaveOptions) -> Result<Saved> {
        nd_io::save(path.as_ref(), &options.write, |out| self.encode(out, options.omits_updater))
    }

    /// Writes the model to a stream.
    ///
    /// # Errors
    ///
    /// As for [`Model::save`].
    pub fn write(&self, stream: impl Write) -> Result<Saved> {
        self.write_with(stream, &SaveOptions::new())
    }

    /// Like [`Model::write`], with options.
    ///
    /// # Errors
    ///
    /// As for [`Model::save_with`].
    pub fn write_with(&self, mut stream: impl Write, options: &SaveOptions) -> Result<Saved> {
        nd_io::write(&mut stream, &options.write, |out| self.encode(out, options.omits_updater))
    }

    /// The model as a zip in memory.
    ///
    /// # Errors
    ///
    /// If an entry is damaged and has not been removed.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        nd_io::to_bytes(&WriteOptions::new(), |out| self.encode(out, false))
    }

    #[doc(hidden)]
    pub fn encode(&self, out: &mut Writer<'_>, omits_updater: bool) -> Result<()> {
        match out.cx().target() {
            Some(release) => crate::retarget::retarget(self, release, omits_updater, out.cx())?
                .write(out, omits_updater),
            None => self.contents.write(out, omits_updater),
        }
    }

    shared_methods!();

    /// What was odd about the input, damaged entries included.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The element type of the parameters.
    pub fn dtype(&self) -> DType {
        self.flat().dtype()
    }

    /// All parameters as one vector, as DL4J's `params()` has them.
    pub fn coefficients(&self) -> ArrayView<'_> {
        as_vector(self.flat())
    }

    /// One parameter by its name in DL4J's `paramTable()`: a view into the flat vector.
    ///
    /// # Errors
    ///
    /// If the model has no such parameter.
    pub fn param(&self, name: &str) -> Result<ArrayView<'_>> {
        let parameter = find(self.configuration(), name)?;
        parameter.layout.view(self.flat().range(parameter.range()))
    }

    /// One parameter, for changing.
    ///
    /// # Errors
    ///
    /// If the model has no such parameter.
    pub fn param_mut(&mut self, name: &str) -> Result<ArrayViewMut<'_>> {
        let parameter = find(self.configuration(), name)?.clone();
        parameter.layout.view_mut(self.flat_mut().into_range(parameter.range()))
    }

    /// Every parameter with its name, in a form that the `save` functions of npz and safetensors take.
    pub fn params(&self) -> impl Iterator<Item = (&str, ArrayView<'_>)> {
        self.configuration()
            .parameters()
            .iter()
            .filter_map(|parameter| Some((parameter.name(), self.param(parameter.name()).ok()?)))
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
        let (named, configuration) = (Named::new(params), self.configuration().clone());
        let loss = named.fill_coefficients(&configuration, false, &mut self.flat_mut())?;
        self.note_loss("the weights", loss, named.dtype());
        Ok(())
    }

    /// Replaces all parameters with a flat vector, cast to the model's type.
    ///
    /// # Errors
    ///
    /// Unless that is a vector of floats of the model's length.
    pub fn set_coefficients<'a>(&mut self, coefficients: impl Into<ArrayView<'a>>) -> Result<()> {
        let (given, dtype) = (coefficients.into(), self.dtype());
        check_vector(given.dtype(), given.shape(), true)?;
        if given.len() != self.flat().len() {
            return Err(Error::new(
                Code::Mismatch,
                format!(
                    "the model has {} parameters, but the flat vector has {}",
                    self.flat().len(),
                    given.len()
                ),
            ));
        }
        let (cast, loss) = given.cast_counting(dtype)?;
        cast.view()
            .storage_slice()
            .map(|values| nd_core::internal::cast_slice(values, self.flat_mut()));
        self.note_loss("the weights", loss, given.dtype());
        Ok(())
    }

    /// The updater's state as one vector; `None` if the zip has none.
    ///
    /// # Errors
    ///
    /// If it is damaged, or is the Java-serialized updater of 0.4.0.
    pub fn updater_state(&self) -> Result<Option<ArrayView<'_>>> {
        Ok(self.flat_state()?.map(as_vector))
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
        let split = self.flat_state()?.map(|state| split_state(self.configuration(), state));
        split
            .unwrap_or(Ok(Vec::new()))
            .map_err(|error| error.at(&self.contents.place.in_entry(UPDATER_STATE)))
    }

    /// Sets the updater's state from one vector, cast to the model's type.
    ///
    /// # Errors
    ///
    /// Unless that is a vector of floats of the length that the configuration needs.
    pub fn set_updater_state(&mut self, state: impl Into<Array>) -> Result<()> {
        let mut state = flat(state.into())?;
        match StateLayout::of_len(self.configuration(), state.len()) {
            // The length of a user's updater cannot be checked.
            Err(error) if error.code() != Code::Unsupported => return Err(error),
            _ => {}
        }
        if state.dtype() != self.dtype() {
            let (cast, loss) = state.view().cast_counting(self.dtype())?;
            self.note_loss(
                "the updater's state",
                loss,
                std::mem::replace(&mut state, cast).dtype(),
            );
        }
        self.contents
            .remove(|name| name == OLD_UPDATER || (name == UPDATER_STATE && state.is_empty()));
        if !state.is_empty() {
            self.contents.set(UPDATER_STATE, Content::Vector(Box::new(state.into())));
        }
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
        self.set_updater_state(as_row(named.to_state(self.configuration(), named.dtype())?)?)
    }

    /// Changes the element type of the parameters and of the updater's state. Saving warns if that
    /// rounded any value.
    ///
    /// # Errors
    ///
    /// If the type is no float.
    pub fn cast(&mut self, dtype: DType) -> Result<()> {
        let Some(&(_, name)) = FLOAT_TYPES.iter().find(|(own, _)| *own == dtype) else {
            return Err(Error::new(
                Code::Argument,
                format!("a model's parameters are floats, not {dtype}"),
            ));
        };
        for entry in [COEFFICIENTS, UPDATER_STATE] {
            if let Some(Content::Vector(record)) = self.contents.get(entry)
                && record.view().dtype() != dtype
            {
                let (from, (cast, loss)) = (record.view().dtype(), record.cast(dtype)?);
                self.contents.set(entry, Content::Vector(Box::new(cast)));
                self.note_loss(entry, loss, from);
            }
        }
        let parsed = self.configuration().parsed.clone();
        if parsed.json["dataType"].as_str().is_some_and(|own| own != name) {
            let mut json = text::parse(&parsed.bytes, &parsed.place, &Context::default())?;
            set_data_type(&mut json, name);
            self.contents.configuration =
                Configuration::written_as(text::print(&json)?, parsed.written_by)?
                    .with_count(self.flat().len())?;
            self.contents
                .set(CONFIGURATION, Content::Bytes(self.configuration().parsed.bytes.clone()));
        }
        Ok(())
    }

    pub(crate) fn flat(&self) -> Slice<'_> {
        let values = if let Some(Content::Vector(record)) = self.contents.get(COEFFICIENTS) {
            record.view().storage_slice()
        } else {
            None
        };
        values.unwrap_or(Slice::new::<f32>(&[]))
    }

    fn flat_mut(&mut self) -> SliceMut<'_> {
        let values = self.contents.slots.iter_mut().find_map(|slot| match &mut slot.content {
            Content::Vector(record) if slot.name == COEFFICIENTS => {
                record.view_mut().into_storage_slice()
            }
            _ => None,
        });
        values.unwrap_or(SliceMut::new::<f32>(&mut []))
    }

    pub(crate) fn flat_state(&self) -> Result<Option<Slice<'_>>> {
        match self.contents.get(UPDATER_STATE) {
            Some(Content::Vector(record)) => Ok(record.view().storage_slice()),
            Some(Content::Damaged(error)) => Err(error.clone()),
            None if self.has_updater() => {
                let error = Error::new(
                    Code::Unsupported,
                    "the updater of DL4J 0.4.0 is a Java object, which is kept but not read",
                );
                Err(error.at(&self.contents.place.in_entry(OLD_UPDATER)))
            }
            _ => Ok(None),
        }
    }

    fn note_loss(&mut self, what: &str, loss: Loss, from: DType) {
        let lost = loss.describe(from, self.dtype());
        self.contents.cautions.extend(
            lost.map(|lost| Warning::new(Code::Lossy, Place::default(), format!("{what}: {lost}"))),
        );
    }
}

fn find<'c>(configuration: &'c Configuration, name: &str) -> Result<&'c Parameter> {
    configuration.parameter(name).ok_or_else(|| {
        let examples =
            nd_core::internal::list(configuration.parameters().iter().take(4).map(Parameter::name));
        Error::new(
            Code::Argument,
            format!("the model has no parameter {name:?}; its first ones are {examples}"),
        )
    })
}

fn flat(vector: Array) -> Result<Array> {
    check_vector(vector.dtype(), vector.shape(), true)?;
    let row = [1, vector.len()];
    vector.reshape(&row, Order::C)
}

fn as_vector(values: Slice<'_>) -> ArrayView<'_> {
    ArrayView(map_typed!(values.0, values => aview1(values).into_dyn()))
}

fn set_data_type(json: &mut Value, name: &str) {
    if let Some(own) = json.get_mut("dataType").filter(|own| own.is_string()) {
        *own = name.into();
    }
    for key in ["defaultConfiguration", "layerConf", "underlying"] {
        json.get_mut(key).into_iter().for_each(|inner| set_data_type(inner, name));
    }
    for key in ["confs", "vertices"] {
        items(json, key).for_each(|inner| set_data_type(inner, name));
    }
}
