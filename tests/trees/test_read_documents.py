"""HTML, JSON, CoNLL-U and source code, and trees given as Python objects."""

import json
from pathlib import Path

import nltk
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from saved_forms import every_form

import pysom
from pysom import DataError, DataWarning, Forest
from pysom.files import streams


def strings(path, **options):
    return pysom.read(path, **options)[0].to_strings()


def test_ill_formed_html_loses_only_its_scripts_and_styles(write):
    page = (
        "<TITLE>T</TITLE><style>p {x: y}</style><p CLASS=a>one &amp two<p>three<!-- no -->"
        "<script>if (a<b) '</p>'</script><img src='data:image/png;base64,AAAA'></html><i>late"
    )
    (tree,) = strings(write("a.html", page))
    assert tree == (
        "(html (head (title T) style) (body (p (@class a) one & two) "
        "(p three script (img (@src data:image/png;base64)) (i late))))"
    )
    with pytest.warns(DataWarning, match="it is empty"):
        assert strings(write("empty.html", "")) == ["(html head body)"]


@pytest.mark.parametrize(
    ("head", "word", "encoding"),
    [
        ("", "été€", "utf-8"),
        ("", "été€", "cp1252"),
        ("", "été", "utf-16"),
        ("<meta charset=latin1>", "été€", "cp1252"),
        ("<meta charset=utf-16>", "été", "utf-8"),
        ('<meta http-equiv="Content-Type" content="text/html; charset=Shift_JIS">', "日本", "sjis"),
        ('<?xml version="1.0" encoding="koi8-r"?>', "мир", "koi8-r"),
    ],
)
def test_a_page_in_any_encoding(write, head, word, encoding):
    assert f"(p {word})" in strings(write("a.htm", f"{head}<p>{word}</p>".encode(encoding)))[0]


def test_html_records_and_limits(write):
    page = write("a.html", "<form Data-Kind=in><b>x</b></form><div><form data-kind=up></form>")
    X, y = pysom.read(page, record="FORM", class_attribute="Data-Kind")
    assert (X.to_strings(), y.tolist()) == (["(form (b x))", "(form)"], ["in", "up"])
    with pytest.raises(DataError, match=r"deep\.html:1: .*2048"):
        pysom.read(write("deep.html", "<div>" * 3000))


RECORDS = [{"k": "p", "b": [1, {"c": None}], "a": "é  x"}, {"a": {"d": 2.0}, "k": "q"}]
TREES = ["(#object (a é x) (b[] 1 (#object (c null))))", "(#object (a (d 2)))"]


@every_form
@pytest.mark.parametrize(
    ("name", "text", "record"),
    [
        ("a.jsonl", "".join(json.dumps(each) + "\n" for each in RECORDS), None),
        ("a.json", "\n".join(json.dumps(each, indent=1) for each in RECORDS), None),
        ("a.JSON", json.dumps(RECORDS, indent=1, ensure_ascii=False), None),
        ("a.jsonl", json.dumps(RECORDS), None),
        ("export", json.dumps({"n": [1], "page": {"hits": RECORDS}, "end": {}}), "hits"),
        ("a.txt", json.dumps([{"hit": each} for each in RECORDS]), "hit"),
    ],
)
def test_json_in_every_layout(write, monkeypatch, form, name, text, record):
    monkeypatch.setattr(streams, "BLOCK", 7)
    X, y = pysom.read(write(name, form(text)), record=record, class_attribute="k")
    assert (X.to_strings(), y.tolist()) == (TREES, ["p", "q"])


def plain_tree(key, value):
    """(label, children), by the manual's rules."""
    if isinstance(value, dict):
        parts = [plain_tree(*pair) for pair in sorted(value.items())]
        return ("#object" if key is None else key, parts)
    if isinstance(value, list):
        trees = [plain_tree(None, part) for part in value]
        parts = [each for tree in trees for each in (tree[1] if tree[0] == "#value" else [tree])]
        return ("#array" if key is None else key + "[]", parts)
    text = value if isinstance(value, str) else json.dumps(value)
    return ("#value" if key is None else key, [(word, []) for word in text.split()])


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text('ab "é\\'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("xy:"), inner, max_size=3),
)


