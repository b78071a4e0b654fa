//! The fields that have no use in a description. They are visited, so that what is accepted is whole.

use nd_core::Result;

use self::Field::{Numbers, Text, Texts};
use crate::samediff::flatbuffer::Table;

/// What a field holds.
#[derive(Clone, Copy)]
pub(super) enum Field {
    /// A vector of elements of this width.
    Numbers(u64),
    Text,
    Texts,
    Table,
}

type BySlot = &'static [(u64, Field)];

pub(super) const GRAPH: BySlot = &[(4, Field::Table)];
pub(super) const VARIABLE: BySlot = &[(7, Texts), (8, Texts), (9, Texts)];
pub(super) const NODE: BySlot =
    &[(5, Numbers(4)), (7, Numbers(4)), (14, Text), (17, Numbers(1)), (21, Texts)];
pub(super) const PROPERTY: BySlot = &[(7, Numbers(4))];

pub(super) fn check(table: Table<'_>, fields: BySlot) -> Result<()> {
    for &(slot, field) in fields {
        match field {
            Numbers(width) => _ = table.vector(slot, width)?,
            Text => _ = table.string(slot)?,
            Texts => _ = table.strings(slot)?,
            Field::Table => _ = table.table(slot)?,
        }
    }
    Ok(())
}
