//! The one parser of the files of `NormalizerSerializer`.

use byteorder::BE;
use nd_core::{Code, DType, Error, Release, ReleaseRange, Result};
use nd_io::java::{self, read_utf};
use nd_io::{Reader, Source};
use nd_serde::internal::{Arity, Records, Role};

use super::header::{HEADER_SINCE, Header, MAGIC, headless_kind};
use super::serialized;
use super::stored::Stored;
use crate::normalizer::{Body, Indexed};
use crate::scheme::{Form, Plan};
use crate::{Kind, Method, Normalizer, Scheme, Statistics, Strategy};

const WHAT: &str = "the normalizer";
/// Enough to see the first array of any payload.
const HEAD_LEN: usize = 64;

/// Whether a file starts with a normalizer's header, or like a payload without one.
///
/// A data set with only features starts as a payload does; that has one array, and a payload more.
pub fn has_magic(head: &[u8]) -> bool {
    head.starts_with(MAGIC) || headless_kind(head).is_some()
}

/// Reads a normalizer to the end of the input. `known` is what the file around it says of its release.
///
/// # Errors
///
/// If the input is no sound normalizer.
pub fn parse(
    mut reader: Reader<'_>,
    known: ReleaseRange,
    dtype: Option<DType>,
) -> Result<Normalizer> {
    let findings = reader.cx().findings().clone();
    let origin = reader.origin().clone();

    let head = reader.peek(HEAD_LEN)?.to_vec();
    let parsed = if head.starts_with(java::MAGIC) {
        serialized::read(&mut reader, known)
    } else {
        Parser { records: Records::new(reader), dtype, known }.parse(&head)
    };

    let normalizer = parsed.map_err(|error| error.at(&origin))?;
    Ok(Normalizer { warnings: findings.warnings(), ..normalizer })
}

struct Parser<'a> {
    records: Records<'a>,
    dtype: Option<DType>,
    known: ReleaseRange,
}

impl Parser<'_> {
    fn parse(mut self, head: &[u8]) -> Result<Normalizer> {
        let reader = self.records.between()?;
        let (kind, since) = if let Some(kind) = headless_kind(head) {
            (kind, Release::V0_7_2)
        } else {
            let header = reader.field(Header::read)?;
            (header.kind, header.since.max(HEADER_SINCE))
        };
        let written_by = ReleaseRange::since(since);

        let mut normalizer = self.read_payload(kind, written_by)?;
        self.records.finish()?;

        normalizer.is_headless = !head.starts_with(MAGIC);
        normalizer.written_by.get_or_insert(written_by);
        Ok(normalizer)
    }

    fn read_payload(&mut self, kind: Kind, header_by: ReleaseRange) -> Result<Normalizer> {
        let mut stored = match kind {
            Kind::Image => return read_image(self.records.between()?),
            Kind::Custom => return read_custom(self.records.between()?),
            Kind::Vgg16 => return self.vgg16(),
            Kind::Standardize => self.read_uniform(Method::Standardize, Arity::Single)?,
            Kind::MinMax => self.read_uniform(Method::MinMax, Arity::Single)?,
            Kind::MultiStandardize => self.read_uniform(Method::Standardize, Arity::Multi)?,
            Kind::MultiMinMax => self.read_uniform(Method::MinMax, Arity::Multi)?,
            Kind::Hybrid => self.read_hybrid()?,
        };

        let arrays_by = self.records.written_by().unwrap_or(ReleaseRange::ANY);
        stored.written_by = arrays_by.narrow(header_by).narrow(self.known);
        let reader = self.records.between()?;
        stored.into_normalizer(reader.cx(), reader.origin())
    }

    fn vgg16(&mut self) -> Result<Normalizer> {
        let reader = self.records.between()?;
        reader.warn(Code::Compatibility, "DL4J cannot load a VGG16 normalizer");
        Ok(Normalizer::vgg16(reader.cx().written_by().unwrap_or(self.known.latest())))
    }

    fn read_uniform(&mut self, method: Method, arity: Arity) -> Result<Stored> {
        let reader = self.records.between()?;
        let has_labels = reader.field(read_labels_flag)?;
        let counts = match arity {
            Arity::Single => [1, usize::from(has_labels)],
            Arity::Multi if has_labels => [read_count(reader)?, read_count(reader)?],
            Arity::Multi => {
                let input_count = read_count(reader)?;
                reader.skip(4, WHAT)?;
                [input_count, 0]
            }
        };

        let scheme = Scheme::uniform(read_settings(reader, method)?).with_arity(arity);
        let scheme = if has_labels { scheme.with_labels() } else { scheme };

        let mut stored = Stored::new(scheme, ReleaseRange::ANY);
        for (role, count) in Role::BOTH.into_iter().zip(counts) {
            for _ in 0..count {
                stored.push(role, self.read_statistics(method)?);
            }
        }
        Ok(stored)
    }

    fn read_hybrid(&mut self) -> Result<Stored> {
        let mut indexed = Indexed::default();
        for side in &mut indexed {
            let count = read_count(self.records.between()?)?;
            for _ in 0..count {
                side.push(self.read_indexed_statistics()?);
            }
        }

        let reader = self.records.between()?;
        let mut plans = [Plan::all(read_strategy(reader)?), Plan::all(read_strategy(reader)?)];
        for plan in &mut plans {
            for _ in 0..read_count(reader)? {
                let index = read_count(reader)?;
                plan.overrides.push((index, read_strategy(reader)?));
            }
        }

        let scheme = Scheme { form: Form::Hybrid, plans };
        Ok(Stored { scheme, indexed, written_by: ReleaseRange::ANY })
    }

    fn read_indexed_statistics(&mut self) -> Result<(usize, Statistics)> {
        let reader = self.records.between()?;
        let index = read_count(reader)?;
        let method = reader.field(read_method)?;
        if method == Method::None {
            let message = "statistics cannot be for the strategy 0 (none)";
            return Err(reader.error(Code::Structure, message));
        }
        Ok((index, self.read_statistics(method)?))
    }

    fn read_statistics(&mut self, method: Method) -> Result<Statistics> {
        let start = self.records.between()?.here();
        let [first_name, second_name] = method.statistics_names();
        let first = self.records.record(first_name, self.dtype)?;
        let second = self.records.record(second_name, self.dtype)?;
        Statistics::stored(method, [first, second]).map_err(|error| error.at(&start))
    }
}

