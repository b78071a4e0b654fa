//! A small builder of ONNX graphs, in which a layer reads like its formula.

mod operators;
mod typed;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::mem;

use nd_core::ndarray::{ArrayD, ArrayViewD, ArrayViewMutD, arr0, aview1};

use crate::loan::{Loan, Loans};
use crate::proto::{self, Attribute, Dimension, Node, Tensor, ValueInfo};

#[derive(Default)]
pub(crate) struct Graph(RefCell<State>);

#[derive(Default)]
struct State {
    /// The graph that gets new nodes: the main one, or the body of a loop.
    current: proto::Graph,
    weights: Vec<Tensor>,
    loans: Loans,
    names: Vec<String>,
    taken: HashSet<String>,
    uses: HashMap<String, usize>,
    scope: String,
}

/// A tensor of the graph.
#[derive(Clone, Copy)]
pub(crate) struct Value<'g> {
    pub graph: &'g Graph,
    index: usize,
}

/// What a loop over steps gives.
pub(crate) struct Looped<'g> {
    /// The first state after every step.
    pub steps: Value<'g>,
    /// Every state after the last step.
    pub states: Vec<Value<'g>>,
}

/// A node whose attributes are still being set.
pub(crate) struct Call<'g> {
    graph: &'g Graph,
    node: Node,
}

impl Graph {
    /// Keeps the names of the inputs and outputs from any other use.
    pub fn new<'n>(reserved: impl IntoIterator<Item = &'n String>) -> Self {
        let taken = reserved.into_iter().cloned().collect();
        Self(RefCell::new(State { taken, ..State::default() }))
    }

    /// The names of nodes start with this from now on.
    pub fn enter(&self, scope: &str) {
        scope.clone_into(&mut self.0.borrow_mut().scope);
    }

    /// Adds an input of floats, under a reserved name.
    pub fn input(&self, name: &str, shape: Vec<Dimension>) -> Value<'_> {
        self.typed_input(name, proto::FLOAT, shape)
    }

    /// Lets callers leave out an input of this rank, which then is a single 1.
    pub fn default_to_ones(&self, name: &str, rank: usize) {
        self.constant(floats(name.into(), &ArrayD::ones(vec![1; rank]).view()));
    }

    /// Adds an output of floats, under a reserved name.
    pub fn output(&self, name: &str, value: Value<'_>, shape: Vec<Dimension>) {
        self.typed_output(name, value, proto::FLOAT, shape);
    }

    pub fn finish(self, name: String) -> proto::Graph {
        let State { mut current, weights, .. } = self.0.into_inner();
        current.initializer.extend(weights);
        proto::Graph { name, ..current }
    }

    pub fn call(&self, operator: &str, inputs: &[Value<'_>]) -> Call<'_> {
        let input = inputs.iter().map(|value| value.name()).collect();
        Call { graph: self, node: Node { op_type: operator.into(), input, ..Node::default() } }
    }

    /// Stands for an optional input that is left out.
    pub fn absent(&self) -> Value<'_> {
        self.named(String::new())
    }

    /// A tensor that belongs to the main graph, even if a loop uses it.
    pub fn weight(&self, name: &str, values: &ArrayViewD<'_, f32>) -> Value<'_> {
        self.add_weight(floats(self.unique(name), values))
    }

    /// Like [`weight`](Self::weight), under its parameter's name and without its values.
    pub fn lent_weight(&self, shape: &[usize], loan: Loan) -> Value<'_> {
        let name = self.unique(&loan.parameter);
        self.0.borrow_mut().loans.insert(name.clone(), loan);
        let dims = proto::ints(shape);
        self.add_weight(Tensor { name, dims, data_type: proto::FLOAT, ..Tensor::default() })
    }

    pub fn take_loans(&self) -> Loans {
        mem::take(&mut self.0.borrow_mut().loans)
    }

    fn add_weight(&self, tensor: Tensor) -> Value<'_> {
        let value = self.named(tensor.name.clone());
        self.0.borrow_mut().weights.push(tensor);
        value
    }

    pub fn scalar(&self, value: f64) -> Value<'_> {
        self.constant(floats(self.scoped("scalar"), &arr0(value as f32).into_dyn().view()))
    }

    pub fn floats(&self, values: &[f32]) -> Value<'_> {
        self.constant(floats(self.scoped("floats"), &aview1(values).into_dyn()))
    }

    pub fn ints(&self, values: &[i64]) -> Value<'_> {
        self.constant(typed::ints(self.scoped("ints"), &aview1(values).into_dyn()))
    }

    /// A tensor of a shape that is known only when the graph runs.
    pub fn filled<'g>(&'g self, shape: Value<'g>, value: f32) -> Value<'g> {
        let value = floats(String::new(), &aview1(&[value]).into_dyn());
        self.call("ConstantOfShape", &[shape]).with("value", value).value()
    }

    /// Loops over the first axis of `sequences`. `step` gets the states and one slice of each
    /// sequence, and gives the new states. The result is the first state after every step.
    pub fn scan<'g, const N: usize>(
        &'g self,
        states: [Value<'g>; N],
        sequences: &[Value<'g>],
        step: impl FnOnce([Value<'g>; N], &[Value<'g>]) -> [Value<'g>; N],
    ) -> Value<'g> {
        self.scan_to_states(states, sequences, step).steps
    }

    /// Like [`scan`](Self::scan), and gives the last states too.
    pub fn scan_to_states<'g, const N: usize>(
        &'g self,
        states: [Value<'g>; N],
        sequences: &[Value<'g>],
        step: impl FnOnce([Value<'g>; N], &[Value<'g>]) -> [Value<'g>; N],
    ) -> Looped<'g> {
        let outer = mem::take(&mut self.0.borrow_mut().current);
        let input = |role| {
            let name = self.scoped(role);
            self.0.borrow_mut().current.input.push(ValueInfo::floats(name.clone(), None));
            self.named(name)
        };
        let before = states.map(|_| input("state"));
        let slices: Vec<_> = sequences.iter().map(|_| input("step")).collect();
        let after = step(before, &slices);
        for state in after.iter().chain(&after[..1]) {
            let name = state.unary("Identity").name();
            self.0.borrow_mut().current.output.push(ValueInfo::floats(name, None));
        }
        let body = mem::replace(&mut self.0.borrow_mut().current, outer);

        let scan = self.call("Scan", &[&states[..], sequences].concat());
        let scan = scan.with("body", proto::Graph { name: self.scoped("body"), ..body });
        let results = scan.with("num_scan_inputs", sequences.len()).outputs(N + 1);
        Looped { steps: results[N], states: results[..N].to_vec() }
    }

    fn constant(&self, tensor: Tensor) -> Value<'_> {
        let value = self.named(tensor.name.clone());
        self.0.borrow_mut().current.initializer.push(tensor);
        value
    }

    fn named(&self, name: String) -> Value<'_> {
        let names = &mut self.0.borrow_mut().names;
        names.push(name);
        Value { graph: self, index: names.len() - 1 }
    }

    fn scoped(&self, role: &str) -> String {
        let name = format!("{}/{role}", self.0.borrow().scope);
        self.unique(&name)
    }

    fn unique(&self, wanted: &str) -> String {
        let State { taken, uses, .. } = &mut *self.0.borrow_mut();
        let uses = uses.entry(wanted.into()).or_default();
        let mut name = wanted.to_owned();
        while !taken.insert(name.clone()) {
            *uses += 1;
            name = format!("{wanted}_{uses}");
        }
        name
    }
}

