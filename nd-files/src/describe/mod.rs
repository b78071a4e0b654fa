//! All that can be said of a document, as one value for every front end.

mod non_finite;

use nd_core::{Array, Hint, ReleaseRange, Result, Warning};
use nd_io::Findings;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

use self::non_finite::Extent;
use crate::document::Details;
use crate::json::json_scalar;
use crate::{Document, Format, Kind, Statistics, TensorSummary};

/// Options for describing a document.
#[derive(Clone, Debug, Default)]
pub struct DescribeOptions {
    has_statistics: bool,
    has_values: bool,
    /// How a front end words hints, if not as a Rust caller reads them.
    pub(crate) word: Option<fn(&Hint) -> String>,
}

impl DescribeOptions {
    /// The defaults: what the headers say, and a look for NaN and infinity in trained weights,
    /// which takes all of them up to 64 MiB, and beyond that the first 8 MiB.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds each tensor's [`Statistics`], for which every value is read.
    #[must_use]
    pub fn with_statistics(self) -> Self {
        Self { has_statistics: true, ..self }
    }

    /// Adds each tensor's values, all of which are then held in memory.
    #[must_use]
    pub fn with_values(self) -> Self {
        Self { has_values: true, ..self }
    }
}

/// What a document is and holds.
///
/// It serializes as the JSON object that the command prints for a file that it inspects.
#[derive(Clone, Debug)]
pub struct Description {
    path: Option<String>,
    kind: Kind,
    format: Format,
    written_by: Option<ReleaseRange>,
    tensors: Vec<TensorSummary>,
    pub(crate) parts: Parts,
    word: fn(&Hint) -> String,
}

/// What was read for a description, beyond the document's headers.
#[derive(Clone, Debug)]
pub struct Parts {
    /// Of each tensor, if they were asked for.
    pub statistics: Option<Vec<Statistics>>,
    /// Of each tensor, if they were asked for.
    pub values: Option<Vec<Array>>,
    /// The document's own, and then those that describing it found.
    pub warnings: Vec<Warning>,
    /// How many weights were checked for NaN, if not all were.
    pub sampled_weights: Option<usize>,
    /// The keys that depend on the kind.
    pub details: Map<String, Value>,
}

impl Document {
    /// Says what the document is and holds, and what is doubtful about it.
    ///
    /// ```
    /// use nd_files::{DescribeOptions, Document};
    ///
    /// let document = Document::read("x,y\n1,2\n3,6\n".as_bytes())?;
    /// let description = document.describe(&DescribeOptions::new().with_statistics())?;
    /// let json = serde_json::json!(description);
    /// assert_eq!(json["format"], "csv");
    /// assert_eq!(json["tensors"][0]["stats"]["mean"], 3.0);
    /// # Ok::<(), nd_files::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If something that the options ask for cannot be read.
    pub fn describe(&self, options: &DescribeOptions) -> Result<Description> {
        let word = options.word.unwrap_or(Hint::to_string);
        let mut details = Details { json: Map::new(), findings: Findings::default(), word };

        let statistics = options.has_statistics.then(|| self.statistics()).transpose()?;
        let sampled_weights = match &statistics {
            None => non_finite::scan(self, Extent::Quick, &details.findings)?,
            Some(all) if all.iter().all(Statistics::is_finite) => None,
            Some(_) => non_finite::scan(self, Extent::Whole, &details.findings)?,
        };
        let values = options.has_values.then(|| self.values()).transpose()?;
        self.content.describe(self, &mut details)?;

        let mut warnings = self.warnings();
        for warning in details.findings.warnings() {
            if !warnings.contains(&warning) {
                warnings.push(warning);
            }
        }

        Ok(Description {
            path: self.place.path().map(|path| path.to_string_lossy().into_owned()),
            kind: self.kind(),
            format: self.format(),
            written_by: self.written_by(),
            tensors: self.tensors().to_vec(),
            parts: Parts { statistics, values, warnings, sampled_weights, details: details.json },
            word,
        })
    }

    fn values(&self) -> Result<Vec<Array>> {
        self.arrays().map(|loaded| loaded.map(|(_, array)| array)).collect()
    }
}

impl Description {
    /// The keys are part of the command's contract.
    pub(crate) fn to_json(&self) -> Value {
        let Parts { warnings, sampled_weights, details, .. } = &self.parts;
        let tensors = (0..self.tensors.len()).map(|index| self.tensor_to_json(index));
        let warnings = warnings.iter().map(|warning| warning.worded(self.word).to_string());

        let mut json = json!({
            "path": self.path,
            "kind": self.kind.name(),
            "format": self.format.name(),
            "written_by": self.written_by.map(|range| range.to_string()),
        });
        json["tensors"] = tensors.collect();
        json["warnings"] = warnings.collect();
        if let Some(count) = *sampled_weights {
            json["sampled_weights"] = count.into();
        }
        for (key, value) in details {
            json[key] = value.clone();
        }
        json
    }

    fn tensor_to_json(&self, index: usize) -> Value {
        let tensor = &self.tensors[index];
        let mut json = json!({ "name": tensor.name(), "dtype": tensor.dtype().name(), "shape": tensor.shape() });
        if let Some(statistics) = &self.parts.statistics {
            json["stats"] = statistics_to_json(&statistics[index]);
        }
        if let Some(values) = &self.parts.values {
            json["values"] = values[index].view().scalars().map(json_scalar).collect();
        }
        json
    }
}

impl Serialize for Description {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_json().serialize(serializer)
    }
}

fn statistics_to_json(statistics: &Statistics) -> Value {
    let (min, max) = statistics.range().unzip();
    json!({
        "min": min,
        "max": max,
        "mean": statistics.mean(),
        "std": statistics.std(),
        "nan": statistics.nans(),
        "inf": statistics.infinities(),
        "zeros": statistics.zeros(),
        "histogram": statistics.histogram(),
    })
}
