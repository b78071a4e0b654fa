//! The scores of a classifier, which all follow from its confusion matrix.

use std::collections::BTreeMap;

use super::cases::Case;
use super::names::Names;
use super::ranks::Ranks;

/// How well an output names classes, as DL4J's `Evaluation` and `ROC` tell it.
///
/// A score that has no example to go by is NaN.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClassifierScores {
    pub(super) names: Names,
    /// How often each true class got each predicted one. A vocabulary has too many for a full matrix.
    pub(super) confusion: BTreeMap<[usize; 2], u64>,
    /// Empty unless there are two classes.
    pub(super) ranks: Ranks,
    /// The rows of labels that had no single largest value.
    pub(super) unclear_labels: u64,
}

/// How well one class is told from the others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClassScores<'a> {
    name: &'a str,
    count: u64,
    predicted: u64,
    correct: u64,
}

impl ClassifierScores {
    /// How many examples, steps or pixels were scored.
    pub fn count(&self) -> u64 {
        self.confusion.values().copied().fold(0, u64::saturating_add)
    }

    /// The share that got the right class.
    pub fn accuracy(&self) -> f64 {
        let correct: f64 = self.classes().iter().map(|class| class.correct as f64).sum();
        correct / self.count() as f64
    }

    /// The mean precision of the classes that were predicted. Of two classes, that of the second,
    /// or 0 if it has none.
    pub fn precision(&self) -> f64 {
        self.average(|class| class.precision())
    }

    /// The mean recall of the classes that occurred. Of two classes, that of the second, or 0 if it
    /// has none.
    pub fn recall(&self) -> f64 {
        self.average(|class| class.recall())
    }

    /// The mean F1 of the classes that occurred and were predicted. Of two classes, that of the
    /// second, or 0 if it has none.
    pub fn f1(&self) -> f64 {
        self.average(|class| class.f1())
    }

    /// The area under the ROC curve, if there are two classes. Equal scores count half.
    ///
    /// It is exact up to 100,000 different scores. Beyond that, neighbouring scores count as equal,
    /// so that memory stays bounded.
    pub fn auc(&self) -> Option<f64> {
        self.is_binary().then(|| self.ranks.area())
    }

    /// The most by which [`auc`](Self::auc) can differ from the exact area. The real error is
    /// usually hundreds of times smaller.
    pub fn auc_error_bound(&self) -> f64 {
        self.ranks.error_bound()
    }

    /// Each class, in the order of the model's output.
    pub fn classes(&self) -> Vec<ClassScores<'_>> {
        let unseen = |name| ClassScores { name, count: 0, predicted: 0, correct: 0 };
        let mut classes: Vec<_> = self.names.0.iter().map(String::as_str).map(unseen).collect();
        for (&[actual, predicted], &count) in &self.confusion {
            classes[actual].count = classes[actual].count.saturating_add(count);
            classes[predicted].predicted = classes[predicted].predicted.saturating_add(count);
            if actual == predicted {
                classes[actual].correct = count;
            }
        }
        classes
    }

    /// The rows of the confusion matrix: for each true class, how often it got each predicted one.
    pub fn confusion(&self) -> impl ExactSizeIterator<Item = Vec<u64>> {
        let classes = self.names.0.len();
        (0..classes).map(move |actual| {
            let mut row = vec![0; classes];
            for (&[_, predicted], &count) in self.confusion.range([actual, 0]..[actual + 1, 0]) {
                row[predicted] = count;
            }
            row
        })
    }

    pub(super) fn add(&mut self, classes: usize, cases: &[Case]) {
        self.names.fix_count(classes);
        for case in cases {
            self.add_count([case.actual, case.predicted], 1);
            self.unclear_labels = self.unclear_labels.saturating_add(case.is_unclear.into());
            if self.is_binary() {
                self.ranks.add(case.last_score, case.actual);
            }
        }
    }

    pub(super) fn merge(&mut self, addition: &Self) {
        self.names.merge(&addition.names);
        for (&cell, &count) in &addition.confusion {
            self.add_count(cell, count);
        }
        self.ranks.merge(&addition.ranks);
        self.unclear_labels = self.unclear_labels.saturating_add(addition.unclear_labels);
    }

    fn add_count(&mut self, cell: [usize; 2], added: u64) {
        let count = self.confusion.entry(cell).or_default();
        *count = count.saturating_add(added);
    }

    fn is_binary(&self) -> bool {
        self.names.0.len() == 2
    }

    fn average(&self, score: impl Fn(&ClassScores<'_>) -> Option<f64>) -> f64 {
        let classes = self.classes();
        if let [_, positive] = &classes[..]
            && !self.confusion.is_empty()
        {
            return score(positive).unwrap_or(0.0);
        }
        let scores: Vec<_> = classes.iter().filter_map(score).collect();
        scores.iter().sum::<f64>() / scores.len() as f64
    }
}

impl<'a> ClassScores<'a> {
    /// Its name, or else its number.
    pub fn name(self) -> &'a str {
        self.name
    }

    /// How often it was the true class.
    pub fn count(self) -> u64 {
        self.count
    }

    /// The share of its predictions that were right; `None` if it was never predicted.
    pub fn precision(self) -> Option<f64> {
        (self.predicted > 0).then(|| self.correct as f64 / self.predicted as f64)
    }

    /// The share of its examples that were found; `None` if it never occurred.
    pub fn recall(self) -> Option<f64> {
        (self.count > 0).then(|| self.correct as f64 / self.count as f64)
    }

    /// The harmonic mean of the precision and the recall, if it has both.
    pub fn f1(self) -> Option<f64> {
        let has_both = self.predicted > 0 && self.count > 0;
        has_both.then(|| 2.0 * self.correct as f64 / (self.predicted as f64 + self.count as f64))
    }
}
