//! Classes whose computation is not in the file: users' own, and a few of DL4J's.

use nd_core::{Code, Error, Result};

use crate::json::PREPROCESSORS;
use crate::json::dialect::is_bare_name;
use crate::network::operation::Operation;
use crate::network::source::Source;
use crate::network::spec::Declared;
use crate::network::{Activation, Conversion, Dims, Inputs, Spec};

#[derive(Clone, Debug)]
pub struct Custom {
    /// The full name of the class, or a user's bare name in the older dialect.
    class: String,
    /// A layer on SameDiff lists its parameters, so that they can be read whatever it computes.
    declared: Option<Declared>,
    /// What is wrong with the settings of a class that we do know.
    fault: Option<Error>,
    activation: Option<Activation>,
}

impl Custom {
    pub(super) fn unknown(source: Source<'_>) -> Result<Self> {
        let activation = match source.object("activationFn") {
            Some(_) => Some(source.activation()),
            None => source.text("activation").map(Activation::of_samediff),
        };
        Ok(Self {
            class: source.class().to_owned(),
            declared: Declared::parse(*source)?,
            fault: None,
            activation,
        })
    }

    /// Faulty settings do not keep a model from loading, if its parameters can be told without them.
    pub(super) fn unreadable(source: Source<'_>, fault: Error) -> Result<Self> {
        let custom = Self::unknown(source)?;
        if custom.is_opaque() {
            return Err(fault);
        }
        Ok(Self { fault: Some(fault), ..custom })
    }

    /// Whether even the layout of its parameters is unknown.
    pub(crate) fn is_opaque(&self) -> bool {
        self.declared.is_none()
    }

    /// False for a class that we know, but whose settings are faulty.
    pub fn is_unknown(&self) -> bool {
        self.fault.is_none()
    }

    /// Why it cannot be computed, as the rest of a sentence about the layer.
    pub fn obstacle(&self) -> &'static str {
        if self.is_removed_preprocessor() {
            "is a preprocessor that DL4J removed in 1.0.0-beta2, whose result depends on chance or on the rest of the batch"
        } else {
            "is defined by Java code that is not in the file"
        }
    }

    fn is_removed_preprocessor(&self) -> bool {
        self.class.starts_with(PREPROCESSORS)
    }
}

impl Operation for Custom {
    /// It has no class of its own, and takes what is left over.
    fn parse(_: Source<'_>) -> Result<Option<Self>> {
        Ok(None)
    }

    fn parameters(&self) -> Vec<Spec> {
        self.declared.as_ref().map(|declared| declared.0.clone()).unwrap_or_default()
    }

    fn expects(&self, _slot: usize, _after: Option<Dims>) -> Option<Dims> {
        None
    }

    fn check(&self) -> Result<()> {
        match &self.fault {
            Some(fault) => Err(fault.clone()),
            None => Ok(()),
        }
    }

    fn output(&self, _: Inputs<'_>) -> Result<Dims> {
        Err(Error::new(Code::Unsupported, format!("it {}", self.obstacle())))
    }

    fn activations(&self) -> Vec<&Activation> {
        self.activation.iter().collect()
    }

    fn convert(&self, conversion: &mut Conversion<'_>) {
        if is_bare_name(&self.class) {
            conversion
                .refuse("is user-defined, and the old dialect does not say which Java class it is");
        } else if self.is_removed_preprocessor() {
            conversion.refuse("was removed in 1.0.0-beta2");
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::network::testing::{parameters, refusal, unit};

    #[test]
    fn a_layer_that_lists_its_parameters_loads_whatever_its_settings() {
        let lists = json!({ "weightParams": { "W": [2, 6, 3] }, "biasParams": { "b": [1, 3] } });
        let layer = unit("LocallyConnected1D", json!({ "layerParams": lists, "nin": -1 }));
        assert_eq!(parameters(&layer), "W[2, 6, 3] b[3]");
        assert_eq!(refusal(&layer, &[&[1, 3, 3]]), "nin should be a size, but is -1");
    }
}
