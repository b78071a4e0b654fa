//! A graph's variables, and resolving what refers to them.

use std::collections::{HashMap, HashSet};

use nd_core::{Code, Error, Result};

use super::{slot, unused};
use crate::samediff::array::{Elements, Stored};
use crate::samediff::flatbuffer::Table;
use crate::samediff::graph::{Variable, VariableKind};

/// The producer's id, and which of its outputs this is.
type Id = (i32, i32);

#[derive(Default)]
pub(super) struct Variables {
    in_order: Vec<Variable>,
    positions: HashMap<Id, usize>,
    names: HashSet<String>,
}

impl Variables {
    pub fn parse(tables: &[Table<'_>]) -> Result<Self> {
        let mut variables = Self::default();
        for &table in tables {
            variables.add(table)?;
        }
        Ok(variables)
    }

    fn add(&mut self, table: Table<'_>) -> Result<()> {
        let id = table.table(slot::variable::ID)?;
        let name = table.string(slot::variable::NAME)?;
        let (Some(id), Some(name)) = (id, name) else {
            return Err(table.error(Code::Structure, "a variable lacks its id or its name"));
        };

        let in_variable = |error: Error| error.about(format!("variable {name}"));
        let variable = parse_variable(table, name.clone()).map_err(in_variable)?;
        let id = parse_id(id).map_err(in_variable)?;

        if self.positions.contains_key(&id) || self.names.contains(&name) {
            let message = format!("{name} has the name or the id of another variable");
            return Err(table.error(Code::Structure, message));
        }
        self.positions.insert(id, self.in_order.len());
        self.names.insert(name);
        self.in_order.push(variable);
        Ok(())
    }

    pub fn into_list(self) -> Vec<Variable> {
        self.in_order
    }

    /// The name of the variable whose id is in this table.
    pub fn name_of(&self, id_table: Table<'_>) -> Result<String> {
        let id = parse_id(id_table)?;
        let Some(&position) = self.positions.get(&id) else {
            let message = format!("it reads {id:?}, which is the id of no variable");
            return Err(id_table.error(Code::Structure, message));
        };

        // A long name that is read many times costs its length each time.
        let name = &self.in_order[position].name;
        id_table.file().charge(name.len() as u64 / 64)?;
        Ok(name.clone())
    }

    /// Fails unless a name that `table` has is a variable's.
    pub fn require(&self, table: Table<'_>, name: &str) -> Result<()> {
        if self.names.contains(name) {
            return Ok(());
        }
        Err(table.error(Code::Structure, format!("{name:?} is named, but is no variable")))
    }

    /// Reads a list of variables' names.
    pub fn names_in(&self, table: Table<'_>, slot: u64) -> Result<Vec<String>> {
        let names = table.strings(slot)?;
        for name in &names {
            self.require(table, name)?;
        }
        Ok(names)
    }
}

fn parse_id(table: Table<'_>) -> Result<Id> {
    let producer = i32::from_le_bytes(table.scalar(slot::id::PRODUCER)?);
    let output = i32::from_le_bytes(table.scalar(slot::id::OUTPUT)?);
    Ok((producer, output))
}

fn parse_variable(table: Table<'_>, name: String) -> Result<Variable> {
    let mut variable = Variable {
        name,
        kind: parse_kind(table)?,
        elements: Elements::of(table, slot::variable::DTYPE)?,
        shape: stated_shape(table)?,
        array: Stored::in_field(table, slot::variable::ARRAY)?,
    };

    if let Some(array) = &variable.array {
        if array.elements() != variable.elements && !array.layout.is_empty() {
            let stated_type = variable.elements.name();
            let stored_type = array.elements().name();
            let message = format!("its type is {stated_type}, but its array holds {stored_type}");
            return Err(table.error(Code::Structure, message));
        }
        variable.elements = array.elements();
        variable.shape = Some(array.layout.shape().iter().copied().map(Some).collect());
    }

    unused::check(table, unused::VARIABLE)?;
    Ok(variable)
}

fn parse_kind(table: Table<'_>) -> Result<VariableKind> {
    let [code] = table.scalar(slot::variable::KIND)?;
    match code {
        0 => Ok(VariableKind::Trainable),
        1 => Ok(VariableKind::Constant),
        2 => Ok(VariableKind::Computed),
        3 => Ok(VariableKind::Placeholder),
        4 => Ok(VariableKind::Sequence),
        _ => Err(table.error(Code::Structure, format!("{code} is no kind of variable"))),
    }
}

/// A negative side is one that may vary.
fn stated_shape(table: Table<'_>) -> Result<Option<Vec<Option<usize>>>> {
    if !table.has(slot::variable::SHAPE)? {
        return Ok(None);
    }
    let sides = table.longs(slot::variable::SHAPE)?;
    Ok(Some(sides.into_iter().map(|side| usize::try_from(side).ok()).collect()))
}
