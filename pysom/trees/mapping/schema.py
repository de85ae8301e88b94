"""What the documents of each kind agree on: which paths they have, of what type, and how often.

A *place* is a tag or key wherever it stands, and a *link* is a place with one child or type. What
all kinds show of a link helps where one kind has too few documents to tell by itself.
"""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np

from pysom.common.keys import are_among, positions_in
from pysom.common.types import Array
from pysom.maps.clusters import renumbered
from pysom.maps.describing.limits import ChangeLimits
from pysom.trees.mapping.outlines import Outlines
from pysom.trees.mapping.paths import PathTree, Shapes, Step, with_descendants
from pysom.trees.mapping.projection import FEWEST_DOCUMENTS


@dataclass(frozen=True)
class _Table:
    def take(self, kept: Array) -> Self:
        return replace(self, **{f.name: getattr(self, f.name)[kept] for f in fields(self)})


@dataclass(frozen=True)
class Links(_Table):
    keys: Array  # sorted
    n_having: Array  # documents
    is_optional: Array  # whether it comes and goes within some kind
    is_repeated: Array


@dataclass(frozen=True)
class Usage(_Table):
    """A *row* for each path of each kind."""

    kinds: Array  # sorted
    paths: Array  # sorted within each kind
    links: Array  # as keys
    n_having: Array  # documents
    n_lacking: Array  # documents that have the parent at least once without it
    is_open: Array  # whether children that no other document has are usual here
    # (rows, 2): how often one parent has it, and the same without the most extreme document.
    fewest: Array
    most: Array


@dataclass(frozen=True)
class Schema:
    outlines: Outlines
    least_fits: Array  # for each kind, among its own documents
    kinds: Array  # of the training documents
    tree: PathTree
    n_named: Array  # for each of the tree's texts, the documents that have it
    links: Links
    usage: Usage
    limits: ChangeLimits
    n_levels: int  # to which paths are followed

    def paths_of(self, keys: Array) -> Array:
        """-1 for a path that is not known."""
        order = np.argsort(self.tree.keys)
        return np.asarray(np.append(order, -1)[positions_in(keys, self.tree.keys[order])])

    def rows_of(self, kinds: Array, paths: Array) -> Array:
        """-1 where the kind does not have the path, or the path is -1."""
        size, usage = len(self.tree.keys), self.usage
        known, codes = usage.kinds.astype(np.int64) * size + usage.paths, kinds * size + paths
        rows = np.searchsorted(known, codes).clip(max=len(known) - 1)
        return np.where((known[rows] == codes) & (paths >= 0), rows, -1)

    @cached_property
    def row_parents(self) -> Array:
        return self.rows_of(self.usage.kinds.astype(np.int64), self.tree.parents[self.usage.paths])

    @cached_property
    def n_having_path(self) -> Array:
        """For each path, the documents of any kind that have it."""
        return np.bincount(self.usage.paths, self.usage.n_having).astype(np.int32)

    @cached_property
    def is_always_held(self) -> Array:
        """For each path, whether the documents of every kind have it wherever they could."""
        is_lacked = np.bincount(self.usage.paths, self.usage.n_lacking) > 0
        return np.asarray(
            ~is_lacked & (self.n_having_path == self.n_having_path[self.tree.parents])
        )

    @cached_property
    def counts(self) -> tuple[Array, Array, Array]:
        """Each row's ``fewest``, ``most`` and witnesses; of all kinds if its own has few."""
        usage = self.usage
        is_small = usage.n_having < self.limits.enough_items
        fewest = _least(usage.paths, usage.fewest[:, 0])[usage.paths]
        most = -_least(usage.paths, -usage.most[:, 0])[usage.paths]
        return (
            np.column_stack([np.where(is_small, fewest, usage.fewest[:, 0]), usage.fewest[:, 1]]),
            np.column_stack([np.where(is_small, most, usage.most[:, 0]), usage.most[:, 1]]),
            np.where(is_small, self.n_having_path[usage.paths], usage.n_having),
        )

    @cached_property
    def row_steps(self) -> Array:
        return np.asarray(self.tree.steps[self.usage.paths])

    @cached_property
    def row_links(self) -> Links:
        return self.links.take(np.searchsorted(self.links.keys, self.usage.links))

    @cached_property
    def row_types(self) -> Array:
        """For each row, a bit for each Step that is a type of its values."""
        typed = np.flatnonzero(self.row_steps > Step.ELEMENT)
        bits = np.bincount(
            self.row_parents[typed], 2.0 ** self.row_steps[typed], len(self.row_steps)
        )
        return bits.astype(np.int32)

    @cached_property
    def is_regular(self) -> Array:
        """For each kind."""
        kinds, is_name = self.usage.kinds, self.row_steps == Step.NAME
        n_optional = np.bincount(kinds, is_name & (self.usage.n_lacking > 0))
        return np.asarray(n_optional <= self.limits.regular_share * np.bincount(kinds, is_name))

    @cached_property
    def name_counts(self) -> dict[str, int]:
        counts: dict[str, int] = {}
        for text, count in zip(self.tree.texts, self.n_named.tolist(), strict=True):
            counts[text] = counts.get(text, 0) + count  # namespaces are not shown
        return counts


