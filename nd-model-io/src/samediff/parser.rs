//! The one parser of SameDiff's tables. It visits every field, so that whatever it accepts is whole.

use std::collections::{HashMap, HashSet};

use nd_core::{Code, Error, Limits, Release, ReleaseRange, Result};
use nd_io::Blob;
use serde_json::Value;

use super::array::{Elements, Stored};
use super::flatbuffer::{FlatBuffer, Table};
use super::graph::{Graph, Operation, Training, Variable, VariableKind};
use crate::config::fields::Fields;

/// The slots of the fields that mean something to us, by table.
mod slot {
    pub mod graph {
        pub const VARIABLES: u64 = 1;
        pub const NODES: u64 = 2;
        pub const PLACEHOLDERS: u64 = 5;
        pub const LOSSES: u64 = 6;
        pub const TRAINING: u64 = 7;
        pub const UPDATER_STATE: u64 = 8;
        pub const SEQUENCES: u64 = 9;
    }

    pub mod variable {
        pub const ID: u64 = 0;
        pub const NAME: u64 = 1;
        pub const DTYPE: u64 = 2;
        pub const SHAPE: u64 = 3;
        pub const ARRAY: u64 = 4;
        pub const KIND: u64 = 6;
    }

    pub mod node {
        pub const ID: u64 = 0;
        pub const NAME: u64 = 1;
        pub const FAMILY: u64 = 2;
        pub const NUMBER: u64 = 3;
        pub const INPUTS: u64 = 6;
        pub const OUTPUTS: u64 = 15;
        pub const TYPE_NAME: u64 = 16;
        pub const EXTRA_TYPES: u64 = 22;
    }
}

/// A field that is checked, and has no use in a description.
#[derive(Clone, Copy)]
enum Unused {
    /// A vector of elements of this width.
    Numbers(u64),
    Text,
    Texts,
    Array,
    Arrays,
    Table,
    Tables(&'static [(u64, Unused)]),
}

use Unused::{Array, Arrays, Numbers, Tables, Text, Texts};

const GRAPH: &[(u64, Unused)] = &[(3, Tables(&[])), (4, Unused::Table)];
const VARIABLE: &[(u64, Unused)] = &[(7, Texts), (8, Texts), (9, Texts)];
#[rustfmt::skip]
const NODE: &[(u64, Unused)] = &[
    (4, Tables(PROPERTY)), (5, Numbers(4)), (7, Numbers(4)), (8, Numbers(8)), (9, Numbers(8)),
    (10, Numbers(1)), (11, Numbers(4)), (14, Text), (17, Numbers(1)), (18, Array), (19, Texts),
    (20, Texts), (21, Texts), (22, Numbers(1)), (23, Texts),
];
#[rustfmt::skip]
const PROPERTY: &[(u64, Unused)] = &[
    (0, Text), (1, Numbers(4)), (2, Numbers(8)), (3, Numbers(8)), (4, Arrays), (5, Numbers(1)),
    (6, Texts), (7, Numbers(4)),
];

/// The producer's id, and which of its outputs this is.
type Id = (i32, i32);

/// The format has no magic, so this looks for a root table with variables and nodes.
pub fn has_root(blob: &Blob<'_>) -> bool {
    let file = FlatBuffer::new(blob);
    let is_near_start = file.array(0).is_ok_and(|offset| u32::from_le_bytes(offset) < 256);
    let has_both =
        |root: Table<'_>| Ok(root.has(slot::graph::VARIABLES)? && root.has(slot::graph::NODES)?);
    is_near_start && file.root().and_then(has_both).unwrap_or(false)
}

pub(super) fn parse(blob: &Blob<'_>) -> Result<Graph> {
    let file = FlatBuffer::new(blob);
    let parse = || {
        refuse_containers(&blob.head(4)?)?;
        let graph = Parser { limits: *blob.cx().limits() }.graph(file.root()?)?;
        file.check_end().map(|()| graph)
    };
    parse().map_err(|error| error.at(blob.place()))
}

fn refuse_containers(head: &[u8]) -> Result<()> {
    match head {
        b"SDNB" => Err(newer_container(".sdnb")),
        [b'P', b'K', ..] => {
            Err(Error::new(Code::UnknownFormat, "this is a zip, and a SameDiff file is none"))
        }
        _ => Ok(()),
    }
}

/// The refusal of `.sdnb` and `.sdz`.
pub fn newer_container(name: &str) -> Error {
    let message = format!(
        "this is SameDiff's {name} container, from a build of DL4J after 1.0.0-M2.1, which nd does not read; load it in that build and save it with asFlatFile"
    );
    Error::new(Code::Unsupported, message)
}

struct Parser {
    limits: Limits,
}

impl Parser {
    fn graph(&self, root: Table<'_>) -> Result<Graph> {
        use slot::graph::{
            LOSSES, NODES, PLACEHOLDERS, SEQUENCES, TRAINING, UPDATER_STATE, VARIABLES,
        };
        if !root.has(VARIABLES)? || !root.has(NODES)? {
            return Err(root.error(Code::Structure, "the graph lacks its variables or its nodes"));
        }
        let (variable_tables, nodes) = (root.tables(VARIABLES)?, root.tables(NODES)?);
        if !root.has(PLACEHOLDERS)? {
            let message = "this is SameDiff's older layout, of DL4J 1.0.0-beta3 and before, which later releases do not read either; load it in the release that wrote it, and save its arrays with Nd4j.saveBinary";
            return Err(Error::new(Code::Unsupported, message));
        }
        self.check_unused(root, GRAPH)?;

        let (mut variables, mut by_id, mut names) = (Vec::new(), HashMap::new(), HashSet::new());
        for table in variable_tables {
            let (id, variable) = self.variable(table)?;
            if by_id.insert(id, variables.len()).is_some() || !names.insert(variable.name.clone()) {
                let message =
                    format!("{} has the name or the id of another variable", variable.name);
                return Err(table.error(Code::Structure, message));
            }
            variables.push(variable);
        }
        let known = Known { variables: &variables, by_id, names };
        let (mut operations, mut node_ids) = (Vec::new(), HashSet::new());
        for &node in &nodes {
            if !node_ids.insert(node.scalar::<4>(slot::node::ID)?) {
                return Err(node.error(Code::Structure, "two operations have the same id"));
            }
            operations.push(self.operation(node, &known)?);
        }
        known.names_in(root, PLACEHOLDERS)?;
        let training = root.string(TRAINING)?.map(|json| training(root, json)).transpose()?;
        let updater_state = self.updater_state(&root.tables(UPDATER_STATE)?, &known)?;
        if training.is_none() && !updater_state.is_empty() {
            let message = "there is updater state, but no training configuration";
            return Err(root.error(Code::Structure, message));
        }
        Ok(Graph {
            losses: known.names_in(root, LOSSES)?,
            sequence_items: self.sequence_items(&root.tables(SEQUENCES)?)?,
            written_by: written_by(root, nodes.first().copied())?,
            variables,
            operations,
            training,
            updater_state,
        })
    }

