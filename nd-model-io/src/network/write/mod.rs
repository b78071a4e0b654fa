//! From a [`Network`] to the JSON that DL4J 1.0.0-M2.1 writes for it.
//!
//! Each family has a module of the same name in `layers`, which reads what this one writes. A
//! network does not say how it is trained, so it gets DL4J's defaults, and each output a loss.

mod activation;
mod class;
mod convolution;
mod dense;
mod elementwise;
mod embedding;
mod normalization;
mod pooling;
mod recurrent;
mod reshaping;
mod resizing;
mod steps;
mod vertices;
mod wrappers;

use nd_core::Result;
use serde_json::{Map, Value, json};

pub use self::class::Placement;
use self::class::{Site, object, unwritable};
use super::{Network, NetworkKind, Node, Op, Unit};

impl Network {
    pub(crate) fn to_json(&self) -> Result<Value> {
        let mut json = json!({
            "backpropType": "Standard",
            "cacheMode": "NONE",
            "dataType": "FLOAT",
            "epochCount": 0,
            "inferenceWorkspaceMode": "ENABLED",
            "iterationCount": 0,
            "tbpttBackLength": 20,
            "tbpttFwdLength": 20,
            "trainingWorkspaceMode": "ENABLED",
            "validateOutputLayerConfig": true,
        });
        match self.kind {
            NetworkKind::MultiLayerNetwork => self.write_chain(&mut json)?,
            NetworkKind::ComputationGraph => self.write_graph(&mut json)?,
        }
        if let Some(fields) = json.as_object_mut() {
            fields.sort_keys();
        }
        Ok(json)
    }

    fn write_chain(&self, json: &mut Value) -> Result<()> {
        let mut confs = Vec::new();
        let mut preprocessors = Map::new();
        for (node, site) in self.sites() {
            if node.unit.op.placement() != Placement::Layer {
                return Err(unwritable("a vertex in a chain").about(node.title(&node.unit)));
            }
            if let Some(preprocessor) = node.preprocessor() {
                preprocessors.insert(confs.len().to_string(), in_node(node, preprocessor, site)?);
            }
            confs.push(conf(in_node(node, &node.unit, site)?, variables(&node.unit)));
        }
        json["confs"] = confs.into();
        json["inputPreProcessors"] = preprocessors.into();
        Ok(())
    }

    fn write_graph(&self, json: &mut Value) -> Result<()> {
        let mut vertices = Map::new();
        let mut edges = Map::new();
        let mut all_variables = Vec::new();
        let mut sites: Vec<_> = self.sites().collect();
        sites.sort_by_key(|(node, _)| node.position);
        for (node, site) in sites {
            vertices.insert(node.name.clone(), vertex(node, site)?);
            edges.insert(node.name.clone(), json!(node.inputs));
            let keys = variables(&node.unit).into_iter();
            all_variables.extend(keys.map(|key| format!("{}_{key}", node.name)));
        }

        // DL4J numbers the inputs first, and then the vertices.
        let first_vertex = self.inputs.len();
        let numbers =
            (0..first_vertex).chain(self.nodes.iter().map(|node| first_vertex + node.position));
        let order: Vec<_> =
            self.inputs.iter().chain(self.nodes.iter().map(|node| &node.name)).collect();

        json["defaultConfiguration"] = conf(Value::Null, all_variables);
        json["networkInputs"] = json!(self.inputs);
        json["networkOutputs"] = json!(self.outputs);
        json["topologicalOrder"] = numbers.collect();
        json["topologicalOrderStr"] = json!(order);
        json["vertexInputs"] = edges.into();
        json["vertices"] = vertices.into();
        Ok(())
    }

    /// Each node, with where it stands.
    fn sites(&self) -> impl Iterator<Item = (&Node, Site<'_>)> {
        self.nodes.iter().map(|node| {
            let name = node.label.as_deref().unwrap_or(&node.name);
            (node, Site { name, is_output: self.outputs.contains(&node.name) })
        })
    }
}

fn vertex(node: &Node, site: Site<'_>) -> Result<Value> {
    let json = in_node(node, &node.unit, site)?;
    Ok(match node.unit.op.placement() {
        Placement::Vertex => json,
        Placement::Preprocessor => {
            object("graph.PreprocessorVertex", json!({ "preProcessor": json }))
        }
        Placement::Layer => {
            let preprocessor = node.preprocessor().map(|unit| in_node(node, unit, site));
            let settings = json!({
                "layerConf": conf(json, variables(&node.unit)),
                "outputVertex": false,
                "preProcessor": preprocessor.transpose()?,
            });
            object("graph.LayerVertex", settings)
        }
    })
}

