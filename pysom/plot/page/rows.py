"""What a SOM can tell the page about the rows of a table."""

from dataclasses import replace
from typing import Any

import numpy as np

from pysom.common.types import Array
from pysom.maps import inputs
from pysom.maps.tables import TableLayout
from pysom.maps.vector import SOM
from pysom.plot.page.columns import Column, attribute_columns, prototype_columns, table_columns
from pysom.plot.page.items import Items


def with_rows(items: Items, som: SOM, X: Any) -> Items:
    features = som.column_names()
    items = replace(items, noun="rows")
    if X is None:
        columns = prototype_columns(som.codebook_, features)
        return replace(items, columns=columns)
    given = inputs.read_new(X, som, inputs.Source(som.column_labels_, som.layout_))
    table, scales = given.items, np.ones(len(features)) if som.scale_ is None else som.scale_
    columns = table_columns(table, features, items.units, som.grid_.n_units, scales)
    left_out = len(features) - sum(column.values is not None for column in columns)
    if som.layout_ is not None:
        columns = _with_categories(columns, table, som.layout_)
    if som.layout_ is not None and given.table is not None:
        others = {
            each.name: np.array(each.texts(), object) for each in som.layout_.others(given.table)
        }
        columns += attribute_columns(others, items.units, som.grid_.n_units)
    names = items.names or given.source.names
    return replace(items, names=names, columns=columns, columns_left_out=left_out)


def _with_categories(columns: list[Column], table: Array, layout: TableLayout) -> list[Column]:
    """A row shows its category as text. The 0/1 columns made from it only colour the map."""
    by_name, result = {column.name: column for column in columns}, []
    features, sources = layout.features, layout.sources
    for source, (name, categories) in enumerate(layout.columns.items()):
        places = np.flatnonzero(sources == source)
        made = [by_name[features[at]] for at in places if features[at] in by_name]
        if categories:
            is_set = table[:, places] == 1
            codes = np.where(is_set.any(axis=1), is_set.argmax(axis=1), -1)
            texts = np.array([*categories, ""], object)[codes].tolist()
            made = [Column(name, None, texts), *(replace(each, values=None) for each in made)]
        result += made
    return result
