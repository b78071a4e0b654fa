//! The plans of a SameDiff graph, whose lowering also tells what its shapes allow.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use nd_core::{Limit, Limits, Result};
use nd_model_io::internal::samediff::limits;
use nd_model_io::samediff::SameDiff;

use super::{GraphRunner, PIECE_BYTES, Planner, plan_of};
use crate::engine::Plan;
use crate::loan::Loans;
use crate::normalizer::Scalings;
use crate::samediff::side::{self, Shape, Side};
use crate::samediff::{Program, Weights};
use crate::{PredictOptions, passes};

/// Plans hold weights, and there is one for each size only where an operation needs fixed sizes.
const KEPT_PLANS: usize = 4;
const KEPT_SHAPES: usize = 256;

struct Plans {
    program: Program,
    limits: Limits,
    made: Mutex<HashMap<Vec<Shape>, Arc<Plan>>>,
    /// Most callers repeat their shapes, and lowering costs more than running a small graph.
    surveys: Mutex<HashMap<Vec<Shape>, Arc<Survey>>>,
}

/// What a lowering without weights has shown.
struct Survey {
    has_independent_examples: bool,
    largest_bytes: u64,
    largest: String,
}

impl GraphRunner {
    pub fn of_samediff(saved: SameDiff, options: &PredictOptions) -> Result<Self> {
        let limits = limits(&saved);
        let program = Program::new(saved, &options.export.layers)?;
        let ports = [program.inputs.clone(), program.outputs.clone()];
        let warnings = program.warnings.clone();
        let plans = Plans { program, limits, made: Mutex::default(), surveys: Mutex::default() };
        Self::new(plans, ports, warnings, options)
    }
}

impl Plans {
    fn survey(&self, shapes: Vec<Shape>) -> Result<Arc<Survey>> {
        let mut surveys = self.surveys.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(survey) = surveys.get(&shapes) {
            return Ok(survey.clone());
        }

        let lowered = self.program.lower(&shapes, &Scalings::NONE, Weights::Skipped)?;
        let survey = Arc::new(Survey {
            has_independent_examples: lowered.has_independent_examples,
            largest_bytes: lowered.largest_bytes,
            largest: lowered.largest,
        });
        if surveys.len() >= KEPT_SHAPES {
            surveys.clear();
        }
        surveys.insert(shapes, survey.clone());
        Ok(survey)
    }

    /// Only the sides that the placeholders state stay fixed, so that one plan serves all others.
    fn opened(&self, shapes: &[Vec<usize>]) -> Vec<Shape> {
        let open = |(shape, stated): (&Vec<usize>, Option<&[Option<usize>]>)| {
            let is_stated =
                |axis: usize| stated.is_some_and(|stated| stated[axis] == Some(shape[axis]));
            (0..shape.len()).map(|axis| is_stated(axis).then_some(shape[axis]).into()).collect()
        };
        shapes.iter().zip(self.program.inputs.iter().map(|input| input.shape())).map(open).collect()
    }
}

impl Planner for Plans {
    fn check(&self, shapes: &[Vec<usize>]) -> Result<()> {
        let survey = self.survey(fixed(shapes))?;
        let what = format!("the size in bytes of {}", survey.largest);
        self.limits.check(Limit::Activations, survey.largest_bytes, &what)
    }

    fn piece_len(&self, shapes: &[Vec<usize>]) -> Option<usize> {
        let mut of_any_batch = fixed(shapes);
        for shape in &mut of_any_batch {
            *shape.first_mut()? = Side::Batch;
        }
        let survey =
            self.survey(of_any_batch).ok().filter(|survey| survey.has_independent_examples)?;
        let allowed = PIECE_BYTES.min(self.limits.get(Limit::Activations));
        Some((allowed / survey.largest_bytes.max(1)).max(1) as usize)
    }

    fn plan(&self, shapes: &[Vec<usize>]) -> Result<Arc<Plan>> {
        let mut served = self.opened(shapes);
        if self.survey(served.clone()).is_err() {
            served = fixed(shapes);
        }

        // Other threads wait here, rather than each making the same plan.
        let mut made = self.made.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(plan) = made.get(&served) {
            return Ok(plan.clone());
        }
        if made.len() >= KEPT_PLANS {
            made.clear();
        }
        let mut graph = self.program.lower(&served, &Scalings::NONE, Weights::Copied)?.graph;
        passes::optimize(&mut graph, &mut Loans::new());
        let plan = plan_of(graph, &self.limits)?;
        made.insert(served, plan.clone());
        Ok(plan)
    }
}

fn fixed(shapes: &[Vec<usize>]) -> Vec<Shape> {
    shapes.iter().map(|shape| side::of_lengths(shape)).collect()
}
