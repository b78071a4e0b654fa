//! The `nd` command: arguments in, text out.
//!
//! It is a library only so that the Python package can hold it too. Nothing here is public API.

mod arguments;
mod commands;
mod hints;
mod interruption;
mod memory;
mod panics;
mod render;
mod running;
mod session;

use std::ffi::OsString;

use clap::{Parser, Subcommand};

use crate::arguments::Global;
use crate::commands::{
    Completions, Convert, DataSet, Diff, Evaluate, Inspect, ManPages, Model, Normalizer, Predict,
    Validate, Vectors, View,
};
#[doc(hidden)]
pub use crate::memory::Allocator;
use crate::session::Session;

/// Look into, check, edit and convert Deeplearning4j's files, without a JVM.
///
/// A file's content decides its format, never its name. `-` is standard input or output.
#[derive(Parser)]
#[command(
    name = "nd",
    version,
    after_help = "\
Examples:
  nd inspect model.zip
  nd convert model.zip weights.npz

Exit status: 0 done; 1 malformed or unknown input, or for diff, a difference; 2 wrong usage; 3 could not do it."
)]
struct Nd {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: Global,
}

#[derive(Subcommand)]
enum Command {
    Inspect(Inspect),
    View(View),
    Validate(Validate),
    Convert(Convert),
    Diff(Diff),
    #[command(subcommand)]
    Model(Model),
    Predict(Predict),
    Evaluate(Evaluate),
    #[command(subcommand, name = "dataset")]
    DataSet(DataSet),
    #[command(subcommand)]
    Normalizer(Normalizer),
    #[command(subcommand)]
    Vectors(Vectors),
    Completions(Completions),
    ManPages(ManPages),
}

/// Runs the command as this process's one job, and gives its exit status. The first argument is its name.
#[doc(hidden)]
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    memory::exit_when_exhausted();
    panics::silence_those_of_the_engine();
    let Nd { command, global } = Nd::parse_from(arguments);
    let session = Session::new(&global);
    let outcome = match command {
        Command::Inspect(command) => command.run(&session),
        Command::View(command) => command.run(&session),
        Command::Validate(command) => command.run(&session),
        Command::Convert(command) => command.run(&session),
        Command::Diff(command) => command.run(&session),
        Command::Model(command) => command.run(&session),
        Command::Predict(command) => command.run(&session),
        Command::Evaluate(command) => command.run(&session),
        Command::DataSet(command) => command.run(&session),
        Command::Normalizer(command) => command.run(&session),
        Command::Vectors(command) => command.run(&session),
        Command::Completions(command) => command.run::<Nd>(&session),
        Command::ManPages(command) => command.run::<Nd>(),
    };
    outcome.unwrap_or_else(|error| session.fail(&error)) as u8
}
