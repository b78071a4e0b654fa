//! The `nd` command as a program.

use std::env;
use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: nd_tool::Allocator = nd_tool::Allocator;

fn main() -> ExitCode {
    ExitCode::from(nd_tool::run(env::args_os()))
}
