"""HTML, JSON, CoNLL-U and source code, and trees given as Python objects."""

import base64
import json
from dataclasses import replace
from pathlib import Path

import nltk
import pandas as pd
import pytest
import tree_sitter
from hypothesis import given
from hypothesis import strategies as st
from saved_forms import every_form
from selectolax.lexbor import LexborHTMLParser

import pysom
from pysom import DataError, DataWarning, Forest
from pysom.files import contents, streams
from pysom.files.options import LANGUAGES
from pysom.trees.forest.metadata import About
from pysom.trees.readers import pipeline
from pysom.trees.readers.formats import FORMATS, code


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
        ("<meta charset=gb2312>", "镕", "gbk"),
        ('<meta name=about content="on charset=gbk"><meta charset=koi8-r>', "мир", "koi8-r"),
        (
            "<!-- <meta charset=gbk> -->" + "<link>" * 2000 + "<meta charset=cp1251>",
            "мир",
            "cp1251",
        ),
        ('<?xml version="1.0" encoding="koi8-r"?>', "мир", "koi8-r"),
    ],
    ids=lambda value: value[:20],
)
def test_a_page_in_any_encoding(write, head, word, encoding):
    assert f"(p {word})" in strings(write("a.htm", f"{head}<p>{word}</p>".encode(encoding)))[0]


@pytest.mark.parametrize(
    ("page", "body"),
    [
        ("<picture><source><source><img></picture>", "(picture source source img)"),
        ("<title>x</title><main>y", "(main y)"),
        ("<table><td>a<td>b</table>", "(table (tbody (tr (td a) (td b))))"),
        ("<b>a<p>b</b>c", "(b a) (p (b b) c)"),
        ("<p>o<!-- > -->ne&nbsp;&lt;two&gt; <wbr>&amp;lt;", "(p one <two> wbr &lt;)"),
        ("<a z b='\"&>'>x</a>", '(a (@b "&>) @z x)'),
        ("<p><script><!--<script></script><i>--></script>x", "(p script x)"),
        ("<svg viewBox=1><clipPath/><style>a</style></svg>", "(svg (@viewbox 1) clippath style)"),
        ("<xmp><i>&amp;</xmp>x", "(xmp <i>&amp;) x"),
    ],
)
def test_html_has_a_browsers_tree(write, page, body):
    assert strings(write("a.html", page))[0].endswith(f"(body {body}))")


def lexbor_children(node):
    """The manual's rules, on Lexbor's own nodes."""
    if isinstance(node, tuple):
        return node[1]
    attributes = sorted(node.attributes.items())
    parts = [(f"@{name}", [(value, [])] if value else []) for name, value in attributes]
    for child in node.iter(include_text=True) if node.tag not in ("script", "style") else ():
        is_text = child.is_text_node
        parts += [(word, []) for word in child.text_content.split()] if is_text else [child]
    return parts


TAGS = st.sampled_from(["p", "b", "li", "ul", "td", "table", "br", "a", "select", "h1", "script"])
MARKUP = st.one_of(
    st.builds("<{} {}>".format, TAGS, st.sampled_from(["", "x", "y='<\"'", 'x="a &amp; b" /'])),
    TAGS.map("</{}>".format),
    st.sampled_from([" a ", " &lt;b&gt; ", " é\n", " < ", " & "]),
)


@given(st.lists(MARKUP, max_size=60).map("".join))
def test_html_equals_a_walk_over_lexbors_nodes(tmp_path_factory, page):
    (path := tmp_path_factory.mktemp("html") / "a.html").write_text(f"<p>{page}")
    root = LexborHTMLParser(f"<p>{page}").root
    expected = Forest.from_objects(
        [root], label=lambda n: n[0] if isinstance(n, tuple) else n.tag, children=lexbor_children
    )
    assert strings(path) == expected.to_strings()


def test_the_option_encoding_wins_and_bad_bytes_are_reported(write):
    for name, text, record in [
        ("a.html", "<meta charset=utf-8>\n<p>мир</p>", None),
        ("a.xml", "\n<p>мир</p>", None),
        ("b.xml", '<?xml version="1.0" encoding="latin1"?><a><p>мир</p></a>', "p"),
    ]:
        path = write(name, text.encode("cp1251"))
        assert "(p мир)" in strings(path, encoding="cp1251", record=record)[0]
    with pytest.warns(DataWarning, match=r"a\.html:2: it is not utf-8"):
        pysom.read(path.with_name("a.html"))
    assert "(p \ufffd)" in strings(write("b.html", "<p>\ufffd"))[0]