def fit_schema(shapes: Shapes, clusters: Array) -> Schema:
    """Each document counts for the kind that a new copy of it would get, so none is an alarm."""
    outlines, tree, limits = Outlines.of(shapes, clusters), shapes.tree, ChangeLimits()
    kinds, fits = outlines.match(shapes)
    used, kinds = np.unique(kinds, return_inverse=True)
    links, usage = _count_usage(shapes, kinds, limits)
    n_named = shapes.count_documents(tree.names[shapes.paths], len(tree.texts))
    outlines, least_fits = replace(outlines, centres=outlines.centres[used]), _least(kinds, fits)
    of_items = kinds[shapes.of_items].astype(np.int32)
    counted = tree, n_named, links, usage
    return _without_data(Schema(outlines, least_fits, of_items, *counted, limits, shapes.n_levels))


def _count_usage(shapes: Shapes, kinds: Array, limits: ChangeLimits) -> tuple[Links, Usage]:
    tree, size, copies = shapes.tree, len(shapes.tree.keys), shapes.copies[shapes.owners]
    codes, rows = np.unique(kinds[shapes.owners] * size + shapes.paths, return_inverse=True)
    paths, starts = codes % size, codes - codes % size
    # A root stands as its own parent.
    parents = np.searchsorted(
        codes, starts + np.where(tree.parents < 0, np.arange(size), tree.parents)[paths]
    )
    n_having = np.bincount(rows, copies).astype(np.int32)
    n_lacking = n_having[parents] - np.bincount(rows, copies * (shapes.lacking == 0)).astype(
        np.int32
    )
    fewest, most = _two_least(rows, shapes.fewest, copies), -_two_least(rows, -shapes.most, copies)

    keys, path_links = np.unique(shapes.links, return_inverse=True)
    links = Links(
        keys,
        shapes.count_documents(path_links[shapes.paths], len(keys)),
        np.bincount(path_links[paths], n_lacking) > 0,
        np.bincount(path_links[paths], most[:, 0] > 1) > 0,
    )

    places = renumbered(shapes.places)
    places = renumbered(starts + places[paths])
    is_own = ((tree.steps == Step.NAME) & (links.n_having[path_links] == 1))[paths]
    n_novel = shapes.count_documents(np.where(is_own, places[parents], -1)[rows], len(codes))
    n_there = shapes.count_documents(places[rows], len(codes))
    is_open = ((n_novel > 1) & (n_novel > limits.open_share * n_there))[places]
    numbers = (codes // size).astype(np.int32), paths.astype(np.int32)
    return links, Usage(*numbers, shapes.links[paths], n_having, n_lacking, is_open, fewest, most)


def _without_data(schema: Schema) -> Schema:
    """The rare keys of an open place are data, such as people's names, and no model holds them."""
    usage, parents, tree = schema.usage, schema.row_parents, schema.tree
    is_data = usage.is_open[parents] & (parents >= 0) & (schema.row_steps == Step.NAME)
    is_data &= schema.row_links.n_having < FEWEST_DOCUMENTS
    is_data &= ~are_among(tree.keys, schema.outlines.keys)[usage.paths]
    usage = usage.take(~with_descendants(is_data, parents))
    kept, paths = np.unique(usage.paths, return_inverse=True)
    names = np.unique(tree.names[kept])
    return replace(
        schema,
        tree=tree.only(kept),
        n_named=schema.n_named[names[names >= 0]],
        links=schema.links.take(are_among(schema.links.keys, usage.links)),
        usage=replace(usage, paths=paths.astype(np.int32)),
    )


def _least(groups: Array, values: Array) -> Array:
    least = np.full(groups.max() + 1, values.max())
    np.minimum.at(least, groups, values)
    return least


def _two_least(groups: Array, values: Array, copies: Array) -> Array:
    """(groups, 2). A group of one has its value twice."""
    least = _least(groups, values)
    is_least = values == least[groups]
    is_alone = (np.bincount(groups, copies * is_least) == 1) & (np.bincount(groups) > 1)
    second = _least(groups, np.where(is_least, values.max(), values))
    return np.column_stack([least, np.where(is_alone, second, least)])
