"""A GraphSOM of format 1, which holds no edges between vertices and no cells."""

import numpy as np

from pysom.common.types import Array
from pysom.graphs import graph_som
from pysom.maps.base import BaseMap
from pysom.maps.communities.network import Network, count_of
from pysom.saving.earlier.stand_in import StandIn


class GraphSOM(StandIn, graph_som.GraphSOM):
    def _cluster_weights(self) -> Array:
        units = self.labels_[self.is_mapped_] if self.is_mapped_.any() else self.labels_
        return np.bincount(units, minlength=len(self.hits_)).astype(np.float64)

    def _item_clusters(self, n_clusters: int | None) -> Array:
        if n_clusters is None:
            return self.communities_.copy()
        return BaseMap._item_clusters(self, n_clusters)

    def _unit_clusters(self, n_clusters: int | None) -> Array:
        if n_clusters is None:
            return graph_som.GraphSOM._unit_clusters(self, None)
        groups = BaseMap._unit_clusters(self, n_clusters)
        return self._spread(np.where(self._cluster_weights(), groups, -1))

    def _stabilities(self, n_clusters: int | None) -> Array:
        return np.full(count_of(self._item_clusters(n_clusters)), None)

    def _typicality(self, groups: Array) -> Array:
        return self.degrees_

    def _cluster_network(self, n_clusters: int | None) -> Network:
        count = count_of(self.clusters(n_clusters))
        return Network.of_groups(self.unit_edges_, 1).contracted(
            self.unit_clusters(n_clusters), count
        )
