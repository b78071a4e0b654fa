//! The header that names a normalizer's kind, and telling the kind where there is none.

use byteorder::BE;
use nd_core::{Code, Error, Release, Result};
use nd_io::java::{encode_utf, read_utf};
use nd_io::{Reader, Writer};
use nd_serde::internal::has_nd4j_magic;

use crate::Kind;

pub(super) const MAGIC: &[u8] = b"\0\x0ANORMALIZER";
/// The first release that writes a header.
pub(super) const HEADER_SINCE: Release = Release::V0_8_0;
const VERSION: i32 = 1;

/// A kind of normalizer as a file names it.
#[derive(Clone, Copy)]
pub(super) struct Header {
    pub kind: Kind,
    name: &'static str,
    /// The first release that can save the kind.
    pub since: Release,
}

const HEADERS: [Header; 8] = [
    Header { kind: Kind::Standardize, name: "STANDARDIZE", since: Release::V0_7_2 },
    Header { kind: Kind::MinMax, name: "MIN_MAX", since: Release::V0_7_2 },
    Header { kind: Kind::MultiStandardize, name: "MULTI_STANDARDIZE", since: Release::V0_7_2 },
    Header { kind: Kind::MultiMinMax, name: "MULTI_MIN_MAX", since: Release::V0_7_2 },
    Header { kind: Kind::Hybrid, name: "MULTI_HYBRID", since: Release::V0_8_0 },
    Header { kind: Kind::Image, name: "IMAGE_MIN_MAX", since: Release::Beta2 },
    Header { kind: Kind::Vgg16, name: "IMAGE_VGG16", since: Release::V0_8_0 },
    Header { kind: Kind::Custom, name: "CUSTOM", since: Release::V0_8_0 },
];

impl Header {
    /// The header of a kind that `release` can load.
    pub fn of(kind: Kind, release: Release) -> Result<Self> {
        match HEADERS.into_iter().find(|header| header.kind == kind) {
            // VGG16 has a name, but no release has a serializer for it.
            Some(header) if header.since <= release && kind != Kind::Vgg16 => Ok(header),
            _ => {
                let message =
                    format!("DL4J {release} has no file for a normalizer of the kind {kind}");
                Err(Error::new(Code::Unsupported, message))
            }
        }
    }

    pub fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let start = reader.up_to(MAGIC.len() as u64)?;
        if !MAGIC.starts_with(&start) {
            let message = "expected a normalizer, which starts with the word NORMALIZER";
            return Err(Error::new(Code::UnknownFormat, message));
        }

        let version = reader.i32::<BE>("the normalizer's header")?;
        if version != VERSION {
            let message =
                format!("the normalizer has version {version}, and only {VERSION} is known");
            return Err(Error::new(Code::Unsupported, message));
        }

        let name = read_utf(reader, "the normalizer's type")?;
        HEADERS.into_iter().find(|header| header.name == name).ok_or_else(|| {
            Error::new(Code::Structure, format!("{name:?} is no type of normalizer"))
        })
    }

    pub fn write(self, out: &mut Writer<'_>) -> Result<()> {
        out.put(MAGIC)?;
        out.put(VERSION.to_be_bytes())?;
        out.put(encode_utf(self.name)?)
    }
}

/// A payload of 0.7.2 shows its kind by how much comes between its flag and its first array.
pub(super) fn headless_kind(head: &[u8]) -> Option<Kind> {
    const ARRAY_STARTS: [(Kind, usize); 4] = [
        (Kind::Standardize, 0),
        (Kind::MultiStandardize, 8),
        (Kind::MinMax, 16),
        (Kind::MultiMinMax, 24),
    ];

    let [0 | 1, after_flag @ ..] = head else { return None };
    for (kind, start) in ARRAY_STARTS {
        let array = after_flag.get(start..)?;
        // Only records from before 0.4-rc3.9 start with two zeros.
        if array.get(1) != Some(&0) && has_nd4j_magic(array) {
            return Some(kind);
        }
    }
    None
}
