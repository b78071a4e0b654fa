"""Word, paragraph and sequence vectors."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from numpy.typing import ArrayLike

from nd4py import _native
from nd4py._arrays import Array
from nd4py._errors import ArgumentError
from nd4py._values import File, Value, lend

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

    from nd4py._options import ReadOptions


class Embeddings(Value):
    """Words with their vectors, and what training left beside them. They never change.

    `embeddings["day"]` is a word's vector, and a list of words gives a matrix. `in`, `len` and iteration go by words.

    Args:
        words: One for each row, and none twice.
        vectors: A matrix, which is copied as float32.
        labels: Those of the words that stand for documents.
        counts: How often each word occurred, which shapes the Huffman tree if DL4J trains on.
    """

    def __init__(
        self,
        words: Iterable[str],
        vectors: ArrayLike,
        *,
        labels: Iterable[str] = (),
        counts: Iterable[float] | None = None,
    ) -> None:
        self._native = _native.Embeddings(
            _listed(words), vectors, _listed(labels), None if counts is None else list(counts)
        )

    @classmethod
    def load(cls, source: File, **options: Unpack[ReadOptions]) -> Self:
        """Loads any of the files of DL4J, word2vec, gensim or GloVe. `limit` and `words` take only some rows."""
        return cls._wrap(_native.load(lend(source), "word-vectors", dict(options)))

    @classmethod
    def from_gensim(cls, vectors: Any) -> Self:
        """Copies gensim's `KeyedVectors`, or those of a model such as `Word2Vec`, with their counts."""
        keyed = getattr(vectors, "wv", vectors)
        if not hasattr(keyed, "index_to_key"):
            raise TypeError(f"expected gensim's KeyedVectors, not {type(vectors).__name__}")
        return cls([str(key) for key in keyed.index_to_key], keyed.vectors, counts=keyed.expandos.get("count"))

    def to_gensim(self) -> Any:
        """A copy as gensim's `KeyedVectors`, with any counts."""
        from gensim.models import KeyedVectors

        keyed = KeyedVectors(self.dimensions)
        keyed.add_vectors(self.words, self.vectors)
        for word, count in zip(self.words, self.counts or (), strict=False):
            keyed.set_vecattr(word, "count", round(count))
        return keyed

    @classmethod
    def _wrap(cls, native: _native.Embeddings) -> Self:
        embeddings = cls.__new__(cls)
        embeddings._native = native
        return embeddings

    def _lend(self) -> _native.Embeddings:
        return self._native

    @cached_property
    def words(self) -> tuple[str, ...]:
        """The words and labels, in the order of the rows."""
        return tuple(self._native.words())

    @cached_property
    def vectors(self) -> Array:
        """The read-only matrix, with a row for each word. DL4J calls it `syn0`."""
        return self._native.vectors()

    @property
    def dimensions(self) -> int:
        """The length of each vector."""
        return int(self.vectors.shape[1])

    @property
    def labels(self) -> list[str]:
        """Those of the words that stand for documents."""
        return self._native.labels()

    @property
    def counts(self) -> list[float] | None:
        """How often each word occurred in training, or `None` if the file does not say."""
        return self._native.counts()

    def index(self, word: str) -> int:
        """The row of a word. An unknown one is a `KeyError`, which suggests near spellings."""
        row = self._native.index_of(word)
        if row is not None:
            return row
        suggestions = self._native.near_spellings(word)
        raise KeyError(f"{word} (did you mean {' or '.join(suggestions)}?)" if suggestions else word)

    def similarity(self, a: str, b: str) -> float:
        """The cosine between the vectors of two words."""
        self._require([a, b])
        return self._native.similarity(a, b)

    def nearest(
        self,
        query: str | Sequence[str] | ArrayLike,
        k: int = 10,
        *,
        minus: str | Iterable[str] = (),
        only: Literal["words", "labels"] | None = None,
    ) -> list[tuple[str, float]]:
        """The `k` nearest words by cosine, each with its similarity, best first, as gensim ranks them.

        Args:
            query: A word, several words to add up, or a vector. The words of a query are no answers.
            minus: Words to subtract: `nearest(["king", "woman"], minus="man")`.
            only: Ranks only the words, or only the labels of documents.
        """
        plus = _as_words(query)
        subtracted = [minus] if isinstance(minus, str) else list(minus)
        self._require([*(plus or []), *subtracted])
        if plus == [] and not subtracted:
            raise ArgumentError("the query has no words")
        return self._native.nearest(query if plus is None else None, plus or [], subtracted, {"k": k, "only": only})

    def _require(self, words: Iterable[str]) -> None:
        for word in words:
            self.index(word)

    def __getitem__(self, words: str | Iterable[str]) -> Array:
        rows = self.index(words) if isinstance(words, str) else [self.index(word) for word in words]
        return self.vectors[rows]

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self._native.index_of(word) is not None

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __len__(self) -> int:
        return len(self._native)

    def __getstate__(self) -> bytes | tuple[Any, ...]:
        # DL4J's zip holds everything, but is slow.
        if self._native.has_training_state():
            return _native.dump(self._native)
        return self._native.words(), self.vectors, self.labels, self.counts

    def __setstate__(self, state: bytes | tuple[Any, ...]) -> None:
        self._native = _native.restore(state, {}) if isinstance(state, bytes) else _native.Embeddings(*state)

    def __repr__(self) -> str:
        return f"<Embeddings: {len(self):,} words of {self.dimensions} dimensions>"


def _listed(words: Iterable[str]) -> list[str]:
    if isinstance(words, str):
        raise TypeError("expected a list of words, not one str")
    return list(words)


def _as_words(query: object) -> list[str] | None:
    """`None` if the query is a vector."""
    if isinstance(query, str):
        return [query]
    if isinstance(query, list | tuple) and all(isinstance(word, str) for word in query):
        return list(query)
    return None
