//! The loop that feeds a model from documents, a batch at a time.

use nd_core::internal::list;
use nd_core::{Array, Code, Error, Place, Result, Warning};
use nd_io::Findings;
use nd_model_io::internal::network::Review;
use nd_onnx::internal::{
    self, Port, check_shapes, chosen_batch_size, is_sequence, review_masks, takes_masks,
};
use nd_onnx::{PredictOptions, Predictor};
use nd_serde::internal::Role;

use super::fit;
use super::inputs::{self, Labels};
use super::results::Results;
use super::supply::{Portion, Supply};
use crate::{Document, Format};

/// A model that is ready to run, and what has been found so far.
pub(in crate::jobs) struct Job<'m> {
    model: &'m Document,
    options: &'m PredictOptions,
    pub(super) predictor: Predictor,
    pub(super) wanted: Vec<Port>,
    pub findings: Findings,
    /// Bounds the size of a batch, where the job chooses it.
    pub most_examples: usize,
}

/// What the model gave for one batch, and what it should have given.
pub(in crate::jobs) struct Outcome {
    pub outputs: Vec<Array>,
    /// Empty unless the labels are read.
    pub labels: Vec<Array>,
    /// One entry for each of the labels.
    pub labels_masks: Vec<Option<Array>>,
}

impl<'m> Job<'m> {
    pub fn new(model: &'m Document, options: &'m PredictOptions) -> Result<Self> {
        let predictor = model.predictor(options)?;
        let wanted = internal::inputs(&predictor).to_vec();
        let job = Self {
            model,
            options,
            predictor,
            wanted,
            findings: Findings::default(),
            most_examples: usize::MAX,
        };
        job.warn_of_model(job.predictor.warnings());
        Ok(job)
    }

    /// Runs the model on the documents, which are its inputs side by side, and hands over each batch.
    pub fn for_each_batch(
        &mut self,
        documents: &[Document],
        labels: Labels,
        each: impl FnMut(Outcome) -> Result<()>,
    ) -> Result<()> {
        self.stream(documents, &[], labels, each)
    }

    pub(super) fn run(&mut self, documents: &[Document], masks: &[Document]) -> Result<Document> {
        let mut results = Results::default();
        self.stream(documents, masks, Labels::Skipped, |batch| results.push(&batch.outputs))?;
        results.into_document(&self.findings)
    }

    fn stream(
        &mut self,
        documents: &[Document],
        masks: &[Document],
        labels: Labels,
        mut each: impl FnMut(Outcome) -> Result<()>,
    ) -> Result<()> {
        let has_table = documents.iter().any(|document| document.format() == Format::Csv);
        let mut supply = self.supply(documents, labels)?;
        if !has_table {
            self.add_missing_axes(&mut supply)?;
        }
        let shapes = supply.input_shapes();
        inputs::add_masks(&mut supply, masks, &self.wanted, &self.sequences_among(&shapes))?;
        if internal::graph_outputs(&self.predictor).is_some() {
            self.make_inputs_of_masks(&mut supply);
        }
        if supply.has_masks() && !takes_masks(&self.predictor) {
            self.predictor = self.model.predictor(&self.options.clone().with_masks())?;
        }

        let place = self.place_of(documents);
        let advised = |error| match documents {
            [_] => fit::advise(error, &shapes, &self.wanted, has_table),
            _ => error,
        };
        loop {
            self.run_stretch(&mut supply, &advised, &mut each).map_err(|error| error.at(place))?;
            if supply.is_exhausted() {
                break;
            }
        }
        supply.finish()?;

        fit::warn_of_other_sides(&shapes, &self.wanted, place, &self.findings);
        Ok(())
    }

