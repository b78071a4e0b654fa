//! The entries of a model zip, loaded or not, and what [`Model`](crate::Model) and
//! [`ModelArchive`](crate::ModelArchive) both do with them.

use std::borrow::Cow;
use std::sync::Arc;

use nd_core::{
    Code, DType, Error, ErrorKind, Place, Release, ReleaseRange, Result, Warning, WriteOptions,
};
use nd_io::zip::{Archive, Entry, Packing, Timestamp};
use nd_io::{Blob, Context, Source, TensorInfo, Writer};
use nd_normalize::Normalizer;
use nd_normalize::internal::{check_count, encode_with_header, parse as parse_normalizer};
use nd_serde::internal::{RecordExt, Records, Role};
use nd_serde::nd4j::Record;

use crate::Configuration;

pub(crate) const CONFIGURATION: &str = "configuration.json";
pub(crate) const COEFFICIENTS: &str = "coefficients.bin";
pub(crate) const NO_PARAMS: &str = "noParams.marker";
pub(crate) const UPDATER_STATE: &str = "updaterState.bin";
/// The Java-serialized updater of 0.4.0.
pub(crate) const OLD_UPDATER: &str = "updater.bin";
pub(crate) const NORMALIZER: &str = "normalizer.bin";

#[derive(Clone, Debug)]
pub(crate) struct Contents<'a> {
    pub configuration: Configuration,
    pub slots: Vec<Slot<'a>>,
    /// What [`Content::Packed`] entries lie in.
    pub zip: Option<Arc<Archive<'a>>>,
    pub place: Place,
    /// The limits that the zip was opened with, for entries that are parsed later.
    pub cx: Context,
    /// What the edits so far lost or risk, to be told when saving.
    pub cautions: Vec<Warning>,
}

#[derive(Clone, Debug)]
pub(crate) struct Slot<'a> {
    pub name: String,
    pub modified: Timestamp,
    pub content: Content<'a>,
}

#[derive(Clone, Debug)]
pub(crate) enum Content<'a> {
    Packed(Entry<'a>),
    Bytes(Vec<u8>),
    Vector(Box<Record>),
    /// An entry that the weights do not depend on, and that could not be read.
    Damaged(Error),
}

