//! One operation while it is lowered: its inputs, its arguments, and the checks on both.

use std::cell::Cell;
use std::collections::HashSet;
use std::fmt::Display;

use nd_core::internal::{counted, list_first};
use nd_core::ndarray::{CowArray, IxDyn};
use nd_core::{ArrayView, Code, DType, Element as Number, Error, Result};
use nd_model_io::samediff::{Operation, Property};

use super::side::{self, Shape, Side};
use super::tensor::{Element, Tensor};
use crate::graph::{Graph, Value};

/// The longest axis, and the largest size among the arguments. It keeps their sums and products
/// within 64 bits.
pub(super) const MAX_LENGTH: usize = i32::MAX as usize;

const MAX_RANK: usize = 32;

/// Whether a graph is made to be used, or only for the shapes that come of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Weights {
    Copied,
    Skipped,
}

/// What all operations of a graph share.
pub(super) struct Scope<'g> {
    pub graph: &'g Graph,
    pub weights: Weights,
    /// The variables that more than one input reads.
    pub shared: &'g HashSet<String>,
    /// Set once an example's result may depend on the others, or on how many there are.
    pub mixes_examples: Cell<bool>,
}

pub(super) struct Step<'g> {
    pub scope: &'g Scope<'g>,
    pub operation: &'g Operation,
    pub inputs: Vec<Tensor<'g>>,
    /// The type that the file gives the first result.
    pub element: Element,
}

impl<'g> Scope<'g> {
    pub fn constant(&self, name: &str, values: ArrayView<'g>) -> Result<Tensor<'g>> {
        let element = Element::of(values.dtype()).numeric();
        let value = match (self.weights, element) {
            (Weights::Skipped, _) => self.graph.absent(),
            (_, Element::Float) => self.graph.weight(name, &typed(&values, DType::F32)?.view()),
            _ => self.graph.int_weight(name, &typed(&values, DType::I64)?.view()),
        };
        let tensor = Tensor::new(value, element, side::of_lengths(values.shape()));
        let tensor = tensor.converted(Element::of(values.dtype()));
        Ok(Tensor { stored: Some(values), ..tensor })
    }
}

fn typed<'a, T: Number>(values: &ArrayView<'a>, dtype: DType) -> Result<CowArray<'a, T, IxDyn>> {
    if values.dtype() == dtype {
        return Ok(values.typed::<T>()?.into());
    }
    Ok(values.cast(dtype)?.into_typed::<T>()?.into())
}

