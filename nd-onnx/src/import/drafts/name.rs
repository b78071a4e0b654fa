//! The name of a layer, from what an exporter leaves of the source's names.

use crate::proto::Node;

/// How the names of PyTorch's parameters start, after the path of their module.
const PARAMETERS: [&str; 3] = ["weight", "bias", "running_"];

#[derive(Clone, Default)]
pub(in crate::import) struct Name {
    pub text: String,
    /// False if the exporter made it up.
    pub is_given: bool,
}

impl Name {
    pub fn given(text: &str) -> Self {
        Self { text: text.to_owned(), is_given: true }
    }

    pub fn of(node: &Node) -> Self {
        if let Some((scope, _)) = node.name.rsplit_once('/')
            && let path = module_path(scope)
            && !path.is_empty()
        {
            return Self::given(&path);
        }

        let own_name = node.name.trim_start_matches('/');
        let unnumbered =
            own_name.trim_end_matches(|symbol: char| symbol.is_ascii_digit() || symbol == '_');
        let made_up = match own_name.strip_prefix("node_") {
            Some(name) => name,
            None if own_name.is_empty() => &node.op_type,
            None if unnumbered == node.op_type => own_name,
            None => return Self::given(own_name),
        };
        match node.input.iter().find_map(|name| module_of(name)) {
            Some(path) => Self::given(path),
            None => Self { text: made_up.to_owned(), is_given: false },
        }
    }
}

/// `/layer1/layer1.0/conv1` is the module `layer1.0.conv1`.
fn module_path(scope: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in scope.split('/').filter(|part| !part.is_empty()) {
        parts.pop_if(|parent| part.strip_prefix(*parent).is_some_and(|rest| rest.starts_with('.')));
        parts.push(part);
    }
    parts.join(".")
}

/// `fc.weight` is a parameter of the module `fc`.
fn module_of(tensor: &str) -> Option<&str> {
    let (path, parameter) = tensor.rsplit_once('.')?;
    let is_parameter = PARAMETERS.iter().any(|start| parameter.starts_with(start));
    (is_parameter && !path.is_empty()).then_some(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_layer_is_named_for_its_module() {
        let name = |name: &str, weights: &str| {
            let input = vec!["x".into(), weights.into()];
            Name::of(&Node { name: name.into(), op_type: "Conv".into(), input, ..Node::default() })
                .text
        };
        assert_eq!(name("/layer1/layer1.0/conv1/Conv", "onnx::Conv_3"), "layer1.0.conv1");
        assert_eq!(name("node_conv2d", "features.0.weight"), "features.0");
        assert_eq!(name("Conv_12", "stem.weight"), "stem");
        assert_eq!(name("first", "stem.weight"), "first");
        assert_eq!(name("node_conv2d", "val_3"), "conv2d");
        assert_eq!(name("", "w"), "Conv");
    }
}
