//! A signal that would end the command first cancels a save, which then removes what it has written.

#![expect(unsafe_code)]

use std::ffi::c_int;
use std::io;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI32, AtomicU64};
use std::time::Instant;

use signal_hook::consts::signal;
use signal_hook::low_level;

/// What a terminal, `kill`, `ulimit` and job schedulers end a program with.
#[cfg(unix)]
const SIGNALS: &[c_int] = &[
    signal::SIGINT,
    signal::SIGTERM,
    signal::SIGHUP,
    signal::SIGQUIT,
    signal::SIGXFSZ,
    signal::SIGXCPU,
    signal::SIGALRM,
    signal::SIGUSR1,
    signal::SIGUSR2,
];
#[cfg(not(unix))]
const SIGNALS: &[c_int] = &[signal::SIGINT, signal::SIGTERM];

/// `timeout` and a closing terminal send their signal twice, which must not cut the cleaning short.
const GRACE_MILLIS: u64 = 1000;

const NO_SIGNAL: c_int = 0;

#[derive(Clone, Default)]
pub struct Interruption(Arc<State>);

#[derive(Default)]
struct State {
    first_signal: AtomicI32,
    /// From this many milliseconds after [`Interruption::defer`] on, a signal ends the command.
    fatal_from: AtomicU64,
}

impl Interruption {
    /// From now on a first signal is only noted. One that comes a second later ends the command.
    pub fn defer(&self) -> io::Result<()> {
        let start = Instant::now();
        self.0.fatal_from.store(u64::MAX, Relaxed);

        for &signal in SIGNALS.iter().filter(|&&signal| !is_ignored(signal)) {
            let state = self.0.clone();
            let handler = move || state.receive(signal, start.elapsed().as_millis() as u64);
            // SAFETY: the handler reads the clock, uses atomics and may raise the signal again, all
            // of which is safe in a signal handler. It neither allocates nor panics.
            unsafe { low_level::register(signal, handler) }?;
        }
        Ok(())
    }

    /// The answer of a progress callback.
    pub fn check(&self) -> ControlFlow<()> {
        match self.0.first_signal.load(Relaxed) {
            NO_SIGNAL => ControlFlow::Continue(()),
            _ => ControlFlow::Break(()),
        }
    }

    /// Dies of a noted signal, so that a calling script stops too, and defers no further one.
    pub fn resume(&self) -> io::Result<()> {
        self.0.fatal_from.store(0, Relaxed);
        match self.0.first_signal.load(Relaxed) {
            NO_SIGNAL => Ok(()),
            signal => low_level::emulate_default_handler(signal),
        }
    }
}

impl State {
    fn receive(&self, signal: c_int, now: u64) {
        if now >= self.fatal_from.load(Relaxed) {
            // This returns only for a signal that it does not know.
            let _ = low_level::emulate_default_handler(signal);
        }
        if self.first_signal.compare_exchange(NO_SIGNAL, signal, Relaxed, Relaxed).is_ok() {
            self.fatal_from.fetch_min(now + GRACE_MILLIS, Relaxed);
        }
    }
}

/// Whether whoever started us, such as `nohup`, wants the signal to have no effect.
#[cfg(unix)]
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and without a new action the call only fills it.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(not(unix))]
fn is_ignored(_: c_int) -> bool {
    false
}
