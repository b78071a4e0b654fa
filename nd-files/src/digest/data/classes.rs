//! Counting the classes in labels, for as long as they look like classes.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use nd_core::internal::list_first;
use serde::Serialize;

/// A single column holds classes if it has only whole numbers below this.
const MOST_NUMBERED: f64 = 100.0;
/// Of more classes, the commonest are listed.
const LISTED: usize = 200;

#[derive(Debug, Serialize)]
pub struct Balance {
    pub classes: Vec<Class>,
    /// How many there are in all.
    pub class_count: usize,
    /// How many of them never occur.
    pub absent: usize,
    /// How many examples or steps have labels.
    pub total: u64,
    /// Whether those are steps or pixels, and not examples.
    pub is_by_position: bool,
    #[serde(skip)]
    pub(super) of_first_examples: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Class {
    pub name: String,
    pub count: u64,
}

/// Labels are classes if they are all 0 or 1, or one column of small whole numbers.
#[derive(Debug)]
pub(super) struct Counter<'d> {
    names: &'d [String],
    width: usize,
    counts: BTreeMap<usize, u64>,
    total: u64,
    is_by_position: bool,
    of_first_examples: Vec<String>,
}

impl<'d> Counter<'d> {
    pub fn new(width: usize, names: &'d [String]) -> Self {
        Self {
            names,
            width,
            counts: BTreeMap::new(),
            total: 0,
            is_by_position: false,
            of_first_examples: Vec::new(),
        }
    }

    /// Takes the labels of each position of one example. `None` if they are no classes.
    pub fn add(
        &mut self,
        positions: impl ExactSizeIterator<Item: Iterator<Item = f64>>,
        is_sampled: bool,
    ) -> Option<()> {
        let has_one_position = positions.len() == 1;
        self.is_by_position |= positions.len() > 1;

        let mut caption = Vec::new();
        for labels in positions {
            self.total += 1;
            for (column, label) in labels.enumerate() {
                let class = match label {
                    0.0..MOST_NUMBERED if self.width == 1 && label.fract() == 0.0 => label as usize,
                    0.0 => continue,
                    1.0 => column,
                    _ => return None,
                };
                *self.counts.entry(class).or_default() += 1;
                if is_sampled && has_one_position {
                    caption.push(self.name_of(class));
                }
            }
        }
        if is_sampled {
            self.of_first_examples.push(list_first(3, caption));
        }
        Some(())
    }

    pub fn finish(self) -> Balance {
        let class_of = |class: usize| Class {
            name: self.name_of(class),
            count: self.counts.get(&class).copied().unwrap_or(0),
        };
        let class_count = if self.width == 1 { self.counts.len() } else { self.width };
        let mut classes: Vec<_> = if self.width > 1 && class_count <= LISTED {
            (0..class_count).map(class_of).collect()
        } else {
            self.counts.keys().copied().map(class_of).collect()
        };
        if classes.len() > LISTED {
            classes.sort_by_key(|class| Reverse(class.count));
            classes.truncate(LISTED);
        }

        Balance {
            classes,
            class_count,
            absent: class_count - self.counts.len(),
            total: self.total,
            is_by_position: self.is_by_position,
            of_first_examples: self.of_first_examples,
        }
    }

    fn name_of(&self, class: usize) -> String {
        // The one name of a single column is no class's.
        let name = self.names.get(class).filter(|_| self.names.len() > 1);
        name.cloned().unwrap_or_else(|| class.to_string())
    }
}