def test_html_records_and_limits(write):
    page = write("a.html", "<form Data-Kind=in><b>x</b></form><div><form data-kind=up></form>")
    X, y = pysom.read(page, record="FORM", class_attribute="Data-Kind")
    assert (X.to_strings(), y.tolist()) == (["(form (b x))", "(form)"], ["in", "up"])
    with pytest.raises(DataError, match=r"deep\.html:1: .*2048"):
        pysom.read(write("deep.html", "<div>" * 3000))
    with pytest.raises(DataError, match=r"wide\.html:2: .*10,000 attributes"):
        pysom.read(write("wide.html", "\n<a " + " ".join(f"a{n}" for n in range(300_000)) + ">"))
    with pytest.raises(DataError, match="10,000 attributes"):
        pysom.read(write("wide.html", "".join(f"<body a{n}>" for n in range(300_000))))
    sloppy = "<table>" + "<tr><td><font><p>a<br>" * 5000 + "</table><svg>" + "<path/>" * 5000
    assert pysom.read(write("long.html", sloppy))[0].n_nodes > 35_000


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
    text = value if isinstance(value, str) else json.dumps(value).removesuffix(".0")
    return ("#value" if key is None else key, [(word, []) for word in text.split()])


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e300, 1e300) | st.text('ab "é\\/\n😀'),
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


def test_records_at_a_path_and_a_class_in_a_list(write):
    hits = [{"id": n, "label": ["pos"] * n, "in": {"hits": 1, "who": ["a", "b"]}} for n in (0, 1)]
    path = write("a.json", json.dumps({"hits": {"total": 2, "hits": hits}}))
    options = {"class_attribute": "label", "name_attribute": "id", "ignore": "in.who"}
    with pytest.warns(DataWarning, match="no class, was found in 1 item"):
        X, y = pysom.read(path, record="hits.hits", **options)
    assert (X.names, y.tolist(), X.fields["in.who"][0]) == (["0", "1"], [None, "pos"], "a, b")
    assert X.to_strings() == ["(#object (in (hits 1)))"] * 2
    with pytest.warns(DataWarning, match="No item has a value of 'whom'"):
        pysom.read(path, ignore="whom")


@pytest.mark.parametrize("orient", ["columns", "index", "split"])
def test_other_layouts_of_pandas_get_advice(tmp_path, orient):
    pd.DataFrame({"k": [1, 2], "a": ["x", "y"]}).to_json(tmp_path / "a.json", orient=orient)
    with pytest.warns(DataWarning, match='orient="records"'):
        pysom.read(tmp_path / "a.json")


@pytest.mark.parametrize("encode", [base64.b64encode, base64.encodebytes, base64.urlsafe_b64encode])
def test_encoded_data_are_not_words(write, encode):
    data, path = encode(bytes(range(256)) * 9 + b"x").decode(), "/".join(["src", "Main2"] * 20)
    text = f"see {path} ![](data:image/png;base64,{data}) and\nmore"
    words = f"see {path} ![](data:image/png;base64, ) and more"
    for name, content in [("a.ipynb", json.dumps({"a": text})), ("a.xml", f"<a>{text}</a>"), ("a.md", text)]:  # fmt: skip
        assert pysom.read(write(name, content))[0].texts() == [words]


def test_a_long_run_of_letters_is_a_word():
    assert Forest.from_texts(["GATTACA" * 100]).texts() == ["GATTACA" * 100]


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
        ("1\ta\ta\ta\tX\tX\t_\t_\t0\t0\tROOT\tROOT\t_\t_\n\n", "3: .* but found 14"),
    ],
)
def test_a_bad_sentence_is_named_or_skipped(write, sentence, message):
    good = conllu("1 a X _ 0 root")
    path = write("a.conllu", good + sentence + good)
    with pytest.raises(DataError, match=rf"a\.conllu:{message}"):
        pysom.read(path)
    with pytest.warns(DataWarning, match="Skipped 1 "):
        assert strings(path, on_error="skip") == ["(root (X a))"] * 2


def test_conllu_plus_names_its_columns(write):
    head = "# global.columns = ID FORM UPOS HEAD DEPREL MISC PARSEME:MWE\n# sent_id = s1\n"
    path = write("a.conllup", head + "1\tA\tDET\t2\tdet\t_\t*\n2\tcat\tNOUN\t0\troot\t_\t*\n")
    X, _ = pysom.read(path, name_attribute="sent_id")
    assert (X.to_strings(), X.names) == (["(root (det (DET A)) (NOUN cat))"], ["s1"])


