//! The public methods that a model and an archive have in common.

/// Defines the methods that a model has whether or not it is loaded.
macro_rules! shared_methods {
    () => {
        /// The configuration, which also lists the layers and the parameters.
        pub fn configuration(&self) -> &Configuration {
            &self.contents.configuration
        }

        /// The names of the zip's entries, in order. `addObjectToFile` puts its own under `objects/`.
        pub fn entry_names(&self) -> impl ExactSizeIterator<Item = &str> {
            self.contents.slots.iter().map(|slot| slot.name.as_str())
        }

        /// The bytes of one entry, or `None` if there is none of that name.
        ///
        /// # Errors
        ///
        /// If the entry is damaged.
        pub fn entry(&self, name: &str) -> Result<Option<std::borrow::Cow<'_, [u8]>>> {
            self.contents.bytes(name)
        }

        /// Removes an entry, and says whether it was there.
        ///
        /// # Errors
        ///
        /// If it is one that every model needs.
        pub fn remove_entry(&mut self, name: &str) -> Result<bool> {
            self.contents.remove_entry(name)
        }

        /// Whether the zip holds the updater's state, which training needs to go on where it stopped.
        pub fn has_updater(&self) -> bool {
            self.entry_names().any($crate::entry_names::is_updater)
        }

        /// Removes the updater's state, and says whether there was any.
        pub fn remove_updater(&mut self) -> bool {
            self.contents.remove($crate::entry_names::is_updater)
        }

        /// The normalizer, or `None` if the zip has none. Many zips have none although the model
        /// was trained with one.
        ///
        /// # Errors
        ///
        /// If there is one that cannot be read. That never keeps the weights from loading.
        pub fn normalizer(&self) -> Result<Option<nd_normalize::Normalizer>> {
            self.contents.normalizer()
        }

        /// Adds or replaces the normalizer. Saving warns if it does not fit the network's input.
        ///
        /// # Errors
        ///
        /// If DL4J has no file for this kind of normalizer.
        pub fn set_normalizer(&mut self, normalizer: &nd_normalize::Normalizer) -> Result<()> {
            self.contents.set_normalizer(normalizer)
        }

        /// Removes the normalizer, and says whether there was one.
        pub fn remove_normalizer(&mut self) -> bool {
            self.contents.remove($crate::entry_names::is_normalizer)
        }
    };
}

pub(crate) use shared_methods;
