//! Words with their vectors.

use std::sync::Arc;

use nd_files::nd_word2vec::internal::{count_of, marked_words, near_spellings};
use nd_files::nd_word2vec::{self, Query};
use nd_files::ndarray::Ix2;
use nd_files::{Code, DType, Error, Order};
use pyo3::prelude::*;

use crate::arrays::{Access, Lent, share};
use crate::call::{self, guard};
use crate::error::Result;
use crate::options::{Keywords, only};

#[pyclass(frozen, module = "nd4py._native")]
#[derive(Debug)]
pub struct Embeddings(pub Arc<nd_word2vec::Embeddings>);

#[pymethods]
impl Embeddings {
    #[new]
    fn new(
        py: Python<'_>,
        words: Vec<String>,
        vectors: Lent,
        labels: Vec<String>,
        counts: Option<Vec<f64>>,
    ) -> Result<Self> {
        call::run(py, |call| {
            let given = vectors.view();
            if given.rank() != 2 {
                let message =
                    format!("the vectors are no matrix: the shape is {:?}", given.shape());
                return Err(Error::new(Code::Argument, message));
            }
            let (matrix, loss) = given.cast_counting(DType::F32)?;
            if let Some(lost) = loss.describe(given.dtype(), DType::F32) {
                call.warn(&[Error::new(Code::Lossy, format!("the vectors: {lost}")).into()]);
            }

            let matrix = matrix.into_typed::<f32>()?.into_dimensionality::<Ix2>()?;
            let mut embeddings =
                nd_word2vec::Embeddings::new(words, matrix)?.with_labels(labels)?;
            if let Some(counts) = counts {
                embeddings = embeddings.with_counts(&counts)?;
            }
            Ok(Self(Arc::new(embeddings)))
        })
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn index_of(&self, word: &str) -> Option<usize> {
        self.0.index_of(word)
    }

    fn near_spellings(&self, word: &str) -> Result<Vec<&str>> {
        guard(|| Ok(near_spellings(word, &self.0)))
    }

    fn words(&self) -> Vec<&str> {
        marked_words(&self.0).map(|(word, _)| word).collect()
    }

    fn labels(&self) -> Vec<&str> {
        marked_words(&self.0).filter_map(|(word, is_label)| is_label.then_some(word)).collect()
    }

    /// `None` unless every word has one.
    fn counts(&self) -> Option<Vec<f64>> {
        (0..self.0.len()).map(|row| count_of(&self.0, row)).collect()
    }

    /// Whether it has more from training than the counts.
    fn has_training_state(&self) -> bool {
        self.0.configuration().is_some() || self.0.syn1().is_some() || self.0.syn1_neg().is_some()
    }

    fn vectors<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        share(py, &self.0, Access::ReadOnly, |embeddings| Ok(embeddings.vectors().into()))
    }

    fn similarity(&self, a: &str, b: &str) -> Result<f64> {
        guard(|| self.0.similarity(a, b))
    }

    fn nearest(
        &self,
        py: Python<'_>,
        vector: Option<Lent>,
        plus: Vec<String>,
        minus: Vec<String>,
        options: Keywords<'_>,
    ) -> Result<Vec<(String, f64)>> {
        let count = options.take::<usize>("k")?.unwrap_or(0).min(self.0.len());
        let only = only(&options)?;

        call::run_briefly(py, || {
            let values = vector.as_ref().map(floats).transpose()?;
            let mut query = values.as_deref().map_or_else(Query::default, Query::vector);
            for word in &plus {
                query = query.plus(word);
            }
            for word in &minus {
                query = query.minus(word);
            }

            let neighbors = self.0.search(&query.only(only), count)?;
            Ok(neighbors.iter().map(|hit| (hit.word().to_owned(), hit.similarity())).collect())
        })
    }
}

fn floats(vector: &Lent) -> nd_files::Result<Vec<f32>> {
    let given = vector.view();
    if given.rank() != 1 {
        let message = format!("the query is no vector: the shape is {:?}", given.shape());
        return Err(Error::new(Code::Argument, message));
    }
    Ok(given.pack(Order::C)?.into_cast(DType::F32)?.into_typed::<f32>()?.into_iter().collect())
}
