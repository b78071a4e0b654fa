//! The facts that `nd inspect` gives of batches and of word vectors.

use nd_files::{BatchGroup, Document, VectorLengths};
use serde_json::{Value, json};

use super::{brief, grouped, join};

/// Sequences of many lengths make many groups.
const SHOWN_GROUPS: usize = 5;

pub(super) fn batch_facts(
    document: &Document,
    groups: &[BatchGroup],
) -> Vec<(&'static str, String)> {
    let Some(count) = document.batch_count() else { return Vec::new() };
    let mut facts = vec![("batches", grouped(count)), ("examples", grouped(examples(document)))];

    for group in groups.iter().take(SHOWN_GROUPS) {
        let shapes = group.tensors.iter().map(|(name, shape)| format!("{name} {shape:?}"));
        facts.push(("batch shape", format!("{} of {}", grouped(group.count), join(shapes, ", "))));
    }
    let rest: usize = groups.iter().skip(SHOWN_GROUPS).map(|group| group.count).sum();
    if rest > 0 {
        facts.push(("batch shape", format!("{} of other shapes", grouped(rest))));
    }
    facts
}

pub(super) fn add_batches_to_json(json: &mut Value, document: &Document, groups: &[BatchGroup]) {
    let Some(count) = document.batch_count() else { return };
    let group_json = |group: &BatchGroup| {
        let tensors =
            group.tensors.iter().map(|(name, shape)| json!({ "name": name, "shape": shape }));
        json!({ "batches": group.count, "tensors": tensors.collect::<Value>() })
    };
    json["batches"] = count.into();
    json["examples"] = examples(document).into();
    json["batch_shapes"] = groups.iter().map(group_json).collect();
}

fn examples(document: &Document) -> usize {
    let first_side = document.tensors().first().and_then(|tensor| tensor.shape().first());
    first_side.copied().unwrap_or(0)
}

pub(super) fn vector_facts(document: &Document) -> Vec<(&'static str, String)> {
    let mut facts = Vec::new();
    if !document.first_words().is_empty() {
        facts.push(("first words", join(document.first_words(), ", ")));
    }
    if let Some(description) = document.vector_lengths().and_then(describe_lengths) {
        facts.push(("unit length", description));
    }
    facts
}

fn describe_lengths(lengths: VectorLengths) -> Option<String> {
    let (shortest, longest) = lengths.range?;
    let answer = if lengths.is_unit() {
        "yes".to_owned()
    } else {
        format!("no: from {} to {}", brief(shortest), brief(longest))
    };
    Some(match lengths.zeros {
        0 => answer,
        zeros => format!("{answer}, apart from {} of all zeros", grouped(zeros)),
    })
}
