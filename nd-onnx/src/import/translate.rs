//! The walk through a graph, which folds each node or drafts layers for it.

use std::collections::{BTreeMap, HashMap, HashSet};

use nd_core::ndarray::{Array1, arr0};
use nd_core::{Array, Code, Error, Limit, Limits, Result};

use super::call::{Call, Value, needs_constant, resolve};
use super::constant::Constant;
use super::design::Design;
use super::drafts::{Drafts, Ending, Name};
use super::fault::refusal;
use super::folding::{self, Budget};
use super::inputs::{Input, LONGEST_SIDE, Probe};
use super::links::Links;
use super::ops::{self, Rule};
use super::pattern::Matcher;
use super::signal::Signal;
use super::spelling;
use crate::file::OnnxFile;
use crate::proto::{Graph, Node};

/// A computed constant of more values is dropped once its last reader has had it.
const SMALL_LEN: usize = 1024;

/// A graph, and all that is settled before it is translated.
pub(super) struct Task<'g> {
    pub file: &'g OnnxFile,
    pub graph: &'g Graph,
    pub links: Links<'g>,
    pub inputs: Vec<Input>,
    pub is_for_m2: bool,
}

struct Walk<'t, 'g> {
    task: &'t Task<'g>,
    values: HashMap<&'g str, Value>,
    unread: HashMap<String, usize>,
    drafts: Drafts,
    budget: Budget,
    /// By the name of the output that each leads to.
    endings: HashMap<&'g str, Ending>,
    blocks: HashMap<&'g str, Block<'g>>,
}

/// Why a value has no signal.
struct Block<'g> {
    /// The position of its node.
    index: usize,
    /// `None` if the node is only behind another that was refused.
    refusal: Option<Error>,
    reads: Vec<&'g str>,
}

impl Task<'_> {
    pub fn limits(&self) -> &Limits {
        self.file.blob.cx().limits()
    }

    pub fn design(&self, drafts: Drafts) -> Result<Design> {
        Design::new(drafts, self.file.value_count())
    }

    /// Fails with [`Code::Shape`] if the graph does not fit these sizes.
    pub fn translate(&self, probe: Probe) -> Result<Drafts> {
        let mut walk = Walk {
            task: self,
            values: HashMap::new(),
            unread: self.graph.read_counts(),
            drafts: Drafts::default(),
            budget: Budget::for_weights(self.file.value_count()),
            endings: HashMap::new(),
            blocks: HashMap::new(),
        };
        walk.drafts.is_for_m2 = self.is_for_m2;

        for (index, input) in self.inputs.iter().enumerate() {
            let signal = Signal::of_input(index, &input.sides(probe));
            let value = Value::Signal(signal.clone());
            walk.check_size(&value)
                .map_err(|error| error.about(format!("input {:?}", input.name)))?;
            walk.drafts.add_input(&input.name, signal, input.is_integer);
            walk.values.insert(&self.graph.input[index].name, value);
        }
        for (index, node) in self.graph.node.iter().enumerate() {
            walk.visit(index, node).map_err(|error| error.about(node.title()))?;
        }
        walk.finish()
    }
}

