//! Fits a standardizer on saved data sets, one at a time, and saves it for DL4J.

use std::env;
use std::error::Error;

use nd_normalize::{Fitter, Scheme, dataset};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, batches @ .., output] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: fit_standardizer DATASET... OUT".into());
    };

    let mut fitter = Fitter::new(Scheme::standardize());
    for path in batches {
        fitter.add(&dataset::load(path)?)?;
    }
    let normalizer = fitter.finish()?;
    normalizer.save(output)?;

    for (name, values) in normalizer.to_named() {
        println!("{name} {:.3}", values.typed::<f32>()?);
    }
    Ok(())
}
