//! The entries of a model zip, loaded or not, and what [`Model`](crate::Model) and
//! [`ModelArchive`](crate::ModelArchive) both do with them.

mod methods;
mod normalizer;
mod open;
mod slot;
mod vectors;
mod write;

use std::borrow::Cow;
use std::sync::Arc;

use nd_core::{Code, DType, Error, Place, Result, Warning, WriteOptions};
use nd_io::Context;
use nd_io::zip::{Archive, Entry};
use nd_serde::internal::RecordExt;

pub(crate) use self::methods::shared_methods;
pub(crate) use self::normalizer::check_normalizer_fits;
pub(crate) use self::slot::{Content, Slot};
use crate::Configuration;
use crate::entry_names::{COEFFICIENTS, CONFIGURATION, NO_PARAMS, UPDATER_STATE, is_essential};

#[derive(Clone, Debug)]
pub(crate) struct Contents<'a> {
    pub configuration: Configuration,
    pub slots: Vec<Slot<'a>>,
    /// What [`Content::Packed`] entries lie in.
    zip: Option<Arc<Archive<'a>>>,
    pub place: Place,
    /// The limits that the zip was opened with, for entries that are parsed later.
    pub cx: Context,
    /// What the edits so far lost or risk, to be told when saving.
    cautions: Vec<Warning>,
}

impl<'a> Contents<'a> {
    /// Contents that come from no file, with the configuration as their only entry.
    pub fn new(configuration: Configuration) -> Self {
        let text = Content::Bytes(configuration.bytes().to_vec());
        Self {
            configuration,
            slots: vec![Slot::undated(CONFIGURATION, text)],
            zip: None,
            place: Place::default(),
            cx: Context::default(),
            cautions: Vec::new(),
        }
    }

    /// The same model with other entries, none of which lies in a zip.
    pub fn with_slots(&self, slots: Vec<Slot<'static>>) -> Contents<'static> {
        Contents {
            configuration: self.configuration.clone(),
            slots,
            zip: None,
            place: self.place.clone(),
            cx: self.cx.detached(),
            cautions: self.cautions.clone(),
        }
    }

    /// Loads every entry, the large ones side by side.
    pub fn load(&self, dtype: Option<DType>) -> Result<Contents<'static>> {
        let packed_slots = self.slots.iter().collect();
        let slots = nd_io::parallel::map(packed_slots, self.size(), |slot| slot.load(dtype))?;

        let loaded = self.with_slots(slots);
        for error in loaded.damage() {
            self.cx.findings().warn(error.clone().into());
        }
        Ok(loaded)
    }

    /// What is wrong with each entry that could not be loaded.
    pub fn damage(&self) -> impl Iterator<Item = &Error> {
        self.slots.iter().filter_map(|slot| match &slot.content {
            Content::Damaged(error) => Some(error),
            _ => None,
        })
    }

    /// The size of all entries, unpacked.
    pub fn size(&self) -> u64 {
        self.slots.iter().map(Slot::size).fold(0, u64::saturating_add)
    }

    pub fn get(&self, name: &str) -> Option<&Content<'a>> {
        self.slots.iter().find(|slot| slot.name == name).map(|slot| &slot.content)
    }

    /// The entry of this name, if it still lies in the zip.
    pub fn packed(&self, name: &str) -> Option<&Entry<'a>> {
        self.get(name)?.as_packed()
    }

    /// The entries that still lie in the zip.
    pub fn packed_entries(&self) -> Vec<&Entry<'a>> {
        self.slots.iter().filter_map(|slot| slot.content.as_packed()).collect()
    }

    pub fn bytes(&self, name: &str) -> Result<Option<Cow<'_, [u8]>>> {
        let Some(content) = self.get(name) else { return Ok(None) };
        let bytes = match content {
            Content::Packed(entry) => entry.bytes()?.into(),
            Content::Bytes(bytes) => bytes.into(),
            Content::Vector(record) => {
                nd_io::to_bytes(&WriteOptions::new(), |out| record.encode(out, name))?.into()
            }
            Content::Damaged(error) => return Err(error.clone()),
        };
        Ok(Some(bytes))
    }

    /// Replaces an entry where it stands, or else adds it where DL4J would.
    pub fn set(&mut self, name: &str, content: Content<'a>) {
        if let Some(slot) = self.slots.iter_mut().find(|slot| slot.name == name) {
            slot.content = content;
            return;
        }

        let holds_weights = |slot: &Slot<'_>| [COEFFICIENTS, NO_PARAMS].contains(&&*slot.name);
        let position = match self.slots.iter().rposition(holds_weights) {
            Some(weights) if name == UPDATER_STATE => weights + 1,
            _ => self.slots.len(),
        };
        self.slots.insert(position, Slot::undated(name, content));
    }

    pub fn set_configuration(&mut self, configuration: Configuration) {
        self.set(CONFIGURATION, Content::Bytes(configuration.bytes().to_vec()));
        self.configuration = configuration;
    }

    /// Says whether there was any such entry.
    pub fn remove(&mut self, is_unwanted: impl Fn(&str) -> bool) -> bool {
        let count_before = self.slots.len();
        self.slots.retain(|slot| !is_unwanted(&slot.name));
        self.slots.len() < count_before
    }

    /// Like [`remove`](Self::remove), for a name that the caller gives.
    pub fn remove_entry(&mut self, name: &str) -> Result<bool> {
        if is_essential(name) {
            return Err(Error::new(Code::Argument, format!("a model cannot do without {name}")));
        }
        Ok(self.remove(|entry_name| entry_name == name))
    }

    /// Keeps a warning about an edit until the model is saved.
    pub fn caution(&mut self, code: Code, message: String) {
        self.cautions.push(Warning::new(code, Place::default(), message));
    }
}
