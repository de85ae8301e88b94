import shutil

import numpy as np
import pytest

import pysom
from pysom.plot import explorer
from pysom.plot.page import Items, make_page

pytestmark = pytest.mark.processes
HOSTILE = "</script><script>window.ran=1</script><img src=x onerror=window.ran=1> $title"


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.startswith("file:") or faults.append(request))
    yield page
    page.close()
    assert not faults


def test_a_user_colours_clicks_and_searches(page, documents, tmp_path):
    X, y = documents
    som = pysom.TreeSOM(shape=(4, 5), topology="hexagonal", random_state=0).fit(X)
    explorer(som, X, y, path=tmp_path / "map.html")
    page.goto((tmp_path / "map.html").as_uri())
    fills = set()
    for mode in ("Hits", "U-matrix", "Cluster", "Class"):
        page.get_by_role("button", name=mode, exact=True).click()
        fills.add(
            tuple(
                page.locator("[data-unit]").evaluate_all(
                    "cells => cells.map(c => c.getAttribute('fill'))"
                )
            )
        )
    assert len(fills) == 4
    page.click(f"[data-unit='{som.labels_[0]}']")
    members = np.array(X.names)[som.labels_ == som.labels_[0]]
    assert sorted(page.locator("#details .name").all_text_contents()) == sorted(members)
    assert page.inner_text("#details pre").startswith("item\n  ")
    page.fill("#search", X.names[-1].upper())
    page.click("#results button")
    assert page.inner_text("#details h2") == f"Unit {som.labels_[-1]}"


def test_hostile_names_stay_text_in_a_notebook_too(page):
    X = pysom.Forest.from_objects(
        [HOSTILE, "b"], label=str, children=lambda _: [], names=[HOSTILE, "b"]
    )
    som = pysom.TreeSOM(random_state=0).fit(X)
    page.set_content(explorer(som, X, [HOSTILE, "b"], title=HOSTILE)._repr_html_())
    frame = page.frame_locator("iframe")
    frame.locator(f"[data-unit='{som.labels_[0]}']").click()
    assert (
        frame.locator("#details .name").inner_text() == frame.locator("h1").inner_text() == HOSTILE
    )
    assert [each.evaluate("window.ran") for each in page.frames] == [None, None]


def test_a_million_names_are_cut_short_and_the_page_says_so(page):
    som = pysom.SOM(shape=(6, 6), random_state=0).fit(np.random.default_rng(0).random((200, 2)))
    names = [f"<вершина {i}>" for i in range(1_000_000)]
    html = make_page(som, Items(names, np.arange(len(names)) % 36), None, "large").html
    assert len(html.encode()) < 10_000_000
    page.set_content(html)
    page.click("[data-unit='0']")
    assert "of 27,778 are shown" in page.inner_text("#details")
