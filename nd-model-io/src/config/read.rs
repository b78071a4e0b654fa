//! From a file, a stream or a text to a [`Configuration`].

use std::io::Read;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use nd_core::{Code, Error, Place, ReadOptions, Release, ReleaseRange, Result, Warning};
use nd_io::zip::{self, Archive};
use nd_io::{Blob, Context, Reader};
use serde_json::Value;

use super::{Configuration, Parsed, signs};
use crate::entry_names::CONFIGURATION;
use crate::json::{dialect, text};
use crate::network::{Network, Shapes};
use crate::params::ParamTable;

impl Configuration {
    /// Loads a bare `configuration.json`, or the one in a model zip without inflating the weights.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or holds no sound configuration.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path, &ReadOptions::new())
    }

    /// Like [`Configuration::load`], with options.
    ///
    /// # Errors
    ///
    /// As for [`Configuration::load`].
    pub fn load_with(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        Self::of_blob(&Blob::open(path.as_ref(), &Context::reading(options))?)
    }

    /// Reads a stream to its end, as a bare configuration or a model zip.
    ///
    /// # Errors
    ///
    /// If the stream fails, or holds no sound configuration.
    pub fn read(stream: impl Read) -> Result<Self> {
        Self::read_with(stream, &ReadOptions::new())
    }

    /// Like [`Configuration::read`], with options.
    ///
    /// # Errors
    ///
    /// As for [`Configuration::read`].
    pub fn read_with(mut stream: impl Read, options: &ReadOptions) -> Result<Self> {
        Self::of_blob(&Blob::spool(&mut stream, &Context::reading(options))?)
    }

    pub(crate) fn of_blob(blob: &Blob<'_>) -> Result<Self> {
        if !zip::has_magic(&blob.head(4)?) {
            return Self::of_reader(blob.reader().text(None), &[]);
        }
        let zip = Archive::open(blob)?;
        let entry = zip.require(CONFIGURATION, "a model")?;
        Self::of_reader(entry.reader()?, &[])
    }

    /// `clues` are what the zip says of the release, the surest first.
    pub(crate) fn of_reader(mut reader: Reader<'_>, clues: &[ReleaseRange]) -> Result<Self> {
        let bytes = reader.whole_text("the configuration")?;
        let place = reader.origin();
        Self::parse(bytes, place, reader.cx(), clues).map_err(|error| error.at(place))
    }

    pub(crate) fn of_network(network: &Network) -> Result<Self> {
        Self::written_as(text::print(&network.to_json()?)?, Release::LATEST.into())
    }

    /// A configuration that we have just written for these releases.
    pub(crate) fn written_as(bytes: Vec<u8>, written_by: ReleaseRange) -> Result<Self> {
        let place = Place::default();
        let json = text::parse(&bytes, &place, &Context::default())?;
        Self::interpret(bytes, json, written_by, &place, Vec::new())
    }

    /// The document before its dialect was modernized.
    pub(crate) fn document_as_written(&self) -> Result<Value> {
        text::parse(self.bytes(), &self.parsed.place, &Context::default())
    }

    fn parse(bytes: Vec<u8>, place: &Place, cx: &Context, clues: &[ReleaseRange]) -> Result<Self> {
        // The configuration keeps the warnings about its text apart from those about the zip.
        let text_cx = cx.detached();
        let json = text::parse(&bytes, place, &text_cx)?;
        let written_by = writer_of(&json, clues, place, &text_cx);

        let warnings = text_cx.findings().warnings();
        for warning in &warnings {
            cx.findings().warn(warning.clone());
        }
        Self::interpret(bytes, json, written_by, place, warnings)
    }

    fn interpret(
        bytes: Vec<u8>,
        mut json: Value,
        written_by: ReleaseRange,
        place: &Place,
        warnings: Vec<Warning>,
    ) -> Result<Self> {
        dialect::modernize(&mut json)?;
        let network = Network::parse(&json, written_by)?;
        let table = ParamTable::new(&network, None)?;
        let shapes = Shapes::infer(&network);

        let place = place.clone();
        let parsed = Parsed { bytes, json, network, shapes, written_by, place, warnings };
        Ok(Self { parsed: Arc::new(parsed), table: Arc::new(table) })
    }
}

/// The release that the caller named, or else those that the file shows.
fn writer_of(json: &Value, clues: &[ReleaseRange], place: &Place, cx: &Context) -> ReleaseRange {
    let shown = clues.iter().fold(signs::written_by(json), |range, &clue| range.narrow(clue));
    let Some(named) = cx.written_by() else { return shown };

    if !shown.contains(named) {
        let message = format!("{named} is named as the writer, but the file looks like {shown}");
        cx.findings().warn(Warning::new(Code::Ambiguous, place.clone(), message));
    }
    named.into()
}

impl FromStr for Configuration {
    type Err = Error;

    fn from_str(json: &str) -> Result<Self> {
        Self::parse(json.into(), &Place::default(), &Context::default(), &[])
    }
}
