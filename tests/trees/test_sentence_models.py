import json
import os
import pickle
import shutil
from dataclasses import replace
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from safetensors.numpy import load_file, save_file
from textbook.bert import bert_states

import pysom
from pysom import DataError, Forest
from pysom.cli import main
from pysom.trees.words import encoder, memory, vectors
from pysom.trees.words.items import item_vectors
from pysom.trees.words.vectors import open_vectors

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
ONNX_MODEL = "Xenova/all-MiniLM-L6-v2"
TOKENS = ["[UNK]", "[CLS]", "[SEP]", *"abcdefgA"]
CONFIG = {"model_type": "bert", "num_hidden_layers": 2, "num_attention_heads": 3}
TEXTS = ["My card has not arrived.", "Where is my new card?", "Whisk the eggs.", "cat " * 300]


def make_model(folder, **files):
    """A BERT of random weights, in sizes that fit no vector register. Its words are letters."""
    rng, size, wide = np.random.default_rng(0), 42, 150
    shapes = {"embeddings.LayerNorm": (size,)}
    for name, rows in {"word": len(TOKENS), "position": 40, "token_type": 2}.items():
        shapes[f"embeddings.{name}_embeddings"] = rows, size
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        for name in ("self.query", "self.key", "self.value", "output.dense"):
            shapes[f"{layer}.attention.{name}"] = size, size
        shapes[f"{layer}.intermediate.dense"] = wide, size
        shapes[f"{layer}.output.dense"] = size, wide
        shapes[f"{layer}.attention.output.LayerNorm"] = shapes[f"{layer}.output.LayerNorm"] = (
            size,
        )
    weights = {}
    for name, shape in shapes.items():
        weights[f"{name}.weight"] = rng.normal(len(shape) == 1, 0.15, shape).astype(np.float32)
        weights[f"{name}.bias"] = rng.normal(0, 0.05, shape[0]).astype(np.float32)
    folder.mkdir(parents=True)
    save_file(weights, folder / "model.safetensors")
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    tokenizer = {
        "version": "1.0",
        "added_tokens": [{"id": i, "content": TOKENS[i], "special": True, **flags} for i in range(3)],
        "normalizer": {"type": "BertNormalizer", "clean_text": True, "handle_chinese_chars": True, "strip_accents": None, "lowercase": False},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##", "max_input_chars_per_word": 100, "vocab": {token: i for i, token in enumerate(TOKENS)}},
    }  # fmt: skip
    config = CONFIG | {"max_position_embeddings": 40}
    for name, content in ({"tokenizer": tokenizer, "config": config} | files).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / f"{name}.json").write_text(json.dumps(content))
    return folder


def states(folder, letters):
    tokens = [1, *map(TOKENS.index, letters), 2]
    return bert_states(CONFIG, load_file(folder / "model.safetensors"), tokens)


def unit(vector):
    return vector / np.linalg.norm(vector)


@pytest.mark.parametrize("instructions", ["avx512", "avx2", "baseline"])
def test_the_core_runs_the_textbooks_bert(tmp_path, run_python, monkeypatch, instructions):
    folder, texts = make_model(tmp_path / "bert"), ["a", "gfe", "abcdefg" * 2, "badge" * 6]
    monkeypatch.setenv("PYSOM_SIMD", instructions)
    run_python(
        "import numpy; from pysom.trees.words.vectors import open_vectors\n"
        f"model, texts = open_vectors('bert'), {[' '.join(text) for text in texts]}\n"
        "numpy.save('found', [model.embed(texts), model.embed_texts(texts)])"
    )
    exact, quick = np.load(tmp_path / "found.npy")
    expected = np.array([unit(states(folder, text).mean(axis=0)) for text in texts])
    assert_allclose(exact, expected, atol=1e-5)
    assert (quick * expected).sum(axis=1).min() > 0.998


def test_a_long_text_is_the_mean_of_its_pieces(tmp_path):
    model = open_vectors(make_model(tmp_path / "m", sentence_bert_config={"max_seq_length": 6}))
    whole, first, rest = model.embed_texts(["a b c d e f", "a b c d", "e f"])
    assert_allclose(whole, unit(4 * first + 2 * rest), atol=1e-6)
    assert not model.embed_texts(["", " ", "? ?"]).any()


def test_a_saved_model_keeps_the_length_of_its_pieces(tmp_path):
    model, text = open_vectors(make_model(tmp_path / "m")), ["a b c d e f"]
    shorter = pysom.TreeClassifier(vectors=replace(model, longest_piece=6), random_state=0)
    pysom.save(shorter.fit(Forest.from_texts(["a", "b"]), [0, 1]), tmp_path / "saved")
    saved = pysom.load(tmp_path / "saved").model_.space.sentences
    first, rest = model.embed_texts(["a b c d", "e f"])
    assert not np.allclose(model.embed_texts(text), saved.embed_texts(text), atol=1e-3)
    assert_allclose(saved.embed_texts(text)[0], unit(4 * first + 2 * rest), atol=1e-6)


