//! The one plan of an ONNX file, which takes the shapes that the file states.

use std::sync::Arc;

use nd_core::{Code, DType, Error, Place, Result, Warning};

use super::{GraphRunner, Planner, misfit, plan_of};
use crate::engine::Plan;
use crate::port::Port;
use crate::proto::ValueInfo;
use crate::{OnnxFile, PredictOptions};

struct OnePlan {
    plan: Arc<Plan>,
    inputs: Vec<Port>,
    /// Whether the graph was exported for a batch of one. A longer first axis may as well be time.
    is_for_one_example: bool,
}

impl GraphRunner {
    pub fn of_onnx(file: &OnnxFile, options: &PredictOptions) -> Result<Self> {
        let graph = file.runnable_graph(&options.export.layers)?;
        let inputs = graph.input.iter().map(port).collect::<Result<Vec<_>>>()?;
        let outputs = graph.output.iter().map(port).collect::<Result<Vec<_>>>()?;

        let mut warnings = Vec::new();
        if file.has_floats_beside_float32() {
            let message = "all the graph's floats are computed in float32";
            warnings.push(Warning::new(Code::Lossy, Place::default(), message));
        }

        let has_one_row = |port: &Port| matches!(port.shape(), Some([Some(1), ..]));
        let is_for_one_example = inputs.iter().chain(&outputs).all(has_one_row);

        let plan = plan_of(graph, file.blob.cx().limits())?;
        let planner = OnePlan { plan, inputs: inputs.clone(), is_for_one_example };
        Self::new(planner, [inputs, outputs], warnings, options)
    }
}

fn port(info: &ValueInfo) -> Result<Port> {
    let dtype =
        crate::file::element_type(info.kind.tensor_type.elem_type.into()).map_err(|name| {
            Error::new(
                Code::Unsupported,
                format!("nd computes only with numbers, and {} is of {name}", info.name),
            )
        })?;
    let dtype = if dtype.is_float() { DType::F32 } else { dtype };
    Ok(Port::new(&info.name, dtype, info.dims().as_deref()))
}

impl Planner for OnePlan {
    fn check(&self, shapes: &[Vec<usize>]) -> Result<()> {
        for (port, shape) in self.inputs.iter().zip(shapes) {
            let mut sides = port.shape().unwrap_or_default().iter().zip(shape);
            if sides.any(|(stated, &side)| stated.is_some_and(|stated| stated != side)) {
                return Err(misfit(port, shape));
            }
        }
        Ok(())
    }

    fn piece_len(&self, _: &[Vec<usize>]) -> Option<usize> {
        self.is_for_one_example.then_some(1)
    }

    fn plan(&self, _: &[Vec<usize>]) -> Result<Arc<Plan>> {
        Ok(self.plan.clone())
    }
}
