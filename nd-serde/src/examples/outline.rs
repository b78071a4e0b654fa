//! The headers of data sets: a flag byte, four counts, or in the oldest files nothing.

use nd_core::{Code, Error, Release, ReleaseRange, Result};
use nd_io::{Reader, Writer};

use super::part::{Arity, Counts};
use crate::nd4j::buffer::{Mode, Word};
use crate::nd4j::header::has_magic;

/// Stands before the metadata of a multi-data set, whose header has no flag for it.
pub(super) const METADATA_MARKER: [u8; 4] = 1_i32.to_be_bytes();

/// The flag of each of the four lists of parts.
const PART_FLAGS: [u8; 4] = [0x01, 0x02, 0x08, 0x10];
const LABELS_ARE_FEATURES: u8 = 0x04;
const METADATA: u8 = 0x20;
const LABEL_NAMES: u8 = 0x40;

const COUNTS_LEN: usize = 16;
/// The four counts and the longest name of a mode.
const MULTI_MAGIC_LEN: usize = COUNTS_LEN + 18;
/// What a file without a header holds.
const FEATURES_AND_LABELS: Counts = [1, 1, 0, 0];

/// What a file starts with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Opening {
    /// Nothing stands before the two arrays of a `DataSet`, up to 0.4-rc3.10.
    Bare,
    /// The flag byte of a `DataSet`.
    Flags,
    /// The four counts of a `MultiDataSet`.
    Counts,
}

/// What a header announces.
#[derive(Clone, Copy, Debug)]
pub(super) struct Outline {
    pub opening: Opening,
    pub counts: Counts,
    pub labels_are_features: bool,
    pub has_metadata: bool,
    pub has_label_names: bool,
    pub idle_flags: u8,
}

/// The kind of data set that a file of `len` bytes starts like. Bare arrays are not considered.
pub fn recognize(head: &[u8], len: u64) -> Option<Arity> {
    match head {
        [0] if len == 1 => Some(Arity::Single),
        [0x01..=0x7F, rest @ ..] if has_magic(rest) => Some(Arity::Single),
        _ if len == COUNTS_LEN as u64 && head == [0; COUNTS_LEN] => Some(Arity::Multi),
        _ if starts_with_counts(head) => Some(Arity::Multi),
        _ => None,
    }
}

/// Whether four small numbers stand before a record.
fn starts_with_counts(head: &[u8]) -> bool {
    let Some((counts, rest)) = head.split_at_checked(COUNTS_LEN) else { return false };
    counts.chunks(4).all(|count| count.starts_with(&[0, 0])) && Mode::starts(rest)
}

impl Outline {
    fn new(opening: Opening, counts: Counts) -> Self {
        Self {
            opening,
            counts,
            labels_are_features: false,
            has_metadata: false,
            has_label_names: false,
            idle_flags: 0,
        }
    }

    pub fn read(reader: &mut Reader<'_>, arity: Arity) -> Result<Self> {
        match arity {
            Arity::Single => Self::read_single(reader),
            Arity::Multi => Self::read_multi(reader),
        }
    }

    fn read_single(reader: &mut Reader<'_>) -> Result<Self> {
        // DL4J takes any leading 0 for an empty data set, and so loses what the oldest files hold.
        if reader.peek(1)? == [0] && reader.peek(2)?.len() > 1 {
            if starts_with_counts(reader.peek(MULTI_MAGIC_LEN)?) {
                let message = "expected a DataSet, but this is a MultiDataSet";
                return Err(Error::new(Code::UnknownFormat, message));
            }
            return Ok(Self::new(Opening::Bare, FEATURES_AND_LABELS));
        }

        let flags = reader.u8("the data set's flags")?;
        let is_set = |flag: u8| flags & flag != 0;
        let counts = PART_FLAGS.map(|flag| usize::from(is_set(flag)));
        let has_only_features = matches!(counts, [1, 0, _, _]);
        let outline = Self {
            labels_are_features: is_set(LABELS_ARE_FEATURES) && has_only_features,
            has_metadata: is_set(METADATA),
            has_label_names: is_set(LABEL_NAMES),
            ..Self::new(Opening::Flags, counts)
        };
        Ok(Self { idle_flags: flags & !outline.flags(), ..outline })
    }

    fn read_multi(reader: &mut Reader<'_>) -> Result<Self> {
        let mut counts = Counts::default();
        for count in &mut counts {
            *count = Word::Int.read_count(reader, "the number of arrays")?;
        }
        Ok(Self::new(Opening::Counts, counts))
    }

    pub fn write(self, out: &mut Writer<'_>) -> Result<()> {
        match self.opening {
            Opening::Flags => out.put([self.flags()]),
            Opening::Counts => Word::Int.write_all(out, &self.counts.map(|count| count as i64)),
            Opening::Bare if self.counts == FEATURES_AND_LABELS => Ok(()),
            Opening::Bare => {
                let message = "before DL4J 0.4.0 a data set has features, labels and no masks";
                Err(Error::new(Code::Unsupported, message))
            }
        }
    }

    pub fn arity(self) -> Arity {
        match self.opening {
            Opening::Bare | Opening::Flags => Arity::Single,
            Opening::Counts => Arity::Multi,
        }
    }

    /// The releases that write such a header.
    pub fn written_by(self) -> ReleaseRange {
        if self.has_label_names {
            ReleaseRange::since(Release::M2)
        } else if self.opening == Opening::Bare {
            ReleaseRange::until(Release::Rc3_10)
        } else {
            ReleaseRange::since(Release::V0_4_0)
        }
    }

    fn flags(self) -> u8 {
        let mut flags = self.idle_flags;
        for (flag, count) in PART_FLAGS.into_iter().zip(self.counts) {
            if count > 0 {
                flags |= flag;
            }
        }
        if self.labels_are_features {
            flags |= LABELS_ARE_FEATURES;
        }
        if self.has_metadata {
            flags |= METADATA;
        }
        if self.has_label_names {
            flags |= LABEL_NAMES;
        }
        flags
    }
}
