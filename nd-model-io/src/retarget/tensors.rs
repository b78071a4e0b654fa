//! Filling the target's flat vectors from the source's tensors.

use std::collections::HashMap;

use nd_core::internal::Buffer;
use nd_core::{Array, ArrayView, DType, Order, Result};

use super::Plan;
use crate::contents::Contents;
use crate::network::Rewrite;
use crate::updater::StateLayout;
use crate::weights::{Named, Wanted, part_name};
use crate::{Configuration, flat};

/// The target's tensors by name.
#[derive(Default)]
struct Gathered<'s> {
    /// Those that are the source's.
    kept: Vec<(String, ArrayView<'s>)>,
    /// Those that are rewritten or new.
    made: Vec<(String, Array)>,
}

impl Gathered<'_> {
    fn named(&self) -> Named<'_> {
        let kept = self.kept.iter().map(|(name, values)| (name, values.view()));
        let made = self.made.iter().map(|(name, values)| (name, values.view()));
        Named::new(kept.chain(made))
    }
}

impl Plan<'_> {
    pub(super) fn convert_coefficients(
        &self,
        model: &Contents<'static>,
        target: &Configuration,
    ) -> Result<Buffer> {
        let old_tensors = model.named_values().collect();
        let gathered =
            self.gather(Wanted::parameters(target), target, &old_tensors, model.dtype())?;
        gathered.named().to_coefficients(target, model.dtype())
    }

    pub(super) fn convert_state(
        &self,
        parts: &[(String, Array)],
        target: &Configuration,
        dtype: DType,
    ) -> Result<Buffer> {
        let old_tensors = parts.iter().map(|(name, part)| (name.as_str(), part.view())).collect();
        let wanted = Wanted::state(target, &StateLayout::new(target)?);
        let gathered = self.gather(wanted, target, &old_tensors, dtype)?;
        gathered.named().to_state(target, dtype)
    }

    /// Finds each of the target's tensors among the source's. Those that are new are 0.
    fn gather<'s>(
        &self,
        wanted: Vec<Wanted<'_>>,
        target: &Configuration,
        old_tensors: &'s HashMap<&str, ArrayView<'_>>,
        dtype: DType,
    ) -> Result<Gathered<'s>> {
        let mut gathered = Gathered::default();
        for Wanted { name, parameter, part } in wanted {
            let node_name = &target.network().nodes[parameter.node].name;
            let old_node_name = self.old_names.get(node_name).unwrap_or(node_name);
            let old_parameter_name = format!("{old_node_name}_{}", parameter.key);
            let old_name = match part {
                Some(part) => part_name(&old_parameter_name, part),
                None => old_parameter_name.clone(),
            };

            let Some(values) = old_tensors.get(old_name.as_str()) else {
                gathered.made.push((name, Array::zeros(dtype, parameter.shape(), Order::C)?));
                continue;
            };
            if let Some(rewrite) = self.rewrites.get(&old_parameter_name) {
                let values = rewritten(values, rewrite)?.reshape(parameter.shape(), Order::C)?;
                gathered.made.push((name, values));
            } else {
                gathered.kept.push((name, values.view()));
            }
        }
        Ok(gathered)
    }
}

fn rewritten(values: &ArrayView<'_>, rewrite: &Rewrite) -> Result<Array> {
    let mut packed = values.pack(Order::C)?;
    match rewrite {
        Rewrite::Permute { shape, axes } => {
            let stored = packed.reshape(shape, Order::C)?;
            stored.view().permute(axes)?.pack(Order::C)
        }
        Rewrite::Subtract(amount) => {
            flat::change_each(&mut packed, |value| value - amount);
            Ok(packed)
        }
    }
}