impl<'g> Walk<'_, 'g> {
    fn value(&self, name: &str) -> Option<Value> {
        let stored = || self.task.file.constants.get(name).map(Constant::from);
        self.values.get(name).cloned().or_else(|| stored().map(Value::Constant))
    }

    fn scalar(&self, name: &str) -> Option<f64> {
        if let Value::Constant(constant) = self.value(name)? { constant.scalar() } else { None }
    }

    fn visit(&mut self, index: usize, node: &'g Node) -> Result<()> {
        let scalar = |name: &str| self.scalar(name);
        let matcher = Matcher { producers: &self.task.links.producers, scalar: &scalar };
        let is_variable = |name| self.value(name).is_some_and(|value| !value.is_constant());
        let spelling =
            spelling::recognize(node, matcher).filter(|found| is_variable(found.operands[0]));

        let reads: Vec<&str> = match &spelling {
            Some(spelling) => spelling.operands.into(),
            None => node.input.iter().map(String::as_str).collect(),
        };
        let operands: Vec<_> = reads.iter().map(|name| self.value(name)).collect();
        let is_constant = operands.iter().flatten().all(Value::is_constant) || asks_for_shape(node);
        let is_blocked =
            operands.iter().flatten().any(|value| matches!(value, Value::Blocked { .. }));

        self.drafts.name = Name::of(node);
        let outcome = match spelling {
            Some(_) if is_blocked => Ok(Vec::new()),
            None if is_blocked && is_constant => Ok(Vec::new()),
            None if is_blocked => rule_for(node, &operands).map(|_| Vec::new()),
            Some(found) => {
                let mut call = self.call(found.node, operands);
                ops::formula(found.formula, &mut call).map(|signal| vec![Value::Signal(signal)])
            }
            None if is_constant => self.fold(node, operands),
            None => self.draft(node, operands),
        };
        let (results, refused) = match outcome {
            Ok(results) if is_blocked => (results, None),
            Ok(results) => (results, Some(refusal("has a result that DL4J's layer does not give"))),
            Err(error) if error.code() == Code::Unsupported => (Vec::new(), Some(error)),
            Err(error) => return Err(error),
        };

        let mut results = results.into_iter();
        for name in &node.output {
            let value = results.next().unwrap_or_else(|| {
                self.blocks
                    .insert(name, Block { index, refusal: refused.clone(), reads: reads.clone() });
                Value::Blocked { is_constant }
            });
            self.check_size(&value)?;
            self.values.insert(name, value);
        }
        self.release_operands(node);
        Ok(())
    }

    fn call<'c>(&'c mut self, node: &'c Node, operands: Vec<Option<Value>>) -> Call<'c> {
        let links = &self.task.links;
        let result = node.output[0].as_str();
        let (readers, is_last) = (links.readers(result), links.is_last(result));
        Call { node, operands, readers, is_last, drafts: &mut self.drafts }
    }

    fn fold(&mut self, node: &Node, operands: Vec<Option<Value>>) -> Result<Vec<Value>> {
        if asks_for_shape(node) {
            let shape = self.call(node, operands).value(0)?.shape().unwrap_or_default();
            return Ok(vec![Value::Constant(answer(node, &shape).into())]);
        }
        let constant = |operand| match operand {
            Some(Value::Constant(constant)) => Some(constant),
            _ => None,
        };
        let constants: Vec<_> = operands.into_iter().map(constant).collect();
        let results = folding::fold(node, &constants, &mut self.budget)?;
        Ok(results.into_iter().map(Value::Constant).collect())
    }

    fn draft(&mut self, node: &'g Node, operands: Vec<Option<Value>>) -> Result<Vec<Value>> {
        let rule = rule_for(node, &operands)?;
        let Some(output) = self.task.links.output_ending_in(node) else {
            return rule.apply(&mut self.call(node, operands));
        };

        let signal = self.call(node, operands).signal(0)?;
        let ending = if node.op_type == "Sigmoid" {
            Ending::Sigmoid
        } else {
            let axis = resolve(node.int("axis").unwrap_or(-1), signal.rank())?;
            Ending::Softmax(signal.axes[axis].clone())
        };
        self.endings.insert(output, ending);
        Ok(vec![Value::Signal(signal)])
    }

    fn check_size(&self, value: &Value) -> Result<()> {
        let Some(shape) = value.shape() else { return Ok(()) };
        let limits = self.task.limits();
        limits.check(Limit::Rank, shape.len() as u64, "the rank of its result")?;
        if value.is_constant() {
            return Ok(());
        }
        let bytes = shape.iter().fold(size_of::<f32>(), |bytes, &side| bytes.saturating_mul(side));
        limits.check(Limit::Activations, bytes as u64, "the size in bytes of its result")?;
        if shape.iter().any(|&side| side > LONGEST_SIDE) {
            return Err(Error::new(
                Code::Limit,
                format!("no side can be longer than {LONGEST_SIDE}"),
            ));
        }
        Ok(())
    }

    fn release_operands(&mut self, node: &Node) {
        for name in &node.input {
            let Some(unread) = self.unread.get_mut(name) else { continue };
            *unread -= 1;
            let is_large = matches!(self.values.get(name.as_str()), Some(Value::Constant(constant)) if constant.len() > SMALL_LEN);
            if *unread == 0 && is_large {
                self.values.remove(name.as_str());
            }
        }
    }

    fn finish(mut self) -> Result<Drafts> {
        self.check_refusals()?;
        for output in &self.task.graph.output {
            let name = output.name.as_str();
            self.drafts.name = Name::given(name);
            let value = self.value(name).filter(|value| !value.is_constant());
            let value = value.ok_or_else(|| refusal("does not depend on the inputs"));
            let signal = value.and_then(|value| value.into_signal(&mut self.drafts));
            let added =
                signal.and_then(|signal| self.drafts.add_output(signal, self.endings.remove(name)));
            added.map_err(|error| error.about(format!("output {name:?}")))?;
        }
        Ok(self.drafts)
    }

    /// Names every refused node on which an output depends, in one error.
    fn check_refusals(&self) -> Result<()> {
        let mut pending: Vec<_> =
            self.task.graph.output.iter().map(|info| info.name.as_str()).collect();
        let mut seen = HashSet::new();
        let mut refusals = BTreeMap::new();
        while let Some(name) = pending.pop() {
            let Some(block) = self.blocks.get(name).filter(|_| seen.insert(name)) else { continue };
            pending.extend(&block.reads);
            refusals.extend(block.refusal.as_ref().map(|refusal| (block.index, refusal)));
        }
        if refusals.is_empty() {
            return Ok(());
        }

        let sentence = |(&index, refusal): (&usize, &&Error)| {
            format!("{} {}", self.task.graph.node[index].title(), refusal.message())
                .trim_end()
                .to_owned()
        };
        let sentences: Vec<_> = refusals.iter().map(sentence).collect();
        let error =
            refusal(format!("DL4J's layers cannot express this graph: {}", sentences.join("; ")));
        let hint = refusals.values().find_map(|refusal| refusal.hints().first());
        Err(hint.into_iter().cloned().fold(error, Error::with_hint))
    }
}

