//! The module `nd4py._native`: Python objects in and out.
//!
//! It is private to the package in `python/nd4py`, which has the public classes and their docs.
//! `_native.pyi` there declares what this module offers.

// PyO3 hands over arguments by value, and finds methods by their receiver.
#![allow(clippy::needless_pass_by_value, clippy::unused_self)]

mod arrays;
mod call;
mod command;
mod embeddings;
mod error;
mod evaluation;
mod examples;
mod files;
mod fitter;
mod graph;
mod hints;
mod json;
mod model;
mod network;
mod normalizer;
mod onnx;
mod options;
mod page;
mod predictor;
mod running;
mod source;
mod streams;

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: nd_tool::Allocator = nd_tool::Allocator;

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::call::note_fork;
    #[pymodule_export]
    use crate::command::run_command;
    #[pymodule_export]
    use crate::embeddings::Embeddings;
    #[pymodule_export]
    use crate::evaluation::Evaluation;
    #[pymodule_export]
    use crate::examples::{Examples, Folder, LoadedExamples};
    #[pymodule_export]
    use crate::files::{
        convert, diff, dump, inspect, load, restore, save_batches, tensors, validate,
    };
    #[pymodule_export]
    use crate::fitter::Fitter;
    #[pymodule_export]
    use crate::graph::Graph;
    #[pymodule_export]
    use crate::model::Model;
    #[pymodule_export]
    use crate::network::{describe_network, describe_scalings};
    #[pymodule_export]
    use crate::normalizer::Normalizer;
    #[pymodule_export]
    use crate::onnx::import_onnx;
    #[pymodule_export]
    use crate::page::Page;
    #[pymodule_export]
    use crate::predictor::{Predictor, Session};
    #[pymodule_export]
    use crate::running::{evaluate, predict_files};
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
