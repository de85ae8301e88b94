import gzip
import pickle
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from pysom import DataError
from pysom.trees.words import vectors
from pysom.trees.words.vectors import open_vectors

MAPPING = {"cat": [3, 4, 0], "été": [0, 0, -2], "Paris": [0.5, 0, 0]}
LINES = "cat 3 4 0\nété 0 0 -2e0\nParis 0.5 0 0\n"
ASKED = ["été", "CAT", "paris", "dog"]
UNITS = [[0, 0, -1], [0.6, 0.8, 0], [1, 0, 0], [0, 0, 0]]


def binary(end):
    entries = (f"{w} ".encode() + np.array(v, "<f4").tobytes() + end for w, v in MAPPING.items())
    return b"3 3\n" + b"".join(entries)


FILES = {
    "glove.txt": LINES,
    "fasttext.vec": "3 3\n" + LINES.replace("\n", " \n"),
    "windows.txt": ("3 3\n" + LINES).replace("\n", "\r\n").encode("utf-8-sig"),
    "tabs.txt": LINES.replace(" ", "\t") + "\n",
    "spaced words.txt": LINES + ". . . 1 1 1",
    "spaced first word.txt": "New York 1 1 1\n" + LINES,
    "spaced first word.vec": "4 3\nNew York 1 1 1\n" + LINES,
    "packed.txt.gz": gzip.compress(LINES.encode()),
    "word2vec.bin": binary(b"\n"),
    "gensim.bin.gz": gzip.compress(binary(b"")),
}


def test_a_mapping_gives_unit_vectors_and_zeros_for_unknown_words():
    opened = open_vectors(MAPPING)
    assert_allclose(opened.embed(ASKED), UNITS, rtol=1e-6)
    assert_allclose(pickle.loads(pickle.dumps(opened)).embed(ASKED), UNITS, rtol=1e-6)
    assert opened.embed([]).shape == (0, 3)


def test_a_text_is_the_mean_of_its_known_words():
    found = open_vectors(MAPPING).embed_texts(["Paris, en été!", "no word"])
    assert_allclose(found, [[0.5**0.5, 0, -(0.5**0.5)], [0, 0, 0]], rtol=1e-6)


@pytest.mark.parametrize("name", FILES)
def test_every_kind_of_file_equals_the_mapping(write, name):
    assert_allclose(open_vectors(write(name, FILES[name])).embed(ASKED), UNITS, rtol=1e-6)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("cat 1 2\ndog 1\n", ":2: it has 1 number, but"),
        ("cat 1 2\ndog 1 2 3\n", ":2: it has 3 numbers, but"),
        ("dog 1 2\ncat 1 x\n", ":2: this is not a vector"),
        ("dog 1 2\ncat 1 nan\n", ":2: .*not a finite"),
        ("word,x,y\ncat,1,2\n", ":1: this is not a vector"),
        ("", ":1: this is not a vector"),
        ("5 2\ncat 1 2\n", ":1: it announces 5 vectors, but holds 1$"),
        (binary(b"\n")[:-6], ":1: it announces 3 vectors, but holds 2$"),
    ],
)
def test_a_bad_file_is_named_with_its_line(write, content, message):
    with pytest.raises(DataError, match="bad.txt" + message):
        open_vectors(write("bad.txt", content)).embed(["cat"])


@pytest.mark.parametrize("bad", [{}, {1: [1]}, {"a": [1], "b": [1, 2]}, {"a": [np.inf]}, 3])
def test_a_bad_mapping_is_refused(bad):
    with pytest.raises(ValueError, match=r"^vectors"):
        open_vectors(bad)


def test_other_vectors_are_refused_and_moved_ones_are_found(write):
    path = write("v.txt", LINES)
    opened = open_vectors(path)
    write("v.txt", LINES.replace("4", "44"))
    with pytest.raises(DataError, match="not the word vectors that the model was fitted with"):
        opened.embed(["cat"])
    with pytest.raises(DataError, match="not the word vectors"):
        opened.found_at(path.rename(path.with_name("other.txt"))).embed(["cat"])
    with pytest.raises(FileNotFoundError, match="Say where they are"):
        opened.embed(["cat"])
    assert_allclose(opened.found_at(write("moved.txt", LINES)).embed(ASKED), UNITS, rtol=1e-6)


@pytest.mark.parametrize("name", ["glove", "data/glove.txt", "models/mine", "/no/such", ""])
def test_a_mistyped_path_is_not_looked_for_on_the_hub(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "models").mkdir()
    monkeypatch.delattr(vectors, "fetch_model")
    with pytest.raises(FileNotFoundError, match="is no file or folder"):
        open_vectors(name)


def test_a_missing_extra_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(ImportError, match=r"pip install \"\.\[vectors\]\""):
        open_vectors("some/model")
