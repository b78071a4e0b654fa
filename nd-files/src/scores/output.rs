//! The running scores of one output.

use nd_core::internal::{counted, list_first};
use nd_core::{Code, Error, Place, Result, Warning};
use nd_model_io::internal::network::Channels;

use super::cases::{Cases, classes_of};
use super::names::{Names, SHOWN_NAMES};
use super::rows::{Observed, Rows};
use super::{ClassifierScores, RegressionScores, Task};

/// The scores of one output of a model.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Scores {
    /// For [`Task::Classification`].
    Classifier(ClassifierScores),
    /// For [`Task::Regression`].
    Regression(RegressionScores),
}

impl Scores {
    /// What the output is scored as.
    pub fn task(&self) -> Task {
        match self {
            Self::Classifier(_) => Task::Classification,
            Self::Regression(_) => Task::Regression,
        }
    }

    pub(super) fn names(&self) -> &Names {
        match self {
            Self::Classifier(scores) => &scores.names,
            Self::Regression(scores) => &scores.names,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Output {
    pub name: String,
    pub channels: Channels,
    /// How many have been added, masked or not.
    pub examples: u64,
    pub scores: Scores,
}

impl Output {
    pub fn new(name: String, task: Task, channels: Channels) -> Self {
        let scores = match task {
            Task::Classification => Scores::Classifier(ClassifierScores::default()),
            Task::Regression => Scores::Regression(RegressionScores::default()),
        };
        Self { name, channels, examples: 0, scores }
    }

    /// Names the classes or the columns, before any data is added.
    pub fn set_names(&mut self, names: &[String]) {
        let names = Names(names.to_vec());
        match &mut self.scores {
            Scores::Classifier(scores) => scores.names = names,
            Scores::Regression(scores) => scores.names = names,
        }
    }

    /// Empty if the classes or the columns have only their numbers.
    #[cfg(feature = "predict")]
    pub fn given_names(&self) -> &[String] {
        let names = self.scores.names();
        if names.are_given() { &names.0 } else { &[] }
    }

    /// Adds all of a batch, or nothing. `order` has the model's class for each of the data's.
    pub fn add(&mut self, observed: &Observed<'_>, order: Option<&[usize]>) -> Result<()> {
        let rows = Rows::new(observed, self.channels)?;
        match &mut self.scores {
            Scores::Classifier(scores) => {
                let classes = classes_of(rows.width);
                let cases = Cases { order, classes, first_example: self.examples };
                if !cases.takes_labels_of(rows.label_width) {
                    return Err(observed.misfit());
                }
                scores.names.check_count(classes)?;
                scores.add(classes, &cases.read(&rows)?);
            }
            Scores::Regression(scores) => {
                if rows.label_width != rows.width {
                    return Err(observed.misfit());
                }
                scores.names.check_count(rows.width)?;
                scores.add(&rows);
            }
        }
        self.examples = self.examples.saturating_add(rows.examples as u64);
        Ok(())
    }

    pub fn check_joins(&self, addition: &Self) -> Result<()> {
        let [task, added_task] = [self, addition].map(|output| output.scores.task());
        if task != added_task {
            let message = format!("the scores of a {task} cannot take those of a {added_task}");
            return Err(Error::new(Code::Mismatch, message));
        }
        self.scores.names().check_joins(addition.scores.names())
    }

    /// The two must [join](Self::check_joins).
    pub fn merge(&mut self, addition: &Self) {
        self.examples = self.examples.saturating_add(addition.examples);
        match (&mut self.scores, &addition.scores) {
            (Scores::Classifier(scores), Scores::Classifier(added)) => scores.merge(added),
            (Scores::Regression(scores), Scores::Regression(added)) => scores.merge(added),
            _ => unreachable!("outputs of different tasks do not join"),
        }
    }

    /// What makes the scores mean less than they seem to.
    pub fn doubt(&self) -> Option<Warning> {
        let message = match &self.scores {
            Scores::Classifier(scores) => classifier_doubt(scores),
            Scores::Regression(scores) => regression_doubt(scores),
        };
        message.map(|message| Warning::new(Code::Value, Place::default(), message))
    }
}

const NOTHING_SCORED: &str = "nothing was scored: there are no examples, or the mask hides all";

fn classifier_doubt(scores: &ClassifierScores) -> Option<String> {
    if scores.count() == 0 {
        return Some(NOTHING_SCORED.into());
    }
    (scores.unclear_labels > 0).then(|| {
        format!(
            "the labels mark several classes or none in {} of {}; as in DL4J, the first counts",
            scores.unclear_labels,
            counted(scores.count(), "row")
        )
    })
}

fn regression_doubt(scores: &RegressionScores) -> Option<String> {
    let mut columns = scores.columns();
    columns.retain(|column| column.count() > 0);
    if columns.is_empty() {
        return Some(NOTHING_SCORED.into());
    }

    columns.retain(|column| !column.mse().is_finite());
    let names = list_first(SHOWN_NAMES, columns.iter().map(|column| column.name()));
    (!columns.is_empty())
        .then(|| format!("a label or a prediction is NaN or infinite in the column {names}"))
}
