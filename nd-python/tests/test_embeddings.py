import pickle

import numpy as np
import pytest
from gensim.models import KeyedVectors

import nd4py
from golden import LATEST, entries_of, fixtures_of

WORDS = [f"word{index}" for index in range(50)]
VECTORS = np.random.default_rng(1).normal(size=(50, 8)).astype(np.float32)


def test_words_and_vectors_are_what_dl4j_reports_also_after_a_pickle() -> None:
    for file in fixtures_of("vectors"):
        loaded = nd4py.Embeddings.load(file.path)
        # DL4J may report the words in another order than the file has.
        words = [word for word, *_ in file.report["words"]]
        labels = {word for word, is_label, *_ in file.report["words"] if is_label}
        for embeddings in [loaded, pickle.loads(pickle.dumps(loaded))]:
            assert (sorted(embeddings), set(embeddings.labels)) == (sorted(words), labels)
            if file.report["format"] != "dl4j-vocabulary":
                np.testing.assert_array_equal(embeddings[words], file.arrays()["vectors"])


@pytest.mark.parametrize("name", ["words-5.zip", "paragraphs.zip"])
def test_what_training_left_is_saved_again(name: str) -> None:
    path = LATEST / "vectors" / name
    embeddings = pickle.loads(pickle.dumps(nd4py.load(path)))
    assert entries_of(embeddings.to_bytes()) == entries_of(path.read_bytes())


def test_lookup() -> None:
    embeddings = nd4py.Embeddings(WORDS, VECTORS)
    np.testing.assert_array_equal(embeddings["word7"], VECTORS[7])
    np.testing.assert_array_equal(embeddings[["word9", "word2"]], VECTORS[[9, 2]])
    assert "word7" in embeddings and "seven" not in embeddings
    assert repr(embeddings) == "<Embeddings: 50 words of 8 dimensions>"
    with pytest.raises(KeyError, match="did you mean word7"):
        embeddings.nearest("Word7")


def test_queries_agree_with_gensim() -> None:
    embeddings = nd4py.Embeddings(WORDS, VECTORS)
    keyed = embeddings.to_gensim()
    pairs = [
        (embeddings.nearest("word7"), keyed.most_similar("word7")),
        (embeddings.nearest(WORDS[:2], 3, minus="word5"), keyed.most_similar(WORDS[:2], ["word5"], topn=3)),
        (embeddings.nearest(VECTORS[3], 99), keyed.similar_by_vector(VECTORS[3], topn=99)),
    ]
    for ours, theirs in pairs:
        assert [word for word, _ in ours] == [word for word, _ in theirs]
        assert dict(ours) == pytest.approx(dict(theirs), abs=1e-6)
    assert embeddings.similarity("word1", "word2") == pytest.approx(keyed.similarity("word1", "word2"), abs=1e-6)


def test_vectors_go_to_and_from_gensim_with_their_counts() -> None:
    original = nd4py.Embeddings(WORDS, VECTORS, counts=range(50, 0, -1))
    back = nd4py.Embeddings.from_gensim(original.to_gensim())
    assert (back.words, back.counts) == (original.words, original.counts)

    back.save("vectors.bin")
    np.testing.assert_array_equal(KeyedVectors.load_word2vec_format("vectors.bin", binary=True).vectors, VECTORS)


def test_only_some_rows_are_loaded_on_request() -> None:
    data = nd4py.Embeddings(WORDS, VECTORS, labels=["word4"]).to_bytes()
    assert list(nd4py.load(data, limit=2)) == WORDS[:2]
    assert list(nd4py.load(data, words=["word9", "word3"])) == ["word3", "word9"]
    assert list(nd4py.load(data, only="labels")) == ["word4"]
    assert [word for word, _ in nd4py.load(data).nearest("word0", only="labels")] == ["word4"]
