//! Java's own encodings: strings, number text, object streams and the order of hash maps.

mod graph;
mod guesses;
mod hash_order;
mod number;
mod protocol;
mod read;
mod search;
mod stream;
mod string_list;
mod utf;

pub use self::graph::{Graph, Item};
pub use self::hash_order::sort_as_hash_map;
pub use self::number::{push_number, scientific};
pub use self::protocol::MAGIC;
pub use self::string_list::encode_string_list;
pub use self::utf::{encode_utf, read_utf};
