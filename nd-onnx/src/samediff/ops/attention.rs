//! Dot-product attention, with one head or several. Sequences are `[batch, features, time]`.

use nd_core::Result;

use super::Family;
use super::Lowering::Several;
use super::products::{last_two_swapped, product};
use crate::samediff::side;
use crate::samediff::step::Step;
use crate::samediff::tensor::Tensor;

pub(super) const OPS: Family = &[
    ("dot_product_attention", Several(dot_product)),
    ("multi_head_dot_product_attention", Several(multi_head)),
];

/// What ND4J takes from the score of a masked key.
const MASK_PENALTY: f64 = 1e9;

/// The inputs are the queries, the keys, the values and a mask. They may have an axis of heads.
fn dot_product<'g>(step: &Step<'g>) -> Result<Vec<Tensor<'g>>> {
    let rank = step.x()?.rank().clamp(3, 4);
    let [queries, keys, values] = [0, 1, 2].map(|index| step.input_of_rank(index, rank));
    Ok(attend(step, [queries?, keys?, values?], step.inputs.get(3))?.into())
}

/// After the queries, the keys and the values come the projections of each, that of the result,
/// and a mask.
fn multi_head<'g>(step: &Step<'g>) -> Result<Vec<Tensor<'g>>> {
    let project = |index: usize| {
        let for_each_head = step.input_of_rank(index, 3)?.with_new_axis(1);
        product(step, step.input_of_rank(index + 3, 3)?, &for_each_head)
    };
    let projected = [&project(0)?, &project(1)?, &project(2)?];
    let [heads, weights] = attend(step, projected, step.inputs.get(7))?;

    let by_step = heads.transposed(&[0, 3, 1, 2]);
    let shape = vec![by_step.shape[0], by_step.shape[1], side::cells(&by_step.shape[2..])];
    let joined = by_step.with(by_step.value.reshape(&[0, 0, -1]), shape);
    let result = product(step, &joined, step.input_of_rank(6, 2)?)?;
    Ok(vec![result.transposed(&[0, 2, 1]), weights])
}

/// Gives the weighted values, and the weights as `[batch, keys, queries]`.
fn attend<'g>(
    step: &Step<'g>,
    [queries, keys, values]: [&Tensor<'g>; 3],
    mask: Option<&Tensor<'g>>,
) -> Result<[Tensor<'g>; 2]> {
    let rank = queries.rank();
    let swapped = last_two_swapped(rank);
    let Tensor { value: mut scores, shape, .. } =
        product(step, &queries.transposed(&swapped), keys)?;
    step.works_along(shape[rank - 1]);

    let is_scaled = step.integer(0)? != 0;
    if is_scaled {
        scores = scores / keys.count_along(&[rank - 2]).unary("Sqrt");
    }
    if let Some(mask) = mask {
        step.agree_all(&mask.shape, &[shape[0], shape[rank - 1]])?;
        let penalties = (mask.floats() - 1.0) * MASK_PENALTY;
        scores = scores + penalties.unsqueeze(&(1..rank - 1).collect::<Vec<_>>());
    }

    let weights = Tensor::of_floats(scores.softmax(-1), shape).transposed(&swapped);
    Ok([product(step, values, &weights)?, weights])
}
