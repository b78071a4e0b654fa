//! Each command's arguments, and what it does with them.

mod completions;
mod convert;
mod dataset;
mod diff;
mod evaluate;
mod inspect;
mod man_pages;
mod model;
mod normalizer;
mod predict;
mod validate;
mod vectors;
mod view;

pub use self::completions::Completions;
pub use self::convert::Convert;
pub use self::dataset::DataSet;
pub use self::diff::Diff;
pub use self::evaluate::Evaluate;
pub use self::inspect::Inspect;
pub use self::man_pages::ManPages;
pub use self::model::Model;
pub use self::normalizer::Normalizer;
pub use self::predict::Predict;
pub use self::validate::Validate;
pub use self::vectors::Vectors;
pub use self::view::View;
