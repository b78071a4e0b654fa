//! Telling a file's format from its content.

use nd_core::internal::counted;
use nd_core::{Code, Error, Result, Warning};
use nd_io::zip::{self, Archive, Entry};
use nd_io::{Blob, Source, java};
use nd_model_io::{container, samediff};
use nd_serde::csv::TableOptions;
use nd_serde::internal::{self, Flavor, Sequence, recognize};
use nd_word2vec::internal::Input;

use super::{OpenOptions, foreign};
use crate::Format;

pub(super) const HEAD_LEN: usize = 1024;

/// A file whose format is known.
pub(crate) enum Identified {
    /// These take themselves out of a gzip or a zip, without a temporary file.
    Vectors(Input, Format),
    /// The bytes of the format, out of any gzip or zip around them.
    File(Blob<'static>, Format),
}

impl Identified {
    pub fn format(&self) -> Format {
        let (Self::Vectors(_, format) | Self::File(_, format)) = self;
        *format
    }
}

pub(crate) fn identify(blob: &Blob<'static>, options: &OpenOptions) -> Result<Identified> {
    identify_within(blob, options, true).map_err(|error| error.at(blob.place()))
}

/// Only one zip around a file is opened, since a zip can hold itself.
fn identify_within(
    blob: &Blob<'static>,
    options: &OpenOptions,
    may_unzip: bool,
) -> Result<Identified> {
    let head = blob.head(HEAD_LEN)?;
    if let Some(foreign) = foreign::by_magic(&head) {
        return Err(foreign);
    }
    if options.salvages && zip::has_magic(&head) && options.format.is_none() {
        return Ok(Identified::File(blob.clone(), Format::Model));
    }
    if let Some(vectors) = of_vectors(blob, options)? {
        return Ok(vectors);
    }
    let blob = blob.gunzipped()?;
    if let Some(format) = options.format {
        return Ok(Identified::File(blob, format));
    }
    let trial = &blob.with_context(&blob.cx().detached());
    let head = trial.head(HEAD_LEN)?;
    let format = if zip::has_magic(&head) {
        match of_zip(&Archive::open(trial)?)? {
            None if may_unzip => return identify_within(&unzip(&blob)?, options, false),
            found => found,
        }
    } else {
        of_binary(trial, &head)
            .map_or_else(|| of_text(trial, &options.table), |own| Ok(Some(own)))?
    };
    let unknown = || foreign::by_magic(&head).unwrap_or_else(|| foreign::by_guess(&head));
    format.map(|format| Identified::File(blob.clone(), format)).ok_or_else(unknown)
}

fn of_vectors(blob: &Blob<'static>, options: &OpenOptions) -> Result<Option<Identified>> {
    let input = match options.format.map(Format::of_vectors) {
        Some(None) => None,
        Some(format) => Some(Input::open(blob, format)?),
        None if options.table.expects_table() => None,
        None => Input::recognize(blob)?,
    };
    Ok(input.and_then(|input| {
        let format = Format::ALL.iter().find(|own| own.of_vectors() == Some(input.format()))?;
        Some(Identified::Vectors(input, *format))
    }))
}

fn of_zip(archive: &Archive<'_>) -> Result<Option<Format>> {
    if container::is_model(archive) {
        return Ok(Some(Format::Model));
    }
    if internal::is_npz(archive) {
        return Ok(Some(Format::Npz));
    }
    foreign::of_zip(archive).map_or(Ok(None), Err)
}

/// The one file in a zip, or the one zip among its files.
fn unzip(blob: &Blob<'static>) -> Result<Blob<'static>> {
    let archive = Archive::open(blob)?;
    let mut files: Vec<_> = archive.entries().iter().filter(|entry| entry.is_content()).collect();
    let others = files.len().saturating_sub(1);
    if others > 0 {
        let start = |entry: &Entry<'_>| entry.reader()?.up_to(4);
        files.retain(|entry| start(entry).is_ok_and(|start| zip::has_magic(&start)));
    }
    let [only] = files[..] else {
        let message = format!(
            "this zip is in no format that nd knows: a model has configuration.json and coefficients.bin, but this holds {}; if those are what you want, unzip it",
            archive.summary()
        );
        return Err(Error::new(Code::UnknownFormat, message).of_other_kind("a zip of other files"));
    };
    let beside =
        if others > 0 { format!(", beside {}", counted(others, "other")) } else { String::new() };
    let message = format!(
        "the real file, {}, lies inside this zip{beside}, where DL4J will not find it; `nd convert` takes it out",
        only.name()
    );
    blob.cx().findings().warn(Warning::new(Code::Compatibility, blob.place().clone(), message));
    only.reader()?.spool()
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
        _ if samediff::has_root(blob) => Format::SameDiff,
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
