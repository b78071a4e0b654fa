//! `checkpointInfo.txt`, which has a line for each checkpoint that was ever saved in its folder.

use std::path::{Path, PathBuf};

use nd_core::{Code, Result, Warning, WriteOptions};
use nd_io::{Blob, Context, Lines};

use super::{Checkpoint, file_name};

const HEADER: &str = "checkpointNum,timestamp,iteration,epoch,modelType,filename";
const MODEL_TYPES: [&str; 3] = ["MultiLayerNetwork", "ComputationGraph", "Model"];

/// Later times do not fit every platform's `SystemTime`.
const END_OF_TIME: u64 = 1 << 48;

pub(super) fn path_in(folder: &Path) -> PathBuf {
    folder.join("checkpointInfo.txt")
}

/// A line that cannot be read is a warning.
pub(super) fn read(folder: &Path, cx: &Context) -> Result<Vec<Checkpoint>> {
    let blob = Blob::open(&path_in(folder), cx)?;
    let mut lines = Lines::new(blob.reader().text(None));

    let mut checkpoints = Vec::new();
    while lines.advance()? {
        let line = String::from_utf8_lossy(lines.current());
        if let Some(checkpoint) = parse_line(&line, folder) {
            checkpoints.push(checkpoint);
        } else if !line.trim().is_empty() && line.trim() != HEADER {
            let message = format!("passed over, as it is not {HEADER}");
            cx.findings().warn(Warning::new(Code::Structure, lines.here(), message));
        }
    }
    Ok(checkpoints)
}

fn parse_line(line: &str, folder: &Path) -> Option<Checkpoint> {
    let cells: Vec<_> = line.split(',').map(str::trim).collect();
    let [number, milliseconds, iteration, epoch, model_type, name] = cells[..] else {
        return None;
    };
    let number = number.parse().ok()?;
    let milliseconds = milliseconds.parse().ok()?;

    // The file's name has to follow from the number, so that no other text becomes a path.
    let has_usual_name = MODEL_TYPES.contains(&model_type) && name == file_name(number, model_type);
    if !has_usual_name || milliseconds >= END_OF_TIME {
        return None;
    }
    Some(Checkpoint {
        number,
        milliseconds,
        iteration: iteration.parse().ok()?,
        epoch: epoch.parse().ok()?,
        model_type: model_type.to_owned(),
        path: folder.join(name),
    })
}

pub(super) fn write<'c>(
    folder: &Path,
    checkpoints: impl Iterator<Item = &'c Checkpoint>,
) -> Result<()> {
    let mut text = format!("{HEADER}\n");
    text.extend(checkpoints.map(line_of));
    nd_io::save(&path_in(folder), &WriteOptions::new(), |out| out.put(text))?;
    Ok(())
}

fn line_of(checkpoint: &Checkpoint) -> String {
    let Checkpoint { number, milliseconds, iteration, epoch, model_type, .. } = checkpoint;
    let name = file_name(*number, model_type);
    format!("{number},{milliseconds},{iteration},{epoch},{model_type},{name}\n")
}
