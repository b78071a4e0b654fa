//! The single batches, and what they have that their joined tensors do not show.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use nd_core::Result;
use nd_serde::folder::Folder;
use nd_serde::internal::{BatchOutline, Examples, FolderExt};
use serde_json::{Value, json};

use crate::document::{Attached, Attachment};

/// One file of a folder, loaded.
pub(crate) struct Batch {
    pub examples: Examples,
    pub path: PathBuf,
}

/// Loads a folder's batches in their order, one at a time.
pub(crate) fn batches_of(folder: &Folder) -> impl Iterator<Item = Result<Batch>> {
    folder.files().zip(folder.all_examples()).map(|((name, _), examples)| {
        Ok(Batch { examples: examples?, path: folder.path().join(name) })
    })
}

/// Batches whose tensors have the same names and shapes.
struct Group<'b> {
    count: usize,
    tensors: Vec<(&'b str, &'b [usize])>,
}

/// The batches by their shapes, the commonest first.
pub(super) fn describe_shapes(batches: &[Arc<BatchOutline>]) -> Value {
    let mut groups = Vec::new();
    let mut positions = HashMap::new();
    for batch in batches {
        let tensors: Vec<_> =
            batch.tensors.iter().map(|info| (info.name.as_str(), info.shape())).collect();
        let position = *positions.entry(tensors.clone()).or_insert(groups.len());
        if position == groups.len() {
            groups.push(Group { count: 0, tensors });
        }
        groups[position].count += 1;
    }

    groups.sort_by_key(|group| Reverse(group.count));
    groups.iter().map(describe_group).collect()
}

fn describe_group(group: &Group<'_>) -> Value {
    let tensors = group.tensors.iter().map(|(name, shape)| json!({ "name": name, "shape": shape }));
    json!({ "batches": group.count, "tensors": tensors.collect::<Value>() })
}

/// `label_names` are those that stand for the whole.
pub(super) fn attachments(batches: &[Arc<BatchOutline>], label_names: &[String]) -> Vec<Attached> {
    let mut attachments = Vec::new();
    if batches.len() > 1 {
        let size = |batch: &Arc<BatchOutline>| batch.tensors.first()?.shape().first().copied();
        let sizes: Vec<_> = batches.iter().map(size).collect();
        attachments.push(Attachment::Batching.with_value(&sizes));
    }

    let mut deviating: Vec<_> = batches.iter().map(|batch| &batch.extras.label_names).collect();
    deviating.retain(|names| !names.is_empty() && *names != label_names);
    if !deviating.is_empty() {
        attachments.push(Attachment::BatchLabelNames.with_value(&deviating));
    }

    let metadata: Vec<_> =
        batches.iter().filter_map(|batch| batch.extras.metadata.as_deref()).collect();
    if !metadata.is_empty() {
        attachments.push(Attachment::BatchMetadata.with_bytes(metadata.concat()));
    }
    attachments
}
