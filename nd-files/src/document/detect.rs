//! Telling a file's format from its content.

use nd_core::{Code, Error, Result};
use nd_io::zip::{self, Archive};
use nd_io::{Blob, Source, java};
use nd_serde::csv::TableOptions;
use nd_serde::internal::{self, Flavor, Sequence, recognize};

use crate::Format;

const HEAD_LEN: usize = 1024;

pub(super) fn is_gzip(blob: &Blob<'_>) -> Result<bool> {
    Ok(blob.head(3)? == [0x1F, 0x8B, 8])
}

pub(super) fn detect(blob: &Blob<'_>, table: &TableOptions) -> Result<Format> {
    let blob = &blob.with_context(&blob.cx().detached());
    let head = blob.head(HEAD_LEN)?;
    if head.is_empty() {
        return Err(Error::new(Code::UnknownFormat, "the file is empty"));
    }
    if zip::has_magic(&head) {
        return of_zip(&Archive::open(blob)?);
    }
    let found =
        of_binary(blob, &head).map_or_else(|| of_text(blob, table), |format| Ok(Some(format)))?;
    found.ok_or_else(|| {
        let start = head[..head.len().min(16)].escape_ascii();
        Error::new(
            Code::UnknownFormat,
            format!("this is in no format that nd knows; it starts with \"{start}\""),
        )
    })
}

fn of_zip(archive: &Archive<'_>) -> Result<Format> {
    if ["configuration.json", "coefficients.bin"].iter().any(|name| archive.find(name).is_some()) {
        return Ok(Format::Model);
    }
    if internal::is_npz(archive) {
        return Ok(Format::Npz);
    }
    let error = archive.require("configuration.json", "a model").err();
    Err(Error::new(
        Code::UnknownFormat,
        format!(
            "this zip is in no format that nd knows: {}",
            error.as_ref().map_or("", Error::message)
        ),
    ))
}

fn of_binary(blob: &Blob<'_>, head: &[u8]) -> Option<Format> {
    let has_magic = |format: &Format| format.codec().is_some_and(|codec| (codec.has_magic)(head));
    let flavor = recognize(head, blob.len())
        .or_else(|| recognize(&framed_batches(blob).first()?.head(HEAD_LEN).ok()?, u64::MAX));
    Some(match flavor {
        _ if head.starts_with(java::MAGIC) => Format::Java,
        _ if internal::has_nd4j_magic(head) => {
            if is_unflagged_data_set(blob) {
                Format::DataSet
            } else {
                Format::Nd4j
            }
        }
        // A data set with only features starts as a normalizer of 0.7.2 does, but has one array.
        _ if nd_normalize::has_magic(head)
            && (flavor.is_none() || records_in(&blob.section(1, u64::MAX)).len() > 1) =>
        {
            Format::Normalizer
        }
        Some(Flavor::Multi) => Format::MultiDataSet,
        Some(_) => Format::DataSet,
        None if internal::has_safetensors_magic(head) => Format::Safetensors,
        None => [Format::Npy, Format::Aeron, Format::BinarySerde, Format::Kryo]
            .into_iter()
            .find(has_magic)?,
    })
}

fn of_text(blob: &Blob<'_>, table: &TableOptions) -> Result<Option<Format>> {
    let text = blob.section(0, 2 * HEAD_LEN as u64).reader().text(None).up_to(u64::MAX)?;
    let has_magic = |format: &Format| format.codec().is_some_and(|codec| (codec.has_magic)(&text));
    Ok([Format::Nd4jText, Format::Json, Format::Base64].into_iter().find(has_magic).or_else(|| {
        match text.trim_ascii_start().first() {
            Some(b'{') => Some(Format::Configuration),
            _ => internal::looks_like_table(blob, table).then_some(Format::Csv),
        }
    }))
}

/// Up to 0.4-rc3.10 a data set is two bare arrays with the same number of examples.
fn is_unflagged_data_set(blob: &Blob<'_>) -> bool {
    matches!(&records_in(blob)[..], [(features, true), (labels, true)] if features.len() > 1 && features.first() == labels.first())
}

/// The shapes of the first few records, and whether a release that old can have written each.
fn records_in(blob: &Blob<'_>) -> Vec<(Vec<usize>, bool)> {
    let mut records = Sequence::new(blob.reader());
    let next = || {
        Some((
            records.next().ok()??.shape().to_vec(),
            records.written_by()?.earliest() < nd_core::Release::V0_4_0,
        ))
    };
    std::iter::from_fn(next).take(3).collect()
}

/// The data sets of a file in which each follows its length, as some programs keep their batches.
pub(super) fn framed_batches<'a>(blob: &Blob<'a>) -> Vec<Blob<'a>> {
    let (mut batches, mut offset) = (Vec::new(), 0);
    while offset < blob.len() {
        let head = blob.section(offset, u64::MAX).head(64).unwrap_or_default();
        let Some((len, rest)) = head.split_first_chunk() else { return Vec::new() };
        let (len, batch) = (
            u64::from(u32::from_be_bytes(*len)),
            blob.section(offset + 4, u32::from_be_bytes(*len).into()),
        );
        if batch.len() < len || len < 64 || recognize(rest, len).is_none() {
            return Vec::new();
        }
        batches.push(batch);
        offset += 4 + len;
    }
    batches
}
