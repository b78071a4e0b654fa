//! Rewriting a model so that another release loads it and computes what its writer did.

mod layers;
mod pooling;
mod training;

use std::borrow::Cow;
use std::collections::HashMap;

use nd_core::internal::Convert;
use nd_core::{Array, ArrayView, Code, DType, Error, Order, Release, Result, Scalar, WriteOptions};
use nd_io::zip::Timestamp;
use nd_io::{Context, WriteContext};
use serde_json::Value;

use self::training::{Resumption, TrainingPlan};
use crate::config::dialect::drop_superseded_keys;
use crate::config::fields::Fields;
use crate::config::text;
use crate::contents::{
    COEFFICIENTS, CONFIGURATION, Content, Contents, NO_PARAMS, NORMALIZER, OLD_UPDATER,
    UPDATER_STATE,
};
use crate::network::Rewrite;
use crate::updater::StateLayout;
use crate::weights::{Named, as_row, state_tensors};
use crate::{Configuration, Model};

/// What converting a configuration comes to.
struct Plan<'m> {
    source: &'m Configuration,
    release: Release,
    json: Value,
    /// The old name of each node whose name changes.
    old_names: HashMap<String, String>,
    /// How to change parameters, by their old names.
    rewrites: HashMap<String, Rewrite>,
    changes: Vec<String>,
    obstacles: Vec<String>,
    training: TrainingPlan,
}

pub(crate) fn retarget<'m>(
    model: &'m Model,
    release: Release,
    omits_updater: bool,
    cx: &WriteContext,
) -> Result<Cow<'m, Contents<'static>>> {
    let source = model.configuration();
    if release < Release::Beta7 {
        if source.written_by().contains(release) {
            return Ok(Cow::Borrowed(&model.contents));
        }
        let message = format!(
            "a model from DL4J {} can be converted for 1.0.0-beta7 and later, but not for {release}",
            source.written_by()
        );
        return Err(Error::new(Code::Unsupported, message).at(&model.contents.place));
    }
    let resumption = Resumption {
        batch_size: cx.batch_size(),
        has_state: !omits_updater && model.contents.get(UPDATER_STATE).is_some(),
    };
    let plan =
        Plan::new(source, release, resumption).map_err(|error| error.at(&model.contents.place))?;
    plan.changes.iter().for_each(|change| cx.findings().changed(change));
    plan.training.announce(source, release, cx.findings());
    warn_of_limits(source, cx);
    plan.apply(model, omits_updater, cx).map(Cow::Owned)
}

/// What does not change the model's output, but bears on loading it.
fn warn_of_limits(source: &Configuration, cx: &WriteContext) {
    for class in source.user_classes() {
        cx.findings().caution(
            Code::Compatibility,
            format!("DL4J loads this model only with {class} on its class path"),
        );
    }
}

impl<'m> Plan<'m> {
    fn new(source: &'m Configuration, release: Release, resumption: Resumption) -> Result<Self> {
        source.shapes().require_known_writer(source.network())?;
        let mut json = source.parsed.json.clone();
        let training = TrainingPlan::new(source, &mut json, resumption);
        let (old_names, rewrites, changes, obstacles) = Default::default();
        let mut plan =
            Self { source, release, json, old_names, rewrites, changes, obstacles, training };
        if source.written_by().latest() < Release::Beta4 {
            drop_superseded_keys(&mut plan.json);
            plan.changes
                .push(format!("the configuration is rewritten in the dialect of {release}"));
        }
        plan.convert_layers();
        plan.pad_max_pooling();
        if !plan.obstacles.is_empty() {
            return Err(Error::new(
                Code::Unsupported,
                format!(
                    "DL4J {release} cannot compute what this model does: {}",
                    plan.obstacles.join("; ")
                ),
            ));
        }
        Ok(plan)
    }

