//! What a stream does not say: where a class's `writeObject` put its fields.
//!
//! The specification has such a method write the fields first. Many write something else before
//! them, or leave them out, as DL4J's networks do. Primitive fields have no tag, so where one could
//! be mistaken for a tag, only reading on shows which it was.

use std::collections::HashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Placement {
    First,
    LaterOrAbsent,
}

/// One guess for each class that was in doubt.
#[derive(Debug, Default)]
pub(super) struct Guesses {
    /// In the order in which the classes come up, which is the same for the same guesses.
    placements: Vec<Placement>,
    /// The classes that have come up in this reading, each with the index of its guess.
    classes: HashMap<String, usize>,
}

impl Guesses {
    pub fn placement(&mut self, class: &str) -> Placement {
        let next_index = self.classes.len();
        let index = *self.classes.entry(class.to_owned()).or_insert(next_index);
        if index == self.placements.len() {
            self.placements.push(Placement::First);
        }
        self.placements[index]
    }

    /// Changes the latest guess that has not been changed yet, and says whether there was one.
    pub fn revise(&mut self) -> bool {
        self.classes.clear();
        while let Some(latest) = self.placements.pop() {
            if latest == Placement::First {
                self.placements.push(Placement::LaterOrAbsent);
                return true;
            }
        }
        false
    }
}
