"""Draw the characters of Les Misérables (Knuth 1993, as networkx ships it) on a map."""

from pathlib import Path

import networkx

import pysom

network = networkx.les_miserables_graph()
som = pysom.GraphSOM(random_state=0).fit(network)
print(f"{som.clusters().max() + 1} communities, with modularity {som.modularity_:.2f}")

Path("demo-output").mkdir(exist_ok=True)
pysom.plot.overview(som).savefig("demo-output/network.png", bbox_inches="tight")
pysom.plot.explorer(som, path="demo-output/network.html", title="Les Misérables")