@given(st.lists(VALUES, min_size=1, max_size=4), st.integers(1, 40))
def test_json_equals_a_python_walk(tmp_path_factory, values, block):
    path = tmp_path_factory.mktemp("json") / "a.jsonl"
    path.write_text("\n".join(map(json.dumps, values)))
    expected = Forest.from_objects(
        [plain_tree(None, value) for value in values], label=lambda t: t[0], children=lambda t: t[1]
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(streams, "BLOCK", block)
        assert strings(path, record="$") == expected.to_strings()


def test_long_keys_and_strings_of_json_arrive_whole(write):
    key, words = "k" * 5000, " ".join(f"w{number}" for number in range(5000))
    assert strings(write("a.json", json.dumps({key: words}))) == [f"(#object ({key} {words}))"]


def test_json_as_pandas_writes_it(tmp_path):
    frame = pd.DataFrame({"k": [1, None, 2], "a": ["x", "y", "z"]})
    for lines in (False, True):
        frame.to_json(tmp_path / "a.json.gz", orient="records", lines=lines)
        with pytest.warns(DataWarning, match="1 item"):
            X, y = pysom.read(tmp_path / "a.json.gz", class_attribute="k")
        assert (X.to_strings()[2], y.tolist()) == ("(#object (a z))", [1, None, 2])


def test_an_array_is_read_alike_alone_and_in_any_company(write, tmp_path):
    array = write("1.json", '[{"a": 1}, {"a": 2}]')
    write("2.json", "{}"), write("3.jsonl", '[{"a": 3}, {"a": 4}]')
    assert pysom.read(tmp_path)[0].names == ["1.json#1", "1.json#2", "2.json", "3.jsonl:1"]
    assert strings(tmp_path)[:2] == strings(array)
    assert [len(strings(tmp_path, record=record)) for record in ("[]", "$")] == [5, 3]


def test_json_options(write):
    path = write("a.json", '[{"m": {"k": true, "x": 1}, "d": 1, "d": 2}]')
    X, y = pysom.read(path, class_attribute="m.k")
    assert (X.to_strings(), y.tolist()) == (["(#object (d 1) (d 2) (m (x 1)))"], ["true"])
    assert strings(path, record="$", text=False) == ["(#array (#object d d (m k x)))"]
    with pytest.raises(DataError, match=r"a\.json:1: 'm' holds several values"):
        pysom.read(path, class_attribute="m")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", '{\n"a": 1,\n}', ":3: expected a key"),
        ("a.json", '[{"a": 1},\n{"a": 2}', ":2: expected ','"),
        ("a.json", "", ":1: it is empty"),
        ("a.jsonl", '{"a": 1}\n{"a": 2\n{"a": 3}\n', ":2: expected ','"),
        ("a.json", "[" * 100_000, ":1: .*limit"),
        ("a.json", '["\\u12"]', ":1: this escape"),
    ],
    ids=["comma", "cut array", "empty", "cut line", "deep", "escape"],
)
def test_bad_json_is_named_with_its_line(write, name, content, message):
    with pytest.raises(DataError, match=name + message):
        pysom.read(write(name, content))


def test_a_bad_line_of_json_can_be_skipped(write):
    path = write("a.jsonl", '{"a": "cut\n{"a": 2}\nnot json\n{"a": 4}')
    with pytest.warns(DataWarning, match="Skipped 2"):
        X, _ = pysom.read(path, on_error="skip")
    assert (X.names, [error.line for error in X.skipped]) == (["a.jsonl:2", "a.jsonl:4"], [1, 3])


def test_lines_after_a_bad_one_are_read_as_those_before_it(write):
    good = '[{"a": 1}, {"a": 2}]\n{"b": 3} {"b": 4}\n'
    path = write("a.jsonl", f"{good}{{'bad'}}\n\n{good}")
    for record in (None, "[]"):
        with pytest.warns(DataWarning, match="a.jsonl:3: "):
            trees = strings(path, on_error="skip", record=record)
        assert trees == 2 * strings(write("b.jsonl", good), record=record)


def conllu(*rows):
    """Each row is a comment, or "id form tag features head relation"."""
    lines = []
    for row in rows:
        if not row.startswith("#"):
            number, form, tag, features, head, relation = row.split()
            row = "\t".join([number, form, "_", tag, "_", features, head, relation, "_", "_"])
        lines.append(row + "\n")
    return "".join(lines) + "\n"


TREEBANK = (
    conllu("# newdoc id = one", "# genre = news", "# sent_id = 1", "# kind = order", "1-2 Dámelo _ _ _ _", "1 Da VERB Mood=Imp 0 root", "2 me PRON _ 1 iobj", "2.1 gone X _ _ _")
    + conllu("# sent_id = 2", "1 A DET _ 2 det", "2 cat NOUN _ 0 root", "3 ! PUNCT _ 0 punct")
    + conllu("# newdoc", "# genre = chat", "# kind = cry", "1 Oh INTJ _ 0 root")
)  # fmt: skip


@every_form
def test_conllu_in_every_saved_form(write, monkeypatch, form):
    monkeypatch.setattr(streams, "BLOCK", 11)
    X, y = pysom.read(write("treebank", form(TREEBANK)), class_attribute="genre")
    assert X.to_strings() == [
        "(root (VERB @Mood=Imp Da) (iobj (PRON me)))",
        "(#sentence (root (det (DET A)) (NOUN cat)) (punct (PUNCT !)))",
        "(root (INTJ Oh))",
    ]
    assert y.tolist() == ["news", "news", "chat"]


def test_a_sentences_own_comment_holds_for_it_alone(write):
    with pytest.warns(DataWarning, match=r"a\.conllu:10"):
        X, y = pysom.read(
            write("a.conllu", TREEBANK), class_attribute="kind", text=False, attributes=False
        )
    assert (X.to_strings()[0], y.tolist()) == ("(root VERB (iobj PRON))", ["order", None, "cry"])


