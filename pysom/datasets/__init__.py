"""Data to try pysom on: INEX 2005, and generated corpora and graphs."""

from pysom.datasets.graphs import make_clique_graph, make_planted_partition
from pysom.datasets.inex import load_inex2005
from pysom.datasets.xml_corpus import generate_xml, make_xml_corpus

__all__ = [
    "generate_xml",
    "load_inex2005",
    "make_clique_graph",
    "make_planted_partition",
    "make_xml_corpus",
]
