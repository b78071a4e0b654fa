//! Fuzzes the target that `ND_FUZZ_TARGET` names. `cargo xtask fuzz` builds and runs it.

#![no_main]

use std::sync::LazyLock;

use nd_stress::Target;

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let name = std::env::var("ND_FUZZ_TARGET").unwrap_or_default();
    Target::named(&name).expect("ND_FUZZ_TARGET should name a target")
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| TARGET.exercise(input));