@pytest.mark.parametrize(
    ("sentence", "message"),
    [
        (conllu("1 a X _ 2 r", "2 b X _ 1 r", "3 c X _ 0 root"), "3: .*cycle"),
        (conllu("1 a X _ 0 r", "2 b X _ 9 r"), "4: its head"),
        (conllu("1 a X _ 0 r", "3 b X _ 1 r"), "4: expected the word numbered 2"),
        (conllu("3 a X _ 0 r"), "3: expected the word numbered 1"),
        ("1\ta\tX\n\n", "3: expected ten columns"),
    ],
)
def test_a_bad_sentence_is_named_or_skipped(write, sentence, message):
    good = conllu("1 a X _ 0 root")
    path = write("a.conllu", good + sentence + good)
    with pytest.raises(DataError, match=rf"a\.conllu:{message}"):
        pysom.read(path)
    with pytest.warns(DataWarning, match="Skipped 1 "):
        assert strings(path, on_error="skip") == ["(root (X a))"] * 2


PROGRAMS = {
    "py": 'def add(x):  # hidden\n    return x + "two\\n words"\n',
    "c": 'int add(int x) { /* hidden */ return x + "two\\n words"; }',
    "cpp": 'auto add(int x) { // hidden\n return x + "two\\n words"; }',
    "java": 'class A { String add(int x) { /** hidden */ return x + "two\\n words"; } }',
    "js": 'function add(x) { // hidden\n return x + "two\\n words"; }',
    "go": 'package a\n// hidden\nfunc add(x string) string { return x + "two\\n words" }\n',
    "rs": '/// hidden\nfn add(x: String) -> String { x + "two\\n words" }',
}


@pytest.mark.parametrize(("suffix", "program"), PROGRAMS.items(), ids=PROGRAMS)
def test_code_keeps_names_operators_and_literals(write, suffix, program):
    (tree,) = strings(write(f"a.{suffix}", program))
    assert all(part in tree for part in ("(identifier add)", "(identifier x) + ", "two", "words"))
    assert "hidden" not in tree
    assert "ERROR" not in tree
    saved = program.replace("\n", "\r\n").replace("hidden", "caché")
    for encoding in ("utf-16", "cp1252"):
        assert strings(write(f"b.{suffix.upper()}", saved.encode(encoding))) == [tree]
    (broken,) = strings(write(f"c.{suffix}", program + "\n) ) @ ("))
    assert "ERROR" in broken
    assert "(identifier add)" in broken


def test_code_options(write):
    old = write("old/a.c", 'char* a = "é";'.encode("cp1252"))
    with pytest.warns(DataWarning, match=r"a\.c:1: .* set encoding"):
        pysom.read(old)
    assert "é" in strings(old, encoding="cp1252")[0]
    path = write("new/a.txt", "import os\ndef f(): pass\n\ndef g():\n  def h(): 1\n")
    with pytest.raises(DataError, match="set language"):
        pysom.read(path, format="code")
    X, _ = pysom.read(path.parent, language="python", record="function_definition", text=False)
    assert X.names == ["a.txt:2", "a.txt:4"]
    assert (
        X.to_strings()[0]
        == "(function_definition def identifier parameters : (block (pass_statement pass)))"
    )
    assert pysom.read(write("deep.py", "-" * 20_000 + "1"))[0].n_nodes > 40_000


def test_a_word_is_told_from_a_tag_but_written_alike(write):
    X, _ = pysom.read(write("a.xml", "<a><b/>b</a>"))
    assert X.marked_core.text_labels().sum() == 1
    assert pysom.tree_kernel(X, ["(a b b)"]) == pytest.approx(1)


def test_nltk_trees_are_taken_as_they_are():
    texts = ["(S (NP a cat) (VP sat))", "(S (NP it))"]
    trees = [nltk.Tree.fromstring(text) for text in texts]
    assert (pysom.tree_kernel(trees, texts) == pysom.tree_kernel(texts)).all()
    assert pysom.tree_kernel([nltk.Tree("S", [("a", "DT")])], ["(S a/DT)"]) == pytest.approx(1)


@pytest.mark.parametrize(
    "item", ["c/a.xml", "a.json", "c\\a", Path("a"), "<a/>", " <a>b c</a>", '{"a":1}']
)
def test_paths_and_documents_are_not_taken_for_trees(item):
    with pytest.raises(ValueError, match=r"X\[1\] .* pysom\.read"):
        pysom.TreeClassifier().fit(["(a b)", item], [0, 1])


@pytest.mark.parametrize(
    ("name", "attribute", "form", "size", "n_classes"),
    [
        ("html-forms/test.tar.xz", None, "html", 460, 8),
        ("vega-lite/test.jsonl", "mark", "json", 122, 8),
        ("ud-gum/test.conllu.gz", "s_type", "conllu", 1464, 11),
        ("ud-gum/test.conllu.gz", "meta::genre", "conllu", 1464, 15),
        ("reuters-r8/test.tar.xz", None, "xml", 2189, 8),
    ],
)
def test_real_corpora(data, name, attribute, form, size, n_classes):
    X, y = pysom.read(data / name, class_attribute=attribute)
    assert (X.reading.format, len(X), len(set(y))) == (form, size, n_classes)
