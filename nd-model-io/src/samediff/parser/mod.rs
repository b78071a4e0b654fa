//! The one parser of SameDiff's tables. It visits every field, so that whatever it accepts is whole.

mod legacy;
mod operations;
mod slot;
mod unused;
mod variables;

use std::collections::HashSet;

use nd_core::{Code, Error, Release, ReleaseRange, Result};
use nd_io::Blob;
use serde_json::Value;

use self::variables::Variables;
use super::array::Stored;
use super::flatbuffer::{FlatBuffer, Table};
use super::graph::{Graph, Training};
use crate::json::Fields;

pub(super) fn parse(blob: &Blob<'_>) -> Result<Graph> {
    let file = FlatBuffer::new(blob);
    let graph = parse_graph(file.root()?)?;
    file.check_end()?;
    Ok(graph)
}

/// Every release writes these two.
pub(super) fn has_variables_and_nodes(root: Table<'_>) -> Result<bool> {
    Ok(root.has(slot::graph::VARIABLES)? && root.has(slot::graph::NODES)?)
}

fn parse_graph(root: Table<'_>) -> Result<Graph> {
    if !has_variables_and_nodes(root)? {
        return Err(root.error(Code::Structure, "the graph lacks its variables or its nodes"));
    }
    let variable_tables = root.tables(slot::graph::VARIABLES)?;
    let nodes = root.tables(slot::graph::NODES)?;
    if !root.has(slot::graph::PLACEHOLDERS)? {
        let message = "this is SameDiff's older layout, of DL4J 1.0.0-beta3 and before, which later releases do not read either; load it in the release that wrote it, and save its arrays with Nd4j.saveBinary";
        return Err(Error::new(Code::Unsupported, message));
    }
    unused::check(root, unused::GRAPH)?;

    let variables = Variables::parse(&variable_tables)?;
    let operations = operations::parse(&nodes, &variables)?;
    // Each variable says itself whether it is a placeholder, so this list is only checked.
    variables.names_in(root, slot::graph::PLACEHOLDERS)?;

    let training = parse_training(root)?;
    let updater_state = parse_updater_state(root, &variables)?;
    if training.is_none() && !updater_state.is_empty() {
        let message = "there is updater state, but no training configuration";
        return Err(root.error(Code::Structure, message));
    }

    let output_ids = root.tables(slot::graph::OUTPUTS)?.into_iter();
    Ok(Graph {
        recorded_outputs: output_ids.map(|id| variables.name_of(id)).collect::<Result<_>>()?,
        losses: variables.names_in(root, slot::graph::LOSSES)?,
        sequence_items: parse_sequence_items(root)?,
        written_by: written_by(root, &nodes)?,
        variables: variables.into_list(),
        operations,
        training,
        updater_state,
    })
}

fn parse_training(root: Table<'_>) -> Result<Option<Training>> {
    let Some(json) = root.string(slot::graph::TRAINING)? else { return Ok(None) };
    let Ok(settings @ Value::Object(_)) = serde_json::from_str(&json) else {
        return Err(root.error(Code::Configuration, "the training configuration is no JSON object"));
    };

    let updater = Fields(&settings).object("updater");
    let features = mapped_names(&settings, "dataSetFeature");
    // An autoencoder maps one placeholder to both.
    let is_feature: HashSet<_> = features.iter().collect();
    let mut labels = mapped_names(&settings, "dataSetLabel");
    labels.retain(|name| !is_feature.contains(name));

    Ok(Some(Training {
        updater: updater.map(|updater| updater.simple_name().to_owned()),
        iteration: settings["iterationCount"].as_u64(),
        epoch: settings["epochCount"].as_u64(),
        features,
        labels,
        json,
    }))
}

/// The placeholders that get one part of a data set, and then those that get its masks.
fn mapped_names(settings: &Value, part: &str) -> Vec<String> {
    let lists =
        ["Mapping", "MaskMapping"].map(|ending| settings[format!("{part}{ending}")].as_array());
    lists.into_iter().flatten().flatten().filter_map(Value::as_str).map(str::to_owned).collect()
}

fn parse_updater_state(root: Table<'_>, variables: &Variables) -> Result<Vec<(String, Stored)>> {
    let mut parts = Vec::new();
    for table in root.tables(slot::graph::UPDATER_STATE)? {
        let name = table.string(slot::updater_state::VARIABLE)?.unwrap_or_default();
        let keys = table.strings(slot::updater_state::KEYS)?;
        let arrays = Stored::all_in_field(table, slot::updater_state::ARRAYS)?;

        variables.require(table, &name)?;
        if keys.len() != arrays.len() {
            let message = format!("the updater's state for {name} has more keys or more arrays");
            return Err(table.error(Code::Structure, message));
        }
        for (key, array) in keys.iter().zip(arrays) {
            parts.push((format!("{name}/{key}"), array));
        }
    }

    // DL4J writes them in hash order.
    parts.sort_by(|(first_name, _), (second_name, _)| first_name.cmp(second_name));
    Ok(parts)
}

fn parse_sequence_items(root: Table<'_>) -> Result<Vec<(String, Stored)>> {
    let mut items = Vec::new();
    for table in root.tables(slot::graph::SEQUENCES)? {
        let name = table.string(slot::sequence::NAME)?.unwrap_or_default();
        let arrays = Stored::all_in_field(table, slot::sequence::ITEMS)?;
        for (index, array) in arrays.into_iter().enumerate() {
            items.push((format!("{name}/{index}"), array));
        }
    }
    Ok(items)
}

/// Each release only appends fields.
fn written_by(root: Table<'_>, nodes: &[Table<'_>]) -> Result<ReleaseRange> {
    if root.has(slot::graph::SEQUENCES)? {
        return Ok(ReleaseRange::since(Release::M2));
    }
    let earliest = if let Some(node) = nodes.first()
        && node.has(slot::node::EXTRA_TYPES)?
    {
        Release::Beta7
    } else if root.has(slot::graph::TRAINING)? {
        Release::Beta5
    } else {
        Release::Beta4
    };
    Ok(ReleaseRange::new(earliest, Release::M2))
}
