//! Which steps of a prediction's sequences are only padding. DL4J gives those values too.

use nd_core::Result;
use nd_serde::internal::{Part, Role};

use super::feed::Feed;
use crate::Document;

/// The mask of a model's only sequence, one example at a time.
pub struct PaddedSteps<'d>(Feed<'d>);

#[allow(clippy::missing_errors_doc)]
impl<'d> PaddedSteps<'d> {
    /// For the `results` of these `inputs`, and of `masks` given beside them.
    ///
    /// `None` unless there is just one mask, of features, and the results have its steps. A labels'
    /// mask needs no help, since the results that it hides are zero.
    pub fn of(results: &Document, inputs: &'d [Document], masks: &'d [Document]) -> Option<Self> {
        let (document, index) = match (inputs, masks) {
            (_, [mask]) if mask.tensors().len() == 1 => (mask, 0),
            (_, [data]) | ([data], []) => (data, only_features_mask(data)?),
            _ => return None,
        };
        let (examples, steps) = match *document.tensors()[index].shape() {
            [steps] => (1, steps),
            [examples, steps] => (examples, steps),
            _ => return None,
        };

        let fits = |shape: &[usize]| match *shape {
            [count, first, second] => count == examples && [first, second].contains(&steps),
            _ => true,
        };
        let has_sequence = results.tensors().iter().any(|result| result.shape().len() == 3);
        let all_fit = results.tensors().iter().all(|result| fits(result.shape()));
        (has_sequence && all_fit).then(|| Self(Feed::new(document, index, &[])))
    }

    /// For each step of the next example, whether it is padding.
    pub fn of_next_example(&mut self) -> Result<Vec<bool>> {
        let is_one_example = self.0.shape().len() == 1;
        let mask = self.0.take(if is_one_example { None } else { Some(1) })?;
        let values = mask.iter().flat_map(|mask| mask.view().scalars());
        Ok(values.map(|kept| kept.to_f64() == 0.0).collect())
    }
}

impl std::fmt::Debug for PaddedSteps<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("PaddedSteps").field(&self.0.shape()).finish()
    }
}

fn only_features_mask(data: &Document) -> Option<usize> {
    let parts =
        data.tensors().iter().map(|tensor| Part::parse(tensor.name()).map(|(part, _)| part));
    let masks: Vec<_> = parts
        .enumerate()
        .filter_map(|(index, part)| Some((index, part.filter(|part| part.is_mask)?)))
        .collect();
    match masks[..] {
        [(index, mask)] if mask.role == Role::Features => Some(index),
        _ => None,
    }
}