PROGRAMS = {
    "ts": 'function add(x: string): string { // hidden\n return x + "two\\n words"; }',
    "tsx": 'function add(x: string) { // hidden\n return <b>{x + "two\\n words"}</b>; }',
    "cs": 'class A { string add(int x) { /* hidden */ return x + "two\\n words"; } }',
    "rb": 'def add(x) # hidden\n  x + "two\\n words"\nend\n',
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


def test_code_by_its_own_rules(write):
    def words(name, content):
        return pysom.read(write(name, content))[0].texts()[0]

    assert words("a.py", "# coding: koi8-r\n мир = 1".encode("koi8-r")) == "мир 1"
    assert words("b.py", "a = '\ufffd'") == "a \ufffd"
    assert words("a.c", '#define A "x//y" / 2 // hidden\n') == 'A "x//y" / 2'
    assert (
        words("a.php", "<?php // hidden\nfunction add($x) { return 'a b'; }") == "<?php add x a b"
    )
    assert strings(write("qt.ts", '<?xml version="1.0"?><TS/>')) == ["(TS)"]
    X, _ = pysom.read(
        write("c.py", "a = 1\ndef f():\n  pass  # why\n"), record="function_definition"
    )
    assert X.originals.tolist() == ["def f():\n  pass  # why"]


def test_data_may_lack_the_class_that_a_model_left_out_but_not_show_it(write):
    for name, item, options in [
        ("a.jsonl", '{{"m": {{{}"a": 1}}}}\n', {"class_attribute": "m.k"}),
        ("a.xml", '<r {}a="1"/>', {"class_attribute": "k", "record": "r"}),
    ]:
        form = '"k": {}, ' if name == "a.jsonl" else 'k="{}" '
        train = write(name, item.format(form.format(1)) + item.format(form.format(2)))
        model, record = (
            pysom.TreeKernel().fit(pysom.read(train, **options)[0]),
            options.get("record"),
        )
        new, _ = pysom.read(write(f"new/{name}", item.format("") * 2), record=record)
        assert model.transform(new) == pytest.approx(1)
        with pytest.raises(ValueError, match=r"read differently: some hold '(m\.)?k'"):
            model.transform(pysom.read(train, record=record)[0])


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


@pytest.mark.parametrize("form", ["lines", "array", "json", "py", "html"])
def test_threads_change_nothing(write, tmp_path, monkeypatch, form):
    monkeypatch.setattr(streams, "BLOCK", 500)
    monkeypatch.setattr(pipeline, "HELD_FILE", 1000)
    monkeypatch.setattr(pipeline, "CHUNK_FILES", 7)
    monkeypatch.setattr(contents, "SMALL_FILE", 1000)
    monkeypatch.setattr(contents, "START_BYTES", 1000)
    values = [json.dumps({"k": n % 3, "a": [f"w{n % 17} x", {"b": n}]}) for n in range(200)]
    whole = {"lines": "\n".join(values), "array": f"[{','.join(values)}]"}
    for number, text in enumerate([whole[form]] if form in whole else values):
        write(f"{number}.{'json' if form in whole else form}", text)
    options = {} if form in ("py", "html") else {"class_attribute": "k"}
    (X, y), (other, other_y) = (pysom.read(tmp_path, n_jobs=n, **options) for n in (1, 3))
    assert len(X) == 200
    assert (X.to_strings(), X.names, str(y)) == (other.to_strings(), other.names, str(other_y))


@pytest.mark.parametrize("n_jobs", [1, 3])
def test_small_json_files_are_read_as_large_ones_are(tmp_path, monkeypatch, n_jobs):
    files = {
        "a.json": b'{"k": 1, "a": [1, "x"]}',
        "b.json": b" \n",
        "c.json": b'\xef\xbb\xbf{"k": 2,\r\n"a": "\xc3\xa9"}',
        "d.json": b'{"k": 1, "a": "\xe9"}',
        "e.jsonl": b'{"k": 1}\r{"k": \r{"k": 2, "b": null}',
        "f.json": b'[{"k": 1, "c": 0}, {"k": [1, 2]}, {"k": 2, "d": }]',
        "g.json": b'{"k": 1, "a": "\0"}',
        "h.json": '{"k": 2, "z": "last"}'.encode("utf-16"),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)

    def read():
        with pytest.warns(DataWarning, match="Skipped 6 bad inputs"):
            X, y = pysom.read(tmp_path, class_attribute="k", on_error="skip", n_jobs=n_jobs)
        types = X.about(About.TYPES).tolist()
        return X.names, y.tolist(), X.to_strings(), types, [*map(str, X.skipped)]

    together = read()
    assert together[0] == ["a.json", "c.json", "e.jsonl:1", "e.jsonl:3", "f.json#1", "h.json"]
    monkeypatch.setitem(FORMATS, "json", replace(FORMATS["json"], read_held=None))
    assert read() == together


def test_a_json_record_of_millions_of_values_is_read_whole(write):
    large = '{"a": [' + "0, " * 4_000_000 + '"]\\"}"], "z": 1}'
    path = write("large.json", f'{{"r": [{large}, {{"b": 1}}], "pad": "{" " * 20_000_000}"}}')
    X = pysom.read(path, record="r", text=False)[0]
    assert X.to_strings() == ["(#object a[] z)", "(#object b)"]


CODE_PIECES = ["if x", ":", "\n", "  ", "f(", ")", "{", "}", ";", '"', "é", "# c", "/*", "<?php "]


@pytest.mark.parametrize("language", LANGUAGES)
@given(st.lists(st.sampled_from(CODE_PIECES), max_size=12))
def test_the_padding_of_a_short_source_is_not_parsed(language, pieces):
    source, grammar = "".join(pieces).encode(), code._grammar(language)[0]

    def outline(node):
        return node.type, node.byte_range, [*map(outline, node.children)]

    plain = tree_sitter.Parser(grammar).parse(source).root_node
    assert outline(code._parse(source, grammar)) == outline(plain)
