//! Batch and layer normalization, and clipping by a norm.

use nd_core::Result;

use super::Family;
use super::Lowering::One;
use super::reductions::Axes;
use crate::graph::Value;
use crate::samediff::step::{self, Step};
use crate::samediff::tensor::{Element, Tensor};

pub(super) const OPS: Family = &[
    ("batchnorm", One(batch_norm)),
    ("layer_norm", One(layer_norm)),
    ("standardize", One(|step| standardized(step, &Axes::of(step, 1)?))),
    ("clipbynorm", One(clip_by_norm)),
];

/// The inputs are the values, the mean and the variance, and then the scale and the offset if the
/// first two arguments say so. The others are the axes that the statistics lie along.
fn batch_norm<'g>(step: &Step<'g>) -> Result<Tensor<'g>> {
    let x = step.x()?.converted(Element::Float);
    let has_scale = step.integer(0)? != 0;
    let has_offset = step.integer(1)? != 0;
    let statistic = |index: usize| -> Result<Value<'g>> {
        match step.integers()[2..] {
            [] => step.along(index, &x, step::axis(-1, x.rank())?),
            [axis] => step.along(index, &x, step::axis(axis, x.rank())?),
            _ => {
                let values = step.input(index)?;
                step.agree_all(&step.broadcast(&x.shape, &values.shape)?, &x.shape)?;
                Ok(values.floats())
            }
        }
    };

    let mut factor = (statistic(2)? + step.float(0)?).unary("Sqrt").unary("Reciprocal");
    if has_scale {
        factor = factor * statistic(3)?;
    }
    let offset = has_offset.then(|| statistic(3 + usize::from(has_scale))).transpose()?;
    Ok(Tensor::of_floats(((x.value - statistic(1)?) * factor).plus(offset), x.shape.clone()))
}

fn layer_norm<'g>(step: &Step<'g>) -> Result<Tensor<'g>> {
    let x = standardized(step, &Axes::or_all(step, step.integers())?)?;
    let has_channels_first = step.boolean(0).unwrap_or(true);
    let channels = step::axis(if has_channels_first { 1 } else { -1 }, x.rank())?;

    let gain = step.along(1, &x, channels)?;
    let bias = (step.inputs.len() > 2).then(|| step.along(2, &x, channels)).transpose()?;
    Ok(Tensor::of_floats((x.value * gain).plus(bias), x.shape))
}

/// ND4J adds no epsilon, and gives zeros where all values are equal.
fn standardized<'g>(step: &Step<'g>, axes: &Axes) -> Result<Tensor<'g>> {
    let x = step.x()?.converted(Element::Float);
    let centred = x.value - axes.mean(x.value);
    let deviation = axes.mean(centred.squared()).unary("Sqrt");
    let varies = deviation.binary("Greater", step.graph().scalar(0.0));
    Ok(Tensor::of_floats(varies.select(centred / deviation, step.graph().scalar(0.0)), x.shape))
}

fn clip_by_norm<'g>(step: &Step<'g>) -> Result<Tensor<'g>> {
    let x = step.x()?.converted(Element::Float);
    let limit = step.graph().scalar(step.float(0)?);
    let norm = Axes::or_all(step, step.integers())?.sum(x.value.squared()).unary("Sqrt");
    let clipped = norm.binary("Greater", limit).select(x.value * (limit / norm), x.value);
    Ok(Tensor::of_floats(clipped, x.shape))
}