/// The rule for a node that reads a signal. It is refused for what shows without any shapes.
fn rule_for(node: &Node, operands: &[Option<Value>]) -> Result<Rule> {
    let (rule, constant_slots) = ops::rule(&node.op_type)?;
    let varies =
        |&&slot: &&usize| matches!(operands.get(slot), Some(Some(value)) if !value.is_constant());
    match constant_slots.iter().find(varies) {
        Some(&slot) => Err(refusal(needs_constant(slot))),
        None => Ok(rule),
    }
}

fn asks_for_shape(node: &Node) -> bool {
    matches!(node.op_type.as_str(), "Shape" | "Size")
}

/// What `Shape` or `Size` gives for a tensor of this shape.
fn answer(node: &Node, shape: &[usize]) -> Array {
    if node.op_type == "Size" {
        return arr0(shape.iter().product::<usize>() as i64).into();
    }
    let rank = shape.len() as i64;
    let bound = |name, default| {
        let axis = node.int(name).unwrap_or(default);
        (if axis < 0 { axis + rank } else { axis }).clamp(0, rank) as usize
    };
    let sides = shape.get(bound("start", 0)..bound("end", rank)).unwrap_or_default();
    sides.iter().map(|&side| side as i64).collect::<Array1<i64>>().into()
}
