//! Turns a table into a folder of shuffled batches for `ExistingMiniBatchDataSetIterator`.

use std::env;
use std::error::Error;

use nd_serde::csv::{self, Labels};
use nd_serde::folder::{FolderWriter, Naming};

const BATCH_SIZE: usize = 4;
const SEED: u64 = 7;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, table, label_column, output] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: prepare_batches TABLE LABEL_COLUMN FOLDER".into());
    };

    let data = csv::load_dataset(table, &Labels::one_hot(label_column))?.shuffled(SEED)?;
    let mut writer = FolderWriter::create(output, Naming::Numbered)?;
    for batch in data.batches(BATCH_SIZE)? {
        writer.push(&batch?)?;
    }
    let folder = writer.finish()?;

    println!(
        "{} rows in {} batches; the classes are {:?}",
        data.len(),
        folder.len(),
        data.label_names()
    );
    Ok(())
}
