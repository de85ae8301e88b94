import gzip
import shutil
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from saved_forms import every_form

import pysom
from pysom import DataError, DataWarning, Forest, read_xml
from pysom.files import streams, xml_records


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(xml_records, "PIECE_BYTES", 1)
    monkeypatch.setattr("pysom.trees.readers.pipeline.HELD_FILE", 1000)


def strings(path, **options):
    return read_xml(path, **options)[0].to_strings()


def test_it_equals_a_python_walk_on_any_threads(corpus):
    paths = sorted(corpus.glob("*/*.xml"))
    expected = Forest.from_objects(
        [etree.parse(p).getroot() for p in paths], label="tag", children=list
    )
    for source in (corpus, f"{corpus}/*/*.xml", f"{corpus}/**", paths, sorted(corpus.iterdir())):
        for n_jobs in (1, 3):
            X, y = read_xml(source, n_jobs=n_jobs)
            assert X.to_strings() == expected.to_strings()
            assert X.names == [f"{p.parent.name}/{p.name}" for p in paths]
            assert y.tolist() == [p.parent.name for p in paths]


@pytest.mark.parametrize("kind", ["zip", "gztar", "tar"])
def test_an_archive_reads_as_its_folder(corpus, documents, tmp_path, kind):
    archive = shutil.make_archive(tmp_path / "all", kind, corpus.parent, corpus.name)
    X, y = read_xml(archive)
    assert sorted(zip(X.to_strings(), y, strict=True)) == sorted(
        zip(documents[0].to_strings(), documents[1], strict=True)
    )
    with open(archive, "r+b") as stream:
        stream.truncate(stream.seek(0, 2) // 1024 * 512)
    with pytest.raises(DataError, match="damaged or cut short"):
        read_xml(archive)


def test_several_archives_keep_their_inner_classes(tmp_path):
    for name, member in [("one", "cats/a.xml"), ("two", "two/dogs/b.xml"), ("birds", "c.xml")]:
        with zipfile.ZipFile(tmp_path / f"{name}.zip", "w") as archive:
            archive.writestr(member, "<a/>")
    assert read_xml(tmp_path)[1].tolist() == ["birds", "cats", "dogs"]


@every_form
def test_saved_forms_read_alike(write, form):
    path = write("my files/É 1.XML", form("<livre>\n<titre>Été 中文</titre>\n</livre>\n"))
    assert strings(path.parent, text=True) == ["(livre (titre Été 中文))"]


def test_a_no_break_space_parts_words(write):
    assert strings(write("a.xml", "<a>\xa0voilà\xa0\xa0© b\xa0</a>"), text=True) == [
        "(a voilà © b)"
    ]


def test_strays_are_counted_and_other_extensions_read(write, tmp_path):
    for name, content in {
        "a/x.svg": "<svg/>",
        "a/.DS_Store": b"\0\1",
        "a/._x.xml": b"\0",
        "README.txt": "hello",
        "b/y.page": "<page/>",
        "b/z.xml.gz": gzip.compress(b"<z/>"),
        "b/notes.md": "<b>unclosed",
    }.items():
        write(name, content)
    X, y = read_xml(tmp_path)
    assert (X.to_strings(), y.tolist()) == (["(svg)", "(page)", "(z)"], ["a", "b", "b"])
    assert len(X.passed_over) == 4
    write("loose.xml", "<a/>")
    with pytest.raises(DataError, match=r"loose.xml: it is in no class"):
        read_xml(tmp_path)
    assert read_xml(tmp_path, classes=False)[1] is None


def test_labels_depend_on_the_namespace_not_its_prefix(write):
    first, second = (
        write("1.xml", '<p:a xmlns:p="u"><p:b/></p:a>'),
        write("2.xml", '<a xmlns="u"><b/></a>'),
    )
    assert strings(first) == strings(second) == ["({u}a {u}b)"]


def test_text_and_attributes_are_optional(write):
    path = write("a.xml", '<a z="1 2" k="">one t<!-- x -->w<![CDATA[o]]><b/>end<?pi?></a>')
    assert strings(path) == ["(a b)"]
    assert strings(path, text=True, attributes=True) == [r"(a @k (@z 1\ 2) one two b end)"]


@pytest.mark.parametrize("record", [None, "a"])
def test_entities_keep_their_meaning_and_nothing_is_opened(write, record):
    secret = write("secret.dtd", '<!ENTITY own "LEAK">').as_uri()
    internal = write("1.xml", '<!DOCTYPE a [<!ENTITY e "<b/><c/>">]><a>&e;</a>')
    assert strings(internal, record=record) == ["(a b c)"]
    external = write(
        "2.xml", f'<!DOCTYPE a SYSTEM "{secret}"><a k="&eacute;">M&uuml;ller &own; &amp;</a>'
    )
    assert strings(external, text=True, attributes=True, record=record) == [
        "(a (@k é) Müller &own; &)"
    ]
    with pytest.warns(DataWarning, match="never opened.* &e;"):
        found = strings(
            write("3.xml", f'<!DOCTYPE a [<!ENTITY e SYSTEM "{secret}">]><a><b/>&e;<c/></a>'),
            record=record,
            text=True,
        )
    assert found == ["(a b c)"]


LAUGHS = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(12))


