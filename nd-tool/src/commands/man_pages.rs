use std::fs;
use std::path::PathBuf;

use clap::{Args, CommandFactory};
use nd_files::nd_core::Place;
use nd_files::{Error, Result};

use crate::session::Status;

/// Write a man page for each command
#[derive(Args)]
#[command(after_help = "Example:\n  nd man-pages ~/.local/share/man/man1")]
pub struct ManPages {
    /// The folder to write nd.1 and the others into, replacing older ones
    folder: PathBuf,
}

impl ManPages {
    pub fn run<C: CommandFactory>(self) -> Result<Status> {
        fs::create_dir_all(&self.folder)
            .and_then(|()| clap_mangen::generate_to(C::command(), &self.folder))
            .map(|()| Status::Done)
            .map_err(|error| Error::from(error).at(&Place::file(&self.folder)))
    }
}
