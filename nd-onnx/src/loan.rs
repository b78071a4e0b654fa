//! Weights that an exported graph leaves in their model until it is written, so that they are held once.

use std::collections::HashMap;

use nd_core::{ArrayView, DType, Result, match_typed};
use nd_io::{Tensor, Writer};
use nd_model_io::Model;

/// By the names of the graph's tensors, which have no data of their own.
pub(crate) type Loans = HashMap<String, Loan>;

/// How a tensor follows from a parameter.
#[derive(Clone, Debug)]
pub(crate) struct Loan {
    pub parameter: String,
    pub arrangement: Option<Arrangement>,
    /// What the passes have folded into it, in their order.
    pub scales: Vec<ChannelScales>,
}

/// The values are taken in a shape, whose axes are then put in another order.
#[derive(Clone, Debug)]
pub(crate) struct Arrangement {
    pub shape: Vec<usize>,
    pub axes: Vec<usize>,
}

/// A factor for each channel. The channels take turns, each for `run` values.
#[derive(Clone, Debug)]
pub(crate) struct ChannelScales {
    pub factors: Vec<f64>,
    pub run: usize,
}

impl ChannelScales {
    /// Scales encoded floats that start at this position of their tensor.
    pub fn apply(&self, start: usize, values: &mut [[u8; 4]]) {
        let mut channel = start / self.run % self.factors.len();
        let mut left_of_run = self.run - start % self.run;
        for value in values {
            let scaled = f64::from(f32::from_le_bytes(*value)) * self.factors[channel];
            *value = (scaled as f32).to_le_bytes();
            left_of_run -= 1;
            if left_of_run == 0 {
                left_of_run = self.run;
                channel = if channel + 1 == self.factors.len() { 0 } else { channel + 1 };
            }
        }
    }
}

/// Is lent the next floats, encoded as ONNX has them.
type Visit<'v> = &'v mut dyn FnMut(&[[u8; 4]]) -> Result<()>;

impl Loan {
    pub fn write(&self, model: &Model, out: &mut Writer<'_>) -> Result<()> {
        self.for_each(model, &mut |encoded| out.put(encoded.as_flattened()))
    }

    /// The tensor, which has this shape.
    #[cfg(feature = "predict")]
    pub fn load(&self, model: &Model, shape: Vec<usize>) -> Result<nd_core::Array> {
        let mut floats = nd_core::internal::roomy_vec(shape.iter().product())?;
        self.for_each(model, &mut |encoded| {
            floats.extend(encoded.iter().copied().map(f32::from_le_bytes));
            Ok(())
        })?;
        Ok(nd_core::ndarray::ArrayD::from_shape_vec(shape, floats)?.into())
    }

    fn for_each(&self, model: &Model, visit: Visit<'_>) -> Result<()> {
        let stored = model.param(&self.parameter)?;
        let Some(Arrangement { shape, axes }) = &self.arrangement else {
            return self.encode(stored, visit);
        };
        match_typed!(&stored.0, values => {
            let arranged = values.to_shape(shape.as_slice())?.permuted_axes(axes.as_slice());
            self.encode(arranged.view().into(), visit)
        })
    }

    fn encode(&self, values: ArrayView<'_>, visit: Visit<'_>) -> Result<()> {
        let mut position = 0;
        let mut encoded = Vec::new();
        let tensor = Tensor::of_view(&self.parameter, values)?.cast(Some(DType::F32));
        tensor.for_each_row_major(&mut |chunk| {
            let floats = chunk.typed::<f32>().unwrap_or_default();
            encoded.clear();
            encoded.extend(floats.iter().map(|float| float.to_le_bytes()));
            for scales in &self.scales {
                scales.apply(position, &mut encoded);
            }
            position += encoded.len();
            visit(&encoded)
        })
    }
}
