//! Max and average pooling over any number of axes, one axis at a time.

use std::borrow::Cow;

use nd_core::Result;
use rten::Value;
use rten_tensor::Tensor;
use rten_tensor::prelude::*;

use super::window::{self, Slide};
use crate::engine::failure;
use crate::engine::kernel::{Binding, Kernel, Operands};
use crate::engine::threads::Threads;
use crate::proto::Node;

struct Pooling {
    method: Method,
    slides: Vec<Slide>,
}

#[derive(Clone, Copy)]
enum Method {
    /// It passes over NaN, as DL4J's does.
    Max,
    AverageOfCells,
    AverageWithPadding,
}

pub(super) fn bind(node: &Node) -> Result<Binding> {
    if node.output.len() > 1 {
        return Err(failure("it gives indices"));
    }
    let method = match node.op_type.as_str() {
        "MaxPool" => Method::Max,
        _ if node.flag("count_include_pad") => Method::AverageWithPadding,
        _ => Method::AverageOfCells,
    };
    Ok(Binding::new(Pooling { method, slides: window::slides(node)? }, &node.input))
}

impl Kernel for Pooling {
    fn run(&self, operands: Operands<'_>, _: &Threads) -> Result<Vec<Value>> {
        let input = operands.floats(0)?;
        let mut shape = input.shape().to_vec();
        if shape.len() != self.slides.len() + 2 || shape[1..].contains(&0) {
            return Err(failure(format!("its kernel does not fit the shape {shape:?}")));
        }

        let mut cells = input.to_slice();
        for (axis, &slide) in (2..).zip(&self.slides) {
            let line = Line { slide, side: shape[axis], run: shape[axis + 1..].iter().product() };
            cells = Cow::Owned(self.pool_along(line, &cells)?);
            shape[axis] = slide.places(line.side)?;
        }
        Ok(vec![Tensor::from_data(shape.as_slice(), cells.into_owned()).into()])
    }
}

/// The axis that is being pooled.
#[derive(Clone, Copy)]
struct Line {
    slide: Slide,
    side: usize,
    /// How many values lie together at each of its cells: the product of the later sides.
    run: usize,
}

impl Pooling {
    fn pool_along(&self, line: Line, cells: &[f32]) -> Result<Vec<f32>> {
        let counts = match self.method {
            Method::Max => {
                return line.fold(cells, f32::MIN, |max, x| if x > max { x } else { max });
            }
            Method::AverageWithPadding => vec![line.slide.taps as f32],
            Method::AverageOfCells => Line { run: 1, ..line }.sum(&vec![1.0; line.side])?,
        };

        let mut averages = line.sum(cells)?;
        for (run, count) in averages.chunks_exact_mut(line.run).zip(counts.iter().cycle()) {
            for sum in run {
                *sum /= count;
            }
        }
        Ok(averages)
    }
}

impl Line {
    fn sum(self, cells: &[f32]) -> Result<Vec<f32>> {
        self.fold(cells, 0.0, |sum, x| sum + x)
    }

    fn fold(self, cells: &[f32], start: f32, fold: impl Fn(f32, f32) -> f32) -> Result<Vec<f32>> {
        let Self { slide, mut side, run } = self;
        if slide.tiles(side) && !cells.is_empty() {
            // No window crosses the end of a line, so all lines can be one, with long loops.
            side = cells.len() / run;
        }
        let places = slide.places(side)?;
        let contacts = slide.contacts(side)?;
        let mut pooled = vec![start; cells.len() / side * places];

        let lines = cells.chunks_exact(side * run).zip(pooled.chunks_exact_mut(places * run));
        for (source, target) in lines {
            for contact in &contacts {
                let source = &source[contact.first_cell * run..];
                let target = &mut target[contact.places.start * run..contact.places.end * run];
                if run == 1 {
                    fold_each(target, source.iter().step_by(slide.stride), &fold);
                    continue;
                }
                let runs = target.chunks_exact_mut(run).zip(source.chunks(slide.stride * run));
                for (folded, values) in runs {
                    fold_each(folded, values.iter(), &fold);
                }
            }
        }
        Ok(pooled)
    }
}

fn fold_each<'v>(
    folded: &mut [f32],
    values: impl Iterator<Item = &'v f32>,
    fold: impl Fn(f32, f32) -> f32,
) {
    for (folded, &x) in folded.iter_mut().zip(values) {
        *folded = fold(*folded, x);
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::testing::{assert_close, run, tensor};

    #[test]
    fn the_maximum_passes_over_nan() {
        let steps = tensor(&[1, 1, 6], &[f32::NAN, 1.0, 2.0, f32::NAN, f32::NAN, f32::NAN]);
        let result = run([steps], |[x]| {
            x.call("MaxPool").with("kernel_shape", &[2][..]).with("strides", &[2][..]).value()
        });
        assert_eq!(result, tensor(&[1, 1, 3], &[1.0, 2.0, f32::MIN]));
    }

    #[test]
    fn an_average_counts_the_padding_only_if_asked() {
        for (counts_padding, expected) in [(0, [4.0, 6.0, 8.0, 10.0]), (1, [1.0, 3.0, 4.0, 10.0])] {
            let result = run([tensor(&[1, 1, 2, 2], &[4.0, 8.0, 12.0, 16.0])], |[x]| {
                let call = x.call("AveragePool").with("kernel_shape", &[2, 2][..]);
                let call = call.with("pads", &[1, 1, 0, 0][..]);
                call.with("count_include_pad", i64::from(counts_padding)).value()
            });
            assert_close(&result, &tensor(&[1, 1, 2, 2], &expected));
        }
    }
}
