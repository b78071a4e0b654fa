//! What `nd inspect` shows a person.

use std::path::Path;

use nd_files::nd_model_io::ModelArchive;
use nd_files::nd_normalize::Normalizer;
use nd_files::{Array, BatchGroup, Document, Kind, Statistics};

use super::{brief, columns, contents, grouped, join, model, printable, samediff, table, values};

/// All that was read of one input.
pub struct Findings<'a> {
    pub path: &'a Path,
    pub document: &'a Document,
    pub statistics: Option<Vec<Statistics>>,
    pub values: Option<Vec<Array>>,
    pub batch_groups: Vec<BatchGroup>,
    /// How many weights were checked for NaN, if not all were.
    pub sampled_weights: Option<usize>,
    /// Whether only some tensors were asked for.
    pub is_selection: bool,
}

impl Findings<'_> {
    pub fn to_text(&self) -> String {
        let document = self.document;
        let mut sections = vec![format!(
            "{}\n{}",
            printable(self.path.display()),
            table(&[], self.facts().into_iter().map(|(name, fact)| vec![name.into(), fact]))
        )];
        let configuration = document.configuration().filter(|_| !self.is_selection);
        sections.extend(configuration.map(model::layers));
        sections.extend(document.table().map(columns::to_text));
        sections.extend(
            document.samediff().filter(|_| !self.is_selection).and_then(samediff::operations),
        );
        let has_more_than_layers = configuration.is_none_or(|configuration| {
            configuration.parameters().len() < document.tensors().len()
        });
        if !document.tensors().is_empty() && (has_more_than_layers || self.statistics.is_some()) {
            sections.push(self.tensors());
        }
        let statistics: Vec<_> = if document.kind() == Kind::Normalizer {
            document.arrays().flatten().map(|(_, array)| array).collect()
        } else {
            Vec::new()
        };
        let shown = document.tensors().iter().zip(self.values.as_ref().unwrap_or(&statistics));
        sections.extend(shown.map(|(tensor, array)| {
            format!("{}\n{}", printable(tensor.name()), values::abridged(array))
        }));
        sections.join("\n\n")
    }

    fn facts(&self) -> Vec<(&'static str, String)> {
        let document = self.document;
        let class = document
            .configuration()
            .map(|configuration| format!(" ({})", configuration.kind()))
            .unwrap_or_default();
        let mut facts = vec![
            ("kind", format!("{}{class}", document.kind())),
            ("format", document.format().to_string()),
        ];
        facts.extend(document.written_by().map(|range| ("written by", format!("DL4J {range}"))));
        facts.extend(contents::batch_facts(document, &self.batch_groups));
        facts.extend(
            Some(join(document.label_names(), ", "))
                .filter(|names| !names.is_empty())
                .map(|names| ("classes", names)),
        );
        facts.extend(
            Some(join(document.column_names(), ", "))
                .filter(|names| !names.is_empty())
                .map(|names| ("columns", names)),
        );
        facts.extend(contents::vector_facts(document));
        if document.kind() == Kind::Normalizer
            && let Ok(normalizer) = document.normalizer()
        {
            facts.push(("normalizer", describe_normalizer(&normalizer)));
        }
        facts.extend(
            document
                .configuration()
                .into_iter()
                .flat_map(|configuration| model::facts(document, configuration)),
        );
        facts.extend(document.model().into_iter().flat_map(string_facts));
        facts.extend(document.samediff().into_iter().flat_map(samediff::facts));
        if let Some(count) = self.sampled_weights {
            let extent = format!("only in the first {} weights; --stats reads all", grouped(count));
            facts.push(("NaN checked", extent));
        }
        facts
    }

    fn tensors(&self) -> String {
        let mut titles = vec!["tensor", "type", "shape"];
        titles.extend(self.statistics.iter().flat_map(|_| {
            [">min", ">max", ">mean", ">std", ">NaN", ">inf", ">zeros", "histogram"]
        }));
        let rows = self.document.tensors().iter().enumerate().map(|(index, tensor)| {
            let mut row = vec![
                tensor.name().to_owned(),
                tensor.dtype().to_string(),
                format!("{:?}", tensor.shape()),
            ];
            if let Some(own) = self.statistics.as_ref().map(|all| &all[index]) {
                let (min, max) = own.range().unzip();
                row.extend(
                    [min, max, own.mean(), own.std()].map(|value| value.map_or("-".into(), brief)),
                );
                row.extend(
                    [own.nans(), own.infinities(), own.zeros()]
                        .map(|count| grouped(count as usize)),
                );
                row.push(sparkline(own.histogram()));
            }
            row
        });
        table(&titles, rows)
    }
}

pub(super) fn describe_normalizer(normalizer: &Normalizer) -> String {
    let mut parts = vec![normalizer.kind().to_string()];
    parts.extend(normalizer.custom().map(|(class, _)| format!("by {class}")));
    parts.extend(normalizer.brightest_pixel().map(|brightest| format!("pixels 0 to {brightest}")));
    parts.extend(normalizer.range().map(|(min, max)| format!("onto {min} to {max}")));
    parts.extend(normalizer.scheme().map(|_| {
        if normalizer.has_labels() { "features and labels" } else { "features only" }.to_owned()
    }));
    parts.join(", ")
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

/// The strings that were added to a model, such as a DataVec schema, each on one line.
fn string_facts(model: &ModelArchive<'_>) -> Vec<(&'static str, String)> {
    const SHOWN: usize = 10_000;
    let mut facts = Vec::new();
    for name in model.entry_names().filter(|name| name.starts_with("objects/")) {
        let Some(string) = model.string_object(name) else { continue };
        let line = string.split_whitespace().collect::<Vec<_>>().join(" ");
        let shown: String = line.chars().take(SHOWN).collect();
        let ellipsis = if shown.len() < line.len() { "..." } else { "" };
        facts.push(("string", format!("{name}: {shown}{ellipsis}")));
    }
    facts
}