fn read_image(reader: &mut Reader<'_>) -> Result<Normalizer> {
    let low = reader.f64::<BE>(WHAT)?;
    let high = reader.f64::<BE>(WHAT)?;
    let brightest = reader.f64::<BE>(WHAT)?;
    Ok(Normalizer::image((low, high), brightest))
}

fn read_custom(reader: &mut Reader<'_>) -> Result<Normalizer> {
    let class = read_utf(reader, "the name of the normalizer's class")?;
    let payload = reader.up_to(u64::MAX)?;
    Ok(Normalizer::of(Body::Custom { class, payload }, None))
}

fn read_labels_flag(reader: &mut Reader<'_>) -> Result<bool> {
    let flag = reader.u8(WHAT)?;
    if flag > 1 {
        let message = format!("whether labels were fitted must be 0 or 1, not {flag}");
        return Err(Error::new(Code::Structure, message));
    }
    Ok(flag == 1)
}

fn read_count(reader: &mut Reader<'_>) -> Result<usize> {
    reader.field(|reader| {
        let count = reader.i32::<BE>(WHAT)?;
        usize::try_from(count).map_err(|_| {
            Error::new(Code::Structure, format!("a count or an index cannot be {count}"))
        })
    })
}

fn read_method(reader: &mut Reader<'_>) -> Result<Method> {
    let number = reader.i32::<BE>("a strategy")?;
    Method::ALL.into_iter().find(|&method| method as i32 == number).ok_or_else(|| {
        let known = "0 (none), 1 (standardize) and 2 (min-max)";
        let message = format!("the strategy number {number} is unknown; there are {known}");
        Error::new(Code::Structure, message)
    })
}

fn read_strategy(reader: &mut Reader<'_>) -> Result<Strategy> {
    let method = reader.field(read_method)?;
    read_settings(reader, method)
}

fn read_settings(reader: &mut Reader<'_>, method: Method) -> Result<Strategy> {
    if method != Method::MinMax {
        return Ok(Strategy { method, ..Strategy::NONE });
    }

    let low = reader.f64::<BE>("the target range")?;
    let high = reader.f64::<BE>("the target range")?;
    Ok(Strategy { method, range: (low, high) })
}
