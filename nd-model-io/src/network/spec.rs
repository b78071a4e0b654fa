//! How a layer describes its parameters.

use nd_core::{Order, Result};

use crate::json::{Fields, invalid};

/// One parameter of a layer.
#[derive(Clone, Debug)]
pub(crate) struct Spec {
    /// The name within the layer.
    pub key: String,
    pub shape: Vec<usize>,
    pub order: Order,
    pub role: Role,
    pub is_pretraining: bool,
}

/// Which updater a parameter gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Weight,
    Bias,
    /// Changed by the layer itself, not by an updater.
    Statistic,
    /// All parameters of a layer whose layout is unknown.
    Opaque,
}

impl Spec {
    pub fn new(key: impl Into<String>, shape: Vec<usize>, order: Order) -> Self {
        Self { key: key.into(), shape, order, role: Role::Weight, is_pretraining: false }
    }

    pub fn vector(key: impl Into<String>, size: usize) -> Self {
        Self::new(key, vec![size], Order::C)
    }

    pub fn matrix(key: impl Into<String>, rows: usize, columns: usize) -> Self {
        Self::new(key, vec![rows, columns], Order::F)
    }

    pub fn bias(key: impl Into<String>, size: usize) -> Self {
        Self::vector(key, size).with_role(Role::Bias)
    }

    pub fn with_role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub fn for_pretraining(self) -> Self {
        Self { is_pretraining: true, ..self }
    }
}

/// The parameters that a layer or vertex on SameDiff lists in its own JSON.
#[derive(Clone, Debug)]
pub(super) struct Declared(pub Vec<Spec>);

impl Declared {
    /// `None` if the class is not of that kind.
    pub fn parse(fields: Fields<'_>) -> Result<Option<Self>> {
        let Some(lists) = fields.object("layerParams").or(fields.object("vertexParams")) else {
            return Ok(None);
        };
        let mut specs = Vec::new();
        for (list, role) in [("weightParams", Role::Weight), ("biasParams", Role::Bias)] {
            let Some(shapes) = lists.object(list) else { continue };
            for key in shapes.keys() {
                let mut shape = shapes.sizes(key)?;
                if let (&[1, size], Role::Bias) = (shape.as_slice(), role) {
                    shape = vec![size];
                }
                specs.push(Spec::new(key, shape, Order::C).with_role(role));
            }
        }
        Ok(Some(Self(specs)))
    }

    pub fn shape(&self, key: &str) -> Result<&[usize]> {
        let spec = self.0.iter().find(|spec| spec.key == key);
        let spec = spec.ok_or_else(|| invalid(format!("it has no parameter {key}")))?;
        Ok(&spec.shape)
    }

    /// Fails unless the list agrees with the layer's other settings.
    pub fn require(&self, key: &str, wanted: &[usize]) -> Result<()> {
        let shape = self.shape(key)?;
        if shape == wanted {
            return Ok(());
        }
        Err(invalid(format!("its {key} has the shape {shape:?}, not {wanted:?}")))
    }
}
