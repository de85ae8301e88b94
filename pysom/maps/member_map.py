"""What the maps share that keep their training items, and so can compare new ones with them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from pysom.common.errors import NotHeldError
from pysom.common.options import whole
from pysom.common.threads import count_threads
from pysom.common.types import Array, Sparse
from pysom.maps.base import BaseMap
from pysom.maps.clusters import commonest, renumbered
from pysom.maps.communities.hierarchy import Hierarchy
from pysom.maps.communities.ties import tie
from pysom.maps.describing.company import Company
from pysom.maps.describing.oddity import Change, Oddity
from pysom.maps.members import LOOK_ALIKES, LookAlikes, Members
from pysom.maps.neighbors import Neighbors
from pysom.maps.rows import distances_to_means


@dataclass(frozen=True)
class Asked:
    """New items, made ready for a map."""

    vectors: Array | Sparse  # as the map measures them
    given: Any  # the items, in which their reasons are found
    rows: Array | None = None  # each item's row, if equal ones share one
    units: Array | None = None  # if the nearest prototype decides
    is_blank: Array | None = None  # for the rows that have no value
    names: Sequence[object] = ()  # of the items, or their positions
    first_number: int = 0  # of items without names: the rows of a file count from 1


@dataclass(frozen=True)
class Placed:
    """Where new items lie on a map. A row with no value has the cluster -1 and the score NaN.

    Attributes
    ----------
    units, clusters, scores : array (items,)
    """

    units: Array
    clusters: Array
    scores: Array


class MemberMap(BaseMap):
    """The base of ``SOM`` and ``TreeSOM``, whose clusters come from a graph of neighbours.

    A map that was fitted with Dask, or in batches, keeps a sample of its items. Its clusters
    are then made of whole units, and it answers for new items only.
    """

    members_: Members
    hierarchy_: Hierarchy
    _rounding = 0.0  # how far from itself a training item may come out on another processor

    def kneighbors(self, X: Any = None, n_neighbors: int = LOOK_ALIKES) -> tuple[Array, Array]:
        """The distances and positions of the most similar training items, the nearest first.

        Both are (items, n_neighbors). Without X, the training items are asked about, and none is
        its own neighbour. Past 5,000 distinct training items the search is that of
        :func:`~pysom.neighbor_graph`, which can miss one.
        """
        check_is_fitted(self)
        alike, extra = self._look_alikes, int(X is None)
        whole(1, len(alike.counted) - extra).check("n_neighbors", n_neighbors)
        asked, rows = self._asked_about(X)
        distances, points = self._nearest(asked, n_neighbors + extra)
        found = Neighbors(distances[rows], points[rows])
        distances, items = (alike.others_at if X is None else alike.members_at)(found, n_neighbors)
        positions = self.members_.positions
        return distances, items if positions is None else positions[items]

    def score_samples(self, X: Any = None) -> Array:
        """How usual each item is. As in scikit-learn, **lower is more unusual**; 0 is the highest.

        It is the negated mean of two distances: the mean one to the item's 15 nearest training
        items, and that to the nearest 5% of them. Without X, the training items are scored.

        A document's score then moves towards -1.41, that of one which shares nothing with any: by
        as much as its nearest are closer to theirs than it is to them, or by three quarters of the
        way if it has any ``changes``.
        """
        asked, rows = self._asked_about(X)
        return self._scores(asked, self._nearest(asked), rows)

    def place(self, X: Any, n_clusters: int | None = None) -> Placed:
        """Each item's unit, cluster and score. The cluster is that of its nearest neighbours."""
        n_clusters, (asked, rows) = self._asked(n_clusters), self._asked_about(X)
        found = self._nearest(asked)
        units, clusters = self._units_and_clusters(asked, found, n_clusters)
        return Placed(units[rows], clusters[rows], self._scores(asked, found, rows))

    def neighbors_among(self, X: Any, n_neighbors: int = LOOK_ALIKES) -> tuple[Array, Array]:
        """As ``kneighbors()``, but for the items of X among themselves; fewer if X is small."""
        asked, threads = self._ask(X), count_threads(self.n_jobs)
        n_items = asked.vectors.shape[0] if asked.rows is None else len(asked.rows)
        alike = LookAlikes(asked.vectors, Members(None, np.ones(n_items), rows=asked.rows), threads)
        count = min(n_neighbors, n_items - 1)
        distances, points = alike.nearest(None, count + 1)
        return alike.others_at(
            Neighbors(distances[alike.points_of], points[alike.points_of]), count
        )

    def explain(self, X: Any, only: Any = None) -> list[Oddity]:
        """For each item, how it differs from the training items that are like it.

        ``only`` has the positions in X of the items to explain, if not all are wanted.
        """
        asked, rows = self._asked_about(X, only)
        assert asked is not None
        alike, found = self._look_alikes, self._nearest(asked)
        if (n_clusters := self._asked(None)) not in self._known_names:
            self._known_names[n_clusters] = [cluster.name for cluster in self.describe()]
        names = [*self._known_names[n_clusters], None]
        clusters = self._units_and_clusters(asked, found, n_clusters)[1][rows]
        near = alike.members_at(found, min(alike.judging.n_look_alikes + 1, len(alike.counted)))
        named = [names[at] for at in clusters.tolist()]
        company = Company(
            alike, self.members_, asked.vectors, near, rows, named, asked.names, asked.first_number
        )
        return self._oddities(asked, company)

    def changes(self, X: Any) -> list[list[Change]]:
        """For each item, the ways in which it departs from all the training items of its kind.

        These are the rows of ``pysom check``. An untouched item usually has none, and a training
        item never has any. It searches for no neighbours, and so is much faster than ``explain``.
        """
        raise NotImplementedError

    # What a subject supplies.

    def _ask(self, X: Any, only: Any = None) -> Asked:
        raise NotImplementedError

    def _oddities(self, asked: Asked, company: Company) -> list[Oddity]:
        raise NotImplementedError

    def _member_vectors(self) -> Array | Sparse:
        return self.members_.vectors

    @cached_property
    def _member_units(self) -> Array:
        return self._of_members(self.labels_)

    # Searches.

    @cached_property
    def _look_alikes(self) -> LookAlikes:
        return LookAlikes(self._member_vectors(), self.members_, count_threads(self.n_jobs))

    @property
    def _keeps_sample(self) -> bool:
        return self.members_.positions is not None

    @cached_property
    def _known_names(self) -> dict[int | None, list[str]]:
        """Of the clusters, by their number. A stream of items is explained piece by piece."""
        return {}

    def _asked_about(self, X: Any, only: Any = None) -> tuple[Asked | None, Array]:
        """The queries, or None for the members' own points; and each item's row among them."""
        check_is_fitted(self)
        alike, members = self._look_alikes, self.members_
        alike.threads = count_threads(self.n_jobs)
        if X is not None:
            asked = self._ask(X, only)
        elif self._keeps_sample:
            raise NotHeldError("This map holds only a sample of its training items. Pass X.")
        elif len(alike.counted) == len(members):
            return None, alike.points_of
        else:
            asked = Asked(alike.vectors, None, members.rows, None, members.blanks())
        return asked, np.arange(asked.vectors.shape[0]) if asked.rows is None else asked.rows

    def _nearest(self, asked: Asked | None, count: int | None = None) -> Neighbors:
        count = count or self._look_alikes.judging.n_near + 1
        distances, points = self._look_alikes.nearest(asked and asked.vectors, count)
        return Neighbors(np.where(distances < self._rounding, 0, distances), points)

    def _scores(self, asked: Asked | None, found: Neighbors, rows: Array) -> Array:
        scores = 0 - self._look_alikes.remoteness(asked and asked.vectors, found, self._rounding)
        return np.asarray(_blanked(scores, asked, np.nan)[rows])

    def _hosts(self, found: Neighbors, tree: Hierarchy) -> Array:
        """For each query, its nearest member in the community that its neighbours vote for."""
        members = self._look_alikes.firsts[found.rows]
        voters, distances = tree.communities[tree.cells[members]], found.distances
        ratios = np.divide(
            distances[:, :1], distances, np.ones(distances.shape), where=distances > 0
        )
        votes = ratios**self._look_alikes.judging.vote_power
        totals = [(votes * (voters == voters[:, [at]])).sum(axis=1) for at in range(votes.shape[1])]
        hosts: Array = members[np.arange(len(members)), np.argmax(totals, axis=0)]
        return hosts

    def _units_and_clusters(
        self, asked: Asked | None, found: Neighbors, n_clusters: int | None
    ) -> tuple[Array, Array]:
        tree = self.hierarchy_
        hosts = self._hosts(found, tree)
        units = self._member_units[hosts] if not asked or asked.units is None else asked.units
        clusters = tree.cut(n_clusters)[tree.cells[hosts]]
        if self._keeps_sample:
            clusters = self._unit_clusters(n_clusters)[units]
        return units, _blanked(clusters, asked, -1)

    def _for_members(self, found: Hierarchy) -> Hierarchy:
        """From the hierarchy of the points. A member of no weight goes where a new item would."""
        alike, members = self._look_alikes, self.members_
        cells = np.full(len(members), -1)
        cells[alike.counted] = found.cells[alike.points_of]
        tree, blanks = replace(found, cells=cells), members.blanks()
        if len(idle := np.flatnonzero((cells < 0) & ~blanks[members.vector_rows])):
            near = alike.nearest(alike.vectors[members.vector_rows[idle]], alike.judging.n_near + 1)
            cells[idle] = cells[self._hosts(near, tree)]
        return tree

    # What BaseMap asks for.

    def _member_clusters(self, n_clusters: int | None) -> Array:
        clusters: Array = np.append(self.hierarchy_.cut(n_clusters), -1)[self.hierarchy_.cells]
        return clusters

    def _item_clusters(self, n_clusters: int | None) -> Array:
        if self._keeps_sample:
            return super()._item_clusters(n_clusters)
        return self._member_clusters(n_clusters)

    def _unit_clusters(self, n_clusters: int | None) -> Array:
        clusters, units = self._member_clusters(n_clusters), self._member_units
        owners = commonest(units[clusters >= 0], clusters[clusters >= 0], None, len(self.hits_))
        used, empty = np.flatnonzero(owners >= 0), np.flatnonzero(owners < 0)
        owners[empty] = owners[used[self._nearest_units(empty, used)]]
        return owners

    def _nearest_units(self, units: Array, others: Array) -> Array:
        """For each of these units, the position of the nearest among the others."""
        raise NotImplementedError

    def _stabilities(self, n_clusters: int | None) -> Array:
        return self.hierarchy_.cluster_stabilities(n_clusters)

    def _described_clusters(self, n_clusters: int | None) -> tuple[Array, Array]:
        if not self._keeps_sample:
            return super()._described_clusters(n_clusters)
        clusters = self._member_clusters(n_clusters)
        sizes = np.bincount(self._unit_clusters(n_clusters), self.hits_, clusters.max() + 1)
        return clusters, sizes.round()

    def _of_members(self, values: Array) -> Array:
        positions = self.members_.positions
        return values if positions is None else values[positions]

    def _typicality(self, groups: Array) -> Array:
        """How near each member is to its group's mean; of equal members, only the first is."""
        alike, typicality = self._look_alikes, np.full(len(groups), -np.inf)
        own = renumbered(groups[alike.firsts])
        typicality[alike.firsts] = -distances_to_means(alike.points, own, alike.masses)
        return typicality

    def _member_name(self, member: int) -> str:
        return self.members_.name(member)

    def _item_ties(self) -> Sparse:
        if self._keeps_sample or len(self._look_alikes.counted) < 2:
            return super()._item_ties()
        count = min(self._look_alikes.judging.n_near, len(self._look_alikes.counted) - 1)
        neighbors = self.kneighbors(n_neighbors=count)[1]
        return tie(neighbors, np.ones(neighbors.shape))


def _blanked(values: Array, asked: Asked | None, filler: float) -> Array:
    if asked is None or asked.is_blank is None:
        return values
    return np.where(asked.is_blank, filler, values)
