//! One layer, vertex or preprocessor: its class, its operation, and what trains it.

use nd_core::{Code, Error, Release, Result};
use serde_json::Value;

use super::dims::LONGEST_SIDE;
use super::source::{Origin, Source};
use super::{Activation, Conversion, Dims, Dropout, Edits, Inputs, Op, Shown, Spec};
use crate::json::{Fields, INNER_LAYERS, invalid, items};

#[derive(Clone, Debug)]
pub struct Unit {
    /// The simple name of the Java class.
    pub class: String,
    pub op: Op,
    pub updater: Option<Value>,
    pub bias_updater: Option<Value>,
    /// The simple name of the class of an output layer's loss, if that is one of DL4J's own.
    pub loss: Option<String>,
    /// What training does to its input.
    pub dropout: Option<Dropout>,
    /// Whether it stands for a step that is not in the configuration.
    pub is_implied: bool,
}

impl Unit {
    pub(super) fn parse(fields: Fields<'_>, origin: Origin) -> Result<Self> {
        let source = Source::new(fields, origin);
        let op = Op::parse(source)?;
        Ok(Self { dropout: Dropout::parse(source, &op), ..Self::new(fields, op) })
    }

    pub(super) fn parse_preprocessor(fields: Fields<'_>, origin: Origin) -> Result<Self> {
        let unit = Self::parse(fields, origin)?;
        if unit.parameters().is_some_and(|specs| !specs.is_empty()) {
            return Err(invalid(format!(
                "{} has parameters, so it is no preprocessor",
                unit.class
            )));
        }
        Ok(unit)
    }

    pub(super) fn new(fields: Fields<'_>, op: Op) -> Self {
        let updater = fields.object("iupdater").or(fields.object("updater"));
        Self {
            class: fields.simple_name().to_owned(),
            op,
            updater: updater.map(|updater| updater.0.clone()),
            bias_updater: fields.object("biasUpdater").map(|updater| updater.0.clone()),
            dropout: None,
            loss: fields
                .object("lossFn")
                .map(|loss| loss.builtin().to_owned())
                .filter(|name| !name.is_empty()),
            is_implied: false,
        }
    }

    pub(super) fn implied(description: &str, op: Op) -> Self {
        Self {
            class: description.into(),
            op,
            updater: None,
            bias_updater: None,
            loss: None,
            dropout: None,
            is_implied: true,
        }
    }

    /// The unit that this one wraps.
    fn inner(&self) -> Option<&Self> {
        if let Op::Wrapper(wrapper) = &self.op { Some(&wrapper.inner) } else { None }
    }

    /// This unit and all that it wraps, outermost first. Of a `Bidirectional`, the forward half.
    pub fn nested(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |unit| unit.inner())
    }

    /// The unit beneath all wrappers.
    pub fn core(&self) -> &Self {
        self.nested().last().unwrap_or(self)
    }

    pub(super) fn core_op_mut(&mut self) -> &mut Op {
        match &mut self.op {
            Op::Wrapper(wrapper) => wrapper.inner.core_op_mut(),
            op => op,
        }
    }

    /// Whether the unit beneath all wrappers has an updater of this class of DL4J's.
    pub(crate) fn is_trained_by(&self, class: &str) -> bool {
        self.core().updater.as_ref().is_some_and(|updater| Fields(updater).builtin() == class)
    }

    /// This unit, what it wraps, and the members of a chain of preprocessors.
    pub(super) fn with_members(&self) -> Vec<&Self> {
        let mut units: Vec<_> = self.nested().collect();
        if let Op::Chain(chain) = &self.core().op {
            units.extend(chain.members.iter().flat_map(Self::with_members));
        }
        units
    }

    /// The activation of the unit beneath all wrappers, if it applies one.
    pub fn activation(&self) -> Option<&Activation> {
        self.core().activations().first().copied()
    }

    /// Every activation that the unit itself applies.
    pub fn activations(&self) -> Vec<&Activation> {
        self.op.activations()
    }

    /// Why nothing can compute it, whatever its inputs, as the rest of a sentence about it.
    pub fn obstacle(&self) -> Option<String> {
        if let Op::Custom(custom) = &self.op {
            return custom.is_unknown().then(|| custom.obstacle().to_owned());
        }
        if matches!(&self.op, Op::BatchNorm(norm) if norm.spread.is_none()) {
            return Some("was saved without its statistics".into());
        }
        self.activations().into_iter().find_map(|activation| match activation {
            Activation::Unknown(name) => {
                Some(format!("has an activation that we cannot compute: {name}"))
            }
            _ => None,
        })
    }

    /// The parameters in the order of the flat vector; `None` if their layout is unknown.
    pub(crate) fn parameters(&self) -> Option<Vec<Spec>> {
        // DL4J does not nest these, and each level would double the list.
        let directions = self.nested().filter(|unit| unit.class == "Bidirectional").count();
        let is_opaque = matches!(&self.core().op, Op::Custom(custom) if custom.is_opaque());
        (directions < 2 && !is_opaque).then(|| self.op.parameters())
    }

    /// Checks the inputs, and gives the shape of the output.
    pub fn output(&self, inputs: Inputs<'_>) -> Result<Dims> {
        self.op.check()?;
        for input in inputs.shapes {
            check_sides(input, "input")?;
        }
        let output = self.op.output(inputs)?;
        check_sides(&output, "output")?;
        Ok(output)
    }

    /// Edits the unit's JSON, and that of the units within it, for another release.
    pub(crate) fn convert(
        &self,
        json: &mut Value,
        source: Release,
        target: Release,
        edits: &mut Edits,
    ) {
        if let Some(json) = json.as_object_mut() {
            self.op.convert(&mut Conversion { source, target, json, edits });
        }
        if let Some(inner) = self.inner() {
            for key in INNER_LAYERS {
                if let Some(inner_json) = json.get_mut(key) {
                    inner.convert(inner_json, source, target, edits);
                }
            }
        }
        if let Op::Chain(chain) = &self.op {
            let member_json: Vec<_> = if json.get("preProcessor").is_some() {
                vec![&mut json["preProcessor"]]
            } else {
                items(json, "inputPreProcessors")
            };
            for (member, json) in chain.members.iter().zip(member_json) {
                member.convert(json, source, target, edits);
            }
        }
    }
}

/// Keeps the arithmetic on sides from dividing by 0 and from overflowing.
fn check_sides(dims: &Dims, what: &str) -> Result<()> {
    if dims.is_empty() || dims.contains(&Some(0)) {
        let message = format!("its {what} would be empty, with the shape {}", Shown(dims));
        return Err(Error::new(Code::Mismatch, message));
    }
    if dims[1..].iter().flatten().any(|&side| side > LONGEST_SIDE) {
        let message = format!(
            "its {what} would have the shape {}, and no side can be longer than {LONGEST_SIDE}",
            Shown(dims)
        );
        return Err(Error::new(Code::Limit, message));
    }
    Ok(())
}
