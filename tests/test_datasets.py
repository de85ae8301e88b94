import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from pysom import TreeClassifier, read_xml
from pysom.datasets import generate_xml, inex, load_inex2005, make_xml_corpus


def test_generated_documents_are_seeded_and_nearly_all_distinct():
    documents = list(generate_xml(300, random_state=1))
    assert list(generate_xml(100, random_state=1, start=200)) == documents[200:]
    assert len(set(documents)) > 295


def test_separation_makes_generated_classes_easier(tmp_path):
    def error(separation):
        folder = make_xml_corpus(
            tmp_path / str(separation), 300, separation=separation, random_state=0
        )
        return TreeClassifier(random_state=0).fit(*read_xml(folder)).validation_error_

    assert error(0.6) < error(0) / 2


def test_inex_is_downloaded_and_checked(write, tmp_path, monkeypatch):
    monkeypatch.delenv("PYSOM_DATA", raising=False)
    served = write("served/inex05.train.elastic.tree", "3:a(b($))\n")
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served.parent)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        load = partial(
            load_inex2005, cache=tmp_path / "cache", url=f"http://127.0.0.1:{server.server_port}"
        )
        try:
            with pytest.raises(ValueError, match="SHA256"):
                load()
            monkeypatch.setitem(
                inex.SHA256, "train", hashlib.sha256(served.read_bytes()).hexdigest()
            )
            X, y = load()
        finally:
            server.shutdown()
    assert (X.to_strings(), y.tolist()) == (["(a b)"], [3])
