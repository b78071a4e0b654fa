//! An input or an output of anything that runs.

use nd_core::DType;
use nd_model_io::internal::network::Dims;

/// One end of a model or a graph.
#[derive(Clone, Debug)]
pub struct Port {
    pub(crate) name: String,
    pub(crate) dtype: DType,
    pub(crate) shape: Option<Dims>,
}

impl Port {
    pub(crate) fn new(name: &str, dtype: DType, shape: Option<&[Option<usize>]>) -> Self {
        Self { name: name.to_owned(), dtype, shape: shape.map(<[_]>::to_vec) }
    }

    /// The name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The shape that is stated or can be derived. A side is `None` if it may vary.
    pub fn shape(&self) -> Option<&[Option<usize>]> {
        self.shape.as_deref()
    }
}
