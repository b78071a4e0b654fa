//! Ctrl-C cancels a save, which then removes what it has written.

use std::io;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

#[derive(Clone, Default)]
pub struct Interruption {
    is_fatal: Arc<AtomicBool>,
    signal: Arc<AtomicUsize>,
}

impl Interruption {
    /// From now on a first signal is only noted. A second still ends the command at once.
    pub fn defer(&self) -> io::Result<()> {
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_default(signal, self.is_fatal.clone())?;
            flag::register_usize(signal, self.signal.clone(), signal as usize)?;
            flag::register(signal, self.is_fatal.clone())?;
        }
        Ok(())
    }

    /// The answer of a progress callback.
    pub fn check(&self) -> ControlFlow<()> {
        if self.signal.load(Relaxed) == 0 {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    }

    /// Dies of a noted signal, so that a calling script stops too, and defers no further one.
    pub fn resume(&self) -> io::Result<()> {
        self.is_fatal.store(true, Relaxed);
        match self.signal.load(Relaxed) {
            0 => Ok(()),
            signal => low_level::emulate_default_handler(signal as i32),
        }
    }
}
