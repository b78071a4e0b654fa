//! Folding drafts into the layer before them, where nothing else needs that layer's output.

use std::mem;

use nd_model_io::internal::network::layers::dense::DenseKind;
use nd_model_io::internal::network::layers::vertices::Affine;
use nd_model_io::internal::network::layers::wrappers::{Wrapper, Wrapping};
use nd_model_io::internal::network::{Activation, Op};

use crate::import::drafts::{Draft, Drafts};

/// The parts of a layer that adds a bias and applies an activation.
struct Tail<'o> {
    activation: &'o mut Activation,
    /// `None` if it always has one.
    has_bias: Option<&'o mut bool>,
    outputs: usize,
    /// The axis of its outputs.
    position: usize,
}

struct Fusion<'d> {
    drafts: &'d mut [Draft],
    readers: Vec<usize>,
}

/// Gives the number of readers that each draft is left with. One without any is to be dropped.
pub(super) fn fuse(drafts: &mut Drafts) -> Vec<usize> {
    let Drafts { all, outputs, .. } = drafts;
    let mut fusion = Fusion { readers: count_readers(all, outputs), drafts: all };
    let mut successors: Vec<_> = (0..fusion.drafts.len()).collect();

    for index in 0..successors.len() {
        for input in &mut fusion.drafts[index].inputs {
            *input = successors[*input];
        }
        if fusion.readers[index] > 0
            && let Some(host) = fusion.absorb(index, outputs.contains(&index))
        {
            successors[index] = host;
            fusion.readers[host] += fusion.readers[index] - 1;
        }
    }
    for output in outputs.iter_mut() {
        *output = successors[*output];
    }
    count_readers(all, outputs)
}

fn count_readers(drafts: &[Draft], outputs: &[usize]) -> Vec<usize> {
    let mut readers = vec![0; drafts.len()];
    for &output in outputs {
        readers[output] += 1;
    }
    for (index, draft) in drafts.iter().enumerate().rev() {
        if readers[index] > 0 {
            for &input in &draft.inputs {
                readers[input] += 1;
            }
        }
    }
    readers
}

impl Fusion<'_> {
    /// The earlier draft that now does this one's work too.
    fn absorb(&mut self, index: usize, is_output: bool) -> Option<usize> {
        let &host = self.drafts[index].inputs.first()?;
        let is_sole_reader = self.readers[host] == 1;
        let [earlier, draft] = self.drafts.get_disjoint_mut([host, index]).ok()?;

        let is_merge = matches!(&draft.op, Some(Op::Merge(merge)) if merge.stated_axis == 1);
        let is_idle = matches!(draft.op, Some(Op::Affine(Affine { scale: 1.0, shift: 0.0 })));

        let absorption = if !is_sole_reader {
            None
        } else if is_merge {
            self.join_directions(index)
        } else if is_output {
            absorb_loss(earlier, draft)
        } else {
            absorb_step(earlier, draft)
        };
        let is_absorbed = absorption.is_some() || is_idle;
        is_absorbed.then_some(host)
    }

    /// Makes a bidirectional layer of a forward one, and of its twin between two reversals.
    fn join_directions(&mut self, merge: usize) -> Option<()> {
        let &[forward, turned_back] = self.drafts[merge].inputs.as_slice() else { return None };
        let backward = self.reversed(turned_back).filter(|_| self.readers[turned_back] == 1)?;
        let &turned =
            self.drafts[backward].inputs.first().filter(|_| self.readers[backward] == 1)?;
        let sequences = self.reversed(turned)?;

        let [first, second] = self.drafts.get_disjoint_mut([forward, backward]).ok()?;
        let (Some(Op::Recurrent(a)), Some(Op::Recurrent(b))) = (&first.op, &second.op) else {
            return None;
        };
        let are_twins = a.cell == b.cell && a.outputs == b.outputs && a.activation == b.activation;
        if !are_twins || first.inputs != [sequences] {
            return None;
        }

        let mut parameters = Vec::new();
        for (direction, half) in [('f', &mut *first), ('b', second)] {
            let directed = half
                .parameters
                .drain(..)
                .map(|(key, weights)| (format!("{direction}{key}"), weights));
            parameters.extend(directed);
        }
        first.parameters = parameters;
        wrap(first, Wrapping::Bidirectional(None))
    }

    /// The input of a draft that reverses time.
    fn reversed(&self, index: usize) -> Option<usize> {
        let draft = &self.drafts[index];
        matches!(draft.op, Some(Op::ReverseTime(_))).then(|| draft.inputs[0])
    }
}

