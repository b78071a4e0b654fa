"""gensim against the nd command, in both directions. Run it in an empty folder."""

import json
import subprocess
import sys

import numpy as np
from gensim.models import KeyedVectors

FORMS = [
    ("v.bin", "word2vec-binary"),
    ("v.bin.gz", "word2vec-binary"),
    ("v.txt", "word2vec-text"),
    ("glove.txt", "glove"),
]


def nd(*arguments: str) -> str:
    done = subprocess.run([sys.argv[1], *arguments], check=True, stdout=subprocess.PIPE, text=True)
    return done.stdout


def sample(dimensions: int) -> KeyedVectors:
    words = ["42", "caf\u00e9", "\u732b", "\U0001f600", *(f"w{index}" for index in range(300))]
    values = np.random.default_rng(dimensions).normal(size=(len(words), dimensions))
    vectors = KeyedVectors(dimensions)
    vectors.add_vectors(words, values.astype(np.float32))
    return vectors


def check_exchange(original: KeyedVectors) -> None:
    for name, form in FORMS:
        is_binary = form == "word2vec-binary"
        is_glove = form == "glove"
        original.save_word2vec_format(name, binary=is_binary, write_header=not is_glove)
        assert json.loads(nd("inspect", name, "--json"))["format"] == form, name
        nd("convert", name, "ours.npz", "--force")
        arrays = np.load("ours.npz")
        assert list(arrays["words"]) == original.index_to_key, name
        assert np.array_equal(arrays["vectors"], original.vectors), name

        np.savez("theirs.npz", words=original.index_to_key, vectors=original.vectors)
        nd("convert", "theirs.npz", f"ours-{name}", "--to", form, "--force")
        ours = KeyedVectors.load_word2vec_format(f"ours-{name}", binary=is_binary, no_header=is_glove)
        assert ours.index_to_key == original.index_to_key, name
        assert np.array_equal(ours.vectors, original.vectors), name


def check_queries(vectors: KeyedVectors) -> None:
    vectors.save_word2vec_format("v.bin", binary=True)
    for index in range(0, 60, 3):
        plus = [f"w{index}", f"w{index + 1}"][: 1 + index % 2]
        minus = [f"w{index + 2}"][: index % 2]
        options = [f"--minus={word}" for word in minus]
        ours = json.loads(nd("vectors", "nearest", "v.bin", *plus, *options, "--json"))["neighbors"]
        theirs = vectors.most_similar(plus, minus, topn=10)
        assert [hit["word"] for hit in ours] == [word for word, _ in theirs]
        scores = [hit["similarity"] for hit in ours]
        assert np.allclose(scores, [score for _, score in theirs], rtol=0, atol=1e-6)


for size in (1, 2, 50):
    check_exchange(sample(size))
check_queries(sample(50))
