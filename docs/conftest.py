import matplotlib
import pytest


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    """The manual's examples write files, and draw with no screen."""
    matplotlib.use("Agg")
    monkeypatch.chdir(tmp_path)
