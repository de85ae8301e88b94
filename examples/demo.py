"""What ``make demo`` runs: the commands, on a generated XML corpus and on a real network."""

from pathlib import Path

import networkx

import pysom
from pysom.cli import main


def run(command):
    print(f"\n$ pysom {command}", flush=True)
    if status := main(command.split()):
        raise SystemExit(status)


print("Generating 1,200 XML documents in 6 classes, in demo-output/corpus")
pysom.datasets.make_xml_corpus("demo-output/corpus", 1200, separation=0.6, random_state=0)
networkx.write_gml(networkx.les_miserables_graph(), "demo-output/les-miserables.gml")

run("evaluate demo-output/corpus")
run("train demo-output/corpus -o demo-output/model.pysom")
run("predict demo-output/model.pysom demo-output/corpus/style2/generated-000001.xml --explain")
run("map demo-output/corpus -o demo-output/corpus.png -o demo-output/corpus.html")
run("graph demo-output/les-miserables.gml -o demo-output/network.png -o demo-output/network.html")

print("\nOpen the pictures, and the explorers in a browser:")
for name in ("corpus.png", "corpus.html", "network.png", "network.html"):
    print(" ", Path("demo-output", name).resolve())
