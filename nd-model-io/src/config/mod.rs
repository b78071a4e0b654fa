//! `configuration.json`: its text, which stays the truth, and what that says.

pub(crate) mod dialect;
mod differences;
pub(crate) mod fields;
mod runnable;
mod signs;
pub(crate) mod text;

use std::collections::BTreeSet;
use std::io::Read;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use nd_core::{Code, DType, Error, Place, ReadOptions, ReleaseRange, Result, Warning};
use nd_io::zip::{self, Archive};
use nd_io::{Blob, Context, Reader};
use serde_json::Value;

use self::fields::Fields;
use crate::contents::CONFIGURATION;
use crate::network::{Network, NetworkKind, Shapes};
use crate::params::ParamTable;
use crate::{Input, Layer, Parameter};

/// The types that a network can have, and their names in a configuration.
pub(crate) const FLOAT_TYPES: [(DType, &str); 4] = [
    (DType::F64, "DOUBLE"),
    (DType::F32, "FLOAT"),
    (DType::F16, "HALF"),
    (DType::BF16, "BFLOAT16"),
];

/// A network's configuration, from any release. It is saved with the bytes that it was read from.
#[derive(Clone, Debug)]
pub struct Configuration {
    pub(crate) parsed: Arc<Parsed>,
    pub(crate) table: Arc<ParamTable>,
}

