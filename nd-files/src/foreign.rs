//! The files that people take for DL4J's, and what to do about each.

use nd_core::{Code, Error};
use nd_io::zip::Archive;
use nd_model_io::internal::samediff::newer_container;
use nd_serde::internal::{PICTURE_FORMATS, has_picture_magic};

/// How much of a file's start is looked at in order to tell what it is.
pub(crate) const HEAD_LEN: usize = 1024;

const DOWNLOAD_AGAIN: &str = "a download went wrong, so fetch the file again from its raw address";
const KERAS: &str = "Keras loads it, and DL4J imports it with KerasModelImport, after which ModelSerializer saves a zip that nd reads";

/// For a file that shows no sign of being sound.
fn unknown(message: impl Into<String>) -> Error {
    Error::new(Code::UnknownFormat, message)
}

/// `kind` has its article, as in "a PDF document".
fn other_kind(kind: &'static str) -> Error {
    unknown(format!("this is {kind}")).of_other_kind(kind)
}

fn other_kind_with_advice(kind: &'static str, advice: &str) -> Error {
    unknown(format!("this is {kind}; {advice}")).of_other_kind(kind)
}

fn pytorch() -> Error {
    let advice = "in Python, export the network as ONNX, which nd converts, or save its tensors as safetensors or npz, from which a model can be packed";
    other_kind_with_advice("a file of PyTorch", advice)
}

fn image() -> Error {
    other_kind_with_advice(
        "an image",
        "nd takes it as the input of a model, or packs it into a data set",
    )
}

fn contains(bytes: &[u8], text: &str) -> bool {
    bytes.windows(text.len()).any(|window| window == text.as_bytes())
}

/// Signs that no file of ours has, and that therefore come before all others.
pub(crate) fn by_magic(head: &[u8]) -> Option<Error> {
    let packed = |kind| other_kind_with_advice(kind, "unpack it first");
    Some(match head {
        [] => unknown("the file is empty"),
        [0x89, b'H', b'D', b'F', ..] => {
            other_kind_with_advice("an HDF5 file", &format!("if Keras saved it, {KERAS}"))
        }
        [0x80, 2, 0x8A, 0x0A, 0x6C, 0xFC, 0x9C, 0x46, ..] => pytorch(),
        [b'S', b'D', b'N', b'B', ..] => newer_container(".sdnb"),
        [_, _, _, _, b'T', b'F', b'L', b'3', ..] => other_kind("a model of TensorFlow Lite"),
        [b'G', b'G', b'U', b'F', 1..=9, 0, ..] => other_kind("a GGUF model of llama.cpp"),
        [0, 5, 0x16, 7, ..] => other_kind_with_advice(
            "a note that macOS keeps beside a file",
            "the real one has the same name without `._`",
        ),
        [b'7', b'z', 0xBC, 0xAF, ..] => packed("an archive of 7-Zip"),
        [b'R', b'a', b'r', b'!', 0x1A, ..] => packed("a RAR archive"),
        [0xFD, b'7', b'z', b'X', b'Z', ..] => packed("a file compressed with xz"),
        [b'B', b'Z', b'h', _, 0x31, 0x41, ..] => packed("a file compressed with bzip2"),
        [0x28, 0xB5, 0x2F, 0xFD, ..] => packed("a file compressed with Zstandard"),
        [0x89, b'P', b'N', b'G', ..] | [0xFF, 0xD8, 0xFF, ..] => image(),
        [b'%', b'P', b'D', b'F', b'-', ..] => other_kind("a PDF document"),
        _ => return stand_in(head),
    })
}

/// The texts that arrive in place of a real file.
fn stand_in(head: &[u8]) -> Option<Error> {
    let text = head.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(head).trim_ascii_start();
    let text = text[..text.len().min(64)].to_ascii_lowercase();
    let starts = |starts: &[&str]| starts.iter().any(|start| text.starts_with(start.as_bytes()));

    if starts(&["version https://git-lfs", "version https://hawser"]) {
        let advice = "it only stands for the real file, so run `git lfs pull` in the clone, or download the raw file";
        return Some(other_kind_with_advice("a Git LFS pointer", advice));
    }
    if starts(&["/annex/objects/"]) {
        let advice = "it only stands for the real file, so run `git annex get`";
        return Some(other_kind_with_advice("a git-annex pointer", advice));
    }
    if starts(&["<!doctype html", "<html", "<head>", "<body"]) {
        let advice = format!("if it is an error or a login page, {DOWNLOAD_AGAIN}");
        return Some(other_kind_with_advice("an HTML page", &advice));
    }
    if starts(&["<?xml"]) && contains(head, "<Error>") {
        return Some(other_kind_with_advice("a server's error message in XML", DOWNLOAD_AGAIN));
    }
    None
}

