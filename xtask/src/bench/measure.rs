//! The method of timing, which the Java and the Python side share.

use std::time::Instant;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::shell::peak_bytes;

pub const RUNS: usize = 5;
/// No further run starts after this many seconds.
const PATIENCE: f64 = 15.0;

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Measurement {
    pub seconds: f64,
    /// Some numbers of the result, on which all sides must agree.
    pub witness: Vec<f64>,
    pub peak_bytes: u64,
    /// The size of the values that were loaded, or of the file that was written.
    pub bytes: Option<u64>,
}

/// The best time of several runs. `witness` sees the first result, outside the time.
pub fn measure<T>(
    mut job: impl FnMut() -> Result<T>,
    witness: impl FnOnce(T) -> Result<Vec<f64>>,
) -> Result<Measurement> {
    let mut times = Vec::new();
    let mut witness = Some(witness);
    let mut measurement = Measurement::default();
    while times.len() < RUNS && times.iter().sum::<f64>() < PATIENCE {
        let start = Instant::now();
        let result = std::hint::black_box(job()?);
        times.push(start.elapsed().as_secs_f64());
        if let Some(witness) = witness.take() {
            measurement.peak_bytes = peak_bytes(std::process::id())?;
            measurement.witness = witness(result)?;
        }
    }
    Ok(Measurement { seconds: times.into_iter().fold(f64::INFINITY, f64::min), ..measurement })
}

/// For a job whose result no peer has.
pub fn measure_alone<T>(job: impl FnMut() -> Result<T>) -> Result<Measurement> {
    measure(job, |_| Ok(Vec::new()))
}

/// Stands for a vector in a witness. Some peers scale vectors to length 1.
pub fn last_at_unit_length<'v>(vector: impl IntoIterator<Item = &'v f32>) -> f64 {
    let mut last = 0.0;
    let mut squares = 0.0;
    for &value in vector {
        last = f64::from(value);
        squares += last * last;
    }
    last / f64::sqrt(squares)
}
