"""The explorer: a map and its items in one HTML file that needs no network."""

from pysom.plot.page.file import Explorer
from pysom.plot.page.making import check_shape, explorer, training_page
from pysom.plot.page.pairs import write_pairs

__all__ = ["Explorer", "check_shape", "explorer", "training_page", "write_pairs"]
