//! Telling apart the formats that are made of ND4J's records: arrays, data sets and normalizers.

use nd_core::Release;
use nd_io::{Blob, Source};
use nd_serde::internal::{Arity, Sequence, recognize};

use crate::foreign::HEAD_LEN;

/// Up to 0.4-rc3.10 a data set is two bare arrays with the same number of examples.
pub(super) fn is_unflagged_data_set(blob: &Blob<'_>) -> bool {
    let [features, labels] = &first_records(blob)[..] else { return false };
    features.may_predate_flags
        && labels.may_predate_flags
        && features.shape.len() > 1
        && features.shape.first() == labels.shape.first()
}

/// A data set with only features starts as a normalizer of 0.7.2 does, but has one array.
pub(crate) fn is_normalizer(blob: &Blob<'_>, head: &[u8]) -> bool {
    let has_several_arrays = || first_records(&blob.section(1, u64::MAX)).len() > 1;
    nd_normalize::internal::has_magic(head)
        && (data_set_arity(blob, head).is_none() || has_several_arrays())
}

/// The kind of data set that the file starts like, be it behind a length.
pub(super) fn data_set_arity(blob: &Blob<'_>, head: &[u8]) -> Option<Arity> {
    if let Some(arity) = recognize(head, blob.len()) {
        return Some(arity);
    }
    let first_head = framed_batches(blob).first()?.head(HEAD_LEN).ok()?;
    recognize(&first_head, u64::MAX)
}

/// The data sets of a file in which each follows its length, as some programs keep their batches.
/// Empty for any other file.
pub(super) fn framed_batches<'a>(blob: &Blob<'a>) -> Vec<Blob<'a>> {
    const SHORTEST_BATCH: u64 = 64;

    let mut batches = Vec::new();
    let mut offset = 0;
    while offset < blob.len() {
        let head = blob.section(offset, u64::MAX).head(64).unwrap_or_default();
        let Some((len, batch_head)) = head.split_first_chunk() else { return Vec::new() };
        let len = u64::from(u32::from_be_bytes(*len));
        let batch = blob.section(offset + 4, len);
        if batch.len() < len || len < SHORTEST_BATCH || recognize(batch_head, len).is_none() {
            return Vec::new();
        }

        batches.push(batch);
        offset += 4 + len;
    }
    batches
}

struct Record {
    shape: Vec<usize>,
    /// Whether a release whose data sets had no flags can have written it.
    may_predate_flags: bool,
}

/// Up to three records from the start, as far as they can be read.
fn first_records(blob: &Blob<'_>) -> Vec<Record> {
    let mut parser = Sequence::new(blob.reader());
    let mut records = Vec::new();
    while records.len() < 3
        && let Ok(Some(info)) = parser.next()
        && let Some(written_by) = parser.written_by()
    {
        let may_predate_flags = written_by.earliest() < Release::V0_4_0;
        records.push(Record { shape: info.shape().to_vec(), may_predate_flags });
    }
    records
}