/// The inputs.
impl<'g> Step<'g> {
    pub fn graph(&self) -> &'g Graph {
        self.scope.graph
    }

    pub fn input(&self, index: usize) -> Result<&Tensor<'g>> {
        let lacking = || invalid(format!("it has only {}", counted(self.inputs.len(), "input")));
        self.inputs.get(index).ok_or_else(lacking)
    }

    pub fn x(&self) -> Result<&Tensor<'g>> {
        self.input(0)
    }

    pub fn input_of_rank(&self, index: usize, rank: usize) -> Result<&Tensor<'g>> {
        let input = self.input(index)?;
        if input.rank() != rank {
            return Err(self.misfit(format!("input {index} must have {rank} dimensions")));
        }
        Ok(input)
    }

    /// An input with its axes in another order. Weights that nothing else reads are stored so.
    pub fn transposed(&self, index: usize, axes: &[usize]) -> Result<Tensor<'g>> {
        let input = self.input_of_rank(index, axes.len())?;
        let name = &self.operation.inputs()[index];
        match &input.stored {
            Some(values) if !axes.is_sorted() && !self.scope.shared.contains(name) => {
                self.scope.constant(name, values.clone().permute(axes)?)
            }
            _ => Ok(input.transposed(axes)),
        }
    }

    /// The second input, or else the scalar, in the type of the first.
    pub fn second_operand(&self) -> Result<Tensor<'g>> {
        if let Some(input) = self.inputs.get(1) {
            return Ok(input.clone());
        }
        Ok(self.number(self.scalar()?, self.x()?.element.numeric()))
    }

    pub fn number(&self, number: f64, element: Element) -> Tensor<'g> {
        Tensor::new(element.number(self.graph(), number), element, Shape::new())
    }

    /// An input that holds one number, as a scalar.
    pub fn single(&self, index: usize, element: Element) -> Result<Value<'g>> {
        let input = self.input(index)?;
        self.agree(side::cells(&input.shape), Side::ONE)?;
        Ok(if input.rank() == 0 { input.to(element) } else { input.to(element).reshape(&[]) })
    }

    /// An input that has a value for each entry along one axis of `x`, shaped to broadcast.
    pub fn along(&self, index: usize, x: &Tensor<'g>, axis: usize) -> Result<Value<'g>> {
        let vector = self.input(index)?;
        self.agree(side::cells(&vector.shape), x.shape[axis])?;
        let values = vector.to(x.element.numeric());
        Ok(match x.rank() - axis - 1 {
            0 if vector.rank() == 1 => values,
            later_axes => values.reshape(&[vec![-1], vec![1; later_axes]].concat()),
        })
    }

    /// The values of an input, if they are in the file.
    pub fn stored_floats(&self, index: usize) -> Option<Vec<f64>> {
        let values = self.inputs.get(index)?.stored.as_ref()?;
        Some(values.scalars().map(|number| number.to_f64()).collect())
    }

    pub fn stored_ints(&self, index: usize) -> Option<Vec<i64>> {
        Some(self.stored_floats(index)?.into_iter().map(|number| number as i64).collect())
    }

    /// The values of an input that decides the form of the graph, such as a list of axes.
    pub fn required_ints(&self, index: usize) -> Result<Vec<i64>> {
        self.input(index)?;
        self.stored_ints(index).ok_or_else(|| must_be_constant(index))
    }

    pub fn required_int(&self, index: usize) -> Result<i64> {
        match self.required_ints(index)?[..] {
            [int] => Ok(int),
            _ => Err(self.misfit(format!("input {index} must be one number"))),
        }
    }

    /// A list that may be an input, or else is the integer arguments from `first` on.
    pub fn list(&self, index: usize, first: usize) -> Result<Vec<i64>> {
        if index < self.inputs.len() {
            return self.required_ints(index);
        }
        Ok(self.integers().iter().copied().skip(first).collect())
    }
}

/// The arguments.
impl<'g> Step<'g> {
    pub fn integers(&self) -> &'g [i64] {
        self.operation.arguments().integers()
    }

    pub fn integer(&self, index: usize) -> Result<i64> {
        self.integers().get(index).copied().ok_or_else(|| lacks("integer", index))
    }

    pub fn integer_or(&self, index: usize, default: i64) -> i64 {
        self.integer(index).unwrap_or(default)
    }

    pub fn float(&self, index: usize) -> Result<f64> {
        self.operation.arguments().floats().get(index).copied().ok_or_else(|| lacks("float", index))
    }

    pub fn boolean(&self, index: usize) -> Option<bool> {
        self.operation.arguments().booleans().get(index).copied()
    }

    pub fn boolean_property(&self, name: &str) -> Option<bool> {
        let Property::Booleans(values) = self.operation.property(name)? else { return None };
        values.first().copied()
    }

    /// The number of a legacy operation, which an import may have made its second input.
    pub fn scalar(&self) -> Result<f64> {
        if self.inputs.len() > 1 {
            let numbers = self.stored_floats(1).unwrap_or_default();
            return numbers.first().copied().ok_or_else(|| must_be_constant(1));
        }
        self.operation.arguments().scalar().ok_or_else(|| invalid("it has no second operand"))
    }
}

