use byteorder::BE;
use nd_core::{Code, DType, Error, Place, Release, ReleaseRange, Result, Warning};
use nd_io::java::{self, Graph, read_utf};
use nd_io::{Context, Reader, Source};
use nd_serde::internal::{Records, Role, has_nd4j_magic};

use super::{KINDS, MAGIC, VERSION};
use crate::arithmetic::rounded;
use crate::normalizer::{Body, Indexed};
use crate::scaling::ConstantRule;
use crate::scheme::{Form, Plan};
use crate::{EPSILON, Kind, Method, Normalizer, Scheme, Statistics, Strategy};

const WHAT: &str = "the normalizer";
/// Enough to see the first array of any payload.
const HEAD_LEN: usize = 64;

/// Whether a file starts with a normalizer's header, or like a payload without one.
///
/// A data set with only features starts as a payload does; that has one array, and a payload more.
pub fn has_magic(head: &[u8]) -> bool {
    head.starts_with(MAGIC) || headless_kind(head).is_some()
}

/// A payload of 0.7.2 shows its kind by how much comes before its first array.
fn headless_kind(head: &[u8]) -> Option<Kind> {
    let [0 | 1, rest @ ..] = head else { return None };
    let kinds = [Kind::Standardize, Kind::MultiStandardize, Kind::MinMax, Kind::MultiMinMax];
    let is_at = |start: usize| {
        rest.get(start..).is_some_and(|array| array.get(1) != Some(&0) && has_nd4j_magic(array))
    };
    kinds.into_iter().zip([0, 8, 16, 24]).find(|(_, start)| is_at(*start)).map(|(kind, _)| kind)
}

impl Normalizer {
    /// Reads to the end. `known` is what the file around the normalizer says of its release.
    #[doc(hidden)]
    pub fn parse(
        mut reader: Reader<'_>,
        known: ReleaseRange,
        dtype: Option<DType>,
    ) -> Result<Self> {
        let (cx, origin) = (reader.cx().clone(), reader.origin().clone());
        let head = reader.peek(HEAD_LEN)?.to_vec();
        let parsed = if head.starts_with(java::MAGIC) {
            Graph::read(&mut reader)
                .inspect(|graph| graph.declare(&reader))
                .and_then(|graph| super::serialized::normalizer_of(graph.root(), &reader, known))
        } else {
            Parser { records: Records::new(reader), dtype, known }.parse(&head)
        };
        Ok(Self {
            warnings: cx.findings().warnings(),
            ..parsed.map_err(|error| error.at(&origin))?
        })
    }
}

struct Parser<'a> {
    records: Records<'a>,
    dtype: Option<DType>,
    known: ReleaseRange,
}

impl Parser<'_> {
    fn parse(mut self, head: &[u8]) -> Result<Normalizer> {
        let (kind, since) = match headless_kind(head) {
            Some(kind) => (kind, Release::V0_7_2),
            None => self.records.between()?.field(read_header)?,
        };
        let (cx, origin) =
            self.records.between().map(|reader| (reader.cx().clone(), reader.origin().clone()))?;
        let fitted = |parser: &mut Self, (scheme, indexed)| {
            let written_by = parser
                .records
                .written_by()
                .unwrap_or(ReleaseRange::ANY)
                .narrow(ReleaseRange::since(since));
            with_rule_of(scheme, indexed, written_by.narrow(parser.known), &cx, &origin)
        };
        let reader = self.records.between()?;
        let normalizer = match kind {
            Kind::Image => Normalizer::image(
                (reader.f64::<BE>(WHAT)?, reader.f64::<BE>(WHAT)?),
                reader.f64::<BE>(WHAT)?,
            ),
            Kind::Custom => {
                let class = read_utf(reader, "the name of the normalizer's class")?;
                Normalizer::of(Body::Custom { class, payload: reader.up_to(u64::MAX)? }, None)
            }
            Kind::Vgg16 => {
                reader.warn(Code::Compatibility, "DL4J cannot load a VGG16 normalizer");
                Normalizer::vgg16(cx.written_by().unwrap_or(self.known.latest()))
            }
            Kind::Hybrid => self.hybrid().and_then(|parts| fitted(&mut self, parts))?,
            _ => self.uniform(kind).and_then(|parts| fitted(&mut self, parts))?,
        };
        self.records.finish()?;
        let written_by = normalizer.written_by.or(Some(ReleaseRange::since(since)));
        Ok(Normalizer { is_headless: !head.starts_with(MAGIC), written_by, ..normalizer })
    }

    fn uniform(&mut self, kind: Kind) -> Result<(Scheme, Indexed)> {
        let reader = self.records.between()?;
        let has_labels = reader.field(|reader| match reader.u8(WHAT)? {
            flag @ (0 | 1) => Ok(flag == 1),
            other => Err(Error::new(
                Code::Structure,
                format!("whether labels were fitted must be 0 or 1, not {other}"),
            )),
        })?;
        let is_multi = matches!(kind, Kind::MultiStandardize | Kind::MultiMinMax);
        let mut counts = [1, usize::from(has_labels)];
        if is_multi {
            counts[0] = read_count(reader)?;
            counts[1] =
                if has_labels { read_count(reader)? } else { reader.skip(4, WHAT).map(|()| 0)? };
        }
        let method = if matches!(kind, Kind::MinMax | Kind::MultiMinMax) {
            Method::MinMax
        } else {
            Method::Standardize
        };
        let scheme = Scheme {
            form: if is_multi { Form::Multi } else { Form::Single },
            ..Scheme::uniform(read_settings(reader, method)?)
        };
        let mut side = |count| {
            (0..count).map(|index| Ok((index, self.statistics(method)?))).collect::<Result<_>>()
        };
        Ok((
            if has_labels { scheme.with_labels() } else { scheme },
            [side(counts[0])?, side(counts[1])?],
        ))
    }

    fn hybrid(&mut self) -> Result<(Scheme, Indexed)> {
        let mut indexed = Indexed::default();
        for side in &mut indexed {
            for _ in 0..read_count(self.records.between()?)? {
                let reader = self.records.between()?;
                match (read_count(reader)?, read_method(reader)?) {
                    (_, Method::None) => {
                        return Err(reader.error(
                            Code::Structure,
                            "statistics cannot be for the strategy 0 (none)",
                        ));
                    }
                    (index, method) => side.push((index, self.statistics(method)?)),
                }
            }
        }
        let reader = self.records.between()?;
        let mut plans = [Plan::all(read_strategy(reader)?), Plan::all(read_strategy(reader)?)];
        for plan in &mut plans {
            for _ in 0..read_count(reader)? {
                plan.overrides.push((read_count(reader)?, read_strategy(reader)?));
            }
        }
        Ok((Scheme { form: Form::Hybrid, plans }, indexed))
    }

    fn statistics(&mut self, method: Method) -> Result<Statistics> {
        let (start, [first, second]) = (self.records.between()?.here(), method.statistics_names());
        let records =
            [self.records.record(first, self.dtype)?, self.records.record(second, self.dtype)?];
        Statistics::stored(method, records).map_err(|error| error.at(&start))
    }
}

