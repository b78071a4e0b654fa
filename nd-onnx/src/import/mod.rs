//! From an ONNX graph to a model of DL4J's built-in layers, with a proof that the two agree.
//!
//! ```text
//! graph ─ rolling ─ translate ─ drafts ─ design ─ model ─ proof
//!                   ├ folding: nodes that read only constants
//!                   ├ spelling: formulas of several nodes
//!                   └ ops: one rule for each operator, on signals
//! ```

mod call;
mod constant;
mod design;
mod drafts;
mod fault;
mod folding;
mod inputs;
mod links;
mod ops;
mod pattern;
mod proof;
mod rolling;
mod signal;
mod spelling;
#[cfg(test)]
mod tests;
mod translate;
mod trial;

use nd_core::{Code, DType, Error, Hint, Place, Release, Result, Setting, Warning};
use nd_model_io::Model;

use self::constant::Constant;
use self::inputs::{Input, Probe};
use self::links::Links;
use self::translate::Task;
use crate::{ImportOptions, OnnxFile, passes};

const OLDEST_OPSET: i64 = 11;
/// How many nodes may be visited in all, in the search for sizes that a graph fits.
const SEARCHED_NODES: usize = 100_000;

/// A model that was made of an ONNX graph, and has been seen to compute the same.
#[derive(Clone, Debug)]
pub struct Imported {
    model: Model,
    difference: f64,
    warnings: Vec<Warning>,
}

impl Imported {
    /// The model, for DL4J 1.0.0-M2.1.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Gives up the model.
    pub fn into_model(self) -> Model {
        self.model
    }

    /// The largest difference between the outputs of the graph and of the model, on seeded inputs.
    pub fn difference(&self) -> f64 {
        self.difference
    }

    /// What users of the model should know, such as that its weights were rounded.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

impl OnnxFile {
    /// Makes a model of DL4J's built-in layers that takes and returns the same arrays, and runs
    /// both to prove it.
    ///
    /// ```
    /// use nd_onnx::OnnxFile;
    ///
    /// # let path = nd_testkit::exported("lenet").path;
    /// let imported = OnnxFile::open(path)?.import()?;
    /// assert!(imported.difference() < 1e-5);
    /// let zip = imported.model().to_bytes()?;
    /// # Ok::<(), nd_onnx::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If DL4J's layers cannot express some nodes; the error names them all. Also if a node is at
    /// odds with its operands, a [limit](crate::Limits) is reached, or the two disagree.
    pub fn import(&self) -> Result<Imported> {
        self.import_with(&ImportOptions::new())
    }

    /// Like [`OnnxFile::import`], with options.
    ///
    /// # Errors
    ///
    /// As for [`OnnxFile::import`], and if an input's shape contradicts the graph.
    pub fn import_with(&self, options: &ImportOptions) -> Result<Imported> {
        import(self, options).map_err(|error| error.at(self.blob.place()))
    }
}

fn import(file: &OnnxFile, options: &ImportOptions) -> Result<Imported> {
    if let Some(opset) = file.opset.filter(|&opset| opset < OLDEST_OPSET) {
        let message =
            format!("the graph has opset {opset}, so export it again with {OLDEST_OPSET} or later");
        return Err(Error::new(Code::Unsupported, message));
    }

    let original = file.standard_graph();
    let scalar = |name: &str| Constant::from(file.constants.get(name)?).scalar();
    let mut graph = original.clone();
    rolling::roll_up(&mut graph, &scalar);
    passes::remove_unused(&mut graph);

    let task = Task {
        file,
        inputs: Input::all_of(&graph, &options.input_shapes, &scalar)?,
        links: Links::of(&graph),
        graph: &graph,
        is_for_m2: options.release.is_none_or(|release| release >= Release::M2),
    };
    let probe = fitting_probe(&task)?;
    let agreement = trial::prove(&task, &original, probe)?;

    let mut drafts = task.translate(probe)?;
    let mut warnings = std::mem::take(&mut drafts.warnings);
    let mut warn = |code, message| warnings.push(Warning::new(code, Place::default(), message));
    if file
        .constants
        .values()
        .any(|tensor| tensor.dtype == Ok(DType::F64) && !tensor.shape().is_empty())
    {
        warn(Code::Lossy, "the weights are rounded from float64 to float32");
    }
    if agreement.has_gaps {
        warn(
            Code::NonFinite,
            "the graph and the model both give NaN or infinity, which proves little",
        );
    }

    let model = task.design(drafts)?.build()?;
    Ok(Imported { model, difference: agreement.difference, warnings })
}

/// The first sizes for the symbolic sides at which every node fits its operands.
fn fitting_probe(task: &Task<'_>) -> Result<Probe> {
    let attempts = (SEARCHED_NODES / (task.graph.node.len() + 1)).max(2);
    let mut first_misfit = None;
    for probe in Probe::candidates(&task.inputs).into_iter().take(attempts) {
        match task.translate(probe) {
            Ok(_) => return Ok(probe),
            Err(misfit) if misfit.code() == Code::Shape => first_misfit.get_or_insert(misfit),
            Err(error) => return Err(error),
        };
    }

    let misfit = first_misfit.unwrap_or_else(|| fault::misfit("the graph fits no sizes"));
    if task.inputs.iter().all(|input| input.open_sides() == 0) {
        return Err(misfit);
    }
    let message = format!(
        "none of the sizes that were tried for the symbolic sides fits: {}",
        misfit.message()
    );
    Err(Error::new(Code::Ambiguous, message)
        .with_hint(Hint::new(Setting::InputShape, "gives them")))
}
