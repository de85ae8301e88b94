"""The table of where items lie on a map, for ``pysom map`` and ``pysom predict``."""

import numpy as np

from pysom.cli.corpus import Piece
from pysom.cli.tables import Columns
from pysom.maps.describing.cluster import Cluster
from pysom.maps.member_map import Placed


def placement_columns(piece: Piece, placed: Placed, clusters: list[Cluster]) -> Columns:
    """A row with no value has blanks, and so have the names of ``clusters`` that are not given."""
    scores = placed.scores.astype(np.float64).round(4) + 0
    numbers = {"unit": placed.units, "cluster": placed.clusters, "score": scores}
    columns: Columns = {
        name: np.ma.masked_array(values, placed.clusters < 0).tolist()
        for name, values in numbers.items()
    }
    if piece.classes is not None:
        columns["class"] = piece.classes.tolist()
    names = {cluster.number: cluster.name for cluster in clusters}
    columns["cluster_name"] = [names.get(number, "") for number in placed.clusters.tolist()]
    return columns
