//! The element type that a configuration states.

use nd_core::{Code, DType, Error, Result};
use serde_json::Value;

use super::Configuration;
use crate::json::{items, text};

/// The types that a network can have, and their names in a configuration.
const FLOAT_TYPES: [(DType, &str); 4] = [
    (DType::F64, "DOUBLE"),
    (DType::F32, "FLOAT"),
    (DType::F16, "HALF"),
    (DType::BF16, "BFLOAT16"),
];

impl Configuration {
    /// The element type that the configuration names, or `float32`. A model goes by its coefficients.
    pub fn dtype(&self) -> DType {
        let stated_name = &self.document()["dataType"];
        let stated_type = FLOAT_TYPES.iter().find(|(_, name)| stated_name == name);
        stated_type.map_or(DType::F32, |&(dtype, _)| dtype)
    }

    /// The configuration with another element type; `None` if it states that one, or none at all.
    pub(crate) fn with_dtype(&self, dtype: DType) -> Result<Option<Self>> {
        let Some(&(_, name)) = FLOAT_TYPES.iter().find(|&&(float, _)| float == dtype) else {
            let message = format!("a model's parameters are floats, not {dtype}");
            return Err(Error::new(Code::Argument, message));
        };
        if self.document()["dataType"].as_str().is_none_or(|stated_name| stated_name == name) {
            return Ok(None);
        }

        let mut json = self.document_as_written()?;
        set_data_type(&mut json, name);
        Self::written_as(text::print(&json)?, self.written_by()).map(Some)
    }
}

fn set_data_type(json: &mut Value, name: &str) {
    if let Some(Value::String(stated_name)) = json.get_mut("dataType") {
        name.clone_into(stated_name);
    }
    for key in ["defaultConfiguration", "layerConf", "underlying"] {
        if let Some(inner) = json.get_mut(key) {
            set_data_type(inner, name);
        }
    }
    for key in ["confs", "vertices"] {
        for item in items(json, key) {
            set_data_type(item, name);
        }
    }
}