fn conf(layer: Value, variables: Vec<String>) -> Value {
    let mut conf = json!({
        "cacheMode": "NONE",
        "dataType": "FLOAT",
        "epochCount": 0,
        "iterationCount": 0,
        "layer": null,
        "maxNumLineSearchIterations": 5,
        "miniBatch": true,
        "minimize": true,
        "optimizationAlgo": "STOCHASTIC_GRADIENT_DESCENT",
        "seed": 1,
        "stepFunction": null,
    });
    conf["layer"] = layer;
    conf["variables"] = variables.into();
    conf
}

/// The parameters that DL4J lists for a layer. A convolution lists its weights before its bias.
fn variables(unit: &Unit) -> Vec<String> {
    if unit.wrapper().is_some_and(|wrapper| !wrapper.wrapping.is_bidirectional()) {
        return Vec::new();
    }
    let mut keys: Vec<_> = unit.op.parameters().into_iter().map(|spec| spec.key).collect();
    if matches!(&unit.op, Op::Convolution(convolution) if convolution.has_bias) {
        keys.rotate_left(1);
    }
    keys
}

fn in_node(node: &Node, unit: &Unit, site: Site<'_>) -> Result<Value> {
    write(unit, site).map_err(|error| error.about(node.title(unit)))
}

fn write(unit: &Unit, site: Site<'_>) -> Result<Value> {
    let mut json = match &unit.op {
        Op::Dense(op) => dense::dense(op, site)?,
        Op::Embedding(op) => embedding::embedding(op)?,
        Op::Activate(op) => elementwise::activate(op, site)?,
        Op::Multiply(op) => elementwise::multiply(op)?,
        Op::PRelu(op) => elementwise::prelu(op)?,
        Op::Convolution(op) => convolution::convolution(op)?,
        Op::Pooling(op) => pooling::sliding(op),
        Op::GlobalPooling(op) => pooling::global(op),
        Op::Pad(op) => resizing::pad(op)?,
        Op::Upsample(op) => resizing::upsample(op),
        Op::SpaceToDepth(op) => resizing::space_to_depth(op),
        Op::BatchNorm(op) => normalization::batch(op)?,
        Op::LocalResponse(op) => normalization::local_response(op),
        Op::L2Normalize(op) => normalization::l2(op),
        Op::Recurrent(op) => recurrent::recurrent(op)?,
        Op::Wrapper(op) => {
            wrappers::wrapper(op, write(&op.inner, Site { is_output: false, ..site })?)?
        }
        Op::Merge(op) => vertices::merge(op),
        Op::Combine(op) => vertices::combine(*op),
        Op::Subset(op) => vertices::subset(op),
        Op::Unstack(op) => vertices::unstack(op),
        Op::Affine(op) => vertices::affine(op)?,
        Op::L2Distance(_) => vertices::l2_distance(),
        Op::LastStep(op) => steps::last(op),
        Op::ReverseTime(op) => steps::reverse(op),
        Op::Repeat(op) => steps::repeat(op)?,
        Op::FoldTime(op) => steps::fold(op),
        Op::UnfoldTime(op) => steps::unfold(op),
        Op::Flatten(op) => reshaping::flatten(op)?,
        Op::Unflatten(op) => reshaping::unflatten(op)?,
        Op::Reshape(op) => reshaping::reshape(op),
        Op::Permute(op) => reshaping::permute(op),
        Op::Chain(op) => {
            let members = op.members.iter().map(|member| write(member, site));
            reshaping::chain(members.collect::<Result<_>>()?)
        }
        Op::OneClass(_)
        | Op::Variational(_)
        | Op::LocallyConnected(_)
        | Op::SpaceToBatch(_)
        | Op::Attention(_)
        | Op::RecurrentAttention(_)
        | Op::PrimaryCapsules(_)
        | Op::Capsules(_)
        | Op::CapsuleStrength(_)
        | Op::Yolo(_)
        | Op::Custom(_) => return Err(unwritable("this kind of layer")),
    };
    if unit.op.placement() == Placement::Layer {
        class::complete_layer(&mut json, unit, site)?;
    }
    Ok(json)
}

#[cfg(test)]
mod tests;
