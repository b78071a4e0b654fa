//! Matrix products, and adding a bias.

use nd_core::Result;

use super::Family;
use super::Lowering::One;
use super::activations::rectified;
use crate::samediff::side::Shape;
use crate::samediff::step::{self, Step, invalid, unsupported};
use crate::samediff::tensor::{Element, Tensor};

pub(super) const OPS: Family = &[
    ("matmul", One(matmul)),
    ("mmul", One(matmul)),
    ("tensordot", One(tensordot)),
    ("xw_plus_b", One(linear)),
    ("relu_layer", One(relu_layer)),
    ("biasadd", One(add_bias)),
];

/// As NumPy's `matmul`.
pub(super) fn product<'g>(
    step: &Step<'g>,
    left: &Tensor<'g>,
    right: &Tensor<'g>,
) -> Result<Tensor<'g>> {
    if left.element != Element::Float && right.element != Element::Float {
        return Err(unsupported("nd multiplies only matrices of floats"));
    }
    let (shape, inner_sides) = match (&left.shape[..], &right.shape[..]) {
        ([], _) | (_, []) => return Err(step.misfit("a scalar is no matrix")),
        ([rest @ .., width], [height]) => (rest.to_vec(), [*width, *height]),
        ([width], [stack @ .., height, columns]) => {
            ([stack, &[*columns]].concat(), [*width, *height])
        }
        ([left_stack @ .., rows, width], [right_stack @ .., height, columns]) => {
            let stack = step.broadcast(left_stack, right_stack)?;
            ([stack, vec![*rows, *columns]].concat(), [*width, *height])
        }
    };
    step.works_along(step.agree(inner_sides[0], inner_sides[1])?);
    Ok(Tensor::of_floats(left.floats().matmul(right.floats()), shape))
}

/// The order of axes that transposes each matrix of a stack.
pub(super) fn last_two_swapped(rank: usize) -> Vec<usize> {
    let mut axes: Vec<_> = (0..rank).collect();
    if let [.., rows, columns] = &mut axes[..] {
        std::mem::swap(rows, columns);
    }
    axes
}

/// An input, transposed if an integer argument says so.
fn factor<'g>(step: &Step<'g>, index: usize, argument: usize) -> Result<Tensor<'g>> {
    let input = step.input(index)?;
    match step.integer_or(argument, 0) {
        0 => Ok(input.clone()),
        _ => step.transposed(index, &last_two_swapped(input.rank())),
    }
}

fn matmul<'g>(step: &Step<'g>) -> Result<Tensor<'g>> {
    let mut result = product(step, &factor(step, 0, 0)?, &factor(step, 1, 1)?)?;
    if step.integer_or(2, 0) != 0 {
        result = result.transposed(&last_two_swapped(result.rank()));
    }
    match step.float(0) {
        Ok(scale) if scale != 1.0 => Ok(Tensor::of_floats(result.value * scale, result.shape)),
        _ => Ok(result),
    }
}

fn linear<'g>(step: &Step<'g>) -> Result<Tensor<'g>> {
    let rows = product(step, step.x()?, &factor(step, 1, 0)?)?;
    let bias = step.along(2, &rows, step::axis(-1, rows.rank())?)?;
    Ok(Tensor::of_floats(rows.value + bias, rows.shape))
}

fn relu_layer<'g>(step: &Step<'g>) -> Result<Tensor<'g>> {
    let rows = linear(step)?;
    Ok(Tensor::of_floats(rectified(rows.value, step.float(0).unwrap_or(0.0)), rows.shape))
}

fn add_bias<'g>(step: &Step<'g>) -> Result<Tensor<'g>> {
    let x = step.x()?.converted(step.element.numeric());
    let has_channels_first = step.boolean(0) == Some(true);
    let axis = step::axis(if has_channels_first { 1 } else { -1 }, x.rank())?;
    Ok(x.with(x.value + step.along(1, &x, axis)?, x.shape.clone()))
}

/// The arguments list the axes of each factor that are summed over, each list after its length.
fn tensordot<'g>(step: &Step<'g>) -> Result<Tensor<'g>> {
    let count = step::size(step.integer(0)?, 0, "a number of axes")?;
    let lists = step.integers();
    if lists.len() != 2 * (count + 1) || lists[count + 1] != lists[0] {
        return Err(invalid("its two lists of axes are not equally long"));
    }
    let (left_free, left_summed) = split_axes(step.input(0)?, &lists[1..=count])?;
    let (right_free, right_summed) = split_axes(step.input(1)?, &lists[count + 2..])?;

    let left = step.transposed(0, &[left_free.as_slice(), &left_summed].concat())?;
    let right = step.transposed(1, &[right_summed, right_free].concat())?;
    let (rows, width) = left.shape.split_at(left_free.len());
    let (height, columns) = right.shape.split_at(count);
    for side in step.agree_all(width, height)? {
        step.works_along(side);
    }

    let matrix = left.floats().flatten(rows.len()).matmul(right.floats().flatten(count));
    let row_lengths = left.value.unary("Shape").slice(0, 0..rows.len() as i64);
    let column_lengths = right.value.unary("Shape").slice(0, count as i64..right.rank() as i64);
    let lengths = step.graph().concat(0, &[row_lengths, column_lengths]);
    let shape: Shape = [rows, columns].concat();
    Ok(Tensor::of_floats(matrix.binary("Reshape", lengths), shape))
}

/// The axes that are not listed, and those that are.
fn split_axes(factor: &Tensor<'_>, listed: &[i64]) -> Result<(Vec<usize>, Vec<usize>)> {
    if step::axes(listed, factor.rank())?.len() != listed.len() {
        return Err(invalid("it lists an axis twice"));
    }
    let summed = listed.iter().map(|&axis| step::axis(axis, factor.rank()));
    let summed = summed.collect::<Result<Vec<_>>>()?;
    Ok(((0..factor.rank()).filter(|axis| !summed.contains(axis)).collect(), summed))
}