@pytest.mark.parametrize("record", [None, "a"])
@pytest.mark.parametrize(
    ("content", "line"),
    [
        ("<a>\n<b>\n</a>", 3),
        ("<a>\n<b/>", 2),
        ("", 1),
        ("<a/>\n<a>", 2),
        ("<a>\nü</a>".encode("latin-1"), 2),
        ("<a>" * 3000 + "</a>" * 3000, 1),
        (f'<!DOCTYPE a [<!ENTITY e0 "ha">{LAUGHS}]><a>&e12;</a>', 1),
        ('<!DOCTYPE a SYSTEM "x"><a>' + "&u;" * 300 + "\n<b></a>", 2),
    ],
    ids=["mismatch", "cut", "empty", "two roots", "latin-1", "deep", "laughs", "after entities"],
)
def test_a_malformed_file_is_named_with_its_line(write, content, line, record):
    with pytest.raises(DataError, match=rf"bad\.xml:{line}: \w"):
        read_xml(write("bad.xml", content), record=record)


def test_bad_files_can_be_skipped_and_are_listed(write, tmp_path):
    write("good.xml", "<a/>"), write("bad.xml", "<a>")
    with pytest.warns(DataWarning, match=r"bad\.xml:1"):
        X, _ = read_xml(tmp_path, on_error="skip")
    assert (X.names, [error.line for error in X.skipped]) == (["good.xml"], [1])


def test_records_stream_and_their_class_stays_out_of_the_tree(write, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK", 50)
    body = "".join(f'<r kind="{i % 2}" n="{i}"><r/></r><other/>' for i in range(30))
    path = write("all.xml", f"<set><group>{body}</group></set>")
    X, y = read_xml(path, record="r", class_attribute="kind", attributes=True)
    assert X.to_strings() == [f"(r (@n {i}) r)" for i in range(30)]
    assert (y.tolist(), X.names[-1]) == ([0, 1] * 15, "all.xml#30")
    with pytest.raises(DataError, match="found no <absent> records"):
        read_xml(path, record="absent")


def test_decompression_bombs_are_refused(write, tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "EXPANSION_ALLOWANCE", 1 << 20)
    content = b"<a>" + b" " * (16 << 20)
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.xml", content)
    for path in (tmp_path / "bomb.zip", write("bomb.xml.gz", gzip.compress(content))):
        with pytest.raises(DataError, match="500 times its size"):
            read_xml(path)


def test_real_awkward_files(data):
    X, _ = read_xml(data / "xml-awkward")
    assert [tree.n_nodes for tree in X] == [78, 992, 247, 11, 7, 16, 243, 40, 80, 39, 682]
    assert X.passed_over == ["dblp.dtd"]
    assert len(read_xml(data / "xml-awkward", text=True, attributes=True)[0]) == 11


@pytest.mark.parametrize("block", [3, 1 << 20])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    ("content", "record", "expected"),
    [
        ('<!DOCTYPE a [<!ENTITY e "<r><b/></r>">]><a>&e;&e;<r/></a>', "r", "(r b) (r b) (r)"),
        ('<!DOCTYPE a [<!ENTITY % d "<!ELEMENT a ANY>"> %d;]><a>x</a>', "a", "(a x)"),
        ("<!DOCTYPE a [<!ENTITY % d '<!ENTITY e \"y\">'> %d;]><a>&e;</a>", "a", "(a y)"),
        ('<!DOCTYPE a [<!ENTITY % i PUBLIC "x" "i.ent"> %i; <!-- ] -->]><a>&eacute;</a>', "a", "(a é)"),
        ('<!DOCTYPE a SYSTEM "a.dtd"><a><![CDATA[<b>&eacute;]]> &own;</a>', "a", "(a <b>&eacute; &own;)"),
        ('<!DOCTYPE a SYSTEM "a.dtd"><a xlink:href="x" p:q=""/>', "a", "(a @p:q (@{http://www.w3.org/1999/xlink}href x))"),
        ('<?xml version="1.0"?>\n<a><a/></a><!-- x -->\n<?xml version="1.0"?><!DOCTYPE a SYSTEM "a"><a>&uuml;</a>\n<a/>', "a", "(a a) (a ü) (a)"),
        ("<s><a><![CDATA[</s><?xml ]]></a></s><t><a/></t>", "a", "(a </s><?xml) (a)"),
        ('<s xmlns:a="u" xmlns:b="v"><a:item/><b:item/><item xmlns="u"/></s>', "a:item", "({u}item) ({u}item)"),
    ],
)  # fmt: skip
def test_no_record_is_lost(write, monkeypatch, content, record, expected, encoding, block):
    monkeypatch.setattr(streams, "BLOCK", block)
    path = write("a.xml", content.encode(encoding))
    assert " ".join(strings(path, record=record, text=True, attributes=True)) == expected
    if content.startswith("<!DOCTYPE") and record == "a":
        assert strings(path, text=True, attributes=True) == [expected]


