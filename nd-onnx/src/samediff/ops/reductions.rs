//! Operations that sum up whole axes.

use nd_core::Result;

use super::Family;
use super::Lowering::{One, Several};
use crate::graph::Value;
use crate::samediff::side::{Shape, Side};
use crate::samediff::step::{self, Step, unsupported};
use crate::samediff::tensor::{Element, Tensor};

pub(super) const OPS: Family = &[
    ("reduce_sum", One(|step| of_numbers(step, "ReduceSum"))),
    ("reduce_prod", One(|step| of_numbers(step, "ReduceProd"))),
    ("reduce_max", One(|step| of_numbers(step, "ReduceMax"))),
    ("reduce_min", One(|step| of_numbers(step, "ReduceMin"))),
    ("reduce_mean", One(|step| of_floats(step, |axes, x| axes.mean(x)))),
    ("reduce_norm1", One(|step| of_floats(step, |axes, x| axes.sum(x.unary("Abs"))))),
    ("reduce_norm2", One(|step| of_floats(step, |axes, x| axes.sum(x.squared()).unary("Sqrt")))),
    ("reduce_sqnorm", One(|step| of_floats(step, |axes, x| axes.sum(x.squared())))),
    ("reduce_normmax", One(|step| of_floats(step, |axes, x| axes.max(x.unary("Abs"))))),
    ("reduce_logsumexp", One(|step| of_floats(step, log_sum_exp))),
    ("var", One(variance)),
    ("std", One(deviation)),
    ("moments", Several(moments)),
    ("all", One(|step| of_flags(step, "ReduceMin"))),
    ("any", One(|step| of_flags(step, "ReduceMax"))),
    ("argmax", One(|step| position(step, "ArgMax"))),
    ("imax", One(|step| position(step, "ArgMax"))),
    ("argmin", One(|step| position(step, "ArgMin"))),
    ("imin", One(|step| position(step, "ArgMin"))),
    ("dot", One(dot)),
    ("cumsum", One(cumulative_sum)),
];

/// The axes that are reduced, in order. Until [`finish`](Self::finish), they stay with a length of 1.
pub(super) struct Axes {
    axes: Vec<usize>,
    reduced_shape: Shape,
}

impl Axes {
    /// Those of an operation whose input `index` may list them.
    pub fn of(step: &Step<'_>, index: usize) -> Result<Self> {
        let listed = step.list(index, 0)?;
        if index < step.inputs.len() {
            // As in TensorFlow, an empty input reduces nothing.
            return Self::exactly(step, &listed);
        }
        Self::or_all(step, &[step.operation.arguments().dimensions(), &listed].concat())
    }

    pub fn or_all(step: &Step<'_>, axes: &[i64]) -> Result<Self> {
        if axes.is_empty() || axes == [i64::from(i32::MAX)] {
            return Self::exactly(step, &(0..step.x()?.rank() as i64).collect::<Vec<_>>());
        }
        Self::exactly(step, axes)
    }

    fn exactly(step: &Step<'_>, axes: &[i64]) -> Result<Self> {
        let mut reduced_shape = step.x()?.shape.clone();
        let axes = step::axes(axes, reduced_shape.len())?;
        for &axis in &axes {
            step.works_along(reduced_shape[axis]);
            reduced_shape[axis] = Side::ONE;
        }
        Ok(Self { axes, reduced_shape })
    }

    fn reduce<'g>(&self, operator: &str, x: Value<'g>) -> Value<'g> {
        match operator {
            // To ONNX, no axes mean all.
            _ if self.axes.is_empty() => x,
            "ReduceSum" => x.sum(&self.axes),
            _ => x.call(operator).with("axes", self.axes.as_slice()).value(),
        }
    }

    pub fn sum<'g>(&self, x: Value<'g>) -> Value<'g> {
        self.reduce("ReduceSum", x)
    }

    pub fn mean<'g>(&self, x: Value<'g>) -> Value<'g> {
        self.reduce("ReduceMean", x)
    }

    fn max<'g>(&self, x: Value<'g>) -> Value<'g> {
        self.reduce("ReduceMax", x)
    }

    fn finish<'g>(&self, step: &Step<'g>, value: Value<'g>, element: Element) -> Tensor<'g> {
        let reduced = Tensor::new(value, element, self.reduced_shape.clone());
        if keeps_axes(step) { reduced } else { reduced.without_axes(&self.axes) }
    }
}

