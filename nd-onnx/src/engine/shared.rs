//! Weights that several plans of one model hold together.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use nd_core::Result;

use crate::proto::Tensor;

/// A smaller constant is not worth looking up.
const LEAST_BYTES: usize = 1024;

/// What plans have made of their constants. A clone is the same store.
#[derive(Clone, Default)]
pub(crate) struct SharedWeights(Arc<Mutex<HashMap<Key, Arc<dyn Any + Send + Sync>>>>);

#[derive(PartialEq, Eq, Hash)]
struct Key {
    name: String,
    shape: Vec<i64>,
    /// A pass may change a weight under its name in only some graphs.
    checksum: u32,
    product: TypeId,
    form: Vec<usize>,
}

impl SharedWeights {
    /// What `make` makes of a constant, unless a plan has made that before.
    ///
    /// `form` tells apart the things of one type that can be made of it.
    pub(super) fn get_or_make<T: Any + Send + Sync>(
        &self,
        constant: &Tensor,
        form: &[usize],
        make: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        if constant.raw_data.len() < LEAST_BYTES {
            return make().map(Arc::new);
        }
        let key = Key {
            name: constant.name.clone(),
            shape: constant.dims.clone(),
            checksum: crc32fast::hash(&constant.raw_data),
            product: TypeId::of::<T>(),
            form: form.to_vec(),
        };

        let mut store = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(Ok(made)) = store.get(&key).cloned().map(Arc::downcast) {
            return Ok(made);
        }
        let made = Arc::new(make()?);
        store.insert(key, made.clone());
        Ok(made)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_same_bytes_in_the_same_form_are_shared() {
        let shared = SharedWeights::default();
        let made = |byte: u8, form: usize| {
            let weight =
                Tensor { name: "0_W".into(), raw_data: vec![byte; 4096], ..Tensor::default() };
            shared.get_or_make(&weight, &[form], || Ok(byte)).unwrap()
        };
        let first = made(1, 0);
        assert!(Arc::ptr_eq(&first, &made(1, 0)));
        assert!(!Arc::ptr_eq(&first, &made(1, 1)));
        assert_eq!(*made(2, 0), 2);
    }
}
