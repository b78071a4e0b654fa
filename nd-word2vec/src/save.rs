//! Saving whole files, and saying what their format leaves out.

use std::io::Write;
use std::path::Path;

use nd_core::internal::list;
use nd_core::{Code, Error, Release, Result, Saved};
use nd_io::{Findings, Writer};

use crate::codec::sequence_text;
use crate::writer::no_vectors;
use crate::{Embeddings, Format, RowWriter, SaveOptions, Word, archive};

impl Embeddings {
    /// Saves a file, gzipped if its name ends in `.gz`. The result warns of what the format leaves out.
    ///
    /// An archive of DL4J that is saved in its own format gets the same entries again.
    ///
    /// # Errors
    ///
    /// If the format is only read or cannot hold a word, or the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>, format: Format) -> Result<Saved> {
        self.save_with(path, format, &SaveOptions::new())
    }

    /// Like [`save`](Self::save), with options.
    ///
    /// # Errors
    ///
    /// As for [`save`](Self::save).
    pub fn save_with(
        &self,
        path: impl AsRef<Path>,
        format: Format,
        options: &SaveOptions,
    ) -> Result<Saved> {
        let path = path.as_ref();
        let encode = |out: &mut Writer<'_>| self.encode(out, format, options);
        if nd_io::has_gzip_name(path) {
            nd_io::save(path, &options.write, |out| out.gzip(encode))
        } else {
            nd_io::save(path, &options.write, encode)
        }
    }

    /// Writes to a stream.
    ///
    /// # Errors
    ///
    /// As for [`save`](Self::save).
    pub fn write(&self, stream: impl Write, format: Format) -> Result<Saved> {
        self.write_with(stream, format, &SaveOptions::new())
    }

    /// Like [`write`](Self::write), with options.
    ///
    /// # Errors
    ///
    /// As for [`save`](Self::save).
    pub fn write_with(
        &self,
        mut stream: impl Write,
        format: Format,
        options: &SaveOptions,
    ) -> Result<Saved> {
        nd_io::write(&mut stream, &options.write, |out| self.encode(out, format, options))
    }

    pub(crate) fn encode(
        &self,
        out: &mut Writer<'_>,
        format: Format,
        options: &SaveOptions,
    ) -> Result<()> {
        if self.dimensions == 0 && !self.is_empty() {
            return Err(no_vectors());
        }
        check_release(format, out.release())?;

        self.warn_of_losses(format, out.findings());
        if format == Format::Dl4jSequenceVectors {
            let size = size_of_val(self.values.as_slice()) as u64;
            out.caution_if_over_2_gib(archive::SYN0_BIN, size);
        }

        match format {
            Format::Dl4jSequenceText => sequence_text::write(out, self),
            _ if format.is_archive() => out.zip(|zip| archive::write(zip, self, format)),
            _ if format.is_flat() => self.encode_flat(out, format, options),
            _ => Err(Error::new(Code::Unsupported, "nd reads this format, but does not write it")),
        }
    }

    fn encode_flat(
        &self,
        out: &mut Writer<'_>,
        format: Format,
        options: &SaveOptions,
    ) -> Result<()> {
        let findings = out.cx().clone();
        let mut writer = RowWriter::new_with(out, format, (self.len(), self.dimensions), options)?;
        for (index, word) in self.words().iter().enumerate() {
            writer.push(word.text(), self.row(index))?;
        }
        writer.finish_and_report(findings.findings())
    }

    fn warn_of_losses(&self, format: Format, findings: &Findings) {
        if self.original.as_ref().is_some_and(|original| original.format == format) {
            return;
        }

        let lost = self.without_a_place_in(format);
        if !lost.is_empty() {
            findings.caution(Code::Lossy, format!("this format has no place for {}", list(lost)));
        }
        if self.extras.has_lost_tree {
            let message = "the Huffman tree and the output weights are left out, as they belong to the whole vocabulary";
            findings.caution(Code::Lossy, message);
        }
        if !self.extras.unknown_entries.is_empty() {
            let names = list(&self.extras.unknown_entries);
            findings
                .caution(Code::Lossy, format!("these entries of the zip are left out: {names}"));
        }
    }

    fn without_a_place_in(&self, format: Format) -> Vec<&'static str> {
        let any_word = |has: fn(&Word) -> bool| self.words().iter().any(has);
        let mut lost = Vec::new();

        if (format.is_flat() || format == Format::Dl4jWord2Vec) && any_word(Word::is_label) {
            lost.push("the marks of the labels");
        }
        if format.is_flat() && any_word(|word| word.count().is_some()) {
            lost.push("the counts");
        }
        if format.is_flat() && any_word(|word| !word.code().is_empty()) {
            lost.push("the Huffman codes");
        }
        if format.is_flat() && self.configuration().is_some() {
            lost.push("the configuration");
        }
        if !format.is_archive() && self.documents > 0 {
            lost.push("the number of documents");
        }
        if !format.is_archive() && self.syn1().is_some() {
            lost.push("syn1");
        }
        let holds_syn1_neg = matches!(format, Format::Dl4jWord2Vec | Format::Dl4jSequenceVectors);
        if !holds_syn1_neg && self.syn1_neg().is_some() {
            lost.push("syn1Neg");
        }
        lost
    }
}

fn check_release(format: Format, release: Release) -> Result<()> {
    let oldest_reader = match format {
        Format::Dl4jSequenceVectors => Release::Beta4,
        _ => Release::V0_8_0,
    };
    if format.is_archive() && release < oldest_reader {
        let message = format!("DL4J reads this zip from {oldest_reader} on, and not in {release}");
        return Err(Error::new(Code::Unsupported, message));
    }
    Ok(())
}
