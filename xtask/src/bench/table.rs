//! The results, once all sides agree on them.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::{Result, ensure};

use super::inputs::{COLUMNS, DIMENSIONS, Inputs, PICTURE_SIDE};
use super::measure::Measurement;
use super::{Job, name};

/// DL4J fits a normalizer in `float32`, over a million rows.
const TOLERANCE: f64 = 1e-3;
const DL4J: &str = "DL4J";

pub struct Row {
    pub job: Job,
    pub ours: Measurement,
    /// Ours on inputs of a tenth of the size.
    pub tenth: Measurement,
    pub synced: Option<Measurement>,
    pub floor: Measurement,
    pub peers: BTreeMap<String, Measurement>,
}

pub fn print(rows: &[Row], inputs: &Inputs) -> Result<String> {
    let mut table =
        String::from("| Job | nd | DL4J | Other peers | Floor | Peak memory | Growth |\n");
    table += "| --- | --- | --- | --- | --- | --- | --- |\n";
    for row in rows {
        row.check()?;
        let others = row.peers.iter().filter(|(peer, _)| *peer != DL4J);
        let others: Vec<_> =
            others.map(|(peer, theirs)| format!("{peer} {}", row.beside(theirs))).collect();
        let cells = [
            title(row.job, inputs),
            row.our_time(),
            row.peers.get(DL4J).map(|theirs| row.beside(theirs)).unwrap_or_default(),
            others.join("; "),
            seconds(&row.floor),
            row.memory(),
            row.growth(),
        ];
        writeln!(table, "| {} |", cells.join(" | "))?;
    }
    Ok(table)
}

impl Row {
    fn check(&self) -> Result<()> {
        let ours = &self.ours.witness;
        for (peer, Measurement { witness, .. }) in &self.peers {
            // Counts, indices and checksums must be equal.
            let agrees = |(a, b): (&f64, &f64)| {
                a == b || (a.fract() != 0.0 && (a - b).abs() <= TOLERANCE * a.abs())
            };
            ensure!(
                ours.len() == witness.len() && ours.iter().zip(witness).all(agrees),
                "{}: we got {ours:?}, and {peer} {witness:?}",
                name(&self.job)
            );
        }
        Ok(())
    }

    fn our_time(&self) -> String {
        let synced = self.synced.iter().map(|synced| format!("synced {}", seconds(synced)));
        let sizes = self.ours.bytes.zip(self.peers.get(DL4J).and_then(|theirs| theirs.bytes));
        let size = sizes.map(|(ours, theirs)| {
            format!("size {:+.1}%", (ours as f64 / theirs as f64 - 1.0) * 100.0)
        });
        [format!("**{}**", seconds(&self.ours))]
            .into_iter()
            .chain(synced)
            .chain(size)
            .collect::<Vec<_>>()
            .join(", ")
    }

    fn beside(&self, theirs: &Measurement) -> String {
        let ratio = theirs.seconds / self.ours.seconds;
        format!("{} ({ratio:.*}x)", seconds(theirs), usize::from(ratio < 10.0))
    }

    fn memory(&self) -> String {
        let peak = self.ours.peak_bytes as f64;
        match self.ours.bytes.filter(|_| !self.job.writes()) {
            Some(values) => format!("{:.0} MB ({:.2}x)", peak / 1e6, peak / values as f64),
            None => format!("{:.0} MB", peak / 1e6),
        }
    }

    fn growth(&self) -> String {
        let time = self.ours.seconds / self.tenth.seconds;
        let memory = self.ours.peak_bytes as f64 / self.tenth.peak_bytes as f64;
        format!("{time:.1}x, {memory:.1}x")
    }
}

fn seconds(measurement: &Measurement) -> String {
    let decimals = if measurement.seconds < 1.0 { 3 } else { 2 };
    format!("{:.decimals$} s", measurement.seconds)
}

pub fn title(job: Job, inputs: &Inputs) -> String {
    match job {
        Job::ReadArray => format!("Read a {} x {COLUMNS} float array", inputs.rows),
        Job::WriteArray => "Write it".into(),
        Job::Fit => "Fit a standardizer on it".into(),
        Job::Transform => "Transform it in place".into(),
        Job::LoadModel => format!(
            "Load a model of {:.0}M parameters with Adam state",
            inputs.parameters() as f64 / 1e6
        ),
        Job::ValidateModel => "Validate it (DL4J: load it)".into(),
        Job::RunModel => "Open it to run".into(),
        Job::ExportModel => "Export it to ONNX".into(),
        Job::ViewModel => "Make its page, as `nd view` does".into(),
        Job::SaveModel => "Save it".into(),
        Job::StripUpdater => "Strip its updater".into(),
        Job::AddNormalizer => "Add a normalizer".into(),
        Job::LoadBinary => format!("Load word2vec binary, {} x {DIMENSIONS}", inputs.binary_words),
        Job::LoadText => format!("Load word2vec text, {} x {DIMENSIONS}", inputs.text_words),
        Job::LoadZip => "Load those as a DL4J text zip".into(),
        Job::SaveZip => "Save that zip".into(),
        Job::Nearest => format!("Ten nearest of {}", inputs.binary_words),
        Job::ManyQueries => format!("The same for {} words at once", inputs.queries),
        Job::NearestCommand => "`nd vectors nearest` on the binary, the whole process".into(),
        Job::ManyBatches => format!("Join a folder of {} batches", inputs.batches),
        Job::ManyWords => format!("Load word2vec binary, {} x 10", inputs.many_words),
        Job::ManyLayers => {
            format!("Load a model of {} layers and export it to ONNX", inputs.layers)
        }
        Job::ExportTensor => {
            format!("`nd convert` to ONNX, for one tensor of {0} x {0}", 5 * inputs.width)
        }
        Job::ReadTable => format!("Read a CSV of {} x {COLUMNS}", inputs.rows),
        Job::WriteTable => "Write that CSV".into(),
        Job::Pictures => format!(
            "Decode {} JPEG pictures, and resize them to {PICTURE_SIDE} x {PICTURE_SIDE}",
            inputs.pictures
        ),
    }
}