#[derive(Debug)]
pub(crate) struct Parsed {
    pub bytes: Vec<u8>,
    /// The document in today's dialect.
    pub json: Value,
    pub network: Network,
    pub shapes: Shapes,
    pub written_by: ReleaseRange,
    pub place: Place,
    pub warnings: Vec<Warning>,
}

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

    #[doc(hidden)]
    pub fn of_blob(blob: &Blob<'_>) -> Result<Self> {
        if zip::has_magic(&blob.head(4)?) {
            return Self::of_reader(
                Archive::open(blob)?.require(CONFIGURATION, "a model")?.reader()?,
                &[],
            );
        }
        Self::of_reader(blob.reader().text(None), &[])
    }

    /// `hints` are what the zip says of the release, the surest first.
    pub(crate) fn of_reader(mut reader: Reader<'_>, hints: &[ReleaseRange]) -> Result<Self> {
        let bytes = reader.whole_text("the configuration")?;
        Self::parse(bytes, reader.origin(), reader.cx(), hints)
            .map_err(|error| error.at(reader.origin()))
    }

    pub(crate) fn parse(
        bytes: Vec<u8>,
        place: &Place,
        outer: &Context,
        hints: &[ReleaseRange],
    ) -> Result<Self> {
        let cx = outer.detached();
        let json = text::parse(&bytes, place, &cx)?;
        let shown = hints.iter().fold(signs::written_by(&json), |range, &hint| range.narrow(hint));
        if let Some(named) = cx.written_by().filter(|&named| !shown.contains(named)) {
            let message =
                format!("{named} is named as the writer, but the file looks like {shown}");
            cx.findings().warn(Warning::new(Code::Ambiguous, place.clone(), message));
        }
        let warnings = cx.findings().warnings();
        warnings.iter().cloned().for_each(|warning| outer.findings().warn(warning));
        Self::interpret(
            bytes,
            json,
            cx.written_by().map_or(shown, ReleaseRange::from),
            place,
            warnings,
        )
    }

    /// A configuration that we have just written for these releases.
    pub(crate) fn written_as(bytes: Vec<u8>, written_by: ReleaseRange) -> Result<Self> {
        let json = text::parse(&bytes, &Place::default(), &Context::default())?;
        Self::interpret(bytes, json, written_by, &Place::default(), Vec::new())
    }

    fn interpret(
        bytes: Vec<u8>,
        mut json: Value,
        written_by: ReleaseRange,
        place: &Place,
        warnings: Vec<Warning>,
    ) -> Result<Self> {
        dialect::modernize(&mut json);
        let network = Network::parse(&json, written_by)?;
        let table = Arc::new(ParamTable::new(&network, None)?);
        let parsed = Parsed {
            bytes,
            json,
            shapes: Shapes::infer(&network),
            network,
            written_by,
            place: place.clone(),
            warnings,
        };
        Ok(Self { parsed: Arc::new(parsed), table })
    }

    /// Checks the number of coefficients, which also gives user-defined layers their extent.
    pub(crate) fn with_count(&self, count: usize) -> Result<Self> {
        Ok(Self {
            parsed: self.parsed.clone(),
            table: Arc::new(ParamTable::new(self.network(), Some(count))?),
        })
    }

    /// The JSON as it was read. DL4J writes it in the platform's charset, which is nearly always UTF-8.
    pub fn json(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.parsed.bytes)
    }

    /// The class of network.
    pub fn kind(&self) -> NetworkKind {
        self.network().kind
    }

    /// The releases that may have written this, judged by the keys that they add and drop.
    pub fn written_by(&self) -> ReleaseRange {
        self.parsed.written_by
    }

    /// The network's inputs, in the order in which it takes them.
    pub fn inputs(&self) -> impl ExactSizeIterator<Item = Input<'_>> {
        (0..self.network().inputs.len()).map(|index| Input { configuration: self, index })
    }

    /// The names of the layers whose results the network returns, in order.
    pub fn outputs(&self) -> &[String] {
        &self.network().outputs
    }

    /// The layers and other vertices, in the order in which their parameters are stored.
    pub fn layers(&self) -> impl ExactSizeIterator<Item = Layer<'_>> {
        (0..self.network().nodes.len()).map(|index| Layer { configuration: self, index })
    }

    /// Every parameter, in the order of the flat vector.
    pub fn parameters(&self) -> &[Parameter] {
        &self.table.parameters
    }

    /// The parameter of this name.
    pub fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.table.find(name)
    }

    /// The element type that the configuration names, or `float32`. A model goes by its coefficients.
    pub fn dtype(&self) -> DType {
        FLOAT_TYPES
            .iter()
            .find(|(_, name)| self.parsed.json["dataType"] == *name)
            .map_or(DType::F32, |(dtype, _)| *dtype)
    }

    /// The length of the flat vector; `None` if a user-defined layer leaves it open.
    pub fn parameter_count(&self) -> Option<usize> {
        self.table.count
    }

    /// How many batches the network has been trained on, where that was saved.
    pub fn iteration(&self) -> Option<u64> {
        self.parsed.json["iterationCount"].as_u64()
    }

    /// How many epochs the network has been trained for, where that was saved.
    pub fn epoch(&self) -> Option<u64> {
        self.parsed.json["epochCount"].as_u64()
    }

    /// The Java classes named here that are not DL4J's own, and that DL4J needs in order to load the model.
    pub fn user_classes(&self) -> BTreeSet<&str> {
        let (mut classes, mut pending) = (BTreeSet::new(), vec![&self.parsed.json]);
        while let Some(value) = pending.pop() {
            let fields = Fields(value);
            if fields.builtin().is_empty() {
                classes.extend(fields.text("@class"));
            }
            pending.extend(value.as_array().into_iter().flatten());
            pending.extend(value.as_object().into_iter().flat_map(serde_json::Map::values));
        }
        classes
    }

    /// What was odd about the text.
    pub fn warnings(&self) -> &[Warning] {
        &self.parsed.warnings
    }

    /// What follows from the inputs that the layers expect.
    #[doc(hidden)]
    pub fn shapes(&self) -> &Shapes {
        &self.parsed.shapes
    }

    #[doc(hidden)]
    pub fn network(&self) -> &Network {
        &self.parsed.network
    }
}

impl FromStr for Configuration {
    type Err = Error;

    fn from_str(json: &str) -> Result<Self> {
        Self::parse(json.into(), &Place::default(), &Context::default(), &[])
    }
}
