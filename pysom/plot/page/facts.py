"""The facts from which the page finds the traits of any selection, in script/traits.js."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from pysom.maps.describing.amounts import Amounts
from pysom.maps.describing.contrast import Facts
from pysom.maps.describing.limits import TraitLimits
from pysom.maps.describing.marks import Marks
from pysom.plot.page.columns import Column

# Each comes to a few megabytes of the page.
MAX_MARKS, MAX_FACTS = 4_000_000, 200_000


def fact_data(
    facts: Sequence[Facts], columns: list[Column], limits: TraitLimits
) -> dict[str, Any] | None:
    if not facts:
        return None
    places = {column.name: at for at, column in enumerate(columns) if column.has_numbers}
    tables = [
        _amount_data(each, places) if isinstance(each, Amounts) else _mark_data(each)
        for each in facts
        if isinstance(each, Amounts | Marks)
    ]
    return {"limits": asdict(limits), "ranges": limits.ranges, "tables": tables}


def _amount_data(facts: Amounts, places: dict[str, int]) -> dict[str, Any]:
    """Their values are those of the page's columns."""
    kept = [at for at, name in enumerate(facts.names) if name in places]
    return {
        "columns": [places[facts.names[at]] for at in kept],
        "digits": facts.digits[kept],
        "isCut": len(kept) < len(facts.names),
    }


def _mark_data(facts: Marks) -> dict[str, Any]:
    """Where not all fit, the plainest stay, and of those the commonest."""
    totals = np.bincount(facts.has.indices, minlength=facts.has.shape[1])
    candidates = np.flatnonzero((totals > 0) & (totals < facts.has.shape[0]))
    merits = np.zeros(len(totals))
    merits[candidates] = facts.merits(candidates)
    best = np.lexsort((-totals, -merits))[: np.count_nonzero(merits)]
    kept = np.sort(best[totals[best].cumsum() <= MAX_MARKS][:MAX_FACTS])
    has = facts.has[:, kept].tocsr().sorted_indices()
    return {
        "facts": [facts.phrase(at) for at in kept.tolist()],
        "subjects": [sorted(facts.wording(at)[1]) for at in kept.tolist()],
        "merits": merits[kept],
        "namesAbsences": facts.names_absences,
        "rows": facts.rows,
        "counts": np.diff(has.indptr),
        "steps": np.diff(has.indices.astype(np.int64), prepend=0),  # small, so they deflate well
        "isCut": len(kept) < len(best),
    }