fn read_header(reader: &mut Reader<'_>) -> Result<(Kind, Release)> {
    let start = reader.up_to(MAGIC.len() as u64)?;
    if !MAGIC.starts_with(&start) {
        return Err(Error::new(
            Code::UnknownFormat,
            "expected a normalizer, which starts with the word NORMALIZER",
        ));
    }
    let version = reader.i32::<BE>("the normalizer's header")?;
    if version != VERSION {
        return Err(Error::new(
            Code::Unsupported,
            format!("the normalizer has version {version}, and only {VERSION} is known"),
        ));
    }
    let name = read_utf(reader, "the normalizer's type")?;
    let known = KINDS
        .iter()
        .find(|(_, own, _)| *own == name)
        .map(|&(kind, _, since)| (kind, since.max(Release::V0_8_0)));
    known.ok_or_else(|| Error::new(Code::Structure, format!("{name:?} is no type of normalizer")))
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
    reader.field(|reader| {
        let number = reader.i32::<BE>("a strategy")?;
        Method::ALL.into_iter().find(|&method| method as i32 == number).ok_or_else(|| {
            Error::new(Code::Structure, format!("the strategy number {number} is unknown; there are 0 (none), 1 (standardize) and 2 (min-max)"))
        })
    })
}

fn read_strategy(reader: &mut Reader<'_>) -> Result<Strategy> {
    read_method(reader).and_then(|method| read_settings(reader, method))
}

fn read_settings(reader: &mut Reader<'_>, method: Method) -> Result<Strategy> {
    let range = if method == Method::MinMax {
        (reader.f64::<BE>("the target range")?, reader.f64::<BE>("the target range")?)
    } else {
        Strategy::NONE.range
    };
    Ok(Strategy { method, range })
}

/// Builds the normalizer with the rule for constant features of the release that wrote it.
pub(super) fn with_rule_of(
    scheme: Scheme,
    indexed: Indexed,
    written_by: ReleaseRange,
    cx: &Context,
    origin: &Place,
) -> Result<Normalizer> {
    let writer = cx.written_by().map_or(written_by, ReleaseRange::from);
    let rule = ConstantRule::of(writer.latest());
    let constant = Role::BOTH.into_iter().zip(&indexed).find_map(|(role, all)| {
        all.iter().find_map(|(index, statistics)| {
            Some((scheme.name(role, *index), *statistics.constant_features().first()?))
        })
    });
    if let Some((array, feature)) = constant
        && rule != ConstantRule::of(writer.earliest())
    {
        let rules =
            "DL4J 1.0.0-M2.1 divides it by 1, as is done here, and 1.0.0-M1.1 and earlier by 1e-5";
        let message = format!(
            "feature {feature} of {array} was constant: {rules}; --written-by settles which"
        );
        cx.findings().warn(Warning::new(Code::Ambiguous, origin.clone(), message));
    }
    Ok(Normalizer { written_by: Some(written_by), ..Normalizer::fitted(scheme, indexed, rule)? })
}

impl ConstantRule {
    pub fn of(release: Release) -> Self {
        if release >= Release::M2 { Self::One } else { Self::Epsilon }
    }
}

impl Statistics {
    /// The features whose deviation is at its floor.
    pub(super) fn constant_features(&self) -> Vec<usize> {
        let ([_, deviations], floor) = (self.values(), rounded(self.dtype(), EPSILON));
        (0..deviations.len())
            .filter(|&feature| self.method == Method::Standardize && deviations[feature] <= floor)
            .collect()
    }
}
