//! The part of a network that computes some of its layers.

use std::collections::HashSet;

use nd_core::internal::list_first;
use nd_core::{Code, Error, Result};

use super::{Network, Node};

/// An error lists no more layers than this.
const MOST_LISTED: usize = 200;

impl Network {
    /// The network whose outputs are these layers, without the nodes on which they do not depend.
    ///
    /// A layer goes by its node's name, or else by its `layerName`. An input may be named too.
    pub fn up_to(&self, layers: &[String]) -> Result<Self> {
        let outputs = layers.iter().map(|name| self.resolve(name).map(str::to_owned));
        let outputs: Vec<_> = outputs.collect::<Result<_>>()?;

        let mut needed: HashSet<&String> = outputs.iter().collect();
        for node in self.nodes.iter().rev() {
            if needed.contains(&node.name) {
                needed.extend(&node.inputs);
            }
        }
        let mut excerpt = self.clone();
        excerpt.nodes.retain(|node| needed.contains(&node.name));
        Ok(Self { outputs, ..excerpt })
    }

    fn resolve<'n>(&'n self, name: &'n str) -> Result<&'n str> {
        if self.nodes.iter().any(|node| node.name == name) {
            return Ok(name);
        }
        let labelled = self.nodes.iter().filter(|node| node.label.as_deref() == Some(name));
        let message = match labelled.collect::<Vec<_>>()[..] {
            [only] => return Ok(&only.name),
            [] if self.inputs.iter().any(|input| input == name) => return Ok(name),
            [] => format!("the model has no layer {name:?}; it has {}", listed(&self.nodes)),
            ref several => {
                format!("several layers are named {name:?}: {}", listed(several.iter().copied()))
            }
        };
        Err(Error::new(Code::Argument, message))
    }
}

fn listed<'n>(nodes: impl IntoIterator<Item = &'n Node>) -> String {
    let shown = |node: &Node| match &node.label {
        Some(label) if *label != node.name => format!("{} ({label})", node.name),
        _ => node.name.clone(),
    };
    list_first(MOST_LISTED, nodes.into_iter().map(shown))
}