impl<'a> Contents<'a> {
    /// Reads the configuration and the header of the coefficients, and checks one against the other.
    pub fn open(zip: Archive<'a>) -> Result<Self> {
        let zip = crate::container::unwrap(zip)?;
        let (text, coefficients) =
            (zip.require(CONFIGURATION, "a model")?, zip.require(COEFFICIENTS, "a model")?);
        let (count, mut hints) = match open_vector(coefficients)? {
            Some((records, info)) => (
                info.layout.len(),
                vec![
                    records.written_by().unwrap_or(ReleaseRange::ANY),
                    by_rank(&info, coefficients.modified()),
                ],
            ),
            None if zip.find(NO_PARAMS).is_some() => {
                (0, vec![ReleaseRange::new(Release::Alpha, Release::M1_1)])
            }
            None => {
                return Err(Error::new(
                    Code::Truncated,
                    format!("the entry is empty, and there is no {NO_PARAMS}"),
                )
                .at(coefficients.place()));
            }
        };
        hints.extend(zip.find(OLD_UPDATER).map(|_| ReleaseRange::until(Release::V0_4_0)));
        hints.push(by_date(text.modified()));
        let configuration = Configuration::of_reader(text.reader()?, &hints)?
            .with_count(count)
            .map_err(|error| error.at(coefficients.place()))?;
        let slot = |entry: &Entry<'a>| Slot {
            name: entry.name().to_owned(),
            modified: entry.modified(),
            content: Content::Packed(entry.clone()),
        };
        let (slots, place, cx) =
            (zip.entries().iter().map(slot).collect(), zip.place().clone(), zip.cx().clone());
        Ok(Self { configuration, slots, zip: Some(Arc::new(zip)), place, cx, cautions: Vec::new() })
    }

    /// Loads every entry, the large ones side by side.
    pub fn load(&self, dtype: Option<DType>) -> Result<Contents<'static>> {
        let bytes = self.slots.iter().map(Slot::size).sum();
        let slots = nd_io::parallel::map(self.slots.iter().collect(), bytes, |slot| {
            let content = match slot.load(dtype) {
                Err(error)
                    if slot.name != COEFFICIENTS
                        && matches!(
                            error.kind(),
                            ErrorKind::Malformed | ErrorKind::Unsupported
                        ) =>
                {
                    Content::Damaged(error)
                }
                outcome => outcome?,
            };
            Ok(Slot { name: slot.name.clone(), modified: slot.modified, content })
        })?;
        for slot in &slots {
            if let Content::Damaged(error) = &slot.content {
                self.cx.findings().warn(error.clone().into());
            }
        }
        let (configuration, place, cautions) =
            (self.configuration.clone(), self.place.clone(), self.cautions.clone());
        Ok(Contents { configuration, slots, zip: None, place, cx: self.cx.detached(), cautions })
    }

    /// Fails if an entry could not be loaded.
    pub fn check_loaded(&self) -> Result<()> {
        self.slots.iter().try_for_each(|slot| {
            if let Content::Damaged(error) = &slot.content { Err(error.clone()) } else { Ok(()) }
        })
    }

    pub fn get(&self, name: &str) -> Option<&Content<'a>> {
        self.slots.iter().find(|slot| slot.name == name).map(|slot| &slot.content)
    }

    /// Replaces an entry where it stands, or else adds it where DL4J would.
    pub fn set(&mut self, name: &str, content: Content<'a>) {
        if let Some(slot) = self.slots.iter_mut().find(|slot| slot.name == name) {
            slot.content = content;
            return;
        }
        let after_vector = self
            .slots
            .iter()
            .rposition(|slot| [COEFFICIENTS, NO_PARAMS].contains(&slot.name.as_str()))
            .filter(|_| name == UPDATER_STATE);
        self.slots.insert(
            after_vector.map_or(self.slots.len(), |last| last + 1),
            Slot { name: name.to_owned(), modified: Timestamp::default(), content },
        );
    }

    pub fn remove(&mut self, is_unwanted: impl Fn(&str) -> bool) -> bool {
        let before = self.slots.len();
        self.slots.retain(|slot| !is_unwanted(&slot.name));
        self.slots.len() < before
    }

    pub fn bytes(&self, name: &str) -> Result<Option<Cow<'_, [u8]>>> {
        Ok(Some(match self.get(name) {
            None => return Ok(None),
            Some(Content::Packed(entry)) => entry.bytes()?.into(),
            Some(Content::Bytes(bytes)) => bytes.into(),
            Some(Content::Vector(record)) => {
                nd_io::to_bytes(&WriteOptions::new(), |out| record.encode(out, name))?.into()
            }
            Some(Content::Damaged(error)) => return Err(error.clone()),
        }))
    }

    pub fn normalizer(&self) -> Result<Option<Normalizer>> {
        let Some(bytes) = self.bytes(NORMALIZER)? else { return Ok(None) };
        let blob =
            Blob::memory(&*bytes, &self.cx.detached()).named(self.place.in_entry(NORMALIZER));
        parse_normalizer(blob.reader(), self.configuration.written_by(), None).map(Some)
    }

    pub fn set_normalizer(&mut self, normalizer: &Normalizer) -> Result<()> {
        let bytes =
            nd_io::to_bytes(&WriteOptions::new(), |out| encode_with_header(normalizer, out))?;
        self.remove(is_normalizer);
        self.set(NORMALIZER, Content::Bytes(bytes));
        self.cautions.extend(misfit(normalizer, &self.configuration).map(Warning::from));
        let needs = normalizer
            .written_by()
            .map_or(Release::Beta4, |range| range.earliest().max(Release::V0_8_0));
        if self.configuration.written_by().latest() < needs {
            let message = format!(
                "the normalizer needs DL4J {needs} or later, which is newer than the model"
            );
            self.cautions.push(Warning::new(Code::Compatibility, Place::default(), message));
        }
        Ok(())
    }

    pub fn write(&self, out: &mut Writer<'_>, omits_updater: bool) -> Result<()> {
        for caution in &self.cautions {
            out.findings().warn(caution.clone());
        }
        if out.cx().target().is_none() {
            for warning in self.configuration.release_warnings() {
                out.findings().warn(warning);
            }
        }
        let slots = || self.slots.iter().filter(|slot| !(omits_updater && is_updater(&slot.name)));
        if out.cx().target().unwrap_or(self.configuration.written_by().latest()) >= Release::Beta7 {
            slots().for_each(|slot| out.caution_if_over_2_gib(&slot.name, slot.size()));
        }
        out.zip(|zip| {
            slots().try_for_each(|slot| {
                let mut add = |body: &dyn Fn(&mut Writer<'_>) -> Result<()>| {
                    zip.add(&slot.name, slot.modified, Packing::Deflated, slot.size(), body)
                };
                match (&slot.content, &self.zip) {
                    (Content::Packed(entry), Some(source)) => zip.copy(source, entry),
                    (Content::Packed(entry), None) => add(&|out| out.put_all(&mut entry.reader()?)),
                    (Content::Bytes(bytes), _) => add(&|out| out.put(bytes)),
                    (Content::Vector(record), _) => add(&|out| record.encode(out, &slot.name)),
                    (Content::Damaged(error), _) => {
                        Err(error.clone().about("remove this entry to save the rest"))
                    }
                }
            })
        })
    }
}

