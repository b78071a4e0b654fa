//! The scores of a model, for people.

use std::cmp::Reverse;

use nd_files::{ClassScores, ClassifierScores, Evaluation, RegressionScores, Scores};

use super::{brief, grouped, printable, table};

/// Of more classes than this, only the weakest and the commonest mistakes are shown.
const MOST_CLASSES_SHOWN: usize = 20;
/// How many of those are shown.
const WORST_SHOWN: usize = 10;
/// If the names take more characters than this, numbers head the columns of the matrix.
const WIDEST_HEADER: usize = 80;

pub fn scores_text(evaluation: &Evaluation) -> String {
    let mut sections = Vec::new();
    for (layer, scores) in evaluation.outputs() {
        let mut title =
            format!("{} on {}", scores.task(), count_of(evaluation.examples(), "example"));
        if evaluation.outputs().len() > 1 {
            title = format!("{}: {title}", printable(layer));
        }
        sections.push(match scores {
            Scores::Classifier(scores) => classifier_text(&title, scores),
            Scores::Regression(scores) => format!("{title}\n{}", regression_table(scores)),
            _ => title,
        });
    }
    sections.join("\n\n")
}

fn classifier_text(title: &str, scores: &ClassifierScores) -> String {
    let classes = scores.classes();
    let mut sections = vec![format!("{title}\n{}", summary_table(scores, &classes))];
    if classes.len() <= MOST_CLASSES_SHOWN {
        sections.push(format!("classes\n{}", class_table(&classes)));
        let matrix = matrix_table(scores, &classes);
        sections
            .push(format!("confusion: rows are the true classes, columns the predicted\n{matrix}"));
        return sections.join("\n\n");
    }

    let weakest = weakest(&classes);
    let title =
        format!("the {} of {} classes with the lowest recall", weakest.len(), classes.len());
    sections.push(format!("{title}\n{}", class_table(&weakest)));
    sections.extend(
        mistakes_table(scores, &classes).map(|table| format!("commonest mistakes\n{table}")),
    );
    sections.join("\n\n")
}

fn summary_table(scores: &ClassifierScores, classes: &[ClassScores<'_>]) -> String {
    let averaged = |score: fn(&ClassScores<'_>) -> Option<f64>| {
        if let [_, positive] = classes {
            return format!("of the class {}", positive.name());
        }
        match classes.iter().filter_map(score).count() {
            counted if counted == classes.len() => format!("mean of the {counted} classes"),
            counted => format!("mean of {counted} of the {} classes", classes.len()),
        }
    };
    let row = |name: &str, score: f64, remark: String| vec![name.to_owned(), share(score), remark];

    let correct = (scores.accuracy() * scores.count() as f64).round() as usize;
    let right = format!("{} of {} right", grouped(correct), grouped(scores.count() as usize));
    let mut rows = vec![
        row("accuracy", scores.accuracy(), right),
        row("precision", scores.precision(), averaged(|class| class.precision())),
        row("recall", scores.recall(), averaged(|class| class.recall())),
        row("F1", scores.f1(), averaged(|class| class.f1())),
    ];
    if let Some(auc) = scores.auc() {
        let remark = if auc.is_nan() { "needs examples of both classes" } else { "" };
        rows.push(row("AUC", auc, remark.to_owned()));
    }
    table(&[], rows)
}

fn class_table(classes: &[ClassScores<'_>]) -> String {
    let rows = classes.iter().map(|class| {
        let mut row = vec![class.name().to_owned(), grouped(class.count() as usize)];
        let scores = [class.precision(), class.recall(), class.f1()];
        row.extend(scores.map(|score| share(score.unwrap_or(f64::NAN))));
        row
    });
    table(&["class", ">count", ">precision", ">recall", ">F1"], rows)
}

fn matrix_table(scores: &ClassifierScores, classes: &[ClassScores<'_>]) -> String {
    let header_width: usize = classes.iter().map(|class| class.name().chars().count() + 2).sum();
    let has_room = header_width <= WIDEST_HEADER;

    let mut titles = vec![String::new()];
    let mut rows = Vec::new();
    for (index, (class, counts)) in classes.iter().zip(scores.confusion()).enumerate() {
        let name = printable(class.name());
        titles.push(if has_room { format!(">{name}") } else { format!(">{index}") });
        let mut row = vec![if has_room { name } else { format!("{index:>2} {name}") }];
        row.extend(counts.into_iter().map(|count| grouped(count as usize)));
        rows.push(row);
    }
    table(&titles.iter().map(String::as_str).collect::<Vec<_>>(), rows)
}

fn weakest<'a>(classes: &[ClassScores<'a>]) -> Vec<ClassScores<'a>> {
    let mut by_recall: Vec<_> =
        classes.iter().filter_map(|&class| Some((class.recall()?, class))).collect();
    by_recall.sort_by(|left, right| left.0.total_cmp(&right.0));
    by_recall.into_iter().take(WORST_SHOWN).map(|(_, class)| class).collect()
}

/// `None` if there are no mistakes.
fn mistakes_table(scores: &ClassifierScores, classes: &[ClassScores<'_>]) -> Option<String> {
    let mut mistakes = Vec::new();
    for (actual, counts) in scores.confusion().enumerate() {
        for (predicted, count) in counts.into_iter().enumerate() {
            if count > 0 && predicted != actual {
                mistakes.push((Reverse(count), actual, predicted));
            }
        }
    }
    mistakes.sort_unstable();

    let rows = mistakes.iter().take(WORST_SHOWN).map(|&(Reverse(count), actual, predicted)| {
        let [actual, predicted] = [actual, predicted].map(|class| classes[class].name().to_owned());
        vec![actual, predicted, grouped(count as usize)]
    });
    (!mistakes.is_empty()).then(|| table(&["true class", "predicted", ">count"], rows))
}

fn regression_table(scores: &RegressionScores) -> String {
    let rows = scores.columns().into_iter().map(|column| {
        let mut row = vec![column.name().to_owned(), grouped(column.count() as usize)];
        row.extend([column.mse(), column.mae(), column.rmse()].map(brief));
        row.push(if column.r2().is_finite() { share(column.r2()) } else { brief(column.r2()) });
        row
    });
    table(&["column", ">count", ">MSE", ">MAE", ">RMSE", ">R²"], rows)
}

/// Four decimals, or a dash for a score that has no example to go by.
fn share(score: f64) -> String {
    if score.is_nan() { "-".to_owned() } else { format!("{score:.4}") }
}

fn count_of(count: u64, noun: &str) -> String {
    nd_files::nd_core::internal::counted(grouped(count as usize), noun)
}
