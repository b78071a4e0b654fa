//! Has a character model go on with a text, one character at a time.

use std::error::Error;
use std::{env, fs};

use nd_onnx::Predictor;
use nd_onnx::ndarray::Array2;

const USAGE: &str = "usage: generate_text MODEL ALPHABET START LENGTH";

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let [model, alphabet, start, length] = arguments.as_slice() else { return Err(USAGE.into()) };
    // The file has the model's characters, in the order of its inputs and outputs.
    let alphabet: Vec<char> = fs::read_to_string(alphabet)?.chars().collect();
    let mut text: Vec<char> = start.chars().collect();

    let mut session = Predictor::load(model)?.session()?;
    for position in 1..length.parse()? {
        let known = *text.get(position - 1).ok_or(USAGE)?;
        let index = alphabet.iter().position(|&letter| letter == known);
        let mut one_hot = Array2::<f32>::zeros((1, alphabet.len()));
        one_hot[[0, index.ok_or(format!("the alphabet lacks {known:?}"))?]] = 1.0;

        let outputs = session.step([&one_hot])?;
        if position == text.len() {
            let probabilities = outputs[0].typed::<f32>()?;
            text.push(alphabet[sample(probabilities.iter().copied(), position)]);
        }
    }

    println!("{}", text.into_iter().collect::<String>());
    Ok(())
}

/// Picks an index by its probability. Multiples of the golden ratio stand in for random numbers.
fn sample(probabilities: impl ExactSizeIterator<Item = f32>, position: usize) -> usize {
    let last = probabilities.len() - 1;
    let mut left = (position as f32 * 0.618_034).fract();
    for (index, probability) in probabilities.enumerate() {
        left -= probability;
        if left < 0.0 {
            return index;
        }
    }
    last
}
