//! NumPy's `.npz` files: a zip of [`npy`](crate::npy) files, stored or deflated.
//!
//! ```
//! use nd_serde::{ndarray::array, npz};
//!
//! let mut bytes = Vec::new();
//! npz::write(&mut bytes, [("mean", &array![0.5, 1.5]), ("std", &array![1.0, 2.0])])?;
//! assert_eq!(npz::read(bytes.as_slice())?.get("std"), Some(&array![1.0, 2.0].into()));
//! # Ok::<(), nd_serde::Error>(())
//! ```
//!
//! The functions here write stored entries, like `numpy.savez`; ND4J reads no others.

pub(crate) mod archive;

use nd_io::zip::Packing;

crate::named::reading_verbs!("npz", archive::OPEN);
crate::named::writing_verbs!(|out, tensors| archive::encode(out, tensors, Packing::Stored));

pub mod compressed {
    //! Writes deflated entries, like `numpy.savez_compressed`.

    use nd_io::zip::Packing;

    use super::archive;

    crate::named::writing_verbs!(|out, tensors| archive::encode(out, tensors, Packing::Deflated));
}
