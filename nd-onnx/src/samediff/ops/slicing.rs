//! Slices, and the strided slices of TensorFlow and of `SDVariable.get`.

use nd_core::Result;

use super::Family;
use super::Lowering::One;
use crate::graph::{Graph, Value};
use crate::samediff::side::{self, Side};
use crate::samediff::step::{self, Step, invalid, out_of_range, unsupported};
use crate::samediff::tensor::Tensor;

pub(super) const OPS: Family =
    &[("slice", One(slice)), ("strided_slice", One(strided)), ("stridedslice", One(strided))];

/// The first integer arguments of a strided slice. Each has a bit for each entry of its lists.
#[derive(Clone, Copy)]
enum Mask {
    OpenStart,
    Ellipsis,
    OpenEnd,
    NewAxis,
    Shrunk,
}

const MASKS: usize = 5;

/// A position along an axis.
#[derive(Clone, Copy)]
enum Index<'g> {
    Known(i64),
    /// A vector of one integer.
    Computed(Value<'g>),
}

impl<'g> Index<'g> {
    fn value(self, graph: &'g Graph) -> Value<'g> {
        match self {
            Self::Known(index) => graph.ints(&[index]),
            Self::Computed(value) => value,
        }
    }
}

/// `N` equally long lists: the inputs after the first, or else the arguments from `first` on.
fn lists<'g, const N: usize>(step: &Step<'g>, first: usize) -> Result<Vec<[Index<'g>; N]>> {
    if step.inputs.len() <= 1 {
        let arguments = step.integers().get(first..).unwrap_or_default();
        let count = arguments.len() / N;
        if arguments.len() != count * N {
            return Err(invalid("its lists are not equally long"));
        }
        step::check_rank(count)?;
        let entry = |entry: usize| {
            std::array::from_fn(|list| Index::Known(arguments[list * count + entry]))
        };
        return Ok((0..count).map(entry).collect());
    }

    let count = step.fixed(side::cells(&step.input(1)?.shape))?;
    step::check_rank(count)?;
    let mut entries = vec![[Index::Known(0); N]; count];
    for list in 0..N {
        let input = step.input(list + 1)?;
        step.agree(side::cells(&input.shape), Side::Fixed(count))?;
        let stored = step.stored_ints(list + 1);
        let computed = input.ints().reshape(&[-1]);
        for (position, entry) in entries.iter_mut().enumerate() {
            entry[list] = match &stored {
                Some(indices) => Index::Known(indices[position]),
                None => Index::Computed(computed.slice(0, position as i64..position as i64 + 1)),
            };
        }
    }
    Ok(entries)
}

/// A start and a length for each axis. A length of -1 goes to the end.
fn slice<'g>(step: &Step<'g>) -> Result<Tensor<'g>> {
    let graph = step.graph();
    let mut x = step.x()?.clone();
    let entries = lists(step, 0)?;
    if entries.len() != x.rank() {
        return Err(step.misfit("it needs a start and a length for each axis"));
    }

    for (axis, [start, length]) in entries.into_iter().enumerate() {
        let end = match (start, length) {
            (_, Index::Known(-1)) => Index::Known(Value::END),
            (Index::Known(start), Index::Known(length)) => {
                let end = step::size(start, 0, "a start")? + step::size(length, 0, "a length")?;
                if x.shape[axis].fixed().is_some_and(|side| end > side) {
                    return Err(step.misfit(format!("axis {axis} does not reach {end}")));
                }
                Index::Known(end as i64)
            }
            _ => {
                let length = length.value(graph);
                let is_open = length.binary("Less", graph.int(0));
                Index::Computed(
                    is_open.select(graph.ints(&[Value::END]), start.value(graph) + length),
                )
            }
        };
        x = cut(&x, axis, start, end, 1);
    }
    Ok(x)
}

fn strided<'g>(step: &Step<'g>) -> Result<Tensor<'g>> {
    step.integer(MASKS - 1)?;
    let has = |mask: Mask, entry: usize| step.integers()[mask as usize] >> entry & 1 == 1;
    let entries = lists(step, MASKS)?;

    let mut x = step.x()?.clone();
    let mut axis = 0;
    for (entry, &[start, end, stride]) in entries.iter().enumerate() {
        if has(Mask::Ellipsis, entry) {
            let later_axes = (entry + 1..entries.len()).filter(|&later| !has(Mask::NewAxis, later));
            axis = axis.max(x.rank().saturating_sub(later_axes.count()));
        } else if has(Mask::NewAxis, entry) {
            x = x.with_new_axis(axis);
            axis += 1;
        } else if axis >= x.rank() {
            return Err(step.misfit("it slices more axes than there are"));
        } else if has(Mask::Shrunk, entry) {
            x = pick(step, &x, axis, start)?;
        } else {
            let stride = checked_stride(stride)?;
            let [first, last] = if stride > 0 { [0, Value::END] } else { [-1, -Value::END] };
            let start = if has(Mask::OpenStart, entry) { Index::Known(first) } else { start };
            let end = if has(Mask::OpenEnd, entry) { Index::Known(last) } else { end };
            x = cut(&x, axis, start, end, stride);
            axis += 1;
        }
    }
    Ok(x)
}

fn checked_stride(stride: Index<'_>) -> Result<i64> {
    match stride {
        Index::Known(stride) if stride != 0 && i32::try_from(stride).is_ok() => Ok(stride),
        Index::Known(stride) => Err(out_of_range(stride, "a stride")),
        Index::Computed(_) => Err(unsupported("nd needs its strides to be constant")),
    }
}

/// Takes one entry, and drops the axis.
fn pick<'g>(step: &Step<'g>, x: &Tensor<'g>, axis: usize, index: Index<'g>) -> Result<Tensor<'g>> {
    let mut shape = x.shape.clone();
    let side = shape.remove(axis);
    step.works_along(side);
    if let (Index::Known(index), Side::Fixed(length)) = (index, side)
        && !(-(length as i64)..length as i64).contains(&index)
    {
        return Err(step.misfit(format!("an axis of {length} has no entry {index}")));
    }
    Ok(x.with(x.value.gather(axis, index.value(step.graph()).squeeze(&[0])), shape))
}

fn cut<'g>(
    x: &Tensor<'g>,
    axis: usize,
    start: Index<'g>,
    end: Index<'g>,
    stride: i64,
) -> Tensor<'g> {
    let mut shape = x.shape.clone();
    shape[axis] = match (start, end) {
        (Index::Known(0), Index::Known(Value::END)) if stride == 1 => return x.clone(),
        (Index::Known(start), Index::Known(end)) => {
            shape[axis].map(|length| cut_length(length as i64, start, end, stride))
        }
        _ => Side::Open,
    };

    let graph = x.value.graph;
    let [axes, strides] = [axis as i64, stride].map(|int| graph.ints(&[int]));
    let operands = [x.value, start.value(graph), end.value(graph), axes, strides];
    x.with(graph.call("Slice", &operands).value(), shape)
}

/// As ONNX has it: negative positions count from the end, and all are then clamped.
fn cut_length(length: i64, start: i64, end: i64, stride: i64) -> usize {
    let [start, end] = [start, end].map(|index| if index < 0 { index + length } else { index });
    let span = if stride > 0 {
        end.clamp(0, length) - start.clamp(0, length)
    } else {
        start.max(0).min(length - 1) - end.clamp(-1, length - 1)
    };
    (span.max(0) as usize).div_ceil(stride.unsigned_abs() as usize)
}
