//! Running a model on documents, a batch at a time.

mod arriving;
mod feed;
mod fit;
mod inputs;
mod results;

use nd_core::{Array, Error, Place, Result};
use nd_io::Findings;
use nd_model_io::Input;
use nd_onnx::internal::check_shapes;
use nd_onnx::{PredictOptions, Predictor};

pub use self::arriving::predict_arriving;
use self::feed::Feed;
use self::results::Results;
use crate::{Document, Format};

/// Runs a model, and gives what DL4J's `output()` does as the tensors `output_0`, `output_1` and so on.
///
/// An array or a table is one input. A data set, or a folder of them, gives its features, and a
/// file of several arrays gives all: by name if they have the names of the model's inputs. An array
/// may also be one example without the batch's axis.
///
/// The examples are read and run in [batches](PredictOptions::with_batch_size), and long results
/// wait in a temporary file. The result's [warnings](Document::warnings) are those of the prediction.
///
/// # Errors
///
/// If a file cannot be read, the model cannot be exported or run, or the inputs do not fit it.
pub fn predict(
    model: &Document,
    inputs: &[Document],
    options: &PredictOptions,
) -> Result<Document> {
    Job::new(model, options)?.run(inputs)
}

/// A model that is ready to run, and what has been found so far.
struct Job<'m> {
    predictor: Predictor,
    wanted: Vec<Input<'m>>,
    model_place: &'m Place,
    findings: Findings,
}

impl<'m> Job<'m> {
    fn new(model: &'m Document, options: &PredictOptions) -> Result<Self> {
        let at_model = |error: Error| error.at(&model.place);
        let loaded = model.model_for_inference()?;
        let predictor = Predictor::new_with(loaded, options).map_err(at_model)?;

        let findings = Findings::default();
        for warning in predictor.warnings() {
            findings.warn(at_model(warning.clone().into()).into());
        }
        let wanted = model.configuration().into_iter().flat_map(|known| known.inputs()).collect();
        Ok(Self { predictor, wanted, model_place: &model.place, findings })
    }

    fn run(&self, documents: &[Document]) -> Result<Document> {
        let place = if let [only] = documents { &only.place } else { self.model_place };
        let has_table = documents.iter().any(|document| document.format() == Format::Csv);
        let mut feeds = Vec::new();
        for document in documents {
            feeds.extend(inputs::feeds(document, &self.wanted, &self.findings)?);
        }
        if !has_table {
            self.add_missing_axes(&mut feeds)?;
        }

        let shapes: Vec<_> = feeds.iter().map(|feed| feed.shape().to_vec()).collect();
        let results = self.run_feeds(&mut feeds).map_err(|error| {
            let error = match documents {
                [_] => fit::advise(error, &shapes, &self.wanted, has_table),
                _ => error,
            };
            error.at(place)
        })?;
        for feed in feeds {
            feed.finish()?;
        }

        fit::warn_of_other_sides(&shapes, &self.wanted, place, &self.findings);
        results.into_document(&self.findings)
    }

    /// Takes arrays that do not fit as they are for one example, if they fit so.
    fn add_missing_axes(&self, feeds: &mut [Feed<'_>]) -> Result<()> {
        let given: Vec<_> = feeds.iter().map(|feed| feed.shape().to_vec()).collect();
        let Some(shapes) = fit::as_one_example(&given, &self.wanted) else { return Ok(()) };
        let fits = |shapes| check_shapes(&self.predictor, shapes).is_ok();
        if fits(&given) || !fits(&shapes) {
            return Ok(());
        }

        for (feed, shape) in feeds.iter_mut().zip(&shapes) {
            fit::warn_of_reshaping(feed.shape(), shape, feed.place(), &self.findings);
            feed.reshape(shape)?;
        }
        Ok(())
    }

    fn run_feeds(&self, feeds: &mut [Feed<'_>]) -> Result<Results> {
        let mut results = Results::default();
        loop {
            let examples = self.next_batch_size(feeds);
            let shapes: Vec<_> = feeds.iter().map(|feed| feed.next_shape(examples)).collect();
            check_shapes(&self.predictor, &shapes)?;

            let batch = feeds.iter_mut().map(|feed| feed.take(examples));
            let batch: Vec<Array> = batch.collect::<Result<_>>()?;
            results.push(&self.predictor.predict(&batch)?)?;
            if feeds.iter().all(|feed| feed.remaining() == 0) {
                return Ok(results);
            }
        }
    }

    /// `None` stands for all of each input, since they cannot be cut alike.
    fn next_batch_size(&self, feeds: &[Feed<'_>]) -> Option<usize> {
        let remaining = feeds.first()?.remaining();
        if remaining == 0 || feeds.iter().any(|feed| feed.remaining() != remaining) {
            return None;
        }

        let alike = feeds.iter().map(Feed::alike_examples).min()?;
        let suitable = self.predictor.batch_size(feeds.iter().map(Feed::next_example_shape));
        Some(suitable.unwrap_or(alike).min(alike))
    }
}
