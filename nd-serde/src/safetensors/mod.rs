//! The `.safetensors` files of Hugging Face: a JSON header, then little-endian values in C order.

pub(crate) mod file;

use self::file::Metadata;

crate::named::reading_verbs!("safetensors", file::OPEN);
crate::named::writing_verbs!(|out, tensors| file::encode(out, tensors, Metadata::new(), None));
