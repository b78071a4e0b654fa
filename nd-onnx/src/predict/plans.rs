//! A model's plans. One serves all inputs and masks with the same numbers of axes.

use std::sync::{Arc, Mutex, PoisonError};

use nd_core::{Code, Error, Result};
use nd_model_io::Model;
use nd_model_io::internal::network::{Dims, Shapes};

use super::in_engine;
use crate::PredictOptions;
use crate::assembly::assemble;
use crate::engine::{Plan, SharedWeights};
use crate::layers::Target;
use crate::signature::Signature;
use crate::subject::Subject;

pub(super) struct Plans {
    /// Kept to plan for what comes, if that can differ: masks and a state, or images and flat rows
    /// of pixels. Otherwise the one plan holds the only copy of the weights.
    model: Option<Model>,
    weights: SharedWeights,
    made: Mutex<Vec<(Signature, Arc<Plan>)>>,
}

impl Plans {
    pub fn new(model: Model, subject: &Subject, options: &PredictOptions) -> Result<Self> {
        let weights = SharedWeights::default();
        let Some(ranks) = Shapes::only_ranks(&subject.network) else {
            return Ok(Self { model: Some(model), weights, made: Mutex::default() });
        };

        let signature = Signature::plain(ranks.iter().map(|&rank| vec![None; rank]).collect());
        let (graph, _) = assemble(&model, subject, &signature, Target::OurEngine)?;
        let has_sequences = ranks.contains(&3) || subject.network.has_sequences();
        // A model that is not kept goes before the plan is made, to lower the peak.
        let model = (has_sequences || options.export.has_masks).then_some(model);
        let plan =
            if model.is_some() { Plan::sharing(graph, weights.clone()) } else { Plan::new(graph) };
        let made = Mutex::new(vec![(signature, Arc::new(plan.map_err(in_engine)?))]);
        Ok(Self { model, weights, made })
    }

    pub fn takes_masks(&self) -> bool {
        self.model.is_some()
    }

    /// The signature's shapes must fit the model.
    pub fn get(&self, subject: &Subject, signature: &Signature) -> Result<Arc<Plan>> {
        let open = |dims: &Dims| vec![None; dims.len()];
        let signature = Signature {
            inputs: signature.inputs.iter().map(open).collect(),
            masks: signature.masks.map(open),
            has_state: signature.has_state,
        };

        // Other threads wait here, rather than each making the same plan.
        let mut made = self.made.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, plan)) = made.iter().find(|(served, _)| *served == signature) {
            return Ok(plan.clone());
        }
        let Some(model) = &self.model else { return Err(unplanned(&signature, &made[0].0)) };
        let (graph, _) = assemble(model, subject, &signature, Target::OurEngine)?;
        let plan = Arc::new(Plan::sharing(graph, self.weights.clone()).map_err(in_engine)?);
        made.push((signature, plan.clone()));
        Ok(plan)
    }
}

fn unplanned(given: &Signature, planned: &Signature) -> Error {
    if !given.masks.is_empty() {
        let message = "a model of rows or images takes masks only if its predictor is made with `PredictOptions::with_masks`";
        return Error::new(Code::Argument, message);
    }
    let [given, planned] =
        [given, planned].map(|signature| signature.inputs.iter().map(Vec::len).collect::<Vec<_>>());
    let message = format!("the inputs have {given:?} axes, but the model takes {planned:?}");
    Error::new(Code::Mismatch, message)
}
