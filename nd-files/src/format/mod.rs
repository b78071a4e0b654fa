//! The names of formats and of kinds.

mod table;

use std::fmt;
use std::str::FromStr;

use nd_core::internal::parse_name;
use nd_core::{Error, Result};

pub(crate) use self::table::with_formats;

macro_rules! named_enum {
    ($(#[$meta:meta])* $enum:ident { $($(#[doc = $doc:literal])+ $variant:ident = $name:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum $enum {
            $(#[doc = concat!("`", $name, "`:")] $(#[doc = $doc])+ $variant,)*
        }

        impl $enum {
            /// Every value.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name that the command takes and prints.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }

        impl fmt::Display for $enum {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }
    };
}

macro_rules! declare_formats {
    ($($(#[doc = $doc:literal])+ $variant:ident = $name:literal, $extensions:expr, $sign:expr, $opener:expr, $encoder:expr;)*) => {
        named_enum! {
            /// How a file's bytes are laid out.
            Format { $($(#[doc = $doc])+ $variant = $name,)* }
        }

        impl Format {
            /// The extensions that can stand for it in the name of an output.
            pub(crate) fn extensions(self) -> &'static [&'static str] {
                match self {
                    $(Self::$variant => &$extensions,)*
                }
            }
        }
    };
}

with_formats!(declare_formats);

named_enum! {
    /// What a file holds, which decides the names of its tensors.
    Kind {
        /// one tensor, named `array`.
        Array = "array",
        /// tensors with names of their own.
        Arrays = "arrays",
        /// `features`, `labels`, `features_mask` and `labels_mask`.
        DataSet = "dataset",
        /// `features_0`, `labels_0`, `features_mask_0` and so on.
        MultiDataSet = "multi-dataset",
        /// batches, joined along axis 0.
        DataSetFolder = "dataset-folder",
        /// `features_mean`, `labels_max`, `features_0_std` and the like.
        Normalizer = "normalizer",
        /// the keys of DL4J's `paramTable()`.
        Model = "model",
        /// the names of the trainable variables and the constants.
        SameDiff = "samediff",
        /// `vectors`, and `is_label` where there are labels.
        WordVectors = "word-vectors",
        /// the names of the initializers.
        Onnx = "onnx",
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        parse_name("format", name, Self::ALL)
    }
}

impl Format {
    /// The format of the same name in `nd_word2vec`, if this is one of word vectors.
    pub(crate) fn of_vectors(self) -> Option<nd_word2vec::Format> {
        nd_word2vec::internal::format_named(self.name())
    }
}
