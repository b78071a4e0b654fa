//! A column of classes, and its one-hot encoding.

use std::cmp::Ordering;
use std::collections::{BTreeSet, HashMap};

use nd_core::internal::{Buffer, Layout, Slice, cast_slice};
use nd_core::{Array, Code, DType, Error, Hint, Order, Place, Result, Scalar, Setting, Warning};
use nd_io::Findings;
use unicode_normalization::UnicodeNormalization;

use super::cell;
use super::columns::abridged;
use super::decimal::DecimalMark;
use super::outline::Outline;

/// A class that is a number is the same however it is spelt: `1`, `1.0` or `1,0`.
pub(super) struct Class {
    pub name: String,
    pub value: Option<Scalar>,
}

impl Class {
    pub fn new(text: &str) -> Self {
        let with_point = cell::parse(text, DecimalMark::Point).filter(|_| !text.contains(','));
        let value = with_point.or_else(|| cell::parse(text, DecimalMark::Comma));
        let name = match value {
            Some(Scalar::Bool(truth)) => truth.to_string(),
            Some(Scalar::Float(float)) => float.to_string(),
            Some(integer) => integer.to_string(),
            None => text.trim().to_owned(),
        };
        Self { name, value }
    }

    /// What the spellings of one class are likely to share.
    pub fn likeness(&self) -> String {
        self.name.trim_end_matches(['.', '\0']).nfkc().flat_map(char::to_lowercase).collect()
    }

    /// Adds this class to those that are known, and warns if one of them is spelt much like it.
    fn warn_of_twin(
        &self,
        names_by_likeness: &mut HashMap<String, String>,
        place: &Place,
        findings: &Findings,
    ) {
        if let Some(twin) = names_by_likeness.insert(self.likeness(), self.name.clone()) {
            let message = format!("{:?} and {twin:?} count as two classes", self.name);
            findings.warn(Warning::new(Code::Ambiguous, place.clone(), message));
        }
    }

    /// By value if all the classes `are_numbers`, and otherwise by name.
    pub fn compare(&self, other: &Self, are_numbers: bool) -> Ordering {
        match (self.value, other.value) {
            (Some(left), Some(right)) if are_numbers => left.to_f64().total_cmp(&right.to_f64()),
            _ => self.name.cmp(&other.name),
        }
    }

    /// Words such as `none` may well be classes, so only the caller's markers count.
    pub fn check_present(&self, text: &str, outline: &Outline<'_>) -> Result<()> {
        if text.is_empty() || cell::is_marked(text, self.value, &outline.options.missing_markers) {
            return Err(Error::new(Code::Value, "the class is missing"));
        }
        Ok(())
    }
}

/// The classes in their order, and each record's.
pub(super) struct Classes {
    classes: Vec<Class>,
    /// For each record, the position of its class.
    labels: Vec<usize>,
}

impl Classes {
    /// Reads a column of the `given` classes. With none given, they are collected as they come.
    pub fn read(outline: &Outline<'_>, column: usize, given: &[String]) -> Result<Self> {
        let mut classes: Vec<_> = given.iter().map(|text| Class::new(text)).collect();
        let mut positions: HashMap<_, _> =
            classes.iter().map(|class| class.name.clone()).zip(0..).collect();
        let mut names_by_likeness = HashMap::new();
        let mut labels = Vec::new();

        let mut records = outline.records()?;
        while records.advance()? {
            let text = outline.cell(records.row(), column);
            let class = Class::new(text);
            if let Some(&position) = positions.get(&class.name) {
                labels.push(position);
                continue;
            }

            let place = outline.place(records.row().line, column);
            class.check_present(text, outline).map_err(|error| error.at(&place))?;
            if !given.is_empty() {
                let message =
                    format!("{:?} is not one of the classes {}", class.name, abridged(given));
                return Err(Error::new(Code::Value, message).at(&place));
            }
            class.warn_of_twin(&mut names_by_likeness, &place, outline.blob.cx().findings());

            labels.push(classes.len());
            positions.insert(class.name.clone(), classes.len());
            classes.push(class);
        }

        Ok(Self { classes, labels })
    }

    /// The classes of several tables together, and no record.
    pub fn of_names(names: &BTreeSet<String>, place: &Place, findings: &Findings) -> Self {
        let classes: Vec<_> = names.iter().map(|name| Class::new(name)).collect();
        let mut names_by_likeness = HashMap::new();
        for class in &classes {
            class.warn_of_twin(&mut names_by_likeness, place, findings);
        }
        Self { classes, labels: Vec::new() }
    }

    /// Sorts classes that were collected.
    pub fn sort(&mut self) {
        let are_numbers = self.classes.iter().all(|class| class.value.is_some());
        let mut sorted: Vec<_> = self.classes.drain(..).enumerate().collect();
        sorted.sort_by(|(_, left), (_, right)| left.compare(right, are_numbers));

        let mut new_positions = vec![0; sorted.len()];
        for (old_position, class) in sorted {
            new_positions[old_position] = self.classes.len();
            self.classes.push(class);
        }
        for label in &mut self.labels {
            *label = new_positions[*label];
        }
    }

    /// With the classes 0, 1 and 3, a table that also has a 2 would be encoded otherwise.
    pub fn warn_of_gap(&self, place: &Place, findings: &Findings) {
        // A negative class is no index: -1 and 1 lack nothing.
        let indices = self.classes.iter().map(|class| class.name.parse::<u64>().ok());
        let Some(indices) = indices.collect::<Option<Vec<_>>>() else { return };
        let Some(before_gap) = indices.windows(2).position(|pair| pair[0].abs_diff(pair[1]) > 1)
        else {
            return;
        };

        let message = format!(
            "the classes have a gap: no row has {}, so {} gets position {} among {}",
            indices[before_gap].saturating_add(1),
            indices[before_gap + 1],
            before_gap + 1,
            indices.len()
        );
        let hint = Hint::new(Setting::Classes, "gives each class its position");
        findings.warn(Warning::new(Code::Ambiguous, place.clone(), message).with_hint(hint));
    }

    /// A row for each record, with a 1 in the column of its class.
    pub fn one_hot(&self, dtype: DType) -> Result<Array> {
        let width = self.classes.len();
        let layout = Layout::packed(&[self.labels.len(), width], Order::C)?;
        let mut values = Buffer::zeros(dtype, layout.len())?;
        for (row, label) in self.labels.iter().enumerate() {
            let hot = row * width + label;
            cast_slice(Slice::new(&[true]), values.as_slice_mut().range(hot..hot + 1));
        }
        layout.array(values)
    }

    pub fn into_names(self) -> Vec<String> {
        self.classes.into_iter().map(|class| class.name).collect()
    }
}
