//! Joining batches in memory, along axis 0.

use nd_core::internal::{Buffer, Layout, cast_slice};
use nd_core::{Code, Error, Order, Result};

use super::join_plan::{Form, Forms, Plan};
use super::{Examples, Extras, Part, Role};

impl Examples {
    pub(crate) fn join(batches: &[&Self]) -> Result<Self> {
        let Some(first) = batches.first() else {
            return Err(Error::new(Code::Argument, "there are no batches to join"));
        };
        let mut plan = Plan::new(first.arity);
        for batch in batches {
            plan.add(batch.forms())?;
        }
        let plan = plan.complete()?;

        let labels_are_features = batches.iter().all(|batch| batch.extras.labels_are_features);
        let label_names = first.extras.label_names.clone();
        let extras = Extras { labels_are_features, label_names, ..Extras::default() };
        let mut joined = Self { extras, warnings: plan.guesses(), ..Self::new(first.arity) };

        for (&part, form) in &plan.joined {
            if labels_are_features && part == Part::array(Role::Labels, 0) {
                continue;
            }

            let layout = Layout::packed(&form.shape, Order::C)?;
            let mut whole = Buffer::zeros(form.dtype, layout.len())?;
            let mut start = 0;
            for (index, batch) in batches.iter().enumerate() {
                let share = plan.share(index, part, batch.get(part))?;
                let end = start + share.len();
                cast_slice(share.as_slice(), whole.as_slice_mut().range(start..end));
                start = end;
            }
            joined.insert(part, layout.array(whole)?)?;
        }
        Ok(joined)
    }

    fn forms(&self) -> Forms {
        let mut forms = Forms::new();
        for (part, array) in self.parts() {
            forms.insert(part, Form { dtype: array.dtype(), shape: array.shape().to_vec() });
        }
        forms
    }
}
