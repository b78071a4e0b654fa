//! Running out of memory ends the command with an error, where Rust would abort it.
//!
//! The libraries allocate what a file asks for fallibly. This catches the rest, such as the many
//! small parts of a JSON tree.

#![expect(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, Write};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use nd_files::nd_core::internal::is_fallible;

use crate::session::Status;

static EXITS_WHEN_EXHAUSTED: AtomicBool = AtomicBool::new(false);

/// The global allocator of a program that holds the command. Until that runs, it is the system's.
#[derive(Debug)]
pub struct Allocator;

pub fn exit_when_exhausted() {
    EXITS_WHEN_EXHAUSTED.store(true, Relaxed);
}

// SAFETY: every call goes to the system's allocator as it is, and its answer comes back as it is.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        checked(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        checked(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        checked(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(block, layout) }
    }
}

fn checked(block: *mut u8) -> *mut u8 {
    if block.is_null() && !is_fallible() && EXITS_WHEN_EXHAUSTED.load(Relaxed) {
        // Neither call allocates.
        let _ = io::stderr().write_all(b"error: there is not enough memory for this input\n");
        std::process::exit(Status::Unable as i32);
    }
    block
}
