//! Running a model, whose layers say what shapes and masks it takes.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use nd_core::ndarray::ArrayD;
use nd_core::{Array, DType, Progress, Result};
use nd_model_io::Model;
use nd_model_io::internal::network::{Dims, Review};

use super::inputs::{self, Floats, known};
use super::plans::Plans;
use super::schedule::{Prepared, Scheduler};
use super::{Batch, pieces};
use crate::PredictOptions;
use crate::engine::Threads;
use crate::port::Port;
use crate::signature::Signature;
use crate::subject::Subject;

pub(super) struct NetworkRunner {
    plans: Plans,
    scheduler: Scheduler,
    pub inputs: Vec<Port>,
    pub threads: Threads,
}

impl NetworkRunner {
    pub fn new(mut model: Model, options: &PredictOptions) -> Result<Self> {
        model.remove_updater();
        let inputs = model.configuration().inputs();
        let inputs =
            inputs.map(|input| Port::new(input.name(), DType::F32, input.shape())).collect();
        let subject = Subject::new(&model, &options.export)?;
        let threads = Threads::at_most(options.threads);
        let scheduler = Scheduler::new(&model, subject, threads.count());
        let plans = Plans::new(model, scheduler.subject(), options)?;
        Ok(Self { plans, scheduler, inputs, threads })
    }

    pub fn subject(&self) -> &Subject {
        self.scheduler.subject()
    }

    pub fn takes_masks(&self) -> bool {
        self.plans.takes_masks()
    }

    /// `shapes` are those of a batch of any size.
    pub fn batch_size(&self, shapes: &[Vec<usize>]) -> Option<usize> {
        self.scheduler.batch_size(&all_known(shapes))
    }

    pub fn check_shapes(&self, shapes: &[Vec<usize>]) -> Result<()> {
        self.prepare(&Signature::plain(all_known(shapes)))?;
        Ok(())
    }

    pub fn review_masks(
        &self,
        inputs: &[Vec<usize>],
        features_masks: &BTreeMap<usize, Vec<usize>>,
        labels_masks: &BTreeMap<usize, Vec<usize>>,
    ) -> Result<Review> {
        let masks = inputs::place_masks(features_masks, labels_masks, self.subject())?;
        let masks = masks.map(|shape| known(shape));
        let signature = Signature { masks, ..Signature::plain(all_known(inputs)) };
        let (_, review) = self.scheduler.trace(&signature)?;
        Ok(review)
    }

    pub fn predict(&self, batch: &Batch<'_>) -> Result<Vec<Array>> {
        let masks =
            inputs::place_masks(&batch.features_masks, &batch.labels_masks, self.subject())?;
        let signature = Signature {
            inputs: batch.inputs.iter().map(|input| known(input.shape())).collect(),
            masks: masks.map(|mask| known(mask.shape())),
            has_state: false,
        };
        let prepared = self.prepare(&signature)?;

        let operands = batch.inputs.iter().chain(masks.values().copied()).map(inputs::as_floats);
        let operands = operands.collect::<Result<Vec<_>>>()?;
        let outputs = self.run(&signature, &prepared, &operands, batch.progress.as_ref())?;
        Ok(outputs.into_iter().map(Array::from).collect())
    }

    pub fn prepare(&self, signature: &Signature) -> Result<Arc<Prepared>> {
        self.scheduler.prepare(signature)
    }

    /// The operands and the results are in the order of the signature.
    pub fn run(
        &self,
        signature: &Signature,
        prepared: &Prepared,
        operands: &[Floats<'_>],
        progress: Option<&Progress>,
    ) -> Result<Vec<ArrayD<f32>>> {
        let plan = self.plans.get(self.subject(), signature)?;
        inputs::check_values(&self.subject().network, &signature.masks, operands)?;
        pieces::run(&plan, operands, &prepared.schedule, &self.threads, progress)
    }
}

fn all_known(shapes: &[Vec<usize>]) -> Vec<Dims> {
    shapes.iter().map(|shape| known(shape)).collect()
}

impl fmt::Debug for NetworkRunner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NetworkRunner").field("inputs", &self.inputs).finish_non_exhaustive()
    }
}
