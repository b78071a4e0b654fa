//! Computing the nodes that read only constants: arithmetic on shapes, and weights that an exporter
//! rearranges. The engine does that, once the size of the result is known to be harmless.

use std::rc::Rc;

use nd_core::{Array, Code, Error, Result};

use super::constant::Constant;
use super::fault::{misfit, refusal};
use crate::engine::{self, Threads};
use crate::proto::Node;

/// Any graph may compute this many values.
const FREE_VALUES: usize = 4 << 20;
/// A graph may also compute each of its weights this often, as in slicing and joining it again.
const COPIES_OF_WEIGHTS: usize = 8;

/// How many more values may be made from what the file holds.
pub(super) struct Budget(usize);

impl Budget {
    pub fn for_weights(count: usize) -> Self {
        Self(count.saturating_mul(COPIES_OF_WEIGHTS).saturating_add(FREE_VALUES))
    }

    fn spend(&mut self, values: usize) -> Result<()> {
        let message = "it would make far more constants than the file's size justifies";
        self.0 = self.0.checked_sub(values).ok_or_else(|| Error::new(Code::Limit, message))?;
        Ok(())
    }
}

pub(super) fn fold(
    node: &Node,
    operands: &[Option<Constant>],
    budget: &mut Budget,
) -> Result<Vec<Constant>> {
    if let ("Identity" | "Dropout", [Some(same), ..]) = (node.op_type.as_str(), operands) {
        return Ok(vec![same.clone()]);
    }
    let present: Vec<_> = operands.iter().flatten().collect();
    budget.spend(most_values(node, &present)?)?;

    let arrays = operands.iter().map(|operand| operand.as_ref().map(Constant::array).transpose());
    let arrays = arrays.collect::<Result<Vec<Option<Rc<Array>>>>>()?;
    let arrays: Vec<_> = arrays.iter().map(Option::as_deref).collect();
    let results = engine::run_node(node, &arrays, &Threads::at_most(None));
    let results =
        results.map_err(|error| refusal(format!("cannot be computed: {}", error.message())))?;
    Ok(results.into_iter().map(Constant::from).collect())
}

/// The most values that the node can give.
fn most_values(node: &Node, operands: &[&Constant]) -> Result<usize> {
    let total = operands.iter().map(|operand| operand.len()).fold(0, usize::saturating_add);
    Ok(match (node.op_type.as_str(), operands) {
        ("Split", _)
            if node.size("num_outputs").is_some_and(|count| count != node.output.len()) =>
        {
            return Err(misfit("it has another number of results than it states"));
        }
        (
            "Abs" | "Cast" | "CastLike" | "Ceil" | "Concat" | "Exp" | "Flatten" | "Floor" | "Log"
            | "Neg" | "Not" | "Reciprocal" | "ReduceL2" | "ReduceMax" | "ReduceMean" | "ReduceMin"
            | "ReduceProd" | "ReduceSum" | "Relu" | "Reshape" | "Round" | "Sigmoid" | "Slice"
            | "Split" | "Sqrt" | "Squeeze" | "Tanh" | "Transpose" | "Unsqueeze",
            _,
        ) => total,
        (
            "Add" | "And" | "Clip" | "Div" | "Equal" | "Greater" | "GreaterOrEqual" | "Less"
            | "LessOrEqual" | "Max" | "Min" | "Mod" | "Mul" | "Or" | "Pow" | "Sub" | "Where",
            _,
        ) => broadcast_len(operands.iter().map(|operand| operand.shape())),
        ("ConstantOfShape", [shape]) => broadcast_len([sides(shape)?.as_slice()]),
        ("Expand", [values, shape]) => broadcast_len([values.shape(), &sides(shape)?]),
        ("Tile", [values, repeats]) => {
            sides(repeats)?.into_iter().fold(values.len(), usize::saturating_mul)
        }
        ("Gather", [values, indices]) => {
            let axis = node.int("axis").unwrap_or(0).rem_euclid(values.shape().len().max(1) as i64);
            let rows = values.shape().get(axis as usize).map_or(1, |&rows| rows.max(1));
            (values.len() / rows).saturating_mul(indices.len())
        }
        ("MatMul", [left, right]) => {
            let depth = left.shape().last().map_or(1, |&depth| depth.max(1));
            let is_empty = left.len() == 0 || right.len() == 0;
            if is_empty {
                usize::MAX
            } else {
                (left.len() / depth).saturating_mul(right.len() / depth)
            }
        }
        ("Range", [start, end, step]) => match (start.scalar(), end.scalar(), step.scalar()) {
            (Some(start), Some(end), Some(step)) if ((end - start) / step).is_finite() => {
                ((end - start) / step).ceil() as usize
            }
            _ => return Err(misfit("it has no end")),
        },
        _ => return Err(refusal("")),
    })
}

fn sides(shape: &Constant) -> Result<Vec<usize>> {
    let sides = shape.ints()?;
    let sizes: Result<_, _> = sides.iter().map(|&side| side.try_into()).collect();
    sizes.map_err(|_| misfit(format!("{sides:?} is no shape")))
}

fn broadcast_len<'s>(shapes: impl IntoIterator<Item = &'s [usize]>) -> usize {
    let mut from_the_last = Vec::new();
    for shape in shapes {
        from_the_last.resize(from_the_last.len().max(shape.len()), 1);
        for (longest, &side) in from_the_last.iter_mut().zip(shape.iter().rev()) {
            *longest = side.max(*longest);
        }
    }
    from_the_last.into_iter().fold(1, usize::saturating_mul)
}
