//! The flags that say how a model is run, which `predict` and `evaluate` share.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;

#[derive(Args)]
pub struct Running {
    /// Apply this normalizer, in place of any that the model holds
    #[arg(long, value_name = "FILE", conflicts_with = "no_normalizer")]
    normalizer: Option<PathBuf>,
    /// Do not apply the normalizer that the model holds
    #[arg(long)]
    no_normalizer: bool,
    /// Read and run this many examples at once [default: as suits the model]
    #[arg(long, value_name = "N")]
    batch_size: Option<NonZeroUsize>,
    /// Use at most this many cores [default: all]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

#[cfg(feature = "predict")]
impl Running {
    /// Also limits the threads that read files, so it comes before any other work.
    pub fn start(
        &self,
        session: &crate::session::Session,
    ) -> nd_files::Result<nd_files::nd_onnx::PredictOptions> {
        let mut options = nd_files::nd_onnx::PredictOptions::new();
        if let Some(threads) = self.threads {
            nd_files::internal::limit_threads(threads);
            options = options.with_threads(threads.get());
        }
        if let Some(examples) = self.batch_size {
            options = options.with_batch_size(examples.get());
        }
        if self.no_normalizer {
            options = options.without_normalizer();
        }
        if let Some(path) = &self.normalizer {
            options = options.with_normalizer(session.load_normalizer(path)?);
        }
        Ok(options)
    }
}

/// The error of a command that would run a model.
#[cfg(not(feature = "predict"))]
pub fn without_engine() -> nd_files::Error {
    let message = "this nd was built without the feature `predict`; in a clone, run `cargo install --path nd-tool --features predict`, or convert the model to .onnx for another engine";
    nd_files::Error::new(nd_files::Code::Unsupported, message)
}
