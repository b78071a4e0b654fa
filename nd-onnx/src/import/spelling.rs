//! The formulas that DL4J has a name for, as exporters spell them.

use std::sync::LazyLock;

use nd_model_io::internal::network::Activation;

use super::pattern::{Bindings, Matcher, Pattern};
use crate::proto::Node;

/// What some nodes compute together.
pub(super) enum Formula {
    Activation(Activation),
    /// `x / max(norm(x), floor)`, where the node that reduces says which norm, and along which axes.
    Normalization {
        floor: f64,
    },
    /// The Euclidean distance of two operands.
    Distance,
}

pub(super) struct Spelling<'g> {
    pub formula: Formula,
    /// The node whose attributes count.
    pub node: &'g Node,
    /// The operand, any second one of `node`, and any second one of the formula.
    pub operands: [&'g str; 3],
}

/// Gets the constants `a` and `b`, where the pattern has them.
type Meaning = fn(f64, f64) -> Formula;

const fn capped_relu(max: f64) -> Formula {
    Formula::Activation(Activation::Relu { max: Some(max), threshold: 0.0, slope: 0.0 })
}

#[rustfmt::skip]
const SPELLINGS: [(&str, Meaning); 18] = [
    ("Mul(x, Sigmoid(x))", |_, _| Formula::Activation(Activation::Swish)),
    ("Mul(x, Tanh(Softplus(x)))", |_, _| Formula::Activation(Activation::Mish)),
    ("Mul(x, Sigmoid(Mul(x, 1.702)))", |_, _| Formula::Activation(Activation::Gelu { is_precise: false })),
    (
        "Mul(Mul(x, 0.5), Add(Tanh(Mul(Add(x, Mul(Mul(c = Mul(x, 0.044715), c), c)), 0.79788456)), 1))",
        |_, _| Formula::Activation(Activation::Gelu { is_precise: true }),
    ),
    ("Min(Relu(x), 6)", |_, _| Formula::Activation(Activation::Relu6)),
    ("Min(Relu(x), a)", |max, _| capped_relu(max)),
    (
        "Where(Less(x, a), Mul(Sub(x, c), b), x)",
        |threshold, slope| Formula::Activation(Activation::Relu { max: None, threshold, slope }),
    ),
    ("Relu(Tanh(x))", |_, _| Formula::Activation(Activation::RectifiedTanh)),
    ("Mul(Mul(x, x), x)", |_, _| Formula::Activation(Activation::Cube)),
    ("Div(x, Add(Abs(x), 1))", |_, _| Formula::Activation(Activation::SoftSign)),
    // Beyond 20, the softplus of a `float32` is that number.
    ("Where(Greater(x, 20), x, Softplus(x))", |_, _| Formula::Activation(Activation::SoftPlus)),
    (
        "Mul(Mul(Sign(t = Mul(x, 0.66666667)), Sub(1, Reciprocal(Add(Add(Add(Abs(t), s = Mul(t, t)), Mul(Mul(s, s), 1.41645)), 1)))), 1.7159)",
        |_, _| Formula::Activation(Activation::RationalTanh),
    ),
    ("Div(x, Max(Sqrt(r = ReduceSum(Mul(x, x))), a))", |floor, _| Formula::Normalization { floor }),
    ("Div(x, Max(Sqrt(r = ReduceMean(Mul(x, x))), a))", |floor, _| Formula::Normalization { floor }),
    ("Div(x, Expand(Clip(r = ReduceL2(x), a)))", |floor, _| Formula::Normalization { floor }),
    ("Div(x, Clip(r = ReduceL2(x), a))", |floor, _| Formula::Normalization { floor }),
    ("Div(x, r = ReduceL2(x))", |_, _| Formula::Normalization { floor: 0.0 }),
    ("Sqrt(r = ReduceSum(Mul(d = Flatten(Sub(x, y)), d)))", |_, _| Formula::Distance),
];

/// The formula that ends in this node, if any does.
pub(super) fn recognize<'g>(node: &'g Node, matcher: Matcher<'_, 'g>) -> Option<Spelling<'g>> {
    static PATTERNS: LazyLock<[(Pattern, Meaning); SPELLINGS.len()]> =
        LazyLock::new(|| SPELLINGS.map(|(text, meaning)| (Pattern::new(text), meaning)));

    PATTERNS.iter().find_map(|(pattern, meaning)| {
        let bindings = matcher.find(pattern, node.output.first()?)?;
        interpret(node, &bindings, *meaning, matcher)
    })
}

fn interpret<'g>(
    last_node: &'g Node,
    bindings: &Bindings<'g>,
    meaning: Meaning,
    matcher: Matcher<'_, 'g>,
) -> Option<Spelling<'g>> {
    let constant =
        |variable| bindings.get(variable).map_or(Some(0.0), |name| (matcher.scalar)(name));
    let (a, b) = (constant("a")?, constant("b")?);
    // A graph may hold the threshold of a ReLU twice.
    if last_node.op_type == "Where" && constant("c")? != a {
        return None;
    }

    let reduction = bindings.get("r").and_then(|name| matcher.producers.get(name));
    let axes = reduction.and_then(|node| node.input.get(1)).map_or("", String::as_str);
    Some(Spelling {
        formula: meaning(a, b),
        node: reduction.unwrap_or(last_node),
        operands: [bindings["x"], axes, bindings.get("y").copied().unwrap_or_default()],
    })
}