/// A bias, an activation, or taking the last step.
fn absorb_step(layer: &mut Draft, step: &mut Draft) -> Option<()> {
    if matches!(step.op, Some(Op::LastStep(_))) {
        let is_recurrent = match layer.op.as_ref()? {
            Op::Wrapper(wrapper) => wrapper.wrapping.is_bidirectional(),
            op => matches!(op, Op::Recurrent(_)),
        };
        return if is_recurrent { wrap(layer, Wrapping::LastStep) } else { None };
    }

    let takes_rows = matches!(layer.op, Some(Op::Dense(_)));
    let lacks_bias = layer.parameters.iter().all(|(key, _)| key != "b");
    let tail =
        tail_of(layer.op.as_mut()?).filter(|tail| *tail.activation == Activation::Identity)?;
    if let Some(Op::Activate(activate)) = &step.op {
        *tail.activation =
            activate.activation.clone().filter(|function| takes_rows || !function.is_softmax())?;
        return Some(());
    }

    let addend = step.addend.take_if(|addend| {
        lacks_bias
            && addend.len == tail.outputs
            && addend.position.is_none_or(|position| position == tail.position)
    })?;
    if let Some(has_bias) = tail.has_bias {
        *has_bias = true;
    }
    layer.parameters.push(("b".into(), addend.values));
    if !layer.name.is_given && step.name.is_given {
        layer.name = mem::take(&mut step.name);
    }
    Some(())
}

/// Makes an output layer of a dense one.
fn absorb_loss(layer: &mut Draft, loss: &Draft) -> Option<()> {
    let Some(Op::Activate(ending)) = &loss.op else { return None };
    let activation = ending.activation.clone()?;
    let mut dense = match (layer.op.as_ref()?, ending.layout) {
        (Op::Dense(dense), None) => dense.clone(),
        (
            Op::Wrapper(Wrapper { wrapping: Wrapping::TimeDistributed(channels), inner }),
            Some(layout),
        ) if *channels == layout.channels || !activation.is_softmax() => {
            let Op::Dense(mut dense) = inner.op.clone() else { return None };
            dense.kind = DenseKind::OverTime(*channels);
            dense
        }
        _ => return None,
    };

    match (&dense.activation, activation) {
        (_, Activation::Identity) => {}
        (Activation::Identity, activation) => dense.activation = activation,
        _ => return None,
    }
    layer.op = Some(Op::Dense(dense));
    Some(())
}

fn wrap(layer: &mut Draft, wrapping: Wrapping) -> Option<()> {
    let inner = Box::new(layer.op.take()?.into());
    layer.op = Some(Op::Wrapper(Wrapper { wrapping, inner }));
    Some(())
}

fn tail_of(op: &mut Op) -> Option<Tail<'_>> {
    let (activation, has_bias, outputs) = match op {
        Op::Dense(layer) => (&mut layer.activation, Some(&mut layer.has_bias), layer.outputs),
        Op::Convolution(layer) => (&mut layer.activation, Some(&mut layer.has_bias), layer.outputs),
        Op::Embedding(layer) => (&mut layer.activation, Some(&mut layer.has_bias), layer.size),
        Op::Multiply(layer) => (&mut layer.activation, None, layer.size),
        Op::Wrapper(Wrapper { wrapping: Wrapping::TimeDistributed(channels), inner }) => {
            return Some(Tail { position: channels.axis(3), ..tail_of(&mut inner.op)? });
        }
        _ => return None,
    };
    Some(Tail { activation, has_bias, outputs, position: 1 })
}
