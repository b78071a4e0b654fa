//! The files that people take for DL4J's, and what to do about each.

use nd_core::{Code, Error};
use nd_io::zip::Archive;
use nd_model_io::samediff::newer_container;

const DOWNLOAD_AGAIN: &str = "a download went wrong, so fetch the file again from its raw address";
const KERAS: &str = "Keras loads it, and DL4J imports it with KerasModelImport, after which ModelSerializer saves a zip that nd reads";
const PYTORCH: &str = "this is a file of PyTorch; in Python, save its tensors as safetensors or npz, which `nd model pack` takes";

fn foreign(message: impl Into<String>) -> Error {
    Error::new(Code::UnknownFormat, message)
}

fn contains(bytes: &[u8], text: &str) -> bool {
    bytes.windows(text.len()).any(|window| window == text.as_bytes())
}

/// Signs that no file of ours has, and that therefore come before all others.
pub(crate) fn by_magic(head: &[u8]) -> Option<Error> {
    let text = head.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(head).trim_ascii_start();
    let text = text[..text.len().min(64)].to_ascii_lowercase();
    let starts = |starts: &[&str]| starts.iter().any(|start| text.starts_with(start.as_bytes()));
    let unpack = |name| format!("this is compressed with {name}; unpack it first");
    Some(foreign(match head {
        [] => "the file is empty".to_owned(),
        _ if starts(&["version https://git-lfs", "version https://hawser"]) => {
            "this is a Git LFS pointer, which only stands for the real file; run `git lfs pull` in the clone, or download the raw file".to_owned()
        }
        _ if starts(&["/annex/objects/"]) => {
            "this is a git-annex pointer, which only stands for the real file; run `git annex get`".to_owned()
        }
        _ if starts(&["<!doctype html", "<html", "<head>", "<body"]) => {
            format!("this is an HTML page, such as an error or a login page; {DOWNLOAD_AGAIN}")
        }
        _ if starts(&["<?xml"]) && contains(head, "<Error>") => {
            format!("this is a server's error message in XML; {DOWNLOAD_AGAIN}")
        }
        [0x89, b'H', b'D', b'F', ..] => format!("this is an HDF5 file, as Keras saves; {KERAS}"),
        [0x80, 2, 0x8A, 0x0A, 0x6C, 0xFC, 0x9C, 0x46, ..] => PYTORCH.to_owned(),
        [b'S', b'D', b'N', b'B', ..] => return Some(newer_container(".sdnb")),
        [_, _, _, _, b'T', b'F', b'L', b'3', ..] => "this is a model of TensorFlow Lite".to_owned(),
        [b'G', b'G', b'U', b'F', 1..=9, 0, ..] => "this is a GGUF model, for llama.cpp".to_owned(),
        [0, 5, 0x16, 7, ..] => "this is a note that macOS keeps beside a file; the real one has the same name without `._`".to_owned(),
        [b'7', b'z', 0xBC, 0xAF, ..] => unpack("7-Zip"),
        [b'R', b'a', b'r', b'!', 0x1A, ..] => unpack("RAR"),
        [0xFD, b'7', b'z', b'X', b'Z', ..] => unpack("xz"),
        [b'B', b'Z', b'h', _, 0x31, 0x41, ..] => unpack("bzip2"),
        [0x28, 0xB5, 0x2F, 0xFD, ..] => unpack("Zstandard"),
        [0x89, b'P', b'N', b'G', ..] | [0xFF, 0xD8, 0xFF, ..] => "this is an image; nd takes pixels as an array, such as an npy file".to_owned(),
        [b'%', b'P', b'D', b'F', b'-', ..] => "this is a PDF document".to_owned(),
        _ => return None,
    }))
}

/// The best that can be said of a file that is in none of our formats.
pub(super) fn by_guess(head: &[u8]) -> Error {
    let start = head[..head.len().min(24)].escape_ascii();
    let is_text = !head.iter().any(|byte| *byte < b' ' && !b"\t\r\n".contains(byte));
    foreign(match head {
        // The version of the format, and then the producer, the domain or the graph.
        [0x08, 3..=20, 0x12 | 0x1A | 0x22 | 0x28 | 0x32 | 0x3A | 0x42, ..] => {
            "this is an ONNX model, which nd writes but does not read; run it with onnxruntime".to_owned()
        }
        [0x80, 2..=5, ..] => "this is a pickle, which only Python can open; save its arrays there with numpy.savez".to_owned(),
        _ if head.iter().all(|&byte| byte == 0) => {
            "the file starts with nothing but zeros, as after a crash or a download that never finished".to_owned()
        }
        _ if is_text => format!("this is text in no format that nd knows; it starts with \"{start}\""),
        _ => format!("this is in no format that nd knows; it starts with \"{start}\""),
    })
}

/// For JSON that is neither an array nor a network of DL4J.
pub(super) fn of_json(head: &[u8]) -> Error {
    let has = |text| contains(head, text);
    foreign(if has("\"class_name\"") || has("\"keras_version\"") {
        format!("this is the JSON of a Keras model; {KERAS}")
    } else if has("org.deeplearning4j.eval.") || has("org.nd4j.evaluation.") {
        "this is the JSON of an evaluation's results, which any JSON reader opens".to_owned()
    } else {
        "this is JSON, but neither an array nor the configuration of a network".to_owned()
    })
}

/// For a zip that another program wrote.
pub(super) fn of_zip(zip: &Archive<'_>) -> Option<Error> {
    let has = |end: &str| zip.entries().iter().any(|entry| entry.name().ends_with(end));
    Some(match () {
        () if has(".sdnb") => newer_container(".sdz"),
        () if has("/data.pkl") => foreign(PYTORCH),
        () if has("model.weights.h5") => foreign(format!("this is a model of Keras 3; {KERAS}")),
        () if has("META-INF/MANIFEST.MF") => foreign("this is a Java program or library (a jar)"),
        () if has("xl/workbook.xml") => foreign("this is an Excel workbook; save the sheet as CSV"),
        () => return None,
    })
}
