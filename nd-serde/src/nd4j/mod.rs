//! The records of `Nd4j.write` and `Nd4j.saveBinary`, from every release.
//!
//! A record delimits itself, so several can follow one another in a stream:
//!
//! ```
//! use nd_serde::{DType, ReadOptions, nd4j, ndarray::array};
//!
//! let mut bytes = Vec::new();
//! nd4j::write(&mut bytes, &array![1_i64, 2, 3])?;
//! nd4j::write(&mut bytes, array![[0.5_f64, 1.5]].t())?;
//!
//! let mut stream = bytes.as_slice();
//! assert_eq!(nd4j::read(&mut stream)?.shape(), [3]);
//! let as_floats = ReadOptions::new().with_dtype(DType::F32);
//! assert_eq!(nd4j::read_with(&mut stream, &as_floats)?, array![[0.5_f32], [1.5]].into());
//! # Ok::<(), nd_serde::Error>(())
//! ```
//!
//! Compressed buffers are decompressed without being asked. The functions here write a new array
//! as DL4J would; a [`Record`] also remembers how it was stored, and is written back byte for byte.

pub(crate) mod buffer;
pub(crate) mod compression;
pub(crate) mod encode;
pub(crate) mod header;
pub(crate) mod parser;
pub(crate) mod record;
pub(crate) mod sequence;
pub(crate) mod serialized;

pub use self::compression::Compression;
pub use self::record::Record;

crate::verbs::reading_verbs!("nd4j", delimited parser::Records::open);
crate::verbs::writing_verbs!(encode::encode);
