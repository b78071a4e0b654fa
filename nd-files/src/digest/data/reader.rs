//! Going through one array of a data set, example by example.

use nd_serde::internal::Role;

use super::classes::Counter;
use super::form::{Form, Look, Mask};
use super::{Column, DataPart, Samples};
use crate::digest::values::Tally;

const MOST_COLUMNS: usize = 200;
/// A column's values are tallied once so many have gathered.
const GATHERED: usize = 4096;
/// No more examples than this are ever shown.
const CAPTIONED: usize = 16;

pub(super) struct Reader<'d> {
    form: Form,
    role: Role,
    mask: Option<&'d Mask>,
    /// Of the columns or the classes.
    names: &'d [String],
    /// The values so far of the current example.
    example: Vec<f64>,
    examples: usize,
    columns: Vec<Gathering>,
    lengths: Gathering,
    /// `None` once the values have proved to be no classes.
    classes: Option<Counter<'d>>,
    samples: Samples,
}

impl<'d> Reader<'d> {
    pub fn new(form: Form, role: Role, mask: Option<&'d Mask>, names: &'d [String]) -> Self {
        Self {
            form,
            role,
            mask,
            names,
            example: Vec::new(),
            examples: 0,
            columns: vec![Gathering::default(); form.channels.min(MOST_COLUMNS)],
            lengths: Gathering::default(),
            classes: (role == Role::Labels).then(|| Counter::new(form.channels, names)),
            samples: Samples::new(form.look),
        }
    }

    /// Takes the next values, in logical order.
    pub fn add(&mut self, mut values: &[f64]) {
        while !values.is_empty() {
            let missing = self.form.len() - self.example.len();
            let (taken, rest) = values.split_at(missing.min(values.len()));
            self.example.extend(taken);
            values = rest;

            if taken.len() == missing {
                self.end_example();
                self.example.clear();
                self.examples += 1;
            }
        }
    }

    fn end_example(&mut self) {
        let (form, example) = (self.form, &self.example);
        let mask = self.mask.and_then(|mask| mask.of_example(self.examples));
        let is_present = |&position: &usize| {
            mask.filter(|mask| mask.len() == form.positions).is_none_or(|mask| mask[position])
        };
        let positions: Vec<_> = (0..form.positions).filter(is_present).collect();

        for (channel, column) in self.columns.iter_mut().enumerate() {
            column.extend(positions.iter().map(|&position| example[form.index(channel, position)]));
        }
        self.samples.add(form, example, &positions);

        let length = match (form.look, mask) {
            _ if self.role == Role::Labels => None,
            (Look::Sequence, _) => Some(positions.len()),
            // A row of indices, for an embedding.
            (Look::Row, Some(mask)) if mask.len() > 1 => {
                Some(mask.iter().filter(|&&is_present| is_present).count())
            }
            _ => None,
        };
        self.lengths.extend(length.map(|length| length as f64));

        if let Some(counter) = &mut self.classes {
            let labels_at = |&position: &usize| {
                (0..form.channels).map(move |channel| example[form.index(channel, position)])
            };
            if counter.add(positions.iter().map(labels_at), self.examples < CAPTIONED).is_none() {
                self.classes = None;
            }
        }
    }

    pub fn finish(self, tensor: usize, name: &str) -> DataPart {
        let noun =
            if matches!(self.form.look, Look::Picture { .. }) { "channel" } else { "column" };
        let column = |(index, column): (usize, Gathering)| Column {
            name: self.names.get(index).cloned().unwrap_or_else(|| format!("{noun} {index}")),
            tally: column.finish(),
        };
        let has_classes = self.classes.is_some();
        let columns = self.columns.into_iter().enumerate().filter(|_| !has_classes);

        DataPart {
            name: name.to_owned(),
            tensor,
            examples: self.examples,
            balance: self.classes.map(Counter::finish),
            columns: columns.map(column).collect(),
            column_count: self.form.channels,
            lengths: Some(self.lengths.finish()).filter(|lengths| lengths.finite > 0),
            samples: (!has_classes).then_some(self.samples),
            captions: Vec::new(),
        }
    }
}

/// A tally that is fed a few values at a time.
#[derive(Clone, Debug, Default)]
struct Gathering {
    tally: Tally,
    pending: Vec<f64>,
}

impl Gathering {
    fn extend(&mut self, values: impl IntoIterator<Item = f64>) {
        self.pending.extend(values);
        if self.pending.len() >= GATHERED {
            self.tally.add(&self.pending);
            self.pending.clear();
        }
    }

    fn finish(mut self) -> Tally {
        self.tally.add(&self.pending);
        self.tally
    }
}
