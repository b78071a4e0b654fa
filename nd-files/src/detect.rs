//! Telling a file's format from its content, by the signs in the table of formats.

use nd_core::internal::counted;
use nd_core::{Code, Error, Result, Warning};
use nd_io::Blob;
use nd_io::zip::{self, Archive, Entry};
use nd_serde::internal::TableOptionsExt;
use nd_word2vec::internal::Input;

use crate::codec::{Codec, Sign};
use crate::foreign::{self, HEAD_LEN};
use crate::kinds::File;
use crate::{Format, OpenOptions};

/// Finds the format of a file, and takes it out of any gzip or zip around it.
pub(crate) fn identify<'o>(blob: &Blob<'static>, options: &'o OpenOptions) -> Result<File<'o>> {
    identify_or_unzip(blob, options).map_err(|error| error.at(blob.place()))
}

/// Only one zip around a file is opened, since a zip can hold itself.
fn identify_or_unzip<'o>(blob: &Blob<'static>, options: &'o OpenOptions) -> Result<File<'o>> {
    let outer_zip = match look_at(blob, options)? {
        Look::Known(file) => return Ok(file),
        Look::UnknownZip(zip) => zip,
    };
    match look_at(&unzip(&outer_zip)?, options)? {
        Look::Known(file) => Ok(file),
        Look::UnknownZip(inner_zip) => Err(unknown(&inner_zip.head(HEAD_LEN)?)),
    }
}

enum Look<'o> {
    Known(File<'o>),
    UnknownZip(Blob<'static>),
}

fn look_at<'o>(blob: &Blob<'static>, options: &'o OpenOptions) -> Result<Look<'o>> {
    let known =
        |blob: &Blob<'static>, format| Look::Known(File { blob: blob.clone(), format, options });

    let head = blob.head(HEAD_LEN)?;
    if let Some(foreign) = foreign::by_magic(&head) {
        return Err(foreign);
    }
    if options.salvages && options.format.is_none() && zip::has_magic(&head) {
        return Ok(known(blob, Format::Model));
    }
    // Word vectors take themselves out of a gzip or a zip, without a temporary file.
    if let Some(format) = of_vectors(blob, options)? {
        return Ok(known(blob, format));
    }

    let blob = blob.gunzipped()?;
    if let Some(format) = options.format {
        return Ok(known(&blob, format));
    }

    let trial = blob.with_context(&blob.cx().detached());
    let head = trial.head(HEAD_LEN)?;
    if zip::has_magic(&head) {
        return Ok(match of_zip(&Archive::open(&trial)?)? {
            Some(format) => known(&blob, format),
            None => Look::UnknownZip(blob),
        });
    }
    if let Some(format) = of_binary(&trial, &head) {
        return Ok(known(&blob, format));
    }
    match of_text(&trial, options)? {
        Some(format) => Ok(known(&blob, format)),
        None => Err(unknown(&head)),
    }
}

fn unknown(head: &[u8]) -> Error {
    foreign::by_magic(head).unwrap_or_else(|| foreign::by_guess(head))
}

/// The first format of the table whose sign passes the test.
fn first_with(is_shown: impl Fn(Sign) -> bool) -> Option<Format> {
    Format::ALL.iter().copied().find(|&format| is_shown(Codec::of(format).sign))
}

fn of_vectors(blob: &Blob<'static>, options: &OpenOptions) -> Result<Option<Format>> {
    if let Some(named) = options.format {
        return Ok(matches!(Codec::of(named).sign, Sign::Words).then_some(named));
    }
    if options.table.expects_table() {
        return Ok(None);
    }
    match Input::recognize(blob)? {
        Some(input) => input.format().name().parse().map(Some),
        None => Ok(None),
    }
}

fn of_zip(archive: &Archive<'_>) -> Result<Option<Format>> {
    let format = first_with(|sign| matches!(sign, Sign::Entries(test) if test(archive)));
    if format.is_none()
        && let Some(foreign) = foreign::of_zip(archive)
    {
        return Err(foreign);
    }
    Ok(format)
}

fn of_binary(blob: &Blob<'_>, head: &[u8]) -> Option<Format> {
    first_with(|sign| matches!(sign, Sign::Magic(test) if test(head)))
        .or_else(|| first_with(|sign| matches!(sign, Sign::Structure(test) if test(blob, head))))
        .or_else(|| first_with(|sign| matches!(sign, Sign::Pattern(test) if test(head))))
}

fn of_text(blob: &Blob<'_>, options: &OpenOptions) -> Result<Option<Format>> {
    let text = blob.section(0, 2 * HEAD_LEN as u64).reader().text(None).up_to(u64::MAX)?;
    if let Some(format) = first_with(|sign| matches!(sign, Sign::Text(test) if test(&text))) {
        return Ok(Some(format));
    }
    if let Some(prefaced) = foreign::of_prefaced_json(&text) {
        return Err(prefaced);
    }
    Ok(first_with(|sign| matches!(sign, Sign::Rows(test) if test(blob, options))))
}

/// The one file in a zip, or the one zip among its files.
fn unzip(blob: &Blob<'static>) -> Result<Blob<'static>> {
    let archive = Archive::open(blob)?;
    let mut files: Vec<_> = archive.entries().iter().filter(|entry| entry.is_content()).collect();
    let neighbors = files.len().saturating_sub(1);
    if neighbors > 0 {
        files.retain(|entry| is_zip(entry));
    }
    let [only] = files[..] else {
        let message = format!(
            "this zip is in no format that nd knows: a model has configuration.json and coefficients.bin, but this holds {}; if those are what you want, unzip it",
            archive.summary()
        );
        return Err(Error::new(Code::UnknownFormat, message).of_other_kind("a zip of other files"));
    };

    let beside = match neighbors {
        0 => String::new(),
        count => format!(", beside {}", counted(count, "other")),
    };
    let message = format!(
        "the real file, {}, lies inside this zip{beside}, where DL4J will not find it; converting takes it out",
        only.name()
    );
    blob.cx().findings().warn(Warning::new(Code::Compatibility, blob.place().clone(), message));
    only.reader()?.spool()
}

fn is_zip(entry: &Entry<'_>) -> bool {
    let start = entry.reader().and_then(|mut reader| reader.up_to(4));
    start.is_ok_and(|start| zip::has_magic(&start))
}
