//! The headers of data sets: a flag byte, four counts, or in the oldest files nothing.

use nd_core::{Code, Error, Result};
use nd_io::{Reader, Writer};

use crate::nd4j::buffer::{Mode, put_words, read_count};
use crate::nd4j::header::has_magic;

/// The flag of each of the four lists of parts.
const PART_FLAGS: [u8; 4] = [0x01, 0x02, 0x08, 0x10];
const LABELS_ARE_FEATURES: u8 = 0x04;
const METADATA: u8 = 0x20;
const LABEL_NAMES: u8 = 0x40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavor {
    Single,
    /// Two bare arrays, as up to 0.4-rc3.10.
    Unflagged,
    Multi,
}

/// What a header announces.
#[derive(Clone, Copy, Debug)]
pub(super) struct Outline {
    pub flavor: Flavor,
    /// How many features, labels, feature masks and label masks follow.
    pub counts: [usize; 4],
    pub labels_are_features: bool,
    pub has_metadata: bool,
    pub has_label_names: bool,
    pub idle_flags: u8,
}

/// The flavor of data set that a file of `len` bytes starts like. Bare arrays are not considered.
pub fn recognize(head: &[u8], len: u64) -> Option<Flavor> {
    let (counts, after_counts) = head.split_at_checked(16).unwrap_or_default();
    match head {
        [0] if len == 1 => Some(Flavor::Single),
        [0x01..=0x7F, rest @ ..] if has_magic(rest) => Some(Flavor::Single),
        _ if len == 16 && head == [0; 16] => Some(Flavor::Multi),
        _ if Mode::starts(after_counts) && counts.chunks(4).all(|count| count[..2] == [0, 0]) => {
            Some(Flavor::Multi)
        }
        _ => None,
    }
}

impl Outline {
    pub fn new(flavor: Flavor, counts: [usize; 4]) -> Self {
        Self {
            flavor,
            counts,
            labels_are_features: false,
            has_metadata: false,
            has_label_names: false,
            idle_flags: 0,
        }
    }

    pub fn read(reader: &mut Reader<'_>, is_multi: bool) -> Result<Self> {
        if is_multi {
            let mut counts = [0; 4];
            for count in &mut counts {
                *count = read_count(reader, false, "the number of arrays")?;
            }
            return Ok(Self::new(Flavor::Multi, counts));
        }
        // DL4J takes any leading 0 for an empty data set, and so loses what the oldest files hold.
        if reader.peek(1)? == [0] && reader.peek(2)?.len() > 1 {
            if recognize(reader.peek(34)?, u64::MAX) == Some(Flavor::Multi) {
                return Err(Error::new(
                    Code::UnknownFormat,
                    "expected a DataSet, but this is a MultiDataSet",
                ));
            }
            return Ok(Self::new(Flavor::Unflagged, [1, 1, 0, 0]));
        }
        let flags = reader.u8("the data set's flags")?;
        let counts = PART_FLAGS.map(|flag| usize::from(flags & flag != 0));
        let outline = Self {
            labels_are_features: flags & LABELS_ARE_FEATURES != 0 && counts[..2] == [1, 0],
            has_metadata: flags & METADATA != 0,
            has_label_names: flags & LABEL_NAMES != 0,
            ..Self::new(Flavor::Single, counts)
        };
        Ok(Self { idle_flags: flags & !outline.flags(), ..outline })
    }

    pub fn write(self, out: &mut Writer<'_>) -> Result<()> {
        match self.flavor {
            Flavor::Single => out.put([self.flags()]),
            Flavor::Multi => put_words(out, false, self.counts.map(|count| count as i64)),
            Flavor::Unflagged if self.counts == [1, 1, 0, 0] => Ok(()),
            Flavor::Unflagged => Err(Error::new(
                Code::Unsupported,
                "before DL4J 0.4.0 a data set has features, labels and no masks",
            )),
        }
    }

    fn flags(self) -> u8 {
        let parts = PART_FLAGS.into_iter().zip(self.counts.map(|count| count > 0));
        let others = [
            (LABELS_ARE_FEATURES, self.labels_are_features),
            (METADATA, self.has_metadata),
            (LABEL_NAMES, self.has_label_names),
        ];
        parts
            .chain(others)
            .filter(|(_, is_set)| *is_set)
            .fold(self.idle_flags, |flags, (flag, _)| flags | flag)
    }
}