impl Slot<'_> {
    /// The size of the contents, but for the header of a vector.
    pub fn size(&self) -> u64 {
        match &self.content {
            Content::Packed(entry) => entry.size(),
            Content::Bytes(bytes) => bytes.len() as u64,
            Content::Vector(record) => (record.view().len() * record.view().dtype().size()) as u64,
            Content::Damaged(_) => 0,
        }
    }

    fn load(&self, dtype: Option<DType>) -> Result<Content<'static>> {
        Ok(match &self.content {
            Content::Packed(entry) if [COEFFICIENTS, UPDATER_STATE].contains(&entry.name()) => {
                match open_vector(entry)? {
                    Some((mut records, info)) => {
                        let record = records.take(info, dtype)?;
                        records.finish().map(|()| Content::Vector(Box::new(record)))?
                    }
                    None => Content::Bytes(Vec::new()),
                }
            }
            Content::Packed(entry) => Content::Bytes(entry.bytes()?),
            Content::Bytes(bytes) => Content::Bytes(bytes.clone()),
            Content::Vector(record) => Content::Vector(record.clone()),
            Content::Damaged(error) => Content::Damaged(error.clone()),
        })
    }
}

/// Reads the header of a flat vector; `None` for an empty entry.
pub(crate) fn open_vector<'a>(entry: &Entry<'a>) -> Result<Option<(Records<'a>, TensorInfo)>> {
    let mut records = Records::new(entry.reader()?);
    if records.between()?.at_end()? {
        return Ok(None);
    }
    let info = records.begin(entry.name())?;
    check_vector(info.dtype, info.shape(), info.layout.is_dense())
        .map_err(|error| error.at(entry.place()))?;
    Ok(Some((records, info)))
}

pub(crate) fn check_vector(dtype: DType, shape: &[usize], is_dense: bool) -> Result<()> {
    if dtype.is_float() && is_dense && shape.iter().filter(|&&side| side > 1).count() < 2 {
        return Ok(());
    }
    Err(Error::new(
        Code::Shape,
        format!("expected a flat vector of floats, but found {dtype} {shape:?}"),
    ))
}

/// 1.0.0-M2 writes `[n]`. Earlier releases write `[1, n]`, and so do we, but with no date.
fn by_rank(vector: &TensorInfo, modified: Timestamp) -> ReleaseRange {
    match vector.shape() {
        [_] => ReleaseRange::since(Release::M2),
        _ if modified == Timestamp::default() => ReleaseRange::ANY,
        _ => ReleaseRange::until(Release::M1_1),
    }
}

/// No build with the layouts of 1.0.0-M1 existed before September 2020.
fn by_date(modified: Timestamp) -> ReleaseRange {
    if ((2015, 1)..(2020, 9)).contains(&modified.month()) {
        ReleaseRange::until(Release::Beta7)
    } else {
        ReleaseRange::ANY
    }
}

