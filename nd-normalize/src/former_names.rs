//! The former names of shared items, until the last of their users has moved to the new ones.

#![allow(missing_docs, clippy::pedantic)]

use nd_core::{DType, Place, ReleaseRange, Result};
use nd_io::java::Item;
use nd_io::{Context, Findings, Reader, Writer};
use nd_serde::internal::{Examples, Role};

use crate::{Fitter, Normalizer, Scaling, internal};

#[doc(hidden)]
impl Normalizer {
    pub fn parse(reader: Reader<'_>, known: ReleaseRange, dtype: Option<DType>) -> Result<Self> {
        internal::parse(reader, known, dtype)
    }

    pub fn is_serialized(item: Item<'_>) -> bool {
        internal::is_serialized(item)
    }

    pub fn is_statistic(name: &str) -> bool {
        internal::is_statistic(name)
    }

    pub fn audit(&self, place: &Place, cx: &Context) {
        internal::audit(self, place, cx.findings());
    }

    pub fn cast(&self, dtype: DType, findings: &Findings) -> Result<Self> {
        internal::cast(self, dtype, findings)
    }

    pub fn encode(&self, out: &mut Writer<'_>) -> Result<()> {
        internal::encode(self, out)
    }

    pub fn check_count(&self, role: Role, count: usize) -> Result<()> {
        internal::check_count(self, role, count)
    }

    pub fn required(&self, role: Role, index: usize) -> Result<Option<&Scaling>> {
        internal::required_scaling(self, role, index)
    }
}

#[doc(hidden)]
impl Fitter {
    pub fn add_examples(&mut self, examples: &Examples) -> Result<()> {
        internal::add_examples(self, examples)
    }

    pub fn features_with_nan(&self) -> Vec<usize> {
        internal::features_with_nan(self)
    }
}