/// The shapes.
impl Step<'_> {
    /// The length of two axes that must be equally long.
    pub fn agree(&self, left: Side, right: Side) -> Result<Side> {
        if left != right {
            self.scope.mixes_examples.set(true);
        }
        match (left, right) {
            (Side::Fixed(left), Side::Fixed(right)) if left != right => {
                Err(self.misfit(format!("a length of {left} meets one of {right}")))
            }
            (Side::Fixed(_), _) | (Side::Batch, Side::Batch) => Ok(left),
            (_, Side::Fixed(_)) => Ok(right),
            _ => Ok(Side::Open),
        }
    }

    pub fn agree_all(&self, left: &[Side], right: &[Side]) -> Result<Shape> {
        if left.len() != right.len() {
            return Err(self.misfit("their numbers of dimensions differ"));
        }
        left.iter().zip(right).map(|(&left, &right)| self.agree(left, right)).collect()
    }

    pub fn broadcast(&self, left: &[Side], right: &[Side]) -> Result<Shape> {
        let rank = left.len().max(right.len());
        let padded = |shape: &[Side]| [&vec![Side::ONE; rank - shape.len()], shape].concat();
        let pairs = padded(left).into_iter().zip(padded(right));
        let broadcast = |pair| match pair {
            (Side::ONE, side) | (side, Side::ONE) => Ok(side),
            (left, right) => self.agree(left, right),
        };
        pairs.map(broadcast).collect()
    }

    /// Notes that values move or meet along an axis of this length.
    pub fn works_along(&self, side: Side) {
        if side.fixed().is_none() {
            self.scope.mixes_examples.set(true);
        }
    }

    /// A length that decides the form of the graph.
    pub fn fixed(&self, side: Side) -> Result<usize> {
        side.fixed()
            .ok_or_else(|| unsupported(format!("it needs fixed sizes, but gets {}", self.shapes())))
    }

    pub fn misfit(&self, why: impl Display) -> Error {
        Error::new(Code::Mismatch, format!("it cannot take {}: {why}", self.shapes()))
    }

    fn shapes(&self) -> String {
        list_first(8, self.inputs.iter().map(|input| side::shown(&input.shape)))
    }
}

/// A negative axis counts from the end.
pub(super) fn axis(axis: i64, rank: usize) -> Result<usize> {
    let from_start = if axis < 0 { axis + rank as i64 } else { axis };
    let within = usize::try_from(from_start).ok().filter(|&axis| axis < rank);
    let message =
        || format!("it has the axis {axis}, but there are {}", counted(rank, "dimension"));
    within.ok_or_else(|| Error::new(Code::Mismatch, message()))
}

/// In order, and each once.
pub(super) fn axes(axes: &[i64], rank: usize) -> Result<Vec<usize>> {
    let mut axes = axes.iter().map(|&raw| axis(raw, rank)).collect::<Result<Vec<_>>>()?;
    axes.sort_unstable();
    axes.dedup();
    Ok(axes)
}

pub(super) fn check_rank(rank: usize) -> Result<()> {
    if rank > MAX_RANK {
        return Err(invalid(format!(
            "ND4J's arrays have at most {MAX_RANK} dimensions, and not {rank}"
        )));
    }
    Ok(())
}

/// An argument that counts something, of which there must be at least `least`.
pub(super) fn size(number: i64, least: usize, what: &str) -> Result<usize> {
    let size = usize::try_from(number).ok().filter(|size| (least..=MAX_LENGTH).contains(size));
    size.ok_or_else(|| out_of_range(number, what))
}

pub(super) fn out_of_range(number: i64, what: &str) -> Error {
    invalid(format!("{number} is out of range for {what}"))
}

pub(super) fn invalid(message: impl Into<String>) -> Error {
    Error::new(Code::Structure, message)
}

pub(super) fn unsupported(message: impl Into<String>) -> Error {
    Error::new(Code::Unsupported, message)
}

fn lacks(kind: &str, index: usize) -> Error {
    invalid(format!("it lacks {kind} argument {index}"))
}

fn must_be_constant(index: usize) -> Error {
    unsupported(format!("nd needs input {index} to be a constant"))
}
