//! What the other nd crates need of this one: a normalizer as part of a larger file or of a graph.
//!
//! None of it is public API. Each item is documented where it is defined. The modules of this crate
//! import nothing from here.

pub use crate::apply::{check_count, required_scaling};
pub use crate::arithmetic::Steps;
pub use crate::file::audit::audit;
pub use crate::file::read::{has_magic, parse};
pub use crate::file::serialized::is_serialized;
pub use crate::file::write::{encode, encode_with_header};
pub use crate::fit::fitter::{add_examples, features_with_nan};
pub use crate::named::is_statistic;
pub use crate::normalizer::cast;
pub use crate::scaling::steps;
pub use crate::spread::features_without_spread;
