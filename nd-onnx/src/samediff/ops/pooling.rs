//! Max and average pooling in two and three dimensions.

use nd_core::Result;
use nd_model_io::internal::network::PaddingMode;
use nd_model_io::internal::network::layers::pooling::Method;

use super::Lowering::One;
use super::{Family, window};
use crate::layers::pool;
use crate::samediff::step::{self, Step};
use crate::samediff::tensor::Tensor;

pub(super) const OPS: Family = &[
    ("maxpool2d", One(|step| pooling(step, 2, Method::Max))),
    ("avgpool2d", One(|step| pooling(step, 2, Method::Average))),
    ("maxpool3dnew", One(|step| pooling(step, 3, Method::Max))),
    ("avgpool3dnew", One(|step| pooling(step, 3, Method::Average))),
];

/// After the window's arguments come whether an average counts the padding, and the layout.
fn pooling<'g>(step: &Step<'g>, rank: usize, method: Method) -> Result<Tensor<'g>> {
    let kernel = (0..rank).map(|axis| step::size(step.integer(axis)?, 1, "a kernel"));
    let mut window = window::parse(step.integers(), kernel.collect::<Result<_>>()?)?;
    // ND4J's poolings know only whether the size is kept.
    if window.mode == PaddingMode::Causal {
        window.mode = PaddingMode::Same;
    }
    let counts_padding = matches!(method, Method::Average) && step.integer_or(4 * rank + 1, 0) != 0;
    let has_channels_last = step.integer_or(4 * rank + 2, 0) != 0;

    window::with_channels_first(step, rank, has_channels_last, |x| {
        let shape = window::slid(step, &window, x, x.shape[1])?;
        let pooled = pool(x.value, method, counts_padding, &window::padding(&window, x))?;
        Ok(Tensor::of_floats(pooled, shape))
    })
}
