//! Comparing word vectors by word.

use nd_core::internal::{Comparer, Slice, counted, list};
use nd_core::{Comparison, Order, Result, Tolerance};
use nd_word2vec::{Embeddings, Word};

/// How the vectors of the common words compare, if they have one length, and what else differs.
pub(crate) fn compare_by_word(
    ours: &Embeddings,
    theirs: &Embeddings,
    tolerance: Tolerance,
) -> Result<(Option<Comparison>, Vec<String>)> {
    let pairs = ours
        .words()
        .iter()
        .enumerate()
        .filter_map(|(row, word)| Some((row, theirs.index_of(word.text())?)));
    let (our_rows, their_rows): (Vec<_>, Vec<_>) = pairs.unzip();
    let has_labels = |embeddings: &Embeddings| embeddings.words().iter().any(Word::is_label);
    let relabelled = our_rows
        .iter()
        .zip(&their_rows)
        .map(|(&a, &b)| (&ours.words()[a], &theirs.words()[b]))
        .filter(|(a, b)| a.is_label() != b.is_label());
    let mut differences: Vec<_> = [
        sample(
            ours.words().iter().filter(|word| theirs.index_of(word.text()).is_none()),
            "only in the first",
        ),
        sample(
            theirs.words().iter().filter(|word| ours.index_of(word.text()).is_none()),
            "only in the second",
        ),
        // A format without labels says nothing about them.
        sample(relabelled.map(|(word, _)| word), "marked as a label in only one")
            .filter(|_| has_labels(ours) && has_labels(theirs)),
    ]
    .into_iter()
    .flatten()
    .collect();
    if ours.dimensions() != theirs.dimensions() {
        return Ok((None, differences));
    }
    let mut comparer = Comparer::new(&[our_rows.len(), ours.dimensions()], Order::C, tolerance);
    for word in our_rows.iter().map(|&row| ours.words()[row].text()) {
        comparer.push(Slice::new(ours.vector(word)?), Slice::new(theirs.vector(word)?));
    }
    let comparison = comparer.finish();
    differences.extend(comparison.worst().map(|worst| {
        format!(
            "the largest difference is in the word {:?}",
            ours.words()[our_rows[worst.index()[0]]].text()
        )
    }));
    Ok((Some(comparison), differences))
}

fn sample<'w>(words: impl Iterator<Item = &'w Word>, what: &str) -> Option<String> {
    let words: Vec<_> = words.collect();
    let shown = words
        .iter()
        .take(5)
        .map(|word| format!("{:?}", word.text()))
        .chain((words.len() > 5).then(|| "...".into()));
    (!words.is_empty()).then(|| format!("{} {what}: {}", counted(words.len(), "word"), list(shown)))
}
