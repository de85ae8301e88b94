import networkx as nx
import pytest
from browsers import Chromium, Firefox
from page_visitor import Visitor
from sklearn.datasets import load_wine

import pysom
from pysom.plot import explorer


@pytest.fixture(scope="module", params=[Chromium, Firefox], ids=["chromium", "firefox"])
def browser(request, tmp_path_factory):
    with request.param.started(tmp_path_factory.mktemp("profile")) as started:
        yield started


@pytest.fixture
def visitor(browser, tmp_path):
    with browser.window(1200, 760):
        yield Visitor(browser, tmp_path)


@pytest.fixture
def phone(browser, tmp_path):
    with browser.window(390, 800):
        yield Visitor(browser, tmp_path)


@pytest.fixture(scope="session")
def archive(documents):
    X, y = documents
    som = pysom.TreeSOM(shape=(4, 5), topology="hexagonal", random_state=0).fit(X)
    return som, X, y, explorer(som, X, y)


@pytest.fixture(scope="session")
def wines():
    X, y = load_wine(return_X_y=True, as_frame=True)
    X.index = [f"wine {row}" for row in range(len(X))]
    som = pysom.SOM(shape=(4, 5), random_state=0).fit(X)
    return som, X, y, explorer(som, X, y.rename("grape"), n_clusters=4)


@pytest.fixture(scope="session")
def network():
    G = nx.les_miserables_graph()
    G.add_edges_from([("Ann", "Bob"), ("Cy", "Di"), ("Di", "Ed")])
    G.add_node("Hermit")
    nx.set_node_attributes(G, {name: name[0] for name in G}, "initial")
    return pysom.GraphSOM(random_state=0).fit(G), G
