//! A panic within the engine comes back as an error, so it must not be printed as well.

use std::{panic, thread};

/// How the names of the engine's threads start.
const ENGINE_THREADS: &str = "rten-";

pub fn silence_those_of_the_engine() {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        let is_caught =
            thread::current().name().is_some_and(|name| name.starts_with(ENGINE_THREADS));
        if !is_caught {
            print(info);
        }
    }));
}
