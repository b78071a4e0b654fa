//! Which of a model's classes each class of the data is.

use std::collections::HashMap;

use nd_core::internal::list_first;
use nd_core::{Code, Error, Hint, Place, Result, Setting, Warning};
use nd_io::Findings;
use nd_serde::internal::class_keys;

use crate::Document;
use crate::scores::{Output, SHOWN_NAMES};

/// Up to this many, numbers sort the same as names and as values.
const ONE_DIGIT_CLASSES: usize = 10;

/// The names that a document has for the labels of one output.
pub(super) struct DataClasses<'d> {
    pub names: Vec<String>,
    pub origin: Origin,
    pub place: &'d Place,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// A data set lists them in the order in which models are trained on it.
    DataSet,
    /// They are those of subfolders, sorted as DataVec sorts them.
    Folders,
    /// They occur in a table's column, and have been sorted.
    Cells,
    /// They are those of a table's columns.
    Header,
}

impl<'d> DataClasses<'d> {
    pub fn of_data_set(document: &'d Document) -> Self {
        let names = document.label_names().to_vec();
        let origin = match document.file_examples() {
            Some(examples) if examples.has_label_columns() => Origin::Cells,
            Some(_) => Origin::Folders,
            None => Origin::DataSet,
        };
        Self { names, origin, place: &document.place }
    }

    /// The model's class for each of these: by name, else by number, else in order.
    /// In that last case, an output without names takes these.
    pub fn pair_with(
        &self,
        output: &mut Output,
        classes: usize,
        findings: &Findings,
    ) -> Result<Vec<usize>> {
        let model_names = output.given_names();
        if self.names == model_names {
            return Ok((0..classes).collect());
        }
        let by_name = positions_by_name(&self.names, model_names);
        if let Some(order) = by_name.iter().copied().collect() {
            return Ok(order);
        }

        // A model that was trained on folders named 0 to 10 has 10 before 2.
        let is_complete = self.names.len() == classes;
        let numbers = self.numbers_below(classes);
        if let Some(order) = numbers.filter(|order| !is_complete || order.is_sorted()) {
            self.warn_of_doubtful_numbers(&order, classes, findings);
            return Ok(order);
        }

        if !is_complete || by_name.iter().any(Option::is_some) {
            return Err(self.misfit(&by_name, model_names, classes));
        }
        self.warn_of_pairing_in_order(model_names, findings);
        if model_names.is_empty() {
            output.set_names(&self.names);
        }
        Ok((0..classes).collect())
    }

    fn numbers_below(&self, classes: usize) -> Option<Vec<usize>> {
        let number = |name: &String| match name.as_str() {
            "false" => Some(0),
            "true" => Some(1),
            digits => digits.parse().ok().filter(|&number| number < classes),
        };
        self.names.iter().map(number).collect()
    }

    fn warn_of_doubtful_numbers(&self, order: &[usize], classes: usize, findings: &Findings) {
        let may_count_from_one = !order.contains(&0);
        let may_sort_as_names = self.origin != Origin::Cells && classes > ONE_DIGIT_CLASSES;
        if order.len() < classes && (may_count_from_one || may_sort_as_names) {
            let message = format!(
                "the classes {} are taken for positions among the model's {classes}, counted from 0",
                shown(&self.names)
            );
            self.warn(message, findings);
        }
    }

    fn warn_of_pairing_in_order(&self, model_names: &[String], findings: &Findings) {
        if !model_names.is_empty() {
            let pairs = self.names.iter().zip(model_names);
            let pairs = pairs.map(|(name, model_name)| format!("{name:?} is {model_name:?}"));
            let message = format!(
                "the model has other names for the classes, so they are paired in order: {}",
                list_first(SHOWN_NAMES, pairs)
            );
            self.warn(message, findings);
        } else if self.origin == Origin::Cells {
            let message = format!(
                "the model does not name its classes, so they are taken in sorted order: {}",
                shown(&self.names)
            );
            self.warn(message, findings);
        }
    }

    fn warn(&self, message: String, findings: &Findings) {
        let warning = Warning::new(Code::Ambiguous, self.place.clone(), message);
        findings.warn(warning.with_hint(order_hint()));
    }

    fn misfit(&self, by_name: &[Option<usize>], model_names: &[String], classes: usize) -> Error {
        let stranger = self.names.iter().zip(by_name).find(|(_, position)| position.is_none());
        let message = match stranger {
            Some((name, _)) if !model_names.is_empty() => {
                format!("the class {name:?} is not one of the model's: {}", shown(model_names))
            }
            _ => format!(
                "the model has {classes} classes without names, but the data has {}: {}",
                self.names.len(),
                shown(&self.names)
            ),
        };
        Error::new(Code::Mismatch, message).with_hint(order_hint())
    }
}

/// For each name, the position of the model's only class that has it, or else that nearly has it.
fn positions_by_name(names: &[String], model_names: &[String]) -> Vec<Option<usize>> {
    let mut indices = [HashMap::new(), HashMap::new()];
    for (position, name) in model_names.iter().enumerate() {
        for (index, key) in indices.iter_mut().zip(class_keys(name)) {
            index.entry(key).and_modify(|shared| *shared = None).or_insert(Some(position));
        }
    }

    let position_of = |name: &String| {
        indices.iter().zip(class_keys(name)).find_map(|(index, key)| *index.get(&key)?)
    };
    names.iter().map(position_of).collect()
}

fn shown(names: &[String]) -> String {
    list_first(SHOWN_NAMES, names.iter().map(|name| format!("{name:?}")))
}

fn order_hint() -> Hint {
    Hint::new(Setting::Labels, "names the model's classes in their order")
}
