//! Normalizing one row at a time, as a service does, costs no allocation.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use nd_normalize::ndarray::array;
use nd_normalize::{Normalizer, Release};
use nd_testkit::fixture;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

#[expect(unsafe_code)]
// SAFETY: every call is passed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's obligations are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the pointer came from the system's allocator, through `alloc`.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_single_row_needs_no_allocation() {
    for kind in ["standardize", "min-max", "image"] {
        let fixture = fixture(Release::M2_1, &format!("normalizers/{kind}-float-rank2.bin"));
        let normalizer = Normalizer::load(fixture.path).unwrap();
        let mut vector = array![1.0_f32, 2.0, 3.0];
        let mut row = array![[1.0_f64, 2.0, 3.0]];
        let mut prediction = array![1.0_f32, 2.0];

        let before = ALLOCATIONS.get();
        assert!(before > 0);
        normalizer.transform_features(&mut vector).unwrap();
        normalizer.transform_features(&mut row).unwrap();
        normalizer.revert_labels(&mut prediction).unwrap();
        assert_eq!(ALLOCATIONS.get(), before, "{kind}");
        assert_ne!(vector[2], 3.0);
    }
}
