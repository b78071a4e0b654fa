//! The times of the predictions, as a table.

use std::fmt::Write;

use anyhow::Result;

use super::cases::{Case, Job, Network};
use super::ours::Measurement;

pub struct Row {
    pub case: Case,
    pub ours: Measurement,
    pub dl4j: Option<f64>,
    pub onnxruntime: Option<f64>,
}

pub fn print(rows: &[Row]) -> Result<String> {
    let mut table = String::from("| Model | Job | nd | DL4J | onnxruntime | Peak memory |\n");
    table += "| --- | --- | --- | --- | --- | --- |\n";
    for row in rows {
        let cells = [
            title(row.case.network).to_owned(),
            row.job(),
            row.our_time(),
            row.beside(row.dl4j),
            row.beside(row.onnxruntime),
            row.memory(),
        ];
        writeln!(table, "| {} |", cells.join(" | "))?;
    }

    let calls = rows.iter().filter(|row| row.case.job == Job::Call).collect();
    let files = rows.iter().filter(|row| row.case.job == Job::File && !row.is_startup()).collect();
    for (jobs, rows) in [("the calls", calls), ("the large files", files)] {
        let rows: Vec<&Row> = rows;
        let dl4j = mean_ratio(&rows, |row| row.dl4j);
        let onnxruntime = mean_ratio(&rows, |row| row.onnxruntime);
        writeln!(table, "| Geometric mean | {jobs} |  | {dl4j} | {onnxruntime} |  |")?;
    }
    Ok(table)
}

impl Row {
    /// Whether the time is mostly that of getting the model ready.
    fn is_startup(&self) -> bool {
        self.case.job == Job::File && self.case.examples == 1
    }

    fn job(&self) -> String {
        match self.case.job {
            Job::Call => format!("a call with {}", self.case.examples),
            Job::File => format!("`nd predict`, a file of {}", self.case.examples),
        }
    }

    fn our_time(&self) -> String {
        let time = format!("**{}**", duration(self.ours.seconds));
        if self.is_startup() {
            return format!("{time}, of which inflating {}", duration(self.ours.inflating_seconds));
        }
        time
    }

    fn beside(&self, peer_seconds: Option<f64>) -> String {
        let Some(seconds) = peer_seconds else { return String::new() };
        format!("{} ({})", duration(seconds), ratio(seconds / self.ours.seconds))
    }

    fn memory(&self) -> String {
        let peak = self.ours.peak_bytes as f64;
        let megabytes = format!("{:.0} MB", peak / 1e6);
        if self.is_startup() {
            return format!(
                "{megabytes} ({:.2}x the weights)",
                peak / self.ours.weight_bytes as f64
            );
        }
        megabytes
    }
}

/// Empty unless the peer has a time for each row.
fn mean_ratio(rows: &[&Row], peer_seconds: impl Fn(&Row) -> Option<f64>) -> String {
    let logarithms = rows.iter().map(|row| Some((peer_seconds(row)? / row.ours.seconds).ln()));
    let sum: Option<f64> = logarithms.sum();
    sum.map(|sum| ratio((sum / rows.len() as f64).exp())).unwrap_or_default()
}

fn ratio(ratio: f64) -> String {
    if ratio < 10.0 { format!("{ratio:.2}x") } else { format!("{ratio:.0}x") }
}

pub fn duration(seconds: f64) -> String {
    match seconds {
        ..1e-3 => format!("{:.1} µs", seconds * 1e6),
        ..1.0 => format!("{:.1} ms", seconds * 1e3),
        _ => format!("{seconds:.2} s"),
    }
}

pub fn title(network: Network) -> &'static str {
    match network {
        Network::Dense => "Dense 20-64-64-3",
        Network::LeNet => "LeNet",
        Network::Lstm => "Two LSTMs of 200, 100 steps",
        Network::GravesLstm => "The same with GravesLSTM",
        Network::ResNet => "ResNet-18 at 224 x 224",
    }
}
