//! The releases of DL4J, and ranges of them.

use std::fmt;

macro_rules! releases {
    ($($variant:ident = $name:literal,)*) => {
        /// A release of DL4J and ND4J. Releases compare by age, and print and parse as in Maven.
        ///
        /// ```
        /// use nd_core::Release;
        ///
        /// assert_eq!("1.0.0-beta7".parse::<Release>()?, Release::Beta7);
        /// assert!(Release::V0_9_1 < Release::Alpha);
        /// # Ok::<(), nd_core::Error>(())
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Release {
            $(#[doc = $name] $variant,)*
        }

        impl Release {
            /// Every release, oldest first.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The version as Maven spells it.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

releases! {
    Rc3 = "0.4-rc3",
    Rc3_8 = "0.4-rc3.8",
    Rc3_9 = "0.4-rc3.9",
    Rc3_10 = "0.4-rc3.10",
    V0_4_0 = "0.4.0",
    V0_5_0 = "0.5.0",
    V0_6_0 = "0.6.0",
    V0_7_0 = "0.7.0",
    V0_7_1 = "0.7.1",
    V0_7_2 = "0.7.2",
    V0_8_0 = "0.8.0",
    V0_9_0 = "0.9.0",
    V0_9_1 = "0.9.1",
    Alpha = "1.0.0-alpha",
    Beta = "1.0.0-beta",
    Beta2 = "1.0.0-beta2",
    Beta3 = "1.0.0-beta3",
    Beta4 = "1.0.0-beta4",
    Beta5 = "1.0.0-beta5",
    Beta6 = "1.0.0-beta6",
    Beta7 = "1.0.0-beta7",
    M1 = "1.0.0-M1",
    M1_1 = "1.0.0-M1.1",
    M2 = "1.0.0-M2",
    M2_1 = "1.0.0-M2.1",
}

impl Release {
    /// The newest release, which new files are written for.
    pub const LATEST: Self = Self::M2_1;
}

/// For the nd crates, which say up to which release a form was written.
#[doc(hidden)]
impl Release {
    /// The release before this one; the oldest gives itself.
    #[must_use]
    pub const fn previous(self) -> Self {
        Self::ALL[(self as usize).saturating_sub(1)]
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The releases that may have written a file, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ReleaseRange {
    earliest: Release,
    latest: Release,
}

impl ReleaseRange {
    /// The oldest release in the range.
    pub const fn earliest(self) -> Release {
        self.earliest
    }

    /// The newest release in the range.
    pub const fn latest(self) -> Release {
        self.latest
    }

    /// Whether `release` lies in the range.
    pub fn contains(self, release: Release) -> bool {
        (self.earliest..=self.latest).contains(&release)
    }
}

/// For the nd crates, which infer a range from the form of a file.
#[doc(hidden)]
impl ReleaseRange {
    /// Every release.
    pub const ANY: Self = Self::since(Release::Rc3);

    /// Both releases and those between them.
    pub const fn new(earliest: Release, latest: Release) -> Self {
        Self { earliest, latest }
    }

    /// This release and all later ones.
    pub const fn since(earliest: Release) -> Self {
        Self::new(earliest, Release::LATEST)
    }

    /// This release and all earlier ones.
    pub const fn until(latest: Release) -> Self {
        Self::new(Release::Rc3, latest)
    }

    /// Adds weaker evidence: the overlap of both ranges, or this one where they contradict.
    #[must_use]
    pub fn narrow(self, weaker: Self) -> Self {
        let earliest = self.earliest.max(weaker.earliest);
        let latest = self.latest.min(weaker.latest);
        if earliest <= latest { Self::new(earliest, latest) } else { self }
    }
}

impl From<Release> for ReleaseRange {
    fn from(release: Release) -> Self {
        Self::new(release, release)
    }
}

impl fmt::Display for ReleaseRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.earliest == self.latest {
            self.earliest.fmt(f)
        } else {
            write!(f, "{} to {}", self.earliest, self.latest)
        }
    }
}
