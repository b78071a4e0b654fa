//! What `nd inspect` shows a person.

use std::path::Path;

use nd_files::internal::{Fact, Parts, facts};
use nd_files::{Array, Document, Kind, Statistics};

use super::{brief, columns, grouped, model, onnx, printable, samediff, table, values};

const STATISTICS_TITLES: [&str; 8] =
    [">min", ">max", ">mean", ">std", ">NaN", ">inf", ">zeros", "histogram"];

/// One input and its description.
pub struct Inspection<'a> {
    pub path: &'a Path,
    pub document: &'a Document,
    pub description: &'a Parts,
    /// Whether only some tensors were asked for.
    pub is_selection: bool,
}

impl Inspection<'_> {
    pub fn to_text(&self) -> String {
        let facts = self.facts().into_iter().map(|(name, fact)| vec![name.into(), fact]);
        let mut sections =
            vec![format!("{}\n{}", printable(self.path.display()), table(&[], facts))];

        if let Some(summary) = self.document.table() {
            sections.push(columns::to_text(summary));
        }
        if let Some(structure) = self.structure() {
            sections.push(structure);
        }
        if self.needs_list_of_tensors() {
            sections.push(self.tensors());
        }
        sections.extend(self.values());
        sections.join("\n\n")
    }

    fn facts(&self) -> Vec<Fact> {
        let mut facts = facts(self.document, &self.description.details);
        if let Some(count) = self.description.sampled_weights {
            let extent = format!("only in the first {} weights; --stats reads all", grouped(count));
            facts.push(("NaN checked", extent));
        }
        facts
    }

    /// A model's layers, or a graph's operations.
    fn structure(&self) -> Option<String> {
        if self.is_selection {
            return None;
        }
        if let Some(file) = self.document.onnx() {
            return onnx::operations(file);
        }
        match self.document.configuration() {
            Some(configuration) => Some(model::layers(configuration)),
            None => samediff::operations(self.document.samediff()?),
        }
    }

    /// The table of layers has a model's parameters already.
    fn needs_list_of_tensors(&self) -> bool {
        let count = self.document.tensors().len();
        let shown_with_layers = match self.document.configuration() {
            Some(configuration) if !self.is_selection => configuration.parameters().len(),
            _ => 0,
        };
        count > shown_with_layers || (count > 0 && self.description.statistics.is_some())
    }

    fn tensors(&self) -> String {
        let statistics = self.description.statistics.as_ref();
        let mut titles = vec!["tensor", "type", "shape"];
        if statistics.is_some() {
            titles.extend(STATISTICS_TITLES);
        }

        let mut rows = Vec::new();
        for (index, tensor) in self.document.tensors().iter().enumerate() {
            let shape = format!("{:?}", tensor.shape());
            let mut row = vec![tensor.name().to_owned(), tensor.dtype().to_string(), shape];
            if let Some(statistics) = statistics {
                row.extend(statistics_cells(&statistics[index]));
            }
            rows.push(row);
        }
        table(&titles, rows)
    }

    /// A section for each tensor. A normalizer's few values are shown unasked.
    fn values(&self) -> Vec<String> {
        let section =
            |name: &str, array: &Array| format!("{}\n{}", printable(name), values::abridged(array));

        if let Some(arrays) = &self.description.values {
            let tensors = self.document.tensors().iter().zip(arrays);
            return tensors.map(|(tensor, array)| section(tensor.name(), array)).collect();
        }
        if self.document.kind() == Kind::Normalizer {
            let statistics = self.document.arrays().flatten();
            return statistics.map(|(name, array)| section(name, &array)).collect();
        }
        Vec::new()
    }
}

fn statistics_cells(statistics: &Statistics) -> Vec<String> {
    let (min, max) = statistics.range().unzip();
    let measures = [min, max, statistics.mean(), statistics.std()];
    let counts = [statistics.nans(), statistics.infinities(), statistics.zeros()];

    let mut cells = Vec::new();
    cells.extend(measures.map(|measure| measure.map_or("-".into(), brief)));
    cells.extend(counts.map(|count| grouped(count as usize)));
    cells.push(sparkline(statistics.histogram()));
    cells
}

/// An empty bin is a space, so that a single outlier shows.
fn sparkline(histogram: &[u64]) -> String {
    const BARS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let tallest = histogram.iter().copied().max().unwrap_or(0).max(1);
    histogram
        .iter()
        .map(|&count| BARS[(8.0 * count as f64 / tallest as f64).ceil() as usize])
        .collect()
}
