//! The functions and methods that both kinds of data set have.

macro_rules! data_set_verbs {
    ($set:ident, $format:literal, $arity:expr) => {
        $crate::verbs::validating_verbs!($format, |blob| Examples::check(blob, $arity));

        /// Loads a file that `save` wrote in any release, or a Java-serialized one.
        ///
        /// # Errors
        ///
        /// If the file cannot be read, or is not a sound data set of this kind.
        pub fn load(path: impl AsRef<std::path::Path>) -> nd_core::Result<$set> {
            load_with(path, &nd_core::ReadOptions::new())
        }

        /// Like [`load`], with options.
        ///
        /// # Errors
        ///
        /// As for [`load`].
        pub fn load_with(
            path: impl AsRef<std::path::Path>,
            options: &nd_core::ReadOptions,
        ) -> nd_core::Result<$set> {
            let blob = nd_io::Blob::open(path.as_ref(), &nd_io::Context::reading(options))?;
            Examples::read(blob.reader(), $arity, options.dtype()).map($set)
        }

        /// Reads a stream to its end. As in DL4J, a stream holds one data set.
        ///
        /// # Errors
        ///
        /// If the stream fails, or is not a sound data set of this kind.
        pub fn read(stream: impl std::io::Read) -> nd_core::Result<$set> {
            read_with(stream, &nd_core::ReadOptions::new())
        }

        /// Like [`read`], with options.
        ///
        /// # Errors
        ///
        /// As for [`read`].
        pub fn read_with(
            stream: impl std::io::Read,
            options: &nd_core::ReadOptions,
        ) -> nd_core::Result<$set> {
            let reader = nd_io::Reader::of_stream(stream, &nd_io::Context::reading(options));
            Examples::read(reader.reading_ahead(), $arity, options.dtype()).map($set)
        }

        /// Saves a data set. One that was loaded and not changed gets the same bytes again.
        ///
        /// # Errors
        ///
        /// If the file cannot be written, or the release cannot hold the data.
        pub fn save(
            path: impl AsRef<std::path::Path>,
            data: &$set,
        ) -> nd_core::Result<nd_core::Saved> {
            save_with(path, data, &nd_core::WriteOptions::new())
        }

        /// Like [`save`], with options.
        ///
        /// # Errors
        ///
        /// As for [`save`].
        pub fn save_with(
            path: impl AsRef<std::path::Path>,
            data: &$set,
            options: &nd_core::WriteOptions,
        ) -> nd_core::Result<nd_core::Saved> {
            nd_io::save(path.as_ref(), options, |out| data.0.encode(out))
        }

        /// Writes a data set to a stream.
        ///
        /// # Errors
        ///
        /// If the stream fails, or the release cannot hold the data.
        pub fn write(stream: impl std::io::Write, data: &$set) -> nd_core::Result<nd_core::Saved> {
            write_with(stream, data, &nd_core::WriteOptions::new())
        }

        /// Like [`write()`], with options.
        ///
        /// # Errors
        ///
        /// As for [`write()`].
        pub fn write_with(
            mut stream: impl std::io::Write,
            data: &$set,
            options: &nd_core::WriteOptions,
        ) -> nd_core::Result<nd_core::Saved> {
            nd_io::write(&mut stream, options, |out| data.0.encode(out))
        }

        impl $set {
            /// The number of examples: the length of axis 0.
            pub fn len(&self) -> usize {
                self.0.len()
            }

            /// Whether there are no examples.
            pub fn is_empty(&self) -> bool {
                self.0.is_empty()
            }

            /// The example metadata: a Java object stream with one entry per example, kept as it is.
            ///
            /// Batching, shuffling and joining leave it behind, since it would no longer fit.
            pub fn metadata(&self) -> Option<&[u8]> {
                self.0.extras.metadata.as_deref()
            }

            /// Sets the example metadata, which DL4J will deserialize.
            ///
            /// # Errors
            ///
            /// Unless the bytes are one Java object stream.
            pub fn with_metadata(mut self, stream: Vec<u8>) -> nd_core::Result<Self> {
                let cx = nd_io::Context::default();
                let mut reader = nd_io::Blob::memory(stream.clone(), &cx).reader();
                nd_io::java::Graph::read(&mut reader)?;
                reader.finish()?;
                cx.findings().deny_warnings()?;

                self.0.extras.metadata = Some(stream);
                Ok(self)
            }

            /// The releases that may have written the file; `None` for a new data set.
            pub fn written_by(&self) -> Option<nd_core::ReleaseRange> {
                self.0.written_by()
            }

            /// What was odd about the input.
            pub fn warnings(&self) -> &[nd_core::Warning] {
                &self.0.warnings
            }

            /// Copies of the examples, `size` at a time. The last batch may be short.
            ///
            /// # Errors
            ///
            /// If `size` is 0, or the arrays differ in their number of examples.
            pub fn batches(
                &self,
                size: usize,
            ) -> nd_core::Result<impl Iterator<Item = nd_core::Result<Self>>> {
                Ok(self.0.batches(size)?.map(|batch| batch.map(Self)))
            }

            /// The examples in an order that depends only on their number and the seed.
            ///
            /// # Errors
            ///
            /// If the arrays differ in their number of examples.
            pub fn shuffled(&self, seed: u64) -> nd_core::Result<Self> {
                self.0.shuffled(seed).map(Self)
            }

            /// Joins batches into one. As in DL4J, shorter sequences are padded with zeros and masked.
            ///
            /// # Errors
            ///
            /// If there are none, or they differ in their parts, element types or other axes.
            pub fn join<'a>(batches: impl IntoIterator<Item = &'a Self>) -> nd_core::Result<Self> {
                let batches: Vec<_> = batches.into_iter().map(|batch| &batch.0).collect();
                Examples::join(&batches).map(Self)
            }

            fn with_part(mut self, part: Part, array: Array) -> nd_core::Result<Self> {
                self.0.insert(part, array)?;
                self.0.count()?;
                Ok(self)
            }
        }

        impl $crate::examples::HoldsExamples for $set {
            fn from_examples(examples: Examples) -> Self {
                Self(examples)
            }

            fn examples(&self) -> &Examples {
                &self.0
            }

            fn examples_mut(&mut self) -> &mut Examples {
                &mut self.0
            }

            fn into_examples(self) -> Examples {
                self.0
            }
        }
    };
}

pub(crate) use data_set_verbs;
