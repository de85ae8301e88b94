"""Every format gives the same trees and classes, however its files arrive."""

import bz2
import gc
import gzip
import http.server
import io
import itertools
import lzma
import os
import shutil
import subprocess
import tarfile
import threading
import weakref
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pysom
from pysom import DataError, DataWarning
from pysom.files import streams

WORD = "1\tcat\tcat\tNOUN\tNN\t_\t0\troot\t_\t_\n\n"
# For each format: a file's name, a content of many items or one large one, and the options.
SAMPLES = {
    "xml": ("a.xml", "<a>" + "<r>é</r>" * 300 + "</a>", {}),
    "xml records": ("a.xml", "<a>" + "<r>é</r>" * 300 + "</a>", {"record": "r"}),
    "html": ("a.html", "<!DOCTYPE html>" + "<p>é" * 300, {}),
    "json": ("a.json", "[" + ",".join(['{"k": "é"}'] * 300) + "]", {}),
    "json lines": ("a.jsonl", '{"k": "é"}\n' * 300, {}),
    "conllu": ("a.conllu", WORD * 300, {}),
    "trees": ("a.trees", "(S (N é))\n" * 300, {}),
    "table": ("a.csv", "text,label\n" + "é,a\n" * 300, {"class_attribute": "label"}),
    "text": ("a.md", "é\n" * 300, {"format": "text"}),
    "code": ("a.py", "x = 'é'\n" * 300, {"language": "python"}),
}
every_format = pytest.mark.parametrize(("name", "text", "options"), SAMPLES.values(), ids=SAMPLES)


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(members, mode="w:gz", links=()):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode=mode) as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
        for name, target in links:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = tarfile.SYMTYPE, target
            archive.addfile(member)
    return buffer.getvalue()


def packings(name, content):
    return {
        name: content,
        f"{name}.gz": gzip.compress(content[:99]) + gzip.compress(content[99:]),
        f"{name}.bz2": bz2.compress(content),
        f"{name}.XZ": lzma.compress(content),
        "all.zip": zipped({name: content}),
        "all.tar": tarred({name: content}, "w"),
        "all.tar.xz": tarred({f"{name}.gz": gzip.compress(content)}, "w:xz"),
        "nested.zip": zipped({"inner.tgz": tarred({name: content})}),
    }


def strings(source, **options):
    return pysom.read(source, **options)[0].to_strings()


def classes(source, **options):
    y = pysom.read(source, **options)[1]
    return y if y is None else y.tolist()


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(streams, "BLOCK", 61)
    monkeypatch.setattr("pysom.files.contents.START_BYTES", 300)
    monkeypatch.setattr("pysom.trees.readers.pipeline.HELD_FILE", 500)


