//! Normalizes a request as in training, and passes it through a model's first layer.

use std::env;
use std::error::Error;

use nd_model_io::Model;
use nd_model_io::ndarray::{Ix2, array};

fn main() -> Result<(), Box<dyn Error>> {
    let path = env::args().nth(1).ok_or("usage: serve_request MODEL")?;

    let model = Model::load(path)?;
    let mut request = array![[5.1_f32, 3.5, 1.4, 0.2]];
    if let Some(normalizer) = model.normalizer()? {
        normalizer.transform_features(&mut request)?;
    }
    let weights = model.param("0_W")?.typed::<f32>()?; // an ndarray view: no copy
    let biases = model.param("0_b")?.typed::<f32>()?;
    let sums = request.dot(&weights.into_dimensionality::<Ix2>()?) + biases;

    println!("normalized  {request:.3}");
    println!("first layer {sums:.3}");
    Ok(())
}