/// Operations and releases have three places for this.
fn keeps_axes(step: &Step<'_>) -> bool {
    let among_floats = step.float(0).ok().map(|flag| flag != 0.0);
    step.boolean(0).or(step.boolean_property("keepDims")).or(among_floats).unwrap_or(false)
}

fn of_numbers<'g>(step: &Step<'g>, operator: &str) -> Result<Tensor<'g>> {
    let x = step.x()?;
    let axes = Axes::of(step, 1)?;
    let element = x.element.numeric();
    Ok(axes.finish(step, axes.reduce(operator, x.to(element)), element))
}

fn of_floats<'g>(
    step: &Step<'g>,
    formula: impl FnOnce(&Axes, Value<'g>) -> Value<'g>,
) -> Result<Tensor<'g>> {
    let axes = Axes::of(step, 1)?;
    Ok(axes.finish(step, formula(&axes, step.x()?.floats()), Element::Float))
}

fn of_flags<'g>(step: &Step<'g>, operator: &str) -> Result<Tensor<'g>> {
    let axes = Axes::of(step, 1)?;
    let ones_and_zeros = step.x()?.converted(Element::Bool).floats();
    Ok(axes.finish(step, axes.reduce(operator, ones_and_zeros), Element::Float))
}

fn log_sum_exp<'g>(axes: &Axes, x: Value<'g>) -> Value<'g> {
    let largest = axes.max(x);
    axes.sum((x - largest).unary("Exp")).unary("Log") + largest
}

fn variance<'g>(step: &Step<'g>) -> Result<Tensor<'g>> {
    let x = step.x()?;
    let is_of_sample = step.boolean_property("biasCorrected").unwrap_or(true);
    of_floats(step, |axes, values| {
        let squares = (values - axes.mean(values)).squared();
        if is_of_sample {
            // ND4J gives 0 for a single value.
            axes.sum(squares) / (x.count_along(&axes.axes) - 1.0).at_least(1.0)
        } else {
            axes.mean(squares)
        }
    })
}

fn deviation<'g>(step: &Step<'g>) -> Result<Tensor<'g>> {
    let variance = variance(step)?;
    Ok(Tensor::of_floats(variance.value.unary("Sqrt"), variance.shape))
}

fn moments<'g>(step: &Step<'g>) -> Result<Vec<Tensor<'g>>> {
    let axes = Axes::of(step, 1)?;
    let x = step.x()?.floats();
    let mean = axes.mean(x);
    let variance = axes.mean((x - mean).squared());
    Ok([mean, variance].map(|moment| axes.finish(step, moment, Element::Float)).into())
}

/// Over several axes, the position counts their cells with the last axis changing fastest.
fn position<'g>(step: &Step<'g>, operator: &str) -> Result<Tensor<'g>> {
    let x = step.x()?;
    let axes = Axes::of(step, 1)?;
    let values = x.to(x.element.numeric());
    let positions = match axes.axes[..] {
        [] => return Err(step.misfit("it has no axis")),
        [axis] => values.call(operator).with("axis", axis).value(),
        _ => {
            let mut order: Vec<_> =
                (0..x.rank()).filter(|axis| !axes.axes.contains(axis)).collect();
            let flat_shape = [vec![0; order.len()], vec![-1]].concat();
            order.extend(&axes.axes);
            let search = values.transpose(&order).reshape(&flat_shape).call(operator);
            search.with("axis", -1_i64).with("keepdims", 0_i64).value().unsqueeze(&axes.axes)
        }
    };
    Ok(axes.finish(step, positions, Element::Int))
}

fn dot<'g>(step: &Step<'g>) -> Result<Tensor<'g>> {
    let (left, right) = (step.input(0)?, step.input(1)?);
    step.agree_all(&left.shape, &right.shape)?;
    let axes = Axes::of(step, 2)?;
    Ok(axes.finish(step, axes.sum(left.floats() * right.floats()), Element::Float))
}

fn cumulative_sum<'g>(step: &Step<'g>) -> Result<Tensor<'g>> {
    let x = step.x()?;
    let [axis] = step.list(1, 2)?[..] else {
        return Err(unsupported("nd runs it only along one axis"));
    };
    let axis = step::axis(axis, x.rank())?;
    step.works_along(x.shape[axis]);

    let element = x.element.numeric();
    let call = step.graph().call("CumSum", &[x.to(element), step.graph().int(axis as i64)]);
    let call = call.with("exclusive", i64::from(step.integer(0)? == 1));
    let sums = call.with("reverse", i64::from(step.integer(1)? == 1)).value();
    Ok(Tensor::new(sums, element, x.shape.clone()))
}
