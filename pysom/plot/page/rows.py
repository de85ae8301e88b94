"""What a map of a table can tell the page about its rows."""

from dataclasses import replace
from typing import Any

import numpy as np

from pysom.common.types import Array
from pysom.maps import inputs
from pysom.maps.describing.tables import Columns
from pysom.maps.tables import TableLayout
from pysom.plot.page.columns import Column, prototype_columns, table_columns
from pysom.plot.page.items import Items


def with_rows(items: Items, som: Any, X: Any) -> Items:
    features, layout = som.column_names(), som.layout_
    if X is None:
        return replace(items, columns=prototype_columns(som.codebook_, features))
    given = inputs.read_new(X, som, inputs.Source(som.column_labels_, layout))
    table, scales = given.items, np.ones(len(features)) if som.scale_ is None else som.scale_
    columns = table_columns(table, features, items.units, som.grid_.n_units, scales)
    is_category = np.zeros(len(features), bool) if layout is None else layout.is_category
    numbers = set(np.array(features, object)[~is_category])
    left_out = len(numbers - {column.name for column in columns if column.has_numbers})
    if layout is not None:
        columns = _with_categories(columns, table, layout)
    if layout is not None and given.table is not None:
        columns += [Column.of_texts(each.name, each.texts()) for each in layout.others(given.table)]
    return replace(
        items,
        names=items.names or given.source.names,
        columns=columns,
        columns_left_out=left_out,
        facts=Columns(table, features, is_category, som.scale_).facts(),
    )


def _with_categories(columns: list[Column], table: Array, layout: TableLayout) -> list[Column]:
    """A row shows its category as text. The 0/1 columns made from it only colour the map."""
    by_name, result = {column.name: column for column in columns}, []
    features, sources = layout.features, layout.sources
    for source, (name, categories) in enumerate(layout.columns.items()):
        places = np.flatnonzero(sources == source)
        made = [by_name[features[at]] for at in places if features[at] in by_name]
        if categories:
            is_set = table[:, places] == 1
            codes = np.where(is_set.any(axis=1), is_set.argmax(axis=1), len(categories))
            texts = Column(name, None, [*categories, ""], codes)
            made = [texts, *(each.without_values() for each in made)]
        result += made
    return result