    fn apply(
        &self,
        model: &Model,
        omits_updater: bool,
        cx: &WriteContext,
    ) -> Result<Contents<'static>> {
        let slots = model.contents.slots.iter().map(|slot| {
            // An old date would say that an old release wrote this.
            let content = if [COEFFICIENTS, UPDATER_STATE].contains(&slot.name.as_str()) {
                Content::Bytes(Vec::new())
            } else {
                slot.content.clone()
            };
            crate::contents::Slot {
                name: slot.name.clone(),
                modified: Timestamp::default(),
                content,
            }
        });
        let (target, own) = (self.target(model.flat().len())?, &model.contents);
        let mut contents = Contents {
            configuration: target.clone(),
            slots: slots.collect(),
            zip: None,
            place: own.place.clone(),
            cx: own.cx.clone(),
            cautions: own.cautions.clone(),
        };
        contents.set(CONFIGURATION, Content::Bytes(target.parsed.bytes.clone()));

        let names = target
            .parameters()
            .iter()
            .map(|parameter| (parameter.name().to_owned(), parameter, ""));
        let old: HashMap<_, _> =
            model.params().map(|(name, view)| (name.to_owned(), view)).collect();
        let coefficients =
            as_row(self.carry_over(&target, names, &old, model.dtype(), |named| {
                named.to_coefficients(&target, model.dtype())
            })?)?;
        if coefficients.is_empty() {
            contents.set(NO_PARAMS, Content::Bytes(Vec::new()));
        } else {
            contents.set(COEFFICIENTS, Content::Vector(Box::new(coefficients.into())));
        }
        if !omits_updater {
            self.convert_updater(model, &mut contents, cx)?;
        }
        match model.normalizer() {
            Ok(Some(normalizer)) => self.convert_normalizer(&normalizer, &mut contents, cx)?,
            Ok(None) => {}
            Err(error) => cx.findings().warn(error.about("kept as it is").into()),
        }
        Ok(contents)
    }

    /// The new configuration, which keeps the old one's bytes if nothing in it changed.
    fn target(&self, old_count: usize) -> Result<Configuration> {
        let parsed = &self.source.parsed;
        let is_unchanged =
            text::parse(&parsed.bytes, &parsed.place, &Context::default())? == self.json;
        let bytes = if is_unchanged { parsed.bytes.clone() } else { text::print(&self.json)? };
        let target = Configuration::written_as(bytes, self.release.into())?;
        let known = |configuration: &Configuration| {
            configuration
                .parameters()
                .iter()
                .filter(|own| own.role != crate::params::Role::Opaque)
                .map(|own| own.layout.len())
                .sum::<usize>()
        };
        target.with_count(target.parameter_count().unwrap_or_else(|| old_count.max(known(&target))))
    }

    /// Gathers each of the target's tensors from the source's, and hands them to `build`. New ones are 0.
    fn carry_over<'t, T>(
        &self,
        target: &Configuration,
        wanted: impl Iterator<Item = (String, &'t crate::Parameter, &'static str)>,
        old: &HashMap<String, ArrayView<'_>>,
        dtype: DType,
        build: impl FnOnce(Named<'_>) -> Result<T>,
    ) -> Result<T> {
        let (mut kept, mut made) = (Vec::new(), Vec::new());
        for (name, parameter, part) in wanted {
            let node = &target.network().nodes[parameter.node].name;
            let old_name =
                format!("{}_{}", self.old_names.get(node).unwrap_or(node), parameter.key);
            match (
                old.get(&if part.is_empty() {
                    old_name.clone()
                } else {
                    format!("{old_name}/{part}")
                }),
                self.rewrites.get(&old_name),
            ) {
                (Some(values), Some(rewrite)) => {
                    made.push((name, rewrite.apply(values)?.reshape(parameter.shape(), Order::C)?))
                }
                (Some(values), None) => kept.push((name, values.view())),
                (None, _) => made.push((name, Array::zeros(dtype, parameter.shape(), Order::C)?)),
            }
        }
        build(Named::new(
            kept.into_iter().chain(made.iter().map(|(name, array)| (name.clone(), array.view()))),
        ))
    }

    fn convert_updater(
        &self,
        model: &Model,
        contents: &mut Contents<'static>,
        cx: &WriteContext,
    ) -> Result<()> {
        if contents.get(OLD_UPDATER).is_some() {
            cx.findings().caution(
                Code::Compatibility,
                format!(
                    "DL4J {} ignores {OLD_UPDATER}, so training starts with a fresh updater",
                    self.release
                ),
            );
        }
        if contents.get(UPDATER_STATE).is_none() {
            return Ok(());
        }
        let mut updaters =
            self.source.network().nodes.iter().filter_map(|node| node.unit.core().updater.as_ref());
        if self.release >= Release::M2
            && updaters.any(|updater| Fields(updater).builtin() == "AdaBelief")
        {
            contents.remove(|name| name == UPDATER_STATE);
            cx.findings().caution(Code::Lossy, format!("the updater's state is left out, as DL4J {} can neither load AdaBelief's nor train with it", self.release));
            return Ok(());
        }
        let (target, advice) = (
            contents.configuration.clone(),
            "the updater's state cannot be converted; `nd model edit --strip-updater` removes it",
        );
        let mut parts = model.updater_params().map_err(|error| error.about(advice))?;
        self.training.rescale(&mut parts);
        let old: HashMap<_, _> =
            parts.iter().map(|(name, array)| (name.clone(), array.view())).collect();
        let layout = StateLayout::new(&target)?;
        let state = self.carry_over(
            &target,
            state_tensors(&target, &layout),
            &old,
            model.dtype(),
            |named| named.to_state(&target, model.dtype()),
        )?;
        if model.flat_state()?.is_none_or(|before| before.as_bytes() != state.as_slice().as_bytes())
        {
            cx.findings().changed(format!(
                "the updater's state is converted to what {} expects",
                self.release
            ));
        }
        if state.is_empty() {
            contents.remove(|name| name == UPDATER_STATE);
        } else {
            contents.set(UPDATER_STATE, Content::Vector(Box::new(as_row(state)?.into())));
        }
        Ok(())
    }

    fn convert_normalizer(
        &self,
        normalizer: &nd_normalize::Normalizer,
        contents: &mut Contents<'static>,
        cx: &WriteContext,
    ) -> Result<()> {
        normalizer.warnings().iter().for_each(|warning| cx.findings().warn(warning.clone()));
        let was_serialized =
            contents.bytes(NORMALIZER)?.is_some_and(|bytes| bytes.starts_with(nd_io::java::MAGIC));
        let mut bytes = Vec::new();
        let saved =
            nd_io::write(&mut bytes, &WriteOptions::new().with_release(self.release), |out| {
                nd_normalize::internal::encode_with_header(normalizer, out)
            })?;
        saved.changes().iter().for_each(|change| cx.findings().changed(change));
        if was_serialized {
            cx.findings().changed("the Java-serialized normalizer is rewritten in today's format");
        }
        // Arrays of an older era load as they are.
        if was_serialized || !saved.changes().is_empty() {
            contents.set(NORMALIZER, Content::Bytes(bytes));
        }
        Ok(())
    }
}

impl Rewrite {
    fn apply(&self, values: &ArrayView<'_>) -> Result<Array> {
        let packed = values.pack(Order::C)?;
        match self {
            Self::Permute { shape, axes } => {
                packed.reshape(shape, Order::C)?.view().permute(axes)?.pack(Order::C)
            }
            Self::Subtract(amount) => {
                let mut changed = packed;
                nd_core::match_typed!(&mut changed.0, values => values.mapv_inplace(|value| Convert::from_scalar(Scalar::Float(value.to_scalar().to_f64() - amount))));
                Ok(changed)
            }
        }
    }
}