    pub(super) fn supply<'d>(
        &self,
        documents: &'d [Document],
        labels: Labels,
    ) -> Result<Supply<'d>> {
        if documents.is_empty() && !self.wanted.is_empty() {
            let message =
                format!("there is no input for {}", list(self.wanted.iter().map(Port::name)));
            return Err(Error::new(Code::Argument, message).at(&self.model.place));
        }

        let mut supply = Supply::default();
        for document in documents {
            inputs::add(&mut supply, document, &self.wanted, labels)?;
        }
        Ok(supply)
    }

    /// The file that errors name.
    pub(super) fn place_of<'d>(&'d self, documents: &'d [Document]) -> &'d Place {
        if let [only] = documents { &only.place } else { &self.model.place }
    }

    /// The positions of the inputs that have steps.
    fn sequences_among(&self, shapes: &[Vec<usize>]) -> Vec<usize> {
        let has_steps = |&input: &usize| is_sequence(&self.predictor, input, &shapes[input]);
        (0..shapes.len()).filter(has_steps).collect()
    }

    /// A graph that heeds masks takes them as its last inputs.
    fn make_inputs_of_masks(&self, supply: &mut Supply<'_>) {
        let masks = supply.remove_features_masks();
        let are_wanted = supply.inputs().count() + masks.len() == self.wanted.len();
        for mask in masks {
            if are_wanted {
                let part = supply.add(Role::Features);
                supply.insert(part, mask);
            } else {
                let message =
                    "the graph has no input for the mask, so padded steps count like any other";
                self.findings.warn(Warning::new(Code::Lossy, mask.place().clone(), message));
            }
        }
    }

    fn warn_of_model(&self, warnings: &[Warning]) {
        for warning in warnings {
            self.findings.warn(Error::from(warning.clone()).at(&self.model.place).into());
        }
    }

    /// Takes arrays that do not fit as they are for one example, if they fit so.
    fn add_missing_axes(&self, supply: &mut Supply<'_>) -> Result<()> {
        let given = supply.input_shapes();
        let Some(shapes) = fit::as_one_example(&given, &self.wanted) else { return Ok(()) };
        let fits = |shapes| check_shapes(&self.predictor, shapes).is_ok();
        if fits(&given) || !fits(&shapes) {
            return Ok(());
        }

        for (feed, shape) in supply.inputs_mut().zip(&shapes) {
            fit::warn_of_reshaping(feed.shape(), shape, feed.place(), &self.findings);
            feed.reshape(shape)?;
        }
        Ok(())
    }

    /// Runs the next examples that have one shape, or all at once if the parts cannot be cut alike.
    ///
    /// `advised` adds to an error what to do about inputs that do not fit.
    fn run_stretch(
        &self,
        supply: &mut Supply<'_>,
        advised: &dyn Fn(Error) -> Error,
        each: &mut dyn FnMut(Outcome) -> Result<()>,
    ) -> Result<()> {
        let Some(mut remaining) = supply.alike_examples() else {
            self.check_next(supply, None, advised)?;
            return each(self.run_next(supply, None)?);
        };

        let shapes = supply.next_shapes(Some(1)).features;
        let suitable = self.predictor.batch_size(shapes.iter().map(|shape| &shape[1..]));
        let suitable = suitable.map(|examples| examples.min(self.most_examples));
        let mut batch_size =
            chosen_batch_size(&self.predictor).or(suitable).unwrap_or(remaining).min(remaining);
        if self.check_next(supply, Some(batch_size), advised)?.mixes_examples {
            batch_size = chosen_batch_size(&self.predictor).unwrap_or(remaining).min(remaining);
            self.check_next(supply, Some(batch_size), advised)?;
        }

        while remaining > 0 {
            let examples = batch_size.min(remaining);
            each(self.run_next(supply, Some(examples))?)?;
            remaining -= examples;
        }
        Ok(())
    }

    /// Fails, before any of their values are read, if the next examples do not fit the model.
    fn check_next(
        &self,
        supply: &Supply<'_>,
        examples: Option<usize>,
        advised: &dyn Fn(Error) -> Error,
    ) -> Result<Review> {
        let Portion { features, features_masks, labels_masks, .. } = supply.next_shapes(examples);
        check_shapes(&self.predictor, &features).map_err(advised)?;
        if !supply.has_masks() {
            return Ok(Review::default());
        }

        let review = review_masks(&self.predictor, &features, &features_masks, &labels_masks);
        let review = review.map_err(|error| match supply.place_of_masks() {
            Some(place) => error.at(&place),
            None => error,
        })?;
        self.warn_of_model(&review.warnings);
        Ok(review)
    }

    fn run_next(&self, supply: &mut Supply<'_>, examples: Option<usize>) -> Result<Outcome> {
        let mut portion = supply.take(examples)?;
        let outputs = self.predictor.predict_batch(portion.batch())?;
        let masks = (0..portion.labels.len()).map(|output| portion.labels_masks.remove(&output));
        Ok(Outcome { outputs, labels_masks: masks.collect(), labels: portion.labels })
    }
}

impl Document {
    /// Prepares a model zip, a SameDiff graph or an ONNX graph to predict.
    ///
    /// # Errors
    ///
    /// If this is none of them, its values cannot be read, or it has layers or operations that nd lacks.
    pub fn predictor(&self, options: &PredictOptions) -> Result<Predictor> {
        let predictor = if let Some(saved) = self.samediff_for_inference()? {
            Predictor::from_samediff(saved, options)
        } else if let Some(file) = self.onnx() {
            Predictor::from_onnx(file, options)
        } else {
            Predictor::new_with(self.model_for_inference()?, options)
        };
        predictor.map_err(|error| error.at(&self.place))
    }
}
