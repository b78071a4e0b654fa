//! The facts of batches, word vectors and normalizers.

use nd_normalize::Normalizer;
use serde_json::{Map, Value};

use super::Fact;
use crate::Document;
use crate::kinds::vectors::{VectorLengths, first_words, vector_lengths};
use crate::wording::{brief, grouped, join};

/// Sequences of many lengths make many groups.
const SHOWN_GROUPS: usize = 5;

/// From the keys that a description has for batches.
pub(super) fn batch_facts(details: &Map<String, Value>) -> Vec<Fact> {
    let Some(groups) = details.get("batch_shapes").map(items) else { return Vec::new() };
    let mut facts = vec![
        ("batches", grouped(count(&details["batches"]))),
        ("examples", grouped(count(&details["examples"]))),
    ];

    for group in groups.iter().take(SHOWN_GROUPS) {
        let batches = grouped(count(&group["batches"]));
        let tensors = join(items(&group["tensors"]).iter().map(name_and_shape), ", ");
        facts.push(("batch shape", format!("{batches} of {tensors}")));
    }
    let rest: usize = groups.iter().skip(SHOWN_GROUPS).map(|group| count(&group["batches"])).sum();
    if rest > 0 {
        facts.push(("batch shape", format!("{} of other shapes", grouped(rest))));
    }
    facts
}

fn name_and_shape(tensor: &Value) -> String {
    let name = tensor["name"].as_str().unwrap_or_default();
    format!("{name} [{}]", join(items(&tensor["shape"]), ", "))
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn count(number: &Value) -> usize {
    number.as_u64().unwrap_or(0) as usize
}

pub(super) fn vector_facts(document: &Document) -> Vec<Fact> {
    let mut facts = Vec::new();
    let words = first_words(document);
    if !words.is_empty() {
        facts.push(("first words", words.join(", ")));
    }
    if let Some(description) = vector_lengths(document).and_then(describe_lengths) {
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

pub(super) fn describe_normalizer(normalizer: &Normalizer) -> String {
    let mut parts = vec![normalizer.kind().to_string()];
    if let Some((class, _)) = normalizer.custom() {
        parts.push(format!("by {class}"));
    }
    if let Some(brightest) = normalizer.brightest_pixel() {
        parts.push(format!("pixels 0 to {brightest}"));
    }
    if let Some((min, max)) = normalizer.range() {
        parts.push(format!("onto {min} to {max}"));
    }
    if normalizer.scheme().is_some() {
        let scope = if normalizer.has_labels() { "features and labels" } else { "features only" };
        parts.push(scope.to_owned());
    }
    parts.join(", ")
}