def test_an_error_in_a_later_document_has_its_line(write):
    with pytest.raises(DataError, match=r"a\.xml:5: "):
        read_xml(write("a.xml", "<a>\n</a>\n<a/>\n<a>\n</b>"), record="a")


def test_a_class_attribute_may_have_a_prefix_and_may_be_absent(write):
    path = write("a.xml", '<s xmlns:xsi="u"><r xsi:type="A" type="x"/><r/></s>')
    with pytest.warns(DataWarning, match=r"1 item, such as a\.xml#2"):
        X, y = read_xml(path, record="r", class_attribute="xsi:type", attributes=True)
    assert (X.to_strings(), y.tolist()) == (["(r (@type x))", "(r)"], ["A", None])


@pytest.mark.parametrize("record", [None, "r"])
def test_a_broken_file_without_an_extension_is_no_stray(write, tmp_path, record):
    write("a.xml", "<r/>"), write("dump", '<?xml version="1.0"?><a><r/>\n& <r/></a>')
    with pytest.raises(DataError, match="dump:2: "):
        read_xml(tmp_path, record=record)


def test_web_pages_are_not_half_read_as_xml(write, tmp_path):
    write("1.html", "<p>well formed</p>"), write("index.html", "<p>not<br>")
    with pytest.warns(DataWarning, match=r"index\.html"):
        assert strings(tmp_path) == ["(p)"]
    write("2.html", "<p>nor<br>")
    with pytest.raises(DataError, match=r'2 HTML files are not well-formed XML.* "html"'):
        read_xml(tmp_path)


FILLERS = ["", " word\n", "<!-- <r> -->", "<![CDATA[</g>]]>", "<?p <r> ?>", "<p:x k='>'/>"]
ELEMENTS = st.recursive(
    st.sampled_from(["<r/>", "<r k='\"/>'></r\n>", *FILLERS]),
    lambda inner: st.tuples(
        st.sampled_from(["r", "g", "p:r", "p:g"]), st.lists(inner, max_size=6)
    ).map(lambda parts: f"<{parts[0]}\n>{''.join(parts[1])}</{parts[0]}>"),
)


@given(st.lists(ELEMENTS, max_size=12), st.integers(1, 30), st.sampled_from([1, 3]))
def test_records_cut_from_a_stream_are_those_of_the_whole(tmp_path_factory, parts, block, n_jobs):
    text = f"<s xmlns:p='u'>{''.join(parts) * 8}<r/></s>"
    path = tmp_path_factory.mktemp("records") / "a.xml"
    records = etree.fromstring(text).xpath(
        "//*[local-name()='r'][not(ancestor::*[local-name()='r'])]"
    )
    expected = Forest.from_objects(records, label="tag", children=lambda e: e.iterchildren("*"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(streams, "BLOCK", block)
        path.write_text(text)
        assert strings(path, record="r", n_jobs=n_jobs) == expected.to_strings()
        path.write_text(text.removesuffix("<r/></s>") + "<r>\n</s>")
        with pytest.raises(DataError, match=rf"a\.xml:{text.count(chr(10)) + 2}: .*mismatch"):
            read_xml(path, record="r", n_jobs=n_jobs)


@pytest.mark.parametrize("suffix", ["xml", "html"])
def test_space_parts_words_wherever_it_stands(write, suffix):
    path = write(
        f"a.{suffix}", "<div><b/>a<!-- --> <!-- -->b&#99; &#100;\r\n<!-- -->e<p/> <!-- -->f</div>"
    )
    assert "a bc d e" in pysom.read(path)[0].to_strings()[0]


@pytest.mark.parametrize("piece", ["<!--", "<?", "<!ENTITY ", '"', "%"])
def test_a_long_run_in_a_doctype_is_refused(write, piece):
    """A pattern that backtracks would not end."""
    with pytest.raises(DataError):
        pysom.read(write("a.xml", "<!DOCTYPE a [" + piece * 500_001 + "]><a/>"))
