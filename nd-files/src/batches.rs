//! The single batches behind a document that joins them.

use nd_core::Result;
use nd_serde::internal::{BatchOutline, ExamplesSource};

use crate::Document;
use crate::document::Body;

/// Batches whose tensors have the same names and shapes.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct BatchGroup {
    pub count: usize,
    pub tensors: Vec<(String, Vec<usize>)>,
}

impl Document {
    /// The batches by their shapes, the commonest first. Only headers are read.
    ///
    /// # Errors
    ///
    /// If a batch cannot be read.
    #[doc(hidden)]
    pub fn batch_groups(&self) -> Result<Vec<BatchGroup>> {
        let mut groups = Vec::<BatchGroup>::new();
        let mut positions = std::collections::HashMap::new();
        for outline in self.batch_outlines()? {
            let tensors: Vec<_> = outline
                .tensors
                .iter()
                .map(|info| (info.name.clone(), info.shape().to_vec()))
                .collect();
            let position = *positions.entry(tensors.clone()).or_insert(groups.len());
            if position == groups.len() {
                groups.push(BatchGroup { count: 0, tensors });
            }
            groups[position].count += 1;
        }

        groups.sort_by_key(|group| std::cmp::Reverse(group.count));
        Ok(groups)
    }

    /// Empty for a document that is not made of batches.
    pub(crate) fn batch_outlines(&self) -> Result<Vec<BatchOutline>> {
        match &self.body {
            Body::Folder(folder) => folder.outlines(&self.cx),
            Body::Framed(batches, is_multi) => batches
                .iter()
                .map(|batch| BatchOutline::of_examples(ExamplesSource::open(batch, *is_multi)?))
                .collect(),
            _ => Ok(Vec::new()),
        }
    }
}
