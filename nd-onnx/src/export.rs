//! A model as an ONNX file's contents: what the options ask for, and what is said about the graph.

use nd_core::internal::counted;
use nd_core::{Code, Error, Hint, Place, ReleaseRange, Result, Setting, Warning};
use nd_model_io::Model;
use nd_model_io::internal::ConfigurationExt;
use nd_model_io::internal::network::{Dims, Shapes};

use crate::ExportOptions;
use crate::assembly::assemble;
use crate::layers::Target;
use crate::loan::Loans;
use crate::normalizer::Scalings;
use crate::proto::{self, Entry};
use crate::signature::{Signature, usual_masks};
use crate::subject::Subject;

pub(crate) struct Exported {
    pub file: proto::Model,
    /// The tensors whose values are still in the model.
    pub loans: Loans,
    pub warnings: Vec<Warning>,
}

pub(crate) fn export(model: &Model, options: &ExportOptions) -> Result<Exported> {
    if options.has_masks && options.has_state {
        let message = "a graph takes masks or a state, but not both, as rnnTimeStep takes no masks";
        return Err(Error::new(Code::Argument, message));
    }
    let subject = Subject::new(model, options)?;
    let mut warnings = subject.warnings.clone();

    let mut signature = Signature::plain(input_shapes(model, &subject, options, &mut warnings)?);
    signature.has_state = options.has_state;
    if options.has_masks {
        signature.masks = usual_masks(&subject, &signature.inputs);
    }
    for warning in subject.review_masks(&signature)?.warnings {
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    let (graph, loans) = assemble(model, &subject, &signature, Target::AnyEngine)?;
    let file = model_of(graph, model.configuration().written_by(), &subject.scalings);
    Ok(Exported { file, loans, warnings })
}

/// A graph with what a file says about it.
pub(crate) fn model_of(
    graph: proto::Graph,
    written_by: ReleaseRange,
    scalings: &Scalings,
) -> proto::Model {
    let metadata =
        [("dl4j.written_by", written_by.to_string()), ("dl4j.normalizer", scalings.description())];
    proto::Model {
        ir_version: proto::IR_VERSION,
        producer_name: "nd".into(),
        graph: Some(graph),
        opset_import: vec![proto::OperatorSet { version: proto::OPSET }],
        metadata_props: metadata.map(|(key, value)| Entry { key: key.into(), value }).into(),
    }
}

/// The shapes that were given, and for the other inputs those that the layers expect, once checked.
fn input_shapes(
    model: &Model,
    subject: &Subject,
    options: &ExportOptions,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<Dims>> {
    let inputs = model.configuration().inputs();
    let mut shapes = options.input_shapes.clone();
    if shapes.len() > inputs.len() {
        let message = format!(
            "the model has {}, but there are {}",
            counted(inputs.len(), "input"),
            counted(shapes.len(), "shape")
        );
        return Err(Error::new(Code::Argument, message));
    }

    let mut guesses = Vec::new();
    for input in inputs.skip(shapes.len()) {
        let expected = input.shape().map(<[_]>::to_vec);
        if expected.is_none() {
            let message =
                format!("nothing shows the shape of {}, so it is taken to be rows", input.name());
            let hint = Hint::new(Setting::InputShape, "sets another");
            guesses.push(Warning::new(Code::Ambiguous, Place::default(), message).with_hint(hint));
        }
        shapes.push(expected.unwrap_or_else(|| vec![None; 2]));
    }

    if let Err(fault) = Shapes::of_inputs(&subject.network, &shapes) {
        // A wrong guess is no fault of the model.
        let is_sound = model.configuration().shapes().check().is_ok();
        return Err(match guesses.into_iter().next() {
            Some(guess) if is_sound => Error::from(guess).about(fault),
            _ => fault,
        });
    }
    warnings.extend(guesses);
    Ok(shapes)
}
