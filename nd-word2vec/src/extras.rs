//! What some formats hold beside their rows.

/// A table that is absent is empty.
#[derive(Clone, Debug, Default)]
pub(crate) struct Extras {
    pub configuration: Option<String>,
    pub syn1: Vec<f32>,
    pub syn1_neg: Vec<f32>,
    /// The names of a zip's entries that are none of DL4J's.
    pub unknown_entries: Vec<String>,
    /// Whether the file had a Huffman tree, which went when rows were left out.
    pub has_lost_tree: bool,
}
