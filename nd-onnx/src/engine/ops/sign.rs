//! `Sign`, which is 0 for 0. rten's is 1.

use nd_core::Result;
use rten::Value;
use rten_tensor::prelude::*;

use crate::engine::kernel::{Binding, Kernel, Operands};
use crate::engine::threads::Threads;
use crate::proto::Node;

struct Sign;

pub(super) fn bind(node: &Node) -> Binding {
    Binding::new(Sign, &node.input)
}

impl Kernel for Sign {
    fn run(&self, operands: Operands<'_>, _: &Threads) -> Result<Vec<Value>> {
        let signs = match operands.floats(0) {
            Ok(floats) => floats.map(|&x| if x == 0.0 { 0.0 } else { x.signum() }).into(),
            Err(_) => operands.ints(0)?.map(|x| x.signum()).into(),
        };
        Ok(vec![signs])
    }
}