pub(crate) fn is_updater(name: &str) -> bool {
    [UPDATER_STATE, OLD_UPDATER].contains(&name)
}

pub(crate) fn is_normalizer(name: &str) -> bool {
    name.eq_ignore_ascii_case(NORMALIZER)
}

/// Says so if a normalizer has another number of features than the network's input.
pub(crate) fn misfit(normalizer: &Normalizer, configuration: &Configuration) -> Option<Error> {
    if normalizer.custom().is_none()
        && let Err(error) = check_count(normalizer, Role::Features, configuration.inputs().len())
    {
        return Some(error);
    }
    configuration.inputs().enumerate().find_map(|(index, input)| {
        let (fitted, shape) = (normalizer.input(index)?.width()?, input.shape()?);
        // A network that reshapes flat rows into images takes the images as well.
        let takes_images = configuration.layers().any(|layer| {
            layer.inputs().iter().any(|name| name == input.name())
                && layer.preprocessor().is_some_and(|class| class.starts_with("FeedForwardToCnn"))
        });
        let expected = (*shape.get(1)?)
            .filter(|&expected| expected != fitted && !(takes_images && expected % fitted == 0))?;
        Some(Error::new(
            Code::Mismatch,
            format!(
                "the normalizer has {fitted} features, but the network's {} has {expected}",
                input.name()
            ),
        ))
    })
}

/// Defines the methods that a model has whether or not it is loaded.
macro_rules! shared_methods {
    () => {
        /// The configuration, which also lists the layers and the parameters.
        pub fn configuration(&self) -> &Configuration {
            &self.contents.configuration
        }

        /// The names of the zip's entries, in order. `addObjectToFile` puts its own under `objects/`.
        pub fn entry_names(&self) -> impl ExactSizeIterator<Item = &str> {
            self.contents.slots.iter().map(|slot| slot.name.as_str())
        }

        /// The bytes of one entry, or `None` if there is none of that name.
        ///
        /// # Errors
        ///
        /// If the entry is damaged.
        pub fn entry(&self, name: &str) -> Result<Option<std::borrow::Cow<'_, [u8]>>> {
            self.contents.bytes(name)
        }

        /// Removes an entry, and says whether it was there.
        ///
        /// # Errors
        ///
        /// If it is one that every model needs.
        pub fn remove_entry(&mut self, name: &str) -> Result<bool> {
            use $crate::contents::{COEFFICIENTS, CONFIGURATION, NO_PARAMS};
            if [CONFIGURATION, COEFFICIENTS, NO_PARAMS].contains(&name) {
                return Err(nd_core::Error::new(
                    nd_core::Code::Argument,
                    format!("a model cannot do without {name}"),
                ));
            }
            Ok(self.contents.remove(|own| own == name))
        }

        /// Whether the zip holds the updater's state, which training needs to go on where it stopped.
        pub fn has_updater(&self) -> bool {
            self.entry_names().any($crate::contents::is_updater)
        }

        /// Removes the updater's state, and says whether there was any.
        pub fn remove_updater(&mut self) -> bool {
            self.contents.remove($crate::contents::is_updater)
        }

        /// The normalizer, or `None` if the zip has none. Many zips have none although the model
        /// was trained with one.
        ///
        /// # Errors
        ///
        /// If there is one that cannot be read. That never keeps the weights from loading.
        pub fn normalizer(&self) -> Result<Option<nd_normalize::Normalizer>> {
            self.contents.normalizer()
        }

        /// Adds or replaces the normalizer. Saving warns if it does not fit the network's input.
        ///
        /// # Errors
        ///
        /// If DL4J has no file for this kind of normalizer.
        pub fn set_normalizer(&mut self, normalizer: &nd_normalize::Normalizer) -> Result<()> {
            self.contents.set_normalizer(normalizer)
        }

        /// Removes the normalizer, and says whether there was one.
        pub fn remove_normalizer(&mut self) -> bool {
            self.contents.remove($crate::contents::is_normalizer)
        }
    };
}

pub(crate) use shared_methods;
