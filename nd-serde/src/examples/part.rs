//! The names of a data set's arrays.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Features,
    Labels,
}

impl Role {
    pub const BOTH: [Self; 2] = [Self::Features, Self::Labels];

    pub fn name(self) -> &'static str {
        match self {
            Self::Features => "features",
            Self::Labels => "labels",
        }
    }
}

/// One array of a data set. Parts sort as a file stores them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Part {
    pub is_mask: bool,
    pub role: Role,
    pub index: usize,
}

impl Part {
    /// The first part of each of a file's four lists.
    pub const LISTS: [Self; 4] = [
        Self::array(Role::Features, 0),
        Self::array(Role::Labels, 0),
        Self::mask(Role::Features, 0),
        Self::mask(Role::Labels, 0),
    ];

    pub const fn array(role: Role, index: usize) -> Self {
        Self { is_mask: false, role, index }
    }

    pub const fn mask(role: Role, index: usize) -> Self {
        Self { is_mask: true, role, index }
    }

    /// Every part of four lists of these lengths.
    pub fn all(counts: [usize; 4]) -> impl Iterator<Item = Self> {
        Self::LISTS
            .into_iter()
            .zip(counts)
            .flat_map(|(first, count)| (0..count).map(move |index| Self { index, ..first }))
    }

    /// Which of the four lists the part is in.
    pub fn list(self) -> usize {
        2 * usize::from(self.is_mask) + self.role as usize
    }

    pub fn name(self, is_multi: bool) -> String {
        let name = format!("{}{}", self.role.name(), if self.is_mask { "_mask" } else { "" });
        if is_multi { format!("{name}_{}", self.index) } else { name }
    }

    /// The part of this name, and whether the name is a multi-data set's.
    pub fn parse(name: &str) -> Option<(Self, bool)> {
        let index = name.rsplit_once('_').and_then(|(_, index)| index.parse::<u32>().ok());
        let candidates =
            Self::LISTS.map(|first| Self { index: index.unwrap_or(0) as usize, ..first });
        candidates
            .into_iter()
            .find(|part| part.name(index.is_some()) == name)
            .map(|part| (part, index.is_some()))
    }
}
