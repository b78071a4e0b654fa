//! The fields that have no use in a description. They are visited, so that what is accepted is whole.

use nd_core::Result;

use self::Field::{Array, Arrays, Numbers, Tables, Text, Texts};
use crate::samediff::array::Stored;
use crate::samediff::flatbuffer::Table;

/// What a field holds.
#[derive(Clone, Copy)]
pub(super) enum Field {
    /// A vector of elements of this width.
    Numbers(u64),
    Text,
    Texts,
    Array,
    Arrays,
    Table,
    Tables(BySlot),
}

type BySlot = &'static [(u64, Field)];

pub(super) const GRAPH: BySlot = &[(3, Tables(&[])), (4, Field::Table)];
pub(super) const VARIABLE: BySlot = &[(7, Texts), (8, Texts), (9, Texts)];
#[rustfmt::skip]
pub(super) const NODE: BySlot = &[
    (4, Tables(PROPERTY)), (5, Numbers(4)), (7, Numbers(4)), (8, Numbers(8)), (9, Numbers(8)),
    (10, Numbers(1)), (11, Numbers(4)), (14, Text), (17, Numbers(1)), (18, Array), (19, Texts),
    (20, Texts), (21, Texts), (22, Numbers(1)), (23, Texts),
];
#[rustfmt::skip]
const PROPERTY: BySlot = &[
    (0, Text), (1, Numbers(4)), (2, Numbers(8)), (3, Numbers(8)), (4, Arrays), (5, Numbers(1)),
    (6, Texts), (7, Numbers(4)),
];

pub(super) fn check(table: Table<'_>, fields: BySlot) -> Result<()> {
    for &(slot, field) in fields {
        match field {
            Numbers(width) => _ = table.vector(slot, width)?,
            Text => _ = table.string(slot)?,
            Texts => _ = table.strings(slot)?,
            Array => _ = Stored::in_field(table, slot)?,
            Arrays => _ = Stored::all_in_field(table, slot)?,
            Field::Table => _ = table.table(slot)?,
            Tables(inner_fields) => {
                for inner in table.tables(slot)? {
                    check(inner, inner_fields)?;
                }
            }
        }
    }
    Ok(())
}
