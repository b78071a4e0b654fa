//! Writing the files of `NormalizerSerializer`.

use nd_core::internal::counted;
use nd_core::{Code, DType, Error, Result};
use nd_io::Writer;
use nd_io::java::encode_utf;
use nd_serde::internal::{RecordExt, Role};

use super::header::{HEADER_SINCE, Header};
use crate::arithmetic::rounded;
use crate::normalizer::Body;
use crate::scaling::ConstantRule;
use crate::scheme::Form;
use crate::{EPSILON, Normalizer, Scheme, Statistics, Strategy};

/// Writes a normalizer as a file of its own.
///
/// # Errors
///
/// If the output fails, or the release cannot read this kind.
pub fn encode(normalizer: &Normalizer, out: &mut Writer<'_>) -> Result<()> {
    let header = Header::of(normalizer.kind(), out.release())?;
    let has_header = match out.cx().target() {
        Some(release) => release >= HEADER_SINCE,
        None => !normalizer.is_headless,
    };

    if has_header {
        header.write(out)?;
    }
    normalizer.write_payload(out)
}

/// Writes a normalizer for a model zip, which never holds the form without a header.
///
/// # Errors
///
/// As for [`encode`].
pub fn encode_with_header(normalizer: &Normalizer, out: &mut Writer<'_>) -> Result<()> {
    Header::of(normalizer.kind(), out.release())?.write(out)?;
    normalizer.write_payload(out)
}

impl Normalizer {
    fn write_payload(&self, out: &mut Writer<'_>) -> Result<()> {
        match &self.body {
            Body::Fitted { scheme, rule } if scheme.form == Form::Hybrid => {
                self.write_hybrid(out, scheme, *rule)
            }
            Body::Fitted { scheme, rule } => self.write_uniform(out, scheme, *rule),
            Body::Image { range, brightest } => {
                write_range(out, *range)?;
                out.put(brightest.to_be_bytes())
            }
            Body::Custom { class, payload } => {
                out.put(encode_utf(class)?)?;
                out.put(payload)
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

        out.put([u8::from(self.has_labels())])?;
        if scheme.form == Form::Multi {
            let [inputs, outputs] = &self.scalings;
            write_count(out, inputs.len())?;
            if self.has_labels() {
                write_count(out, outputs.len())?;
            } else {
                out.put(NO_LABELS.to_be_bytes())?;
            }
        }
        write_settings(out, scheme.input(0))?;

        for role in Role::BOTH {
            for (_, statistics) in self.statistics(role) {
                write_statistics(out, statistics, rule)?;
            }
        }
        Ok(())
    }

    fn write_hybrid(
        &self,
        out: &mut Writer<'_>,
        scheme: &Scheme,
        rule: ConstantRule,
    ) -> Result<()> {
        for role in Role::BOTH {
            write_count(out, self.statistics(role).count())?;
            for (index, statistics) in self.statistics(role) {
                write_count(out, index)?;
                out.put((statistics.method as i32).to_be_bytes())?;
                write_statistics(out, statistics, rule)?;
            }
        }

        for plan in &scheme.plans {
            write_strategy(out, plan.global)?;
        }
        for plan in &scheme.plans {
            write_count(out, plan.overrides.len())?;
            for &(index, strategy) in &plan.overrides {
                write_count(out, index)?;
                write_strategy(out, strategy)?;
            }
        }
        Ok(())
    }
}

fn write_count(out: &mut Writer<'_>, count: usize) -> Result<()> {
    let Ok(int) = i32::try_from(count) else {
        let message = format!("the index {count} is too large for DL4J");
        return Err(Error::new(Code::Unsupported, message));
    };
    out.put(int.to_be_bytes())
}

fn write_strategy(out: &mut Writer<'_>, strategy: Strategy) -> Result<()> {
    out.put((strategy.method as i32).to_be_bytes())?;
    write_settings(out, strategy)
}

fn write_settings(out: &mut Writer<'_>, strategy: Strategy) -> Result<()> {
    if let Some(range) = strategy.range() {
        write_range(out, range)?;
    }
    Ok(())
}

fn write_range(out: &mut Writer<'_>, (low, high): (f64, f64)) -> Result<()> {
    out.put(low.to_be_bytes())?;
    out.put(high.to_be_bytes())
}

fn write_statistics(
    out: &mut Writer<'_>,
    statistics: &Statistics,
    rule: ConstantRule,
) -> Result<()> {
    let adapted = adapted_to_target(out, statistics, rule)?;
    for (name, record) in adapted.as_ref().unwrap_or(statistics).named_records() {
        record.encode(out, name)?;
    }
    Ok(())
}

/// New statistics, if the release that the output is for has another rule for constant features.
fn adapted_to_target(
    out: &Writer<'_>,
    statistics: &Statistics,
    rule: ConstantRule,
) -> Result<Option<Statistics>> {
    let Some(release) = out.cx().target() else { return Ok(None) };
    let constant_features = statistics.constant_features();
    if ConstantRule::of(release) == rule || constant_features.is_empty() {
        return Ok(None);
    }

    // Every release takes these two as they are.
    let stand_in = match rule {
        ConstantRule::One => 1.0,
        ConstantRule::Epsilon => just_above_floor(statistics.dtype()),
    };
    let [means, mut deviations] = statistics.values();
    for &feature in &constant_features {
        deviations[feature] = stand_in;
    }

    let features = counted(constant_features.len(), "constant feature");
    out.findings().changed(format!(
        "normalizer: the deviation of {features} became {stand_in:e}, so that DL4J {release} scales as before"
    ));
    Statistics::of_values(statistics.method, statistics.dtype(), [means, deviations]).map(Some)
}

/// The smallest deviation of a float type that DL4J does not take for that of a constant feature.
fn just_above_floor(dtype: DType) -> f64 {
    let floor = rounded(dtype, EPSILON);
    let mut step = floor * f64::EPSILON / 2.0;
    while rounded(dtype, floor + step) <= floor {
        step *= 2.0;
    }
    rounded(dtype, floor + step)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn just_above_the_floor_is_the_next_float() {
        assert_eq!(just_above_floor(DType::F64), EPSILON.next_up());
        assert_eq!(just_above_floor(DType::F32), f64::from((EPSILON as f32).next_up()));
    }
}
