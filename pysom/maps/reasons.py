"""Why a row of a table is unusual on its map."""

import numpy as np

from pysom.common.types import Array
from pysom.maps.vector import SOM
from pysom.maps.vector_training import nearest_units

# A column is a reason if it holds this share of the row's squared distance from its prototype.
LEAST_SHARE, MOST_REASONS = 0.1, 3


def reasons(som: SOM, values: Array) -> list[str]:
    """For each row of ``som.encode``: the columns in which it is most unlike the rows near it."""
    usual = np.delete(som.codebook_, som.stray_units_, axis=0).astype(np.float64)
    scales = 1.0 if som.scale_ is None else som.scale_
    scaled = np.ascontiguousarray(values / scales, np.float64)
    nearest = usual[nearest_units(scaled, usual / scales, 1, bool(np.isnan(values).any())).winners]
    errors, columns = np.nan_to_num(np.square((values - nearest) / scales)), som.column_names()
    sources = np.arange(len(columns)) if som.layout_ is None else som.layout_.sources
    is_category = np.bincount(sources)[sources] > 1
    # Of a column of categories, only the one that the row has is named.
    errors[is_category & (values == 0)] = 0

    def reason(row: int, at: int) -> str:
        if is_category[at]:
            return f"{columns[at]}, as in {nearest[row, at]:.0%} of similar rows"
        return (
            f"{columns[at]} is {values[row, at]:g}, against {nearest[row, at]:.3g} in similar rows"
        )

    sentences = []
    for row, own in enumerate(errors):
        order = np.argsort(-own, kind="stable")[:MOST_REASONS]
        order = order[(own[order] > 0) & (own[order] >= min(LEAST_SHARE * own.sum(), own.max()))]
        sentences.append(("; ".join(reason(row, at) for at in order) or "Nothing stands out") + ".")
    return sentences
