"""Why a row of a table is unusual on a SOM of formats 1 and 2."""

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
    is_category = np.zeros(len(columns), bool) if som.layout_ is None else som.layout_.is_category
    # Of a column of categories, only the one that the row has is named.
    errors[is_category & (values == 0)] = 0

    worst = np.argsort(-errors, axis=1, kind="stable")[:, :MOST_REASONS]
    errors, totals = np.take_along_axis(errors, worst, 1), errors.sum(axis=1, keepdims=True)
    is_reason = (errors > 0) & (errors >= np.minimum(LEAST_SHARE * totals, errors[:, :1]))
    rows, places = np.nonzero(is_reason)[0], worst[is_reason]
    found = (rows, places, is_category[places], values[rows, places], nearest[rows, places])
    parts: list[list[str]] = [[] for _ in values]
    for row, at, is_named, own, others in zip(*(each.tolist() for each in found), strict=True):
        if is_named:
            parts[row].append(f"{columns[at]}, as in {others:.0%} of similar rows")
        else:
            parts[row].append(f"{columns[at]} is {own:g}, against {others:.3g} in similar rows")
    return [("; ".join(own) or "Nothing stands out") + "." for own in parts]
