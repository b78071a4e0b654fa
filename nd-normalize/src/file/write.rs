use nd_core::internal::counted;
use nd_core::{Code, DType, Error, Release, Result};
use nd_io::Writer;
use nd_io::java::encode_utf;

use super::{KINDS, MAGIC, VERSION};
use crate::arithmetic::rounded;
use crate::normalizer::Body;
use crate::scaling::ConstantRule;
use crate::scheme::Form;
use crate::{EPSILON, Kind, Normalizer, Scaling, Scheme, Statistics, Strategy};

#[doc(hidden)]
#[allow(clippy::missing_errors_doc)]
impl Normalizer {
    pub fn encode(&self, out: &mut Writer<'_>) -> Result<()> {
        let is_headless =
            out.cx().target().map_or(self.is_headless, |release| release < Release::V0_8_0);
        self.encode_as(out, is_headless)
    }

    /// Model zips never hold the form without a header.
    pub fn encode_with_header(&self, out: &mut Writer<'_>) -> Result<()> {
        self.encode_as(out, false)
    }

    fn encode_as(&self, out: &mut Writer<'_>, is_headless: bool) -> Result<()> {
        let (kind, release) = (self.kind(), out.release());
        let Some((_, name, _)) = KINDS
            .iter()
            .find(|&&(own, _, since)| own == kind && since <= release && kind != Kind::Vgg16)
        else {
            return Err(Error::new(
                Code::Unsupported,
                format!("DL4J {release} has no file for a normalizer of the kind {kind}"),
            ));
        };
        if !is_headless {
            out.put([MAGIC, &VERSION.to_be_bytes(), &encode_utf(name)?].concat())?;
        }
        match &self.body {
            Body::Fitted { scheme, rule } if scheme.form == Form::Hybrid => {
                self.write_hybrid(out, scheme, *rule)
            }
            Body::Fitted { scheme, rule } => self.write_uniform(out, scheme, *rule),
            Body::Image { range, brightest } => {
                out.put([range.0, range.1, *brightest].map(f64::to_be_bytes).concat())
            }
            Body::Custom { class, payload } => {
                out.put(encode_utf(class)?).and_then(|()| out.put(payload))
            }
            Body::Vgg16 => Ok(()),
        }
    }

    fn write_uniform(
        &self,
        out: &mut Writer<'_>,
        scheme: &Scheme,
        rule: ConstantRule,
    ) -> Result<()> {
        const NO_LABELS: i32 = -1;
        let [inputs, outputs] = &self.scalings;
        out.put([u8::from(self.has_labels())])?;
        if scheme.form == Form::Multi {
            put_count(out, inputs.len())?;
            if self.has_labels() {
                put_count(out, outputs.len())
            } else {
                out.put(NO_LABELS.to_be_bytes())
            }?;
        }
        write_settings(out, scheme.input(0))?;
        statistics_of(inputs)
            .chain(statistics_of(outputs))
            .try_for_each(|(_, statistics)| write_statistics(out, statistics, rule))
    }

    fn write_hybrid(
        &self,
        out: &mut Writer<'_>,
        scheme: &Scheme,
        rule: ConstantRule,
    ) -> Result<()> {
        for scalings in &self.scalings {
            put_count(out, scalings.len())?;
            for (index, statistics) in statistics_of(scalings) {
                put_count(out, index)?;
                out.put((statistics.method as i32).to_be_bytes())?;
                write_statistics(out, statistics, rule)?;
            }
        }
        scheme.plans.iter().try_for_each(|plan| write_strategy(out, plan.global))?;
        for plan in &scheme.plans {
            put_count(out, plan.overrides.len())?;
            plan.overrides.iter().try_for_each(|&(index, strategy)| {
                put_count(out, index).and_then(|()| write_strategy(out, strategy))
            })?;
        }
        Ok(())
    }
}

fn statistics_of(scalings: &[(usize, Scaling)]) -> impl Iterator<Item = (usize, &Statistics)> {
    scalings.iter().filter_map(|(index, scaling)| Some((*index, scaling.statistics()?)))
}

fn put_count(out: &mut Writer<'_>, count: usize) -> Result<()> {
    out.put(
        i32::try_from(count)
            .map_err(|_| {
                Error::new(Code::Unsupported, format!("the index {count} is too large for DL4J"))
            })?
            .to_be_bytes(),
    )
}

fn write_strategy(out: &mut Writer<'_>, strategy: Strategy) -> Result<()> {
    out.put((strategy.method as i32).to_be_bytes()).and_then(|()| write_settings(out, strategy))
}

fn write_settings(out: &mut Writer<'_>, strategy: Strategy) -> Result<()> {
    strategy.range().map_or(Ok(()), |(min, max)| out.put([min, max].map(f64::to_be_bytes).concat()))
}

fn write_statistics(
    out: &mut Writer<'_>,
    statistics: &Statistics,
    rule: ConstantRule,
) -> Result<()> {
    let (constant, dtype) = (statistics.constant_features(), statistics.dtype());
    let other_release = out
        .cx()
        .target()
        .filter(|&release| ConstantRule::of(release) != rule && !constant.is_empty());
    let adapted = other_release.map(|release| {
        // Every release takes these two as they are.
        let stand_in = if rule == ConstantRule::One { 1.0 } else { just_above_floor(dtype) };
        let mut values = statistics.values();
        for &feature in &constant { values[1][feature] = stand_in; }
        let features = counted(constant.len(), "constant feature");
        out.findings().changed(format!("normalizer: the deviation of {features} became {stand_in:e}, so that DL4J {release} scales as before"));
        Statistics::of_values(statistics.method, dtype, values)
    });
    let adapted = adapted.transpose()?;
    let records = &adapted.as_ref().unwrap_or(statistics).records;
    records
        .iter()
        .zip(statistics.method.statistics_names())
        .try_for_each(|(record, name)| record.encode(out, name))
}

fn just_above_floor(dtype: DType) -> f64 {
    let floor = rounded(dtype, EPSILON);
    let steps = std::iter::successors(Some(floor * f64::EPSILON / 2.0), |step| Some(step * 2.0));
    steps.map(|step| rounded(dtype, floor + step)).find(|&above| above > floor).unwrap_or(floor)
}