/// The best that can be said of a file that is in none of our formats.
pub(crate) fn by_guess(head: &[u8]) -> Error {
    let start = head[..head.len().min(24)].escape_ascii();
    let is_text = !head.iter().any(|byte| *byte < b' ' && !b"\t\r\n".contains(byte));
    match head {
        [0x80, 2..=5, ..] => other_kind_with_advice(
            "a pickle",
            "only Python can open it, so save its arrays there with numpy.savez",
        ),
        _ if has_picture_magic(head) => image(),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..]
        | [_, _, _, _, b'f', b't', b'y', b'p', b'h', b'e', b'i', b'c', ..]
        | [_, _, _, _, b'f', b't', b'y', b'p', b'a', b'v', b'i', b'f', ..] => {
            other_kind_with_advice("an image", &format!("nd reads only {PICTURE_FORMATS}"))
        }
        [b'P', b'A', b'R', b'1', ..] if !is_text => other_kind("a Parquet table"),
        [0xCA, 0xFE, 0xBA, 0xBE, ..] => other_kind("a compiled Java class"),
        [0x7F, b'E', b'L', b'F', ..] => other_kind("a compiled program or library"),
        _ if head.starts_with(b"SQLite format 3\0") => other_kind("an SQLite database"),
        _ if head.iter().all(|&byte| byte == 0) => unknown(
            "the file starts with nothing but zeros, as after a crash or a download that never finished",
        ),
        _ if is_text => other_kind_with_advice(
            "text in no format that nd knows",
            &format!("it starts with \"{start}\""),
        ),
        _ => unknown(format!("this is in no format that nd knows; it starts with \"{start}\"")),
    }
}

/// For JSON that is neither an array nor a network of DL4J.
pub(crate) fn of_json(head: &[u8]) -> Error {
    let has = |text| contains(head, text);
    if has("\"class_name\"") || has("\"keras_version\"") {
        other_kind_with_advice("the JSON of a Keras model", KERAS)
    } else if has("org.deeplearning4j.eval.") || has("org.nd4j.evaluation.") {
        other_kind_with_advice("the JSON of an evaluation's results", "any JSON reader opens it")
    } else {
        other_kind_with_advice("JSON", "it is neither an array nor the configuration of a network")
    }
}

/// For JSON that was copied together with a comment or a Markdown fence above it.
pub(crate) fn of_prefaced_json(text: &[u8]) -> Option<Error> {
    let text = String::from_utf8_lossy(text);
    let mut rest = text.trim_start();
    let mut preface = None;
    while let Some((name, end)) = preface_at(rest) {
        preface = preface.or(Some(name));
        rest = rest.split_once(end)?.1.trim_start();
    }

    let mut symbols = rest.chars().filter(|symbol| !symbol.is_whitespace());
    let is_json = matches!(
        (symbols.next()?, symbols.next()?),
        ('{', '"' | '}') | ('[', '[' | '{' | '"' | '-' | '0'..='9')
    );
    if !is_json {
        return None;
    }
    let preface = preface?;
    Some(unknown(format!(
        "this is JSON behind {preface}, which JSON does not allow; take that out"
    )))
}

/// What the text starts with, and what ends that.
fn preface_at(text: &str) -> Option<(&'static str, &'static str)> {
    if text.starts_with("```") || text.starts_with("~~~") {
        Some(("a Markdown fence", "\n"))
    } else if text.starts_with("//") || text.starts_with('#') {
        Some(("a comment", "\n"))
    } else if text.starts_with("/*") {
        Some(("a comment", "*/"))
    } else {
        None
    }
}

/// For a zip that another program wrote.
pub(crate) fn of_zip(zip: &Archive<'_>) -> Option<Error> {
    let has = |end: &str| zip.entries().iter().any(|entry| entry.name().ends_with(end));
    if has(".sdnb") {
        Some(newer_container(".sdz"))
    } else if has("/data.pkl") {
        Some(pytorch())
    } else if has("model.weights.h5") {
        Some(other_kind_with_advice("a model of Keras 3", KERAS))
    } else if has("META-INF/MANIFEST.MF") {
        Some(other_kind("a Java program or library (a jar)"))
    } else if has("xl/workbook.xml") {
        Some(other_kind_with_advice("an Excel workbook", "save the sheet as CSV"))
    } else {
        None
    }
}
