//! Loading and saving whole files.

use std::io::{Read, Write};
use std::path::Path;

use nd_core::internal::{counted, list};
use nd_core::{Code, Error, Release, Result, Saved};
use nd_io::{Blob, Context, Writer};

use crate::codec::sequence_text;
use crate::reader::Extras;
use crate::writer::no_vectors;
use crate::{
    Embeddings, Format, Input, LoadOptions, RowReader, RowWriter, SaveOptions, Word, archive,
};

impl Embeddings {
    /// Loads a file of any format, which may be gzipped or alone in a zip.
    ///
    /// # Errors
    ///
    /// If it cannot be read, is damaged, or has a word that is empty, repeated or not UTF-8.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path, &LoadOptions::new())
    }

    /// Like [`load`](Self::load), with options.
    ///
    /// # Errors
    ///
    /// As for [`load`](Self::load).
    pub fn load_with(path: impl AsRef<Path>, options: &LoadOptions) -> Result<Self> {
        let blob = Blob::open(path.as_ref(), &Context::reading(&options.read))?;
        Self::of_input(&Input::open(&blob, options.format)?, options)
    }

    /// Reads a stream to its end.
    ///
    /// # Errors
    ///
    /// As for [`load`](Self::load).
    pub fn read(stream: impl Read) -> Result<Self> {
        Self::read_with(stream, &LoadOptions::new())
    }

    /// Like [`read`](Self::read), with options.
    ///
    /// # Errors
    ///
    /// As for [`load`](Self::load).
    pub fn read_with(mut stream: impl Read, options: &LoadOptions) -> Result<Self> {
        let blob = Blob::spool(&mut stream, &Context::reading(&options.read))?;
        Self::of_input(&Input::open(&blob, options.format)?, options)
    }

    #[doc(hidden)]
    pub fn of_input(input: &Input, options: &LoadOptions) -> Result<Self> {
        let mut reader = RowReader::of_input(input, options)?;
        let mut embeddings = Self::collect(&mut reader)?;
        if input.format.is_archive() {
            archive::complete(
                &mut embeddings,
                &input.archive()?,
                input.format,
                reader.is_faithful,
            )?;
        }
        if !reader.is_faithful {
            // The tree and the output weights belong to the whole vocabulary.
            embeddings.extras = Extras {
                configuration: embeddings.extras.configuration.take(),
                ..Extras::default()
            };
            for training in embeddings.words.iter_mut().filter_map(|word| word.training.as_mut()) {
                (training.code, training.points) = Default::default();
            }
        }
        Ok(Self { warnings: reader.warnings(), ..embeddings })
    }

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
        let (path, encode) =
            (path.as_ref(), |out: &mut Writer<'_>| self.encode(out, format, options));
        let is_gzip = nd_io::has_gzip_name(path);
        nd_io::save(
            path,
            &options.write,
            |out| if is_gzip { out.gzip(encode) } else { encode(out) },
        )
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

    #[doc(hidden)]
    pub fn encode(
        &self,
        out: &mut Writer<'_>,
        format: Format,
        options: &SaveOptions,
    ) -> Result<()> {
        if self.dimensions == 0 && !self.is_empty() {
            return Err(no_vectors());
        }
        let oldest_reader = match format {
            Format::Dl4jSequenceVectors => Release::Beta4,
            _ => Release::V0_8_0,
        };
        if format.is_archive() && out.release() < oldest_reader {
            let message = format!(
                "DL4J reads this zip from {oldest_reader} on, and not in {}",
                out.release()
            );
            return Err(Error::new(Code::Unsupported, message));
        }
        let cx = out.cx().clone();
        self.warn_of_losses(format, &cx);
        if format == Format::Dl4jSequenceVectors {
            out.caution_if_over_2_gib(
                archive::SYN0_BIN,
                size_of_val(self.values.as_slice()) as u64,
            );
        }
        match format {
            Format::Dl4jSequenceText => sequence_text::write(out, self),
            _ if format.is_archive() => out.zip(|zip| archive::write(zip, self, format)),
            _ if format.is_flat() => {
                let mut writer =
                    RowWriter::new_with(out, format, (self.len(), self.dimensions), options)?;
                self.words
                    .iter()
                    .enumerate()
                    .try_for_each(|(index, word)| writer.push(word.text(), self.row(index)))?;
                writer.finish_for(&cx)
            }
            _ => Err(Error::new(Code::Unsupported, "nd reads this format, but does not write it")),
        }
    }

    fn warn_of_losses(&self, format: Format, cx: &Context) {
        let losses = [
            (
                "the marks of the labels",
                self.words.iter().any(Word::is_label),
                format.is_flat() || format == Format::Dl4jWord2Vec,
            ),
            ("the counts", self.words.iter().any(|word| word.count().is_some()), format.is_flat()),
            ("syn1", self.syn1().is_some(), !format.is_archive()),
            (
                "syn1Neg",
                self.syn1_neg().is_some(),
                !format.is_archive() || format == Format::Dl4jParagraphVectors,
            ),
        ];
        let lost: Vec<_> = losses
            .into_iter()
            .filter(|&(_, is_held, is_dropped)| is_held && is_dropped)
            .map(|(what, ..)| what)
            .collect();
        if !lost.is_empty()
            && self.original.as_ref().is_none_or(|original| original.format != format)
        {
            cx.caution(Code::Lossy, format!("this format has no place for {}", list(lost)));
        }
    }
}

impl<W: Write> RowWriter<W> {
    /// Finishes, and reports the escaped words as a change.
    #[doc(hidden)]
    pub fn finish_for(self, cx: &Context) -> Result<()> {
        if self.escaped() > 0 {
            cx.changed(format!("wrote {} as B64: and Base64", counted(self.escaped(), "word")));
        }
        self.finish().map(drop)
    }
}