def test_a_saved_model_keeps_the_length_of_its_words(tmp_path):
    model = open_vectors(make_model(tmp_path / "m"))
    kernel = pysom.TreeKernel("pt", vectors=replace(model, longest_word=4)).fit(["(a b)"])
    pysom.save(kernel, tmp_path / "saved")
    whole, start = model.embed(["a b c d", "a b"])
    assert not np.allclose(whole, start, atol=1e-3)
    assert_allclose(pysom.load(tmp_path / "saved").vectors_.embed(["a b c d"])[0], start, atol=1e-6)


def module(kind, path):
    return {"type": f"sentence_transformers.models.{kind}", "path": path}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, lambda m: states(m, "Ab").mean(axis=0)),
        ({"sentence_bert_config": {"do_lower_case": True}}, lambda m: states(m, "ab").mean(axis=0)),
        ({"tokenizer_config": {"do_lower_case": True}}, lambda m: states(m, "ab").mean(axis=0)),
        (
            {"modules": [module("Pooling", "pool")], "pool/config": {"pooling_mode_cls_token": True}},
            lambda m: states(m, "Ab")[0],
        ),
        (
            {"config_sentence_transformers": {"prompts": {"q": "g "}, "default_prompt_name": "q"}},
            lambda m: states(m, "gAb").mean(axis=0),
        ),
        ({"config_sentence_transformers": {"truncate_dim": 9}}, lambda m: states(m, "Ab").mean(axis=0)[:9]),
    ],
)  # fmt: skip
def test_a_model_is_used_as_its_settings_say(tmp_path, files, expected):
    folder = make_model(tmp_path / "m", **files)
    assert_allclose(open_vectors(folder).embed(["A b"])[0], unit(expected(folder)), atol=1e-5)


def test_a_model_that_cannot_run_is_refused_before_its_weights_are_fetched(tmp_path, monkeypatch):
    folder, asked = make_model(tmp_path / "m", modules=[module("Dense", "2_Dense")]), []
    monkeypatch.setattr(
        huggingface_hub,
        "snapshot_download",
        lambda name, revision, allow_patterns: asked.extend(allow_patterns) or folder,
    )
    with pytest.raises(DataError, match=r"Dense layer.*SentenceTransformer"):
        open_vectors("owner/dense")
    assert asked
    assert all(name.endswith(".json") for name in asked)


@pytest.mark.parametrize("name", [MODEL, ONNX_MODEL])
def test_a_vector_depends_on_neither_threads_nor_company(name):
    texts = [f"{text} {n}" for n in range(12) for text in TEXTS[:3]] + TEXTS[3:]
    together = open_vectors(name).embed_texts(texts, threads=3)
    vectors._load_version.cache_clear()
    model = open_vectors(name)
    assert_array_equal(together, [model.embed_texts([text])[0] for text in texts])


def test_a_model_knows_meanings_and_both_runtimes_agree():
    words = ["cat", "dog", "carburettor", "unbelievably", "x" * 90, "☃", ""]
    plain, onnx = (open_vectors(name).embed(words) for name in (MODEL, ONNX_MODEL))
    assert_allclose(plain, onnx, atol=1e-5)
    assert plain[0] @ plain[1] == pytest.approx(0.6606, abs=1e-3)
    assert not plain[-2:].any()
    quick, onnx = (open_vectors(name).embed_texts(TEXTS[:3]) for name in (MODEL, ONNX_MODEL))
    assert (quick * onnx).sum(axis=1).min() > 0.995
    assert quick[0] @ quick[1] > 0.5 > quick[0] @ quick[2]


def test_each_distinct_text_is_embedded_once_in_bounded_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "FEWEST_KEPT", 2)
    folder, seen, pieces = make_model(tmp_path / "m"), [], encoder.Encoder._pieces
    monkeypatch.setattr(encoder.Encoder, "_pieces", lambda e, t, *a: seen.append(t) or pieces(e, t, *a))  # fmt: skip
    for texts in (["a b", "c", "a  b", "d"], ["d", "c"], ["e"], ["c", "a b"]):
        item_vectors(open_vectors(folder), Forest.from_texts(texts), 1)
    assert seen == ["c", "d", "a b", "e", "a b"]


def test_a_classifier_reads_each_text_whole_and_explains_it():
    X = Forest.from_texts(["The dog barks", "A cat purrs", "Shares fell", "The bank lends", ""])
    model = pysom.TreeClassifier(vectors=MODEL, random_state=0).fit(X, list("ppmmm"))
    new = Forest.from_texts(["Puppies howl", "Stock markets rise", ""])
    assert model.predict(new[:2]).tolist() == ["p", "m"]
    assert "sentence" in model.shares_
    assert "word_map" not in model.shares_
    explanations = model.explain(new)
    assert explanations[0].contributions[0].path == "the meaning of the text"
    totals = [
        each.intercept + sum(part.value for part in each.contributions) for each in explanations
    ]
    assert_allclose(totals, model.decision_function(new), atol=1e-5)