impl Value<'_> {
    fn name(self) -> String {
        self.graph.0.borrow().names[self.index].clone()
    }
}

impl<'g> Call<'g> {
    pub fn with(mut self, name: &str, value: impl Into<Attribute>) -> Self {
        self.node.attribute.push(Attribute { name: name.into(), ..value.into() });
        self
    }

    pub fn value(self) -> Value<'g> {
        self.outputs(1)[0]
    }

    pub fn outputs(self, count: usize) -> Vec<Value<'g>> {
        let names: Vec<_> = (0..count).map(|_| self.graph.scoped(&self.node.op_type)).collect();
        let values = names.iter().map(|name| self.graph.named(name.clone())).collect();
        self.add(names);
        values
    }

    fn add(self, output: Vec<String>) {
        let node = Node { name: output[0].clone(), output, ..self.node };
        self.graph.0.borrow_mut().current.node.push(node);
    }
}

fn floats(name: String, values: &ArrayViewD<'_, f32>) -> Tensor {
    let mut raw_data = vec![0; size_of::<f32>() * values.len()];
    let (cells, _) = raw_data.as_chunks_mut();
    let cells = ArrayViewMutD::from_shape(values.shape(), cells);
    let mut cells = cells.expect("there is a cell for each value");
    cells.zip_mut_with(values, |cell, value| *cell = value.to_le_bytes());

    let dims = proto::ints(values.shape());
    Tensor { name, dims, data_type: proto::FLOAT, raw_data, ..Tensor::default() }
}