@pytest.fixture
def server():
    """Serves ``files`` with neither lengths nor ranges, and notes each request."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            web.requests.append((self.path, self.headers.get("X-Key")))
            content = web.files.get(self.path)
            self.send_response(302 if isinstance(content, str) else 404 if content is None else 200)
            if isinstance(content, str):
                self.send_header("Location", content)
                content = b""
            self.send_header("Content-Type", web.content_type)
            if self.path == "/cut.trees":
                self.send_header("Content-Length", str(2 * len(content)))
            self.end_headers()
            self.wfile.write(content or b"")

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as web:
        web.files, web.requests, web.url = {}, [], f"http://127.0.0.1:{web.server_port}"
        web.content_type = "text/plain"
        threading.Thread(target=web.serve_forever, args=[0.01], daemon=True).start()
        yield web
        web.shutdown()


@every_format
def test_any_packing_gives_the_plain_files_trees(write, request, name, text, options):
    expected = strings(write(name, text), **options)
    assert sum(tree.count("é") + tree.count("cat") for tree in expected) == 300
    request.getfixturevalue("small_blocks")
    for packed_name, content in packings(name, text.encode()).items():
        path = write(f"{packed_name} folder/{packed_name}", content)
        assert strings(path, **options) == strings(path.parent, **options) == expected


@every_format
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_refusal_frees_what_was_read_at_once(write, request, n_jobs, name, text, options):
    path = write(f"{name}.gz", gzip.compress(text.encode())[:-9])
    request.addfinalizer(gc.enable)
    gc.disable()
    with pytest.raises(DataError, match="cut short") as caught:
        pysom.read(path, n_jobs=n_jobs, **options)
    refusal = weakref.ref(caught.value)
    del caught
    assert refusal() is None


@every_format
@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_loses_nothing(write, tmp_path, small_blocks, name, text, options):
    expected = strings(write(name, text), **options)
    os.mkfifo(pipe := tmp_path / "pipe")
    for content in packings(name, text.encode()).values():
        writer = threading.Thread(target=pipe.write_bytes, args=[content], daemon=True)
        writer.start()
        assert strings(pipe, **options) == expected
        writer.join()


@every_format
def test_a_url_is_fetched_once(write, server, name, text, options):
    expected = strings(write(name, text), **options)
    server.files = {f"/{key}?dl=1": value for key, value in packings(name, text.encode()).items()}
    secret = {"headers": {"X-Key": "open"}}
    for path in server.files:
        assert strings(server.url + path, storage_options=secret, **options) == expected
    assert server.requests == [(path, "open") for path in server.files]


def test_a_url_is_one_file_as_curl_would_fetch_it(server, monkeypatch):
    paths = ["/post/", "/item?id=1", "/item?id=2", "/a?sig=a%2fb%7E", "/b?q=std::vector", "/*.html"]
    server.files = dict.fromkeys(paths, '<a href="x.html">мир</a>'.encode("koi8-r"))
    server.content_type = "text/html; charset=KOI8-R"
    X, y = pysom.read([server.url + path for path in paths])
    assert (X.texts(), X.reading.format, y) == (["мир"] * 6, "html", None)
    assert X.names == ["post", "item?id=1", "item?id=2", "a", "b", "*.html"]
    assert [path for path, _ in server.requests] == paths
    server.files = {"http://localhost:1/a.xml": b"<a/>"}
    monkeypatch.setenv("http_proxy", server.url)
    monkeypatch.setenv("no_proxy", "")
    assert strings("http://localhost:1/a.xml") == ["(a)"]


def test_a_key_goes_only_to_the_host_that_was_named(server):
    other = server.url.replace("127.0.0.1", "localhost")
    server.files = {"/a.xml": "/b.xml", "/b.xml": f"{other}/c.xml", "/c.xml": b"<c/>"}
    url = server.url.replace("//", "//ann:secret@") + "/a.xml"
    X, _ = pysom.read(url, storage_options={"headers": {"X-Key": "open"}})
    assert server.requests == [("/a.xml", "open"), ("/b.xml", "open"), ("/c.xml", None)]
    assert X.files.tolist() == [f"{server.url}/a.xml"]


def test_a_remote_folder_may_have_a_name_like_a_glob(write, tmp_path):
    write("k[1]/a.xml", "<a/>"), write("k1/b.xml", "<b/>")
    assert strings(f"local://{tmp_path}/k[1]") == strings(tmp_path / "k[1]") == ["(a)"]


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_every_stream_of_a_compressed_file_counts(write, compress):
    first, second = compress(b"(a b)\n"), compress(b"(c d)\n")
    assert strings(write("a.trees", first + bytes(8) + second + bytes(4))) == ["(a b)", "(c d)"]
    for damaged in (b"?" + second[1:], second[:12] + b"???" + second[15:], second[:-3]):
        with pytest.raises(DataError, match="damaged or cut short"):
            pysom.read(write("a.trees", first + damaged))


@every_format
@given(st.lists(st.sampled_from(["\n", "\r\n", "\r"]), min_size=1, max_size=3), st.integers(1, 60))
@settings(max_examples=8)
def test_line_endings_change_nothing(tmp_path_factory, name, text, options, endings, copies):
    """At up to 18,000 lines, which is past a block of the tests and the start that is looked at."""
    first, *lines = text.replace("><r", ">\n<r").replace("<p", "\n<p").replace("},", "},\n").split("\n")  # fmt: skip
    lines = [first, *lines[:-2] * (1 if name == "a.conllu" else copies), *lines[-2:]]
    endings = endings[:1] if name == "a.conllu" else endings  # CR, then an empty line's LF, is one
    saved = "".join(line + ending for line, ending in zip(lines, itertools.cycle(endings)))
    results = []
    for content in ("\n".join(lines) + "\n", saved):
        (path := tmp_path_factory.mktemp("endings") / name).write_bytes(content.encode())
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(streams, "BLOCK", 4099)
            X, y = pysom.read(path, **options)
        results.append((X.to_strings(), X.names, y is None or y.tolist()))
    assert results[0] == results[1]


def test_a_failed_download_is_an_error(server):
    server.files = {"/cut.trees": b"(a b)\n"}
    with pytest.raises(DataError, match=r"absent\.xml: there is no such file"):
        pysom.read(server.url + "/absent.xml")
    with pytest.raises(DataError, match=r"cut\.trees: it cannot be fetched"):
        pysom.read(server.url + "/cut.trees")


CORPUS = {"b/2.xml": b"<b2/>", "a/10.xml": b"<a10/>", "a/1.xml": b"<a1/>", "b/x/1.xml": b"<b1/>"}


def test_every_container_has_one_order_and_the_same_classes(write, tmp_path):
    for name, content in CORPUS.items():
        write(f"c/{name}", content)
    wrapped = {f"./.top/c/{name}": content for name, content in CORPUS.items()}
    archive = write("c.zip", zipped(CORPUS))
    for source in (
        tmp_path / "c",
        [tmp_path / "c/a", tmp_path / "c/b"],
        f"{tmp_path}/c/*",
        f"{tmp_path}/c/**/*.xml",
        f"file://{tmp_path}/c/*",
        f"local://{tmp_path}/c/*",
        archive,
        f"zip://*::{archive}",
        f"zip://::{archive}",
        write("c.tgz", tarred(CORPUS)),
        write("wrapped.tgz", tarred(wrapped)),
        write("windows.zip", zipped({k.replace("/", "\\"): v for k, v in CORPUS.items()})),
    ):
        assert strings(source) == ["(a1)", "(a10)", "(b2)", "(b1)"], source
        assert classes(source) == ["a", "a", "b", "b"], source
    assert strings(f"zip://a/1.xml::{archive}") == ["(a1)"]


def test_folders_that_hold_classes_are_not_classes(write, tmp_path):
    for name in ("2023/ham/1.xml", "2023/spam/1.xml", "2024/ham/1.xml", "2024/README"):
        write(name, "<a/>" if name.endswith(".xml") else "notes")
    assert classes([tmp_path / "2023", tmp_path / "2024"]) == ["ham", "spam", "ham"]
    assert classes(tmp_path) == [2023, 2023, 2024]


def test_what_the_user_names_is_never_a_stray(write, tmp_path):
    write(".cache/corpus/license_gpl.trees", "(a b)"), write("other/readme_1", "(c d)")
    write("other/README", "Trees (parsed)\nby us."), write("other/.hidden/x.trees", "(x y)")
    X, _ = pysom.read([tmp_path / ".cache/corpus", tmp_path / "other"], classes=False)
    assert (X.to_strings(), X.passed_over) == (
        ["(a b)", "(c d)"],
        ["other/.hidden", "other/README"],
    )


@pytest.mark.skipif(not shutil.which("zip"), reason="needs the program zip")
def test_names_in_an_archive_made_by_zip(write, tmp_path):
    write("café/1.xml", "<a/>"), write("the\u0301/1.xml", "<b/>")
    subprocess.run(["zip", "-qr", "c.zip", "."], cwd=tmp_path, check=True)
    assert classes(tmp_path / "c.zip") == ["café", "thé"]


def test_a_file_is_read_once_however_many_links_lead_to_it(write, tmp_path):
    links = [("a", "b"), ("c/2.xml", "../b/1.xml"), ("b/up", ".."), ("c/3.xml", "../.store/x")]
    files = {"b/1.xml": b"<b/>", ".store/x": b"<c/>"}
    with zipfile.ZipFile(tmp_path / "c.zip", "w") as archive:
        for name, content in [*files.items(), *links]:
            member = zipfile.ZipInfo(name)
            member.external_attr = (0o100644 if name in files else 0o120777) << 16
            archive.writestr(member, content)
            path = write(f"c/{name}", content)
            if name not in files:
                path.unlink(), path.symlink_to(content)
    os.link(tmp_path / "c/b/1.xml", tmp_path / "c/b/hard.xml")
    tar, named = write("c.tar", tarred(files, "w", links)), sorted(tmp_path.glob("c/[bc]/*.xml"))
    for source in (tmp_path / "c", f"{tmp_path}/c/*/*.xml", named, tmp_path / "c.zip", tar):
        assert (strings(source), classes(source)) == (["(b)", "(c)"], ["b", "c"]), source
    with pytest.raises(DataError, match=r"2\.xml: .*links to nothing"):
        pysom.read(write("d.tar", tarred({"1.xml": b"<a/>"}, "w", [("2.xml", "/etc/hostname")])))


@pytest.mark.parametrize("name", list(packings("a.trees", b"x" * 100))[1:])
def test_a_packed_file_that_is_cut_short_is_refused(write, name):
    content = packings("a.trees", b"".join(b"(a %d)\n" % n for n in range(5000)))[name]
    with pytest.raises(DataError, match="damaged or cut short"):
        pysom.read(write(name, content[: len(content) // 2]))


def test_the_format_is_that_of_most_files_and_the_rest_are_reported(write, tmp_path):
    for number in range(4):
        write(f"{number}.page", "<a/>"), write(f"{number}.js", "f()")
    write("package.json", "{}")
    with pytest.warns(DataWarning, match=r"Passed over 5 files .*0\.js"):
        assert strings(tmp_path) == ["(a)"] * 4
    write("b.json", "{}"), write("c.json", "{}")
    with pytest.raises(DataError, match=r'4 files of format "xml" and 3 files of format "json"'):
        pysom.read(tmp_path)
    with pytest.warns(DataWarning, match="Passed over 8 files"):
        assert strings(tmp_path, format="json") == ["(#object)"] * 3


def test_an_option_that_the_format_cannot_use_is_refused(write):
    with pytest.raises(ValueError, match="tree is for trees, but the data are JSON"):
        pysom.read(write("a.json", "{}"), tree=0)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (["1.000000", "+1.000000", "1e0", "-0.0"], [1, 1, 1, 0]),
        (["1.0", "1.50", "2"], ["1", "1.5", "2"]),
        (["007", "7", " a "], ["007", "7", "a"]),
    ],
)
def test_a_class_is_the_same_however_it_arrives(write, tmp_path, typed, expected):
    for number, name in enumerate(typed):
        write(f"folders/{number}/{name}/1.xml", "<a/>")
    records = write("a.xml", "".join(f'<r k="{name}"/>' for name in typed))
    assert classes(sorted((tmp_path / "folders").iterdir())) == expected
    assert classes(records, record="r", class_attribute="k") == expected
    assert (
        classes(write("a.trees", "".join(f"{name.strip()} (a b)\n" for name in typed))) == expected
    )
    lines = write("a.jsonl", "".join(f'{{"k": "{name}"}}\n' for name in typed))
    assert classes(lines, class_attribute="k") == expected


def test_pictures_and_caches_in_sub_folders_do_not_decide_the_classes(write, tmp_path):
    for kind in ("ham", "spam"):
        write(f"{kind}/1.xml", "<a/>")
        for name in ("1_files/a.png", "1_files/b.png", "__pycache__/a.pyc", "__pycache__/b.pyc"):
            write(f"{kind}/{name}", b"\0")
    assert classes([tmp_path / "ham", tmp_path / "spam"]) == ["ham", "spam"]
