//! The arrays of a data set, and their names.

/// How many arrays of features and of labels a data set may have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Arity {
    /// One of each, as in a `DataSet`. They are named `features` and `labels`.
    #[default]
    Single,
    /// Any number, as in a `MultiDataSet`. They are named `features_0`, `features_1` and so on.
    Multi,
}

impl Arity {
    /// The name of DL4J's class.
    pub(crate) fn class_name(self) -> &'static str {
        match self {
            Self::Single => "DataSet",
            Self::Multi => "MultiDataSet",
        }
    }

    /// Whether a data set can have this part at all.
    pub(crate) fn allows(self, part: Part) -> bool {
        self == Self::Multi || part.index == 0
    }
}

/// What an array is to a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// An input.
    Features,
    /// An output.
    Labels,
}

impl Role {
    /// Both roles, in the order of a file.
    pub const BOTH: [Self; 2] = [Self::Features, Self::Labels];

    /// `features` or `labels`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Features => "features",
            Self::Labels => "labels",
        }
    }
}

/// The lengths of a file's four lists: features, labels, masks of features and masks of labels.
pub(crate) type Counts = [usize; 4];

/// One array of a data set. Parts sort as a file stores them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Part {
    /// Whether this is the mask of the input or output, and not its values.
    pub is_mask: bool,
    /// Whether it belongs to an input or to an output.
    pub role: Role,
    /// Which input or output that is.
    pub index: usize,
}

impl Part {
    /// The first part of each of a file's four lists.
    pub(crate) const LISTS: [Self; 4] = [
        Self::array(Role::Features, 0),
        Self::array(Role::Labels, 0),
        Self::mask(Role::Features, 0),
        Self::mask(Role::Labels, 0),
    ];

    /// The values of an input or output.
    pub const fn array(role: Role, index: usize) -> Self {
        Self { is_mask: false, role, index }
    }

    /// The mask of an input or output.
    pub const fn mask(role: Role, index: usize) -> Self {
        Self { is_mask: true, role, index }
    }

    /// The mask of the same input or output.
    #[must_use]
    pub const fn to_mask(self) -> Self {
        Self::mask(self.role, self.index)
    }

    /// The values of the same input or output.
    pub(crate) const fn to_array(self) -> Self {
        Self::array(self.role, self.index)
    }

    /// Every part of four lists of these lengths.
    pub(crate) fn all(counts: Counts) -> impl Iterator<Item = Self> {
        Self::LISTS
            .into_iter()
            .zip(counts)
            .flat_map(|(first, count)| (0..count).map(move |index| Self { index, ..first }))
    }

    /// Which of the four lists the part is in.
    pub(crate) fn list(self) -> usize {
        2 * usize::from(self.is_mask) + self.role as usize
    }

    /// The name of the part's tensor.
    pub fn name(self, arity: Arity) -> String {
        let role = self.role.name();
        let suffix = if self.is_mask { "_mask" } else { "" };
        match arity {
            Arity::Single => format!("{role}{suffix}"),
            Arity::Multi => format!("{role}{suffix}_{}", self.index),
        }
    }

    /// The part of this name, and the kind of data set in which it has that name.
    pub fn parse(name: &str) -> Option<(Self, Arity)> {
        let number = name.rsplit_once('_').and_then(|(_, digits)| digits.parse::<u32>().ok());
        let arity = if number.is_some() { Arity::Multi } else { Arity::Single };
        let index = number.unwrap_or(0) as usize;

        let candidates = Self::LISTS.map(|first| Self { index, ..first });
        let part = candidates.into_iter().find(|part| part.name(arity) == name)?;
        Some((part, arity))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_names_that_are_written_are_parsed() {
        assert_eq!(Part::parse("labels_mask"), Some((Part::mask(Role::Labels, 0), Arity::Single)));
        assert_eq!(
            Part::parse("features_12"),
            Some((Part::array(Role::Features, 12), Arity::Multi))
        );
        for name in ["features_01", "features_+1", "features_0_mask", "labels_", "mask_0"] {
            assert_eq!(Part::parse(name), None, "{name}");
        }
    }
}
