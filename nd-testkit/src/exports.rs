//! The ONNX files that PyTorch wrote, each with inputs and with the outputs that PyTorch computed.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

/// A network as one of PyTorch's exporters wrote it.
#[derive(Clone, Debug)]
pub struct Export {
    /// The network, and then the exporter, the opset and the batch size.
    pub name: String,
    /// The ONNX file.
    pub path: PathBuf,
    /// An npz file with `input_0`, `output_0` and so on.
    pub run: PathBuf,
    /// Whether it should become a MultiLayerNetwork.
    pub is_chain: bool,
}

/// The folder of the exports among the fixtures.
pub fn exports_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("fixtures").join("pytorch")
}

/// Those that the index of a folder lists.
pub fn exports_in(folder: &Path) -> Vec<Export> {
    let index = fs::read(folder.join("cases.json")).unwrap();
    let cases: Vec<Value> = serde_json::from_slice(&index).unwrap();
    let export = |case: &Value| {
        let name = case["name"].as_str().unwrap().to_owned();
        let path = folder.join(format!("{name}.onnx"));
        Export { run: path.with_extension("npz"), path, name, is_chain: case["is_chain"] == true }
    };
    cases.iter().map(export).collect()
}

/// The fixture of a network such as `lenet`.
pub fn exported(network: &str) -> Export {
    let mut exports = exports_in(&exports_folder()).into_iter();
    exports.find(|export| export.name.starts_with(network)).unwrap()
}