    fn variable(&self, table: Table<'_>) -> Result<(Id, Variable)> {
        use slot::variable::{ARRAY, DTYPE, ID, KIND, NAME, SHAPE};
        let Some((id, name)) = table.table(ID)?.zip(table.string(NAME)?) else {
            return Err(table.error(Code::Structure, "a variable lacks its id or its name"));
        };
        let parse = || {
            let kind = match table.scalar(KIND)? {
                [0] => VariableKind::Trainable,
                [1] => VariableKind::Constant,
                [2] => VariableKind::Computed,
                [3] => VariableKind::Placeholder,
                [4] => VariableKind::Sequence,
                [other] => {
                    return Err(
                        table.error(Code::Structure, format!("{other} is no kind of variable"))
                    );
                }
            };
            let mut elements = Elements::of(table, DTYPE)?;
            let sides = table.longs(SHAPE)?.into_iter().map(|side| usize::try_from(side).ok());
            let mut shape = table.has(SHAPE)?.then(|| sides.collect());
            let array =
                table.table(ARRAY)?.map(|own| Stored::parse(own, &self.limits)).transpose()?;
            if let Some(array) = &array {
                if array.elements() != elements && !array.layout.is_empty() {
                    let (own, stored) = (elements.name(), array.elements().name());
                    let message = format!("its type is {own}, but its array holds {stored}");
                    return Err(table.error(Code::Structure, message));
                }
                elements = array.elements();
                shape = Some(array.layout.shape().iter().copied().map(Some).collect());
            }
            self.check_unused(table, VARIABLE)?;
            Ok((id_of(id)?, Variable { name: name.clone(), kind, elements, shape, array }))
        };
        parse().map_err(|error| error.about(format!("variable {name}")))
    }

    fn operation(&self, node: Table<'_>, known: &Known<'_>) -> Result<Operation> {
        use slot::node::{FAMILY, INPUTS, NAME, NUMBER, OUTPUTS, TYPE_NAME};
        let name = node.string(NAME)?.unwrap_or_default();
        let parse = || {
            let [family @ (0..=22 | 40 | 60 | 119)] = node.scalar(FAMILY)? else {
                return Err(node.error(Code::Structure, "it is of no family of operations"));
            };
            let number = i64::from_le_bytes(node.scalar(NUMBER)?);
            self.check_unused(node, NODE)?;
            let inputs = node.tables(INPUTS)?.into_iter().map(|id| known.name_of(id));
            Ok(Operation {
                name: name.clone(),
                type_name: node.string(TYPE_NAME)?.unwrap_or_else(|| format!("{family}:{number}")),
                inputs: inputs.collect::<Result<_>>()?,
                outputs: known.names_in(node, OUTPUTS)?,
            })
        };
        parse().map_err(|error| error.about(format!("operation {name}")))
    }

