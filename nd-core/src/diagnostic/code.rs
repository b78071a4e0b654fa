//! The causes of errors and warnings, and their broad kinds.

use std::fmt;

/// Whose fault an [`Error`](crate::Error) is, and so what a caller can do about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The operating system failed to read or write.
    Io,
    /// The input is damaged, or of no known format.
    Malformed,
    /// The input is sound, but what was asked cannot be done with it.
    Unsupported,
    /// A [`Limit`](crate::Limit) was reached, or memory ran out.
    Limit,
    /// The caller passed something that makes no sense.
    Argument,
    /// The progress callback asked to stop.
    Cancelled,
}

macro_rules! codes {
    ($($(#[doc = $doc:literal])+ $variant:ident = $name:literal, $kind:ident;)*) => {
        /// The cause of an error or a warning, as a value that stays the same when its wording changes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $($(#[doc = $doc])+ $variant,)*
        }

        impl Code {
            /// Every code.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The code as the command prints it, such as `missing-entry`.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            pub(crate) const fn kind(self) -> ErrorKind {
                match self {
                    $(Self::$variant => ErrorKind::$kind,)*
                }
            }
        }
    };
}

codes! {
    /// The operating system failed to read or write.
    Io = "io", Io;
    /// The output exists, and replacing it was not asked for.
    Exists = "exists", Io;
    /// The content is of no known format, or not of the expected one.
    UnknownFormat = "unknown-format", Malformed;
    /// The data ends before all that it announces.
    Truncated = "truncated", Malformed;
    /// A checksum does not match the data.
    Checksum = "checksum", Malformed;
    /// A header or other structure breaks the format's rules.
    Structure = "structure", Malformed;
    /// A shape, its strides and the number of values do not agree.
    Shape = "shape", Malformed;
    /// A value cannot be one of its type.
    Value = "value", Malformed;
    /// The bytes of a text do not fit its encoding.
    Encoding = "encoding", Malformed;
    /// A zip lacks an entry that its format needs.
    MissingEntry = "missing-entry", Malformed;
    /// A network's configuration cannot be understood.
    Configuration = "configuration", Malformed;
    /// More bytes follow the end of the data.
    TrailingBytes = "trailing-bytes", Malformed;
    /// A header announces other counts than the data have, and the data are trusted.
    Header = "header", Malformed;
    /// A zip has no entries.
    Empty = "empty", Malformed;
    /// An element type is not among those that the caller allows.
    DType = "dtype", Malformed;
    /// Weights or word vectors hold NaN or infinity.
    NonFinite = "non-finite", Malformed;
    /// There is a Java-serialized object, whose classes DL4J would load and run.
    JavaObject = "java-object", Unsupported;
    /// DL4J needs a class that is not its own in order to load the file.
    UserClass = "user-class", Unsupported;
    /// The input is sound, but this use of it is not supported.
    Unsupported = "unsupported", Unsupported;
    /// Two things that are sound on their own do not fit together, such as data and a normalizer.
    Mismatch = "mismatch", Malformed;
    /// The data can be read in two ways, and an option has to settle which.
    Ambiguous = "ambiguous", Unsupported;
    /// The result does not hold everything that the input did.
    Lossy = "lossy", Unsupported;
    /// The data is sound, but some release of DL4J refuses or misreads it.
    Compatibility = "compatibility", Unsupported;
    /// A limit was reached.
    Limit = "limit", Limit;
    /// Memory could not be had.
    Memory = "memory", Limit;
    /// The caller passed something that makes no sense.
    Argument = "argument", Argument;
    /// The progress callback asked to stop.
    Cancelled = "cancelled", Cancelled;
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Code {
    /// Whether this means that a file is broken, even where the rest of it can be loaded.
    pub(crate) const fn is_damage(self) -> bool {
        use Code::{Checksum, Configuration, Mismatch, MissingEntry, Shape, Structure, Truncated};
        matches!(
            self,
            Truncated | Checksum | Structure | Shape | MissingEntry | Configuration | Mismatch
        )
    }
}
