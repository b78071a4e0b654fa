//! Writing the entries as a zip.

use nd_core::{Release, Result};
use nd_io::Writer;
use nd_io::zip::{Packing, ZipWriter};
use nd_serde::internal::RecordExt;

use super::{Content, Contents, Slot};
use crate::entry_names::is_updater;
use crate::options::UpdaterState;

impl<'a> Contents<'a> {
    pub fn write(&self, out: &mut Writer<'_>, state: UpdaterState) -> Result<()> {
        let is_wanted =
            |slot: &&Slot<'_>| state == UpdaterState::Included || !is_updater(&slot.name);
        let slots: Vec<_> = self.slots.iter().filter(is_wanted).collect();

        self.announce_risks(&slots, out);
        out.zip(|zip| {
            for slot in &slots {
                self.write_slot(slot, zip)?;
            }
            Ok(())
        })
    }

    fn announce_risks(&self, slots: &[&Slot<'a>], out: &mut Writer<'_>) {
        for caution in &self.cautions {
            out.findings().warn(caution.clone());
        }

        let target = out.cx().target();
        if target.is_none() {
            for warning in self.configuration.release_warnings() {
                out.findings().warn(warning);
            }
        }

        let reader = target.unwrap_or(self.configuration.written_by().latest());
        if reader >= Release::Beta7 {
            for slot in slots {
                out.caution_if_over_2_gib(&slot.name, slot.size());
            }
        }
    }

    fn write_slot(&self, slot: &Slot<'a>, zip: &mut ZipWriter<'_>) -> Result<()> {
        let mut add = |body: &dyn Fn(&mut Writer<'_>) -> Result<()>| {
            zip.add(&slot.name, slot.modified, Packing::Deflated, slot.size(), body)
        };
        match &slot.content {
            Content::Packed(entry) => match &self.zip {
                Some(source) => zip.copy(source, entry),
                None => add(&|out| out.put_all(&mut entry.reader()?)),
            },
            Content::Bytes(bytes) => add(&|out| out.put(bytes)),
            Content::Vector(record) => add(&|out| record.encode(out, &slot.name)),
            Content::Damaged(error) => {
                Err(error.clone().about("remove this entry to save the rest"))
            }
        }
    }
}
