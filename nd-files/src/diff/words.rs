//! Comparing word vectors by word.

use nd_core::internal::{Comparer, Slice, counted, list};
use nd_core::ndarray::ArrayView2;
use nd_core::{Comparison, Order, Result, Tolerance};
use nd_word2vec::{Embeddings, Word};

const SHOWN_WORDS: usize = 5;

/// How two sets of word vectors compare.
pub(super) struct WordDiff {
    /// Of the vectors of the common words, if they have one length.
    pub comparison: Option<Comparison>,
    pub differences: Vec<String>,
    /// How what only further training needs differs.
    pub training: Vec<String>,
}

/// A word that both sides have, as each has it.
type Pair<'w> = (&'w Word, &'w Word);

pub(super) fn compare_by_word(
    left: &Embeddings,
    right: &Embeddings,
    tolerance: Tolerance,
) -> Result<WordDiff> {
    let partner = |word: &Word| Some(&right.words()[right.index_of(word.text())?]);
    let pairs: Vec<Pair<'_>> =
        left.words().iter().filter_map(|word| Some((word, partner(word)?))).collect();

    let mut differences = Vec::new();
    differences.extend(sample(&words_only_in(left, right), "only in the first"));
    differences.extend(sample(&words_only_in(right, left), "only in the second"));
    let relabelled = differing(&pairs, |left, right| left.is_label() != right.is_label());
    differences.extend(sample(&relabelled, "marked as a label in only one"));
    let training = training_differences(left, right, &pairs, tolerance)?;
    if left.dimensions() != right.dimensions() {
        return Ok(WordDiff { comparison: None, differences, training });
    }

    let mut comparer = Comparer::new(&[pairs.len(), left.dimensions()], Order::C, tolerance);
    for (word, _) in &pairs {
        comparer
            .push(Slice::new(left.vector(word.text())?), Slice::new(right.vector(word.text())?));
    }
    let comparison = comparer.finish();
    if let Some(worst) = comparison.worst() {
        let (word, _) = pairs[worst.index()[0]];
        differences.push(format!("the largest difference is in the word {:?}", word.text()));
    }
    Ok(WordDiff { comparison: Some(comparison), differences, training })
}

fn training_differences(
    left: &Embeddings,
    right: &Embeddings,
    pairs: &[Pair<'_>],
    tolerance: Tolerance,
) -> Result<Vec<String>> {
    let mut differences = Vec::new();
    let mut compare = |what: &str, is_held: fn(&Embeddings) -> bool, is_equal: bool| match (
        is_held(left),
        is_held(right),
    ) {
        (true, false) => differences.push(format!("only the first has {what}")),
        (false, true) => differences.push(format!("only the second has {what}")),
        (true, true) if !is_equal => differences.push(format!("they differ in {what}")),
        (true, true) | (false, false) => {}
    };

    compare(
        "the counts",
        |side| side.words().iter().any(|word| word.count().is_some()),
        pairs.iter().all(|(left, right)| left.count() == right.count()),
    );
    compare(
        "the Huffman codes",
        |side| side.words().iter().any(|word| !word.code().is_empty()),
        pairs.iter().all(|(left, right)| left.code() == right.code()),
    );
    compare("syn1", |side| side.syn1().is_some(), are_close(left.syn1(), right.syn1(), tolerance)?);
    compare(
        "syn1Neg",
        |side| side.syn1_neg().is_some(),
        are_close(left.syn1_neg(), right.syn1_neg(), tolerance)?,
    );
    compare(
        "the configuration",
        |side| side.configuration().is_some(),
        left.configuration() == right.configuration(),
    );
    Ok(differences)
}

fn are_close(
    left: Option<ArrayView2<'_, f32>>,
    right: Option<ArrayView2<'_, f32>>,
    tolerance: Tolerance,
) -> Result<bool> {
    match (left, right) {
        (Some(left), Some(right)) if left.dim() == right.dim() => {
            Ok(nd_core::compare(left, right, tolerance)?.is_equal())
        }
        _ => Ok(false),
    }
}

fn words_only_in<'w>(holder: &'w Embeddings, counterpart: &Embeddings) -> Vec<&'w Word> {
    holder.words().iter().filter(|word| counterpart.index_of(word.text()).is_none()).collect()
}

fn differing<'w>(pairs: &[Pair<'w>], differ: impl Fn(&Word, &Word) -> bool) -> Vec<&'w Word> {
    pairs.iter().filter(|(left, right)| differ(left, right)).map(|&(left, _)| left).collect()
}

/// `None` for no words.
fn sample(words: &[&Word], what: &str) -> Option<String> {
    if words.is_empty() {
        return None;
    }
    let mut shown: Vec<_> =
        words.iter().take(SHOWN_WORDS).map(|word| format!("{:?}", word.text())).collect();
    if words.len() > SHOWN_WORDS {
        shown.push("...".to_owned());
    }
    Some(format!("{} {what}: {}", counted(words.len(), "word"), list(shown)))
}