def test_the_words_of_a_parse_tree_are_read_without_their_tags():
    letters, X = Letters(), Forest.from_strings(["(S (POS##NN LEX##cat::n) POS##X (V sat))"])
    item_vectors(open_vectors(letters), X, 1)
    assert letters.seen[1:] == ["cat sat"]


def test_evaluate_embeds_each_text_once_across_folds(tmp_path, write, monkeypatch):
    monkeypatch.setattr(memory, "FEWEST_KEPT", 2)
    folder, seen, pieces = make_model(tmp_path / "m"), [], encoder.Encoder._pieces
    monkeypatch.setattr(encoder.Encoder, "_pieces", lambda e, t, *a: seen.append(t) or pieces(e, t, *a))  # fmt: skip
    rows = [f"{a} {b},{'' if a > 'c' else a}\n" for a in "abcdefg" for b in "abcdefg"]
    path = write("texts.csv", "".join(["text,label\n", *rows, *rows]))
    assert main(["evaluate", str(path), "--class-attribute=label", f"--vectors={folder}"]) == 0
    assert len(seen) == 49


class Letters:
    def __init__(self, alphabet="abeo"):
        self.alphabet, self.seen = alphabet, []

    def encode(self, texts):
        self.seen += texts
        return [[text.count(letter) for letter in self.alphabet] for text in texts]


def test_any_object_with_encode_serves_and_gets_long_texts_in_pieces():
    model = open_vectors(letters := Letters())
    found = model.embed_texts(["a a", "", "aaa " * 250 + "bbb " * 250, "e" * 2500, "a a"])
    assert_allclose(found[:, :3], [[1, 0, 0], [0, 0, 0], [0.5**0.5, 0.5**0.5, 0], [0, 0, 1], [1, 0, 0]])  # fmt: skip
    assert [len(text) for text in letters.seen[1:]] == [3, 999, 999, 1000, 1000, 500]


def test_an_object_is_pickled_with_its_model_but_must_be_given_again_to_a_saved_one(tmp_path):
    X = ["(p aa)", "(p a)", "(p bb)", "(p b)"]
    model = pysom.TreeClassifier(vectors=Letters(), random_state=0).fit(X, [0, 0, 1, 1])
    expected = model.decision_function(["(p aaa)"])
    assert pickle.loads(pickle.dumps(model)).decision_function(["(p aaa)"]) == expected
    pysom.save(model, tmp_path / "m")
    again = pysom.load(tmp_path / "m")
    with pytest.raises(ValueError, match="give it again"):
        again.predict(X)
    with pytest.raises(ValueError, match="other vectors"):
        again.set_params(vectors=Letters("baoe")).predict(X)
    assert again.set_params(vectors=Letters()).decision_function(["(p aaa)"]) == expected


@pytest.mark.parametrize("result", [[1.0, 2.0], [[np.nan]], [[]]])
def test_an_object_that_returns_no_vectors_is_refused(result):
    with pytest.raises(ValueError, match=r"^vectors\.encode"):
        open_vectors(type("Odd", (), {"encode": lambda self, texts: result})())


@pytest.mark.parametrize("spell", [str, Path])
@pytest.mark.parametrize("option", ["vectors", "pt", "kernel__vectors"])
def test_a_local_folder_is_never_sent_to_the_hub(tmp_path, monkeypatch, spell, option):
    monkeypatch.delattr(vectors, "fetch_model")
    make_model(tmp_path / "home/models/mine")
    monkeypatch.chdir(tmp_path / "home")
    X, y, place = ["(p a)", "(p b)", "(p c)"], [0, 1, 1], spell("models/mine")
    model = {
        "vectors": pysom.TreeClassifier(vectors=place),
        "pt": pysom.TreeClassifier("pt", vectors=place),
        "kernel__vectors": pysom.TreeClassifier(pysom.TreeKernel("pt", vectors=place)),
    }[option].fit(X, y)
    expected, name = model.decision_function(X), option.replace("pt", "vectors")
    pysom.save(model, tmp_path / "model")
    os.chdir(tmp_path)
    shutil.move("home/models/mine", "moved")
    again = pysom.load("model")
    with pytest.raises(FileNotFoundError, match="Say where they are"):
        again.predict(X)
    with pytest.raises(FileNotFoundError, match="no file or folder"):
        again.fit(X, y)
    with pytest.raises(FileNotFoundError, match="Say where they are"):
        again.set_params(**{name: spell("wrong/place")}).predict(X)
    assert_allclose(again.set_params(**{name: spell("moved")}).decision_function(X), expected)
