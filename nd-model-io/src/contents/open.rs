//! Opening a model zip, and what its entries say of the release that wrote it.

use std::sync::Arc;

use nd_core::{Code, Error, Release, ReleaseRange, Result};
use nd_io::Source;
use nd_io::zip::{Archive, Timestamp};

use super::{Contents, Slot};
use crate::entry_names::{COEFFICIENTS, CONFIGURATION, NO_PARAMS, OLD_UPDATER};
use crate::flat::PackedVector;
use crate::{Configuration, container};

impl<'a> Contents<'a> {
    /// Reads the configuration and the header of the coefficients, and checks one against the other.
    pub fn open(zip: Archive<'a>) -> Result<Self> {
        let zip = container::out_of_folder(zip)?;
        let text = zip.require(CONFIGURATION, "a model")?;
        let coefficients = zip.require(COEFFICIENTS, "a model")?;

        let mut clues = Vec::new();
        let mut count = 0;
        if let Some(vector) = PackedVector::open(coefficients)? {
            count = vector.len();
            clues.push(vector.records.written_by().unwrap_or(ReleaseRange::ANY));
            clues.push(writers_by_rank(vector.info.shape(), coefficients.modified()));
        } else if zip.find(NO_PARAMS).is_some() {
            clues.push(ReleaseRange::new(Release::Alpha, Release::M1_1));
        } else {
            let message = format!("the entry is empty, and there is no {NO_PARAMS}");
            return Err(Error::new(Code::Truncated, message).at(coefficients.place()));
        }
        if zip.find(OLD_UPDATER).is_some() {
            clues.push(ReleaseRange::until(Release::V0_4_0));
        }
        clues.push(writers_by_date(text.modified()));

        let configuration = Configuration::of_reader(text.reader()?, &clues)?
            .with_count(count)
            .map_err(|error| error.at(coefficients.place()))?;
        Ok(Self {
            configuration,
            slots: zip.entries().iter().map(Slot::of_entry).collect(),
            place: zip.place().clone(),
            cx: zip.cx().clone(),
            cautions: Vec::new(),
            zip: Some(Arc::new(zip)),
        })
    }
}

/// 1.0.0-M2 writes `[n]`. Earlier releases write `[1, n]`, and so do we, but with no date.
fn writers_by_rank(vector_shape: &[usize], modified: Timestamp) -> ReleaseRange {
    if vector_shape.len() == 1 {
        ReleaseRange::since(Release::M2)
    } else if modified == Timestamp::default() {
        ReleaseRange::ANY
    } else {
        ReleaseRange::until(Release::M1_1)
    }
}

/// No build with the layouts of 1.0.0-M1 existed before September 2020.
fn writers_by_date(modified: Timestamp) -> ReleaseRange {
    if ((2015, 1)..(2020, 9)).contains(&modified.month()) {
        ReleaseRange::until(Release::Beta7)
    } else {
        ReleaseRange::ANY
    }
}
