//! A graph's operations, with their arguments and properties.

use std::collections::HashSet;

use nd_core::{Code, Result};

use super::variables::Variables;
use super::{legacy, slot, unused};
use crate::samediff::arguments::{Arguments, Property};
use crate::samediff::array::{Elements, Stored};
use crate::samediff::flatbuffer::Table;
use crate::samediff::graph::Operation;

/// Among a reduction's axes, it stands for all.
const ALL_AXES: i64 = i32::MAX as i64;

pub(super) fn parse(nodes: &[Table<'_>], variables: &Variables) -> Result<Vec<Operation>> {
    let mut operations = Vec::new();
    let mut ids = HashSet::new();
    for &node in nodes {
        let id = i32::from_le_bytes(node.scalar(slot::node::ID)?);
        if !ids.insert(id) {
            return Err(node.error(Code::Structure, "two operations have the same id"));
        }

        let name = node.string(slot::node::NAME)?.unwrap_or_default();
        let operation = parse_operation(node, name.clone(), variables)
            .map_err(|error| error.about(format!("operation {name}")))?;
        operations.push(operation);
    }
    Ok(operations)
}

fn parse_operation(node: Table<'_>, name: String, variables: &Variables) -> Result<Operation> {
    let [family] = node.scalar(slot::node::FAMILY)?;
    if !matches!(family, 0..=22 | 40 | 60 | 119) {
        return Err(node.error(Code::Structure, "it is of no family of operations"));
    }
    let number = i64::from_le_bytes(node.scalar(slot::node::NUMBER)?);
    unused::check(node, unused::NODE)?;

    let input_ids = node.tables(slot::node::INPUTS)?;
    let type_name = node.string(slot::node::TYPE_NAME)?.filter(|name| !name.is_empty());
    let awaited = [slot::node::AWAITED_OPERATIONS, slot::node::AWAITED_VARIABLES];
    let [operations, variables_awaited] = awaited.map(|slot| node.strings(slot));
    Ok(Operation {
        name,
        type_name: type_name.unwrap_or_else(|| legacy::name(family, number)),
        inputs: input_ids.into_iter().map(|id| variables.name_of(id)).collect::<Result<_>>()?,
        outputs: variables.names_in(node, slot::node::OUTPUTS)?,
        arguments: parse_arguments(node)?,
        properties: parse_properties(node)?,
        awaits: [operations?, variables_awaited?].concat(),
    })
}

fn parse_arguments(node: Table<'_>) -> Result<Arguments> {
    let mut dimensions = node.ints(slot::node::DIMENSIONS)?;
    if dimensions == [ALL_AXES] {
        dimensions.clear();
    }
    let scalar = match Stored::in_field(node, slot::node::SCALAR)? {
        Some(array) => array.few_numbers(node.file())?.first().copied(),
        None => None,
    };
    let type_name = |code| Elements::of_code(code).unwrap_or(Elements::Unstated).name();

    Ok(Arguments {
        integers: node.longs(slot::node::INTEGERS)?,
        floats: node.doubles(slot::node::FLOATS)?,
        booleans: node.booleans(slot::node::BOOLEANS)?,
        types: node.bytes(slot::node::EXTRA_TYPES)?.into_iter().map(type_name).collect(),
        strings: node.strings(slot::node::STRINGS)?,
        dimensions,
        scalar,
    })
}

/// Those that have a value, by name, since DL4J writes some in hash order.
fn parse_properties(node: Table<'_>) -> Result<Vec<(String, Property)>> {
    let mut properties = Vec::new();
    for table in node.tables(slot::node::PROPERTIES)? {
        let name = table.string(slot::property::NAME)?.unwrap_or_default();
        properties.extend(parse_property(table)?.map(|property| (name, property)));
    }
    properties.sort_by(|(first_name, _), (second_name, _)| first_name.cmp(second_name));
    Ok(properties)
}

fn parse_property(table: Table<'_>) -> Result<Option<Property>> {
    unused::check(table, unused::PROPERTY)?;
    let mut integers = table.ints(slot::property::INTS)?;
    integers.extend(table.longs(slot::property::LONGS)?);
    let mut floats = table.doubles(slot::property::DOUBLES)?;
    let booleans = table.booleans(slot::property::BOOLEANS)?;
    let strings = table.strings(slot::property::STRINGS)?;

    for array in Stored::all_in_field(table, slot::property::ARRAYS)? {
        let numbers = array.few_numbers(table.file())?;
        match array.elements() {
            Elements::Numbers(dtype) if dtype.is_float() => floats.extend(numbers),
            _ => integers.extend(numbers.into_iter().map(|number| number as i64)),
        }
    }

    Ok(if !booleans.is_empty() {
        Some(Property::Booleans(booleans))
    } else if !integers.is_empty() {
        Some(Property::Integers(integers))
    } else if !floats.is_empty() {
        Some(Property::Floats(floats))
    } else if !strings.is_empty() {
        Some(Property::Strings(strings))
    } else {
        None
    })
}
