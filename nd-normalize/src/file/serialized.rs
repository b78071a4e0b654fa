//! Normalizers that went through Java's serialization, as in the model zips of 0.7.2.

use nd_core::{Code, Error, Release, ReleaseRange, Result};
use nd_io::Reader;
use nd_io::java::{Graph, Item};
use nd_serde::internal::{Arity, Role, record_of, unexpected};

use super::stored::Stored;
use crate::{Kind, Method, Normalizer, Scheme, Statistics, Strategy};

const PACKAGE: &str = "org.nd4j.linalg.dataset.api.preprocessor.";
const CLASSES: [(&str, Kind); 6] = [
    ("NormalizerStandardize", Kind::Standardize),
    ("NormalizerMinMaxScaler", Kind::MinMax),
    ("MultiNormalizerStandardize", Kind::MultiStandardize),
    ("MultiNormalizerMinMaxScaler", Kind::MultiMinMax),
    ("ImagePreProcessingScaler", Kind::Image),
    ("VGG16ImagePreProcessor", Kind::Vgg16),
];

/// Whether a Java object is a normalizer that can be read.
pub fn is_serialized(item: Item<'_>) -> bool {
    Object::of(item).is_some()
}

/// Reads a Java stream that holds a normalizer.
pub(super) fn read(reader: &mut Reader<'_>, known: ReleaseRange) -> Result<Normalizer> {
    let graph = Graph::read(reader)?;
    graph.declare(reader);
    let Some(object) = Object::of(graph.root()) else {
        let error = unexpected(graph.root(), "normalizer");
        return Err(Error::new(Code::Unsupported, error.message()));
    };

    match object.kind {
        Kind::Vgg16 => Ok(Normalizer::vgg16(reader.cx().written_by().unwrap_or(known.latest()))),
        Kind::Image => object.image(),
        _ => {
            let mut stored = object.fitted(reader)?;
            stored.narrow(Some(known));
            stored.into_normalizer(reader.cx(), reader.origin())
        }
    }
}

/// A Java object of one of the [`CLASSES`].
struct Object<'a> {
    item: Item<'a>,
    class: &'static str,
    kind: Kind,
}

impl<'a> Object<'a> {
    fn of(item: Item<'a>) -> Option<Self> {
        let name = item.class_name()?.strip_prefix(PACKAGE)?;
        let (class, kind) = CLASSES.into_iter().find(|(class, _)| *class == name)?;
        Some(Self { item, class, kind })
    }

    fn image(&self) -> Result<Normalizer> {
        let range = self.range(Some(self.item))?;
        let brightest = self.number(Some(self.item), "maxPixelVal")?;
        Ok(Normalizer::image(range, brightest))
    }

    fn fitted(&self, from: &Reader<'_>) -> Result<Stored> {
        let strategy = self.strategy()?;
        let [first_field, second_field] = match strategy.method {
            Method::MinMax => ["lower", "upper"],
            _ => ["mean", "std"],
        };

        let mut scheme = Scheme::uniform(strategy).with_arity(self.arity());
        let mut sides = vec![(Role::Features, "featureStats")];
        if self.item.field("fitLabels").and_then(Item::integer) == Some(1) {
            scheme = scheme.with_labels();
            sides.push((Role::Labels, "labelStats"));
        }

        let mut stored = Stored::new(scheme, ReleaseRange::since(Release::V0_7_2));
        for (role, field) in sides {
            for statistics in self.statistics_in(field)? {
                let first = record_of(self.field(statistics, first_field)?, from)?;
                let second = record_of(self.field(statistics, second_field)?, from)?;
                stored.narrow(first.written_by());
                stored.push(role, Statistics::stored(strategy.method, [first, second])?);
            }
        }
        Ok(stored)
    }

    fn arity(&self) -> Arity {
        match self.kind {
            Kind::MultiStandardize | Kind::MultiMinMax => Arity::Multi,
            _ => Arity::Single,
        }
    }

    fn strategy(&self) -> Result<Strategy> {
        if matches!(self.kind, Kind::Standardize | Kind::MultiStandardize) {
            return Ok(Strategy::STANDARDIZE);
        }
        let range = self.range(self.item.field("strategy"))?;
        Ok(Strategy { method: Method::MinMax, range })
    }

    /// An object with statistics for each input, or for each output.
    fn statistics_in(&self, field: &str) -> Result<Vec<Item<'a>>> {
        let value = self.field(self.item, field)?;
        Ok(match self.arity() {
            Arity::Single => vec![value],
            Arity::Multi => value.elements(),
        })
    }

    fn range(&self, owner: Option<Item<'_>>) -> Result<(f64, f64)> {
        Ok((self.number(owner, "minRange")?, self.number(owner, "maxRange")?))
    }

    fn number(&self, owner: Option<Item<'_>>, field: &str) -> Result<f64> {
        owner.and_then(|owner| owner.field(field)?.float()).ok_or_else(|| self.missing(field))
    }

    fn field(&self, owner: Item<'a>, field: &str) -> Result<Item<'a>> {
        owner.field(field).ok_or_else(|| self.missing(field))
    }

    fn missing(&self, field: &str) -> Error {
        Error::new(Code::Structure, format!("the serialized {} has no {field}", self.class))
    }
}
