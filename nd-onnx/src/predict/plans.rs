//! A model's plan, which depends only on how many axes each input has.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use nd_core::{Code, Error, Result};
use nd_model_io::Model;
use nd_model_io::internal::ConfigurationExt;
use nd_model_io::internal::network::Shapes;

use super::in_engine;
use crate::engine::Plan;
use crate::{ExportOptions, export, proto};

pub(super) enum Plans {
    /// The inputs can have only these ranks. The plan holds the only copy of the weights.
    One { ranks: Vec<usize>, plan: Arc<Plan> },
    /// The model takes several, such as images and flat rows of pixels, so it is kept to plan for
    /// those that come.
    OnDemand {
        model: Box<Model>,
        options: ExportOptions,
        by_ranks: Mutex<HashMap<Vec<usize>, Arc<Plan>>>,
    },
}

impl Plans {
    pub fn new(model: Model, options: &ExportOptions) -> Result<Self> {
        let Some(ranks) = Shapes::only_ranks(model.configuration().network()) else {
            let options = options.clone();
            return Ok(Self::OnDemand { model: model.into(), options, by_ranks: Mutex::default() });
        };

        let graph = open_graph(&model, options, &ranks)?;
        drop(model);
        Ok(Self::One { ranks, plan: Arc::new(Plan::new(graph).map_err(in_engine)?) })
    }

    pub fn get(&self, shapes: &[Vec<usize>]) -> Result<Arc<Plan>> {
        let given: Vec<usize> = shapes.iter().map(Vec::len).collect();
        match self {
            Self::One { ranks, plan } if *ranks == given => Ok(plan.clone()),
            Self::One { ranks, .. } => {
                let message =
                    format!("the inputs have {given:?} axes, but the model takes {ranks:?}");
                Err(Error::new(Code::Mismatch, message))
            }
            Self::OnDemand { model, options, by_ranks } => {
                // Other threads wait here, rather than each making a copy of the weights.
                let mut by_ranks = by_ranks.lock().unwrap_or_else(PoisonError::into_inner);
                if let Some(plan) = by_ranks.get(&given) {
                    return Ok(plan.clone());
                }
                let graph = open_graph(model, options, &given)?;
                let plan = Arc::new(Plan::new(graph).map_err(in_engine)?);
                by_ranks.insert(given, plan.clone());
                Ok(plan)
            }
        }
    }
}

/// The graph for inputs of these ranks, whatever their sides.
fn open_graph(model: &Model, options: &ExportOptions, ranks: &[usize]) -> Result<proto::Graph> {
    let mut options = options.clone();
    options.input_shapes = ranks.iter().map(|&rank| vec![None; rank]).collect();
    let (exported, _) = export::export(model, &options)?;
    Ok(exported.graph)
}
