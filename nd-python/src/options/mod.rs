//! Keyword arguments as the library's options. `_options.py` declares and describes them.

mod keywords;
mod reading;
mod running;
mod writing;

pub use self::keywords::Keywords;
pub use self::reading::{Reading, only};
pub use self::running::{evaluate_options, picture_options, predict_options};
pub use self::writing::{Writing, input_shapes};