    fn updater_state(
        &self,
        tables: &[Table<'_>],
        known: &Known<'_>,
    ) -> Result<Vec<(String, Stored)>> {
        let mut parts = Vec::new();
        for &table in tables {
            let (name, keys) = (table.string(0)?.unwrap_or_default(), table.strings(1)?);
            let arrays = self.arrays(table, 2)?;
            known.require(table, &name)?;
            if keys.len() != arrays.len() {
                let message =
                    format!("the updater's state for {name} has more keys or more arrays");
                return Err(table.error(Code::Structure, message));
            }
            parts.extend(keys.iter().map(|key| format!("{name}/{key}")).zip(arrays));
        }
        // DL4J writes them in hash order.
        parts.sort_by(|(a, _), (b, _)| a.cmp(b));
        Ok(parts)
    }

    fn sequence_items(&self, tables: &[Table<'_>]) -> Result<Vec<(String, Stored)>> {
        let mut items = Vec::new();
        for &table in tables {
            let name = table.string(0)?.unwrap_or_default();
            items.extend((0..).map(|index| format!("{name}/{index}")).zip(self.arrays(table, 1)?));
        }
        Ok(items)
    }

    fn arrays(&self, table: Table<'_>, slot: u64) -> Result<Vec<Stored>> {
        table.tables(slot)?.into_iter().map(|array| Stored::parse(array, &self.limits)).collect()
    }

    fn check_unused(&self, table: Table<'_>, fields: &[(u64, Unused)]) -> Result<()> {
        fields.iter().try_for_each(|&(slot, field)| match field {
            Numbers(width) => table.vector(slot, width).map(drop),
            Text => table.string(slot).map(drop),
            Texts => table.strings(slot).map(drop),
            Array => {
                table.table(slot)?.map_or(Ok(()), |own| Stored::parse(own, &self.limits).map(drop))
            }
            Arrays => self.arrays(table, slot).map(drop),
            Unused::Table => table.table(slot).map(drop),
            Tables(inner) => {
                table.tables(slot)?.into_iter().try_for_each(|own| self.check_unused(own, inner))
            }
        })
    }
}

/// The variables, for resolving what refers to them.
struct Known<'v> {
    variables: &'v [Variable],
    by_id: HashMap<Id, usize>,
    names: HashSet<String>,
}

impl Known<'_> {
    fn name_of(&self, pair: Table<'_>) -> Result<String> {
        let id = id_of(pair)?;
        let index = self.by_id.get(&id).ok_or_else(|| {
            pair.error(Code::Structure, format!("it reads {id:?}, which is the id of no variable"))
        })?;
        // A long name that is read many times costs its length each time.
        let name = &self.variables[*index].name;
        pair.file().charge(name.len() as u64 / 64).map(|()| name.clone())
    }

    fn require(&self, table: Table<'_>, name: &str) -> Result<()> {
        if self.names.contains(name) {
            return Ok(());
        }
        Err(table.error(Code::Structure, format!("{name:?} is named, but is no variable")))
    }

    fn names_in(&self, table: Table<'_>, slot: u64) -> Result<Vec<String>> {
        let names = table.strings(slot)?;
        names.iter().try_for_each(|name| self.require(table, name)).map(|()| names)
    }
}

fn id_of(pair: Table<'_>) -> Result<Id> {
    Ok((i32::from_le_bytes(pair.scalar(0)?), i32::from_le_bytes(pair.scalar(1)?)))
}

fn training(root: Table<'_>, json: String) -> Result<Training> {
    let parsed =
        serde_json::from_str::<Value>(&json).ok().filter(Value::is_object).ok_or_else(|| {
            root.error(Code::Configuration, "the training configuration is no JSON object")
        })?;
    Ok(Training {
        updater: Fields(&parsed).object("updater").map(|own| own.simple_name().to_owned()),
        iteration: parsed["iterationCount"].as_u64(),
        epoch: parsed["epochCount"].as_u64(),
        json,
    })
}

/// Each release only appends fields.
fn written_by(root: Table<'_>, node: Option<Table<'_>>) -> Result<ReleaseRange> {
    if root.has(slot::graph::SEQUENCES)? {
        return Ok(ReleaseRange::since(Release::M2));
    }
    let earliest = if node.map_or(Ok(false), |node| node.has(slot::node::EXTRA_TYPES))? {
        Release::Beta7
    } else if root.has(slot::graph::TRAINING)? {
        Release::Beta5
    } else {
        Release::Beta4
    };
    Ok(ReleaseRange::new(earliest, Release::M2))
}
