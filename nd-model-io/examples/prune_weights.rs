//! Sets a model's small weights to zero, and saves it for DL4J.

use std::env;
use std::error::Error;

use nd_model_io::Model;

const THRESHOLD: f32 = 0.25;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, input, output] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: prune_weights MODEL OUT".into());
    };

    let mut model = Model::load(input)?;
    let names: Vec<_> = model.params().map(|(name, _)| name.to_owned()).collect();
    for name in names.iter().filter(|name| name.ends_with("_W")) {
        let mut weights = model.param_mut(name)?.into_typed::<f32>()?;
        weights.mapv_inplace(|weight| if weight.abs() < THRESHOLD { 0.0 } else { weight });
        let zeros = weights.iter().filter(|&&weight| weight == 0.0).count();
        println!("{name}: {zeros} of {} are zero", weights.len());
    }
    // The momentum belongs to the old weights.
    model.remove_updater();
    model.save(output)?;
    Ok(())
}
