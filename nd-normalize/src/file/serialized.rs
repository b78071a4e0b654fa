//! Normalizers that went through Java's serialization, as in the model zips of 0.7.2.

use nd_core::{Code, Error, Release, ReleaseRange, Result};
use nd_io::Reader;
use nd_io::java::Item;
use nd_serde::java::{record_of, unexpected};

use super::read::with_rule_of;
use crate::{Method, Normalizer, Scheme, Statistics, Strategy};

const PACKAGE: &str = "org.nd4j.linalg.dataset.api.preprocessor.";
const CLASSES: [&str; 6] = [
    "NormalizerStandardize",
    "NormalizerMinMaxScaler",
    "MultiNormalizerStandardize",
    "MultiNormalizerMinMaxScaler",
    "ImagePreProcessingScaler",
    "VGG16ImagePreProcessor",
];

impl Normalizer {
    /// Whether a Java object is a normalizer that can be read.
    #[doc(hidden)]
    pub fn is_serialized(item: Item<'_>) -> bool {
        class_of(item).is_some()
    }
}

fn class_of(item: Item<'_>) -> Option<&str> {
    item.class_name()?.strip_prefix(PACKAGE).filter(|class| CLASSES.contains(class))
}

pub(super) fn normalizer_of(
    item: Item<'_>,
    from: &Reader<'_>,
    known: ReleaseRange,
) -> Result<Normalizer> {
    let class = class_of(item)
        .ok_or_else(|| Error::new(Code::Unsupported, unexpected(item, "normalizer").message()))?;
    let missing =
        |name: &str| Error::new(Code::Structure, format!("the serialized {class} has no {name}"));
    let number = |owner: Option<Item<'_>>, name: &str| {
        owner.and_then(|owner| owner.field(name)?.float()).ok_or_else(|| missing(name))
    };
    let range = |owner| Ok::<_, Error>((number(owner, "minRange")?, number(owner, "maxRange")?));
    let (strategy, fields) = match class {
        "VGG16ImagePreProcessor" => {
            return Ok(Normalizer::vgg16(from.cx().written_by().unwrap_or(known.latest())));
        }
        "ImagePreProcessingScaler" => {
            return range(Some(item)).and_then(|(min, max)| {
                Ok(Normalizer::image((min, max), number(Some(item), "maxPixelVal")?))
            });
        }
        _ if class.ends_with("Standardize") => (Strategy::STANDARDIZE, ["mean", "std"]),
        _ => (
            Strategy { method: Method::MinMax, range: range(item.field("strategy"))? },
            ["lower", "upper"],
        ),
    };
    let (is_multi, mut written_by) =
        (class.starts_with("Multi"), ReleaseRange::since(Release::V0_7_2));
    let mut side = |name: &str| -> Result<Vec<_>> {
        let found = item.field(name).ok_or_else(|| missing(name))?;
        let statistics = |(index, owner): (usize, Item<'_>)| {
            let [first, second] =
                fields.map(|name| record_of(owner.field(name).ok_or_else(|| missing(name))?, from));
            let records = [first?, second?];
            written_by = written_by.narrow(records[0].written_by().unwrap_or(written_by));
            Ok((index, Statistics::stored(strategy.method, records)?))
        };
        if is_multi { found.elements() } else { vec![found] }
            .into_iter()
            .enumerate()
            .map(statistics)
            .collect()
    };
    let has_labels = item.field("fitLabels").and_then(Item::integer) == Some(1);
    let indexed =
        [side("featureStats")?, if has_labels { side("labelStats")? } else { Vec::new() }];
    let scheme = if has_labels {
        Scheme::uniform(strategy).with_labels()
    } else {
        Scheme::uniform(strategy)
    };
    with_rule_of(
        if is_multi { scheme.multi() } else { scheme },
        indexed,
        written_by.narrow(known),
        from.cx(),
        from.origin(),
    )
}
