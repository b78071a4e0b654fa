//! finalfusion's side.

use std::fs::File;
use std::io::BufReader;

use anyhow::{Context, Result};
use finalfusion::compat::text::ReadTextDims;
use finalfusion::compat::word2vec::ReadWord2Vec;
use finalfusion::embeddings::Embeddings;
use finalfusion::storage::NdArray;
use finalfusion::vocab::SimpleVocab;

use super::Job;
use super::inputs::Inputs;
use super::measure::{Measurement, last_at_unit_length, measure};

pub fn run(job: Job, inputs: &Inputs) -> Result<Option<Measurement>> {
    let open = |name| File::open(inputs.path(name)).map(BufReader::new);
    let witness = |words: Embeddings<SimpleVocab, NdArray>| {
        let last = words.embedding(&format!("w{}", words.len() - 1)).context("a word is lost")?;
        Ok(vec![words.len() as f64, last_at_unit_length(&last)])
    };
    Ok(Some(match job {
        Job::LoadBinary => {
            measure(|| Ok(Embeddings::read_word2vec_binary(&mut open("vectors.bin")?)?), witness)?
        }
        Job::ManyWords => {
            measure(|| Ok(Embeddings::read_word2vec_binary(&mut open("words.bin")?)?), witness)?
        }
        Job::LoadText => {
            measure(|| Ok(Embeddings::read_text_dims(&mut open("vectors.txt")?)?), witness)?
        }
        _ => return Ok(None),
    }))
}
