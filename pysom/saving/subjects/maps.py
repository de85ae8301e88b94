"""Maps of vectors and matrices in model files."""

import numpy as np

from pysom.saving.saved import Migrations, Saved, retag

CLASSES = {
    "SOM": "pysom.maps.vector:SOM",
    "KernelSOM": "pysom.maps.kernel:KernelSOM",
    "RelationalSOM": "pysom.maps.kernel:RelationalSOM",
    "MedianSOM": "pysom.maps.median:MedianSOM",
    "Grouping": "pysom.maps.grouping:Grouping",
    "TableLayout": "pysom.maps.tables:TableLayout",
    "Members": "pysom.maps.members:Members",
    "Judging": "pysom.maps.members:Judging",
    "Effort": "pysom.maps.neighbors:Effort",
    "TraitLimits": "pysom.maps.describing.limits:TraitLimits",
    "ChangeLimits": "pysom.maps.describing.limits:ChangeLimits",
    "Reservoir": "pysom.maps.members:Reservoir",
    "Hierarchy": "pysom.maps.communities.hierarchy:Hierarchy",
    "EarlierSOM": "pysom.saving.earlier.som:SOM",
    "UnitSummary": "pysom.saving.earlier.table_traits:UnitSummary",
}


def _som_from_1(saved: Saved) -> None:
    fitted = saved.fitted
    fitted |= dict.fromkeys(["scale_", "scaled_codebook_", "layout_", "names_", "column_labels_"])
    if "feature_names_in_" in fitted:
        fitted["column_labels_"] = list(fitted["feature_names_in_"])
    fitted["stray_units_"] = np.empty(0, np.intp)
    # The items' means were not kept. The prototypes are the nearest thing, and any member a sample.
    examples = np.full(len(fitted["codebook_"]), -1)
    units, firsts = np.unique(fitted["labels_"], return_index=True)
    examples[units] = firsts
    fitted["summary_"] = Saved("UnitSummary", {"means": fitted["codebook_"], "examples": examples})


def _pairwise_from_1(saved: Saved) -> None:
    saved.fitted |= {"column_labels_": None, "learnt_params_": {}}


MIGRATIONS: Migrations = {
    1: {"SOM": _som_from_1}
    | dict.fromkeys(["KernelSOM", "RelationalSOM", "MedianSOM"], _pairwise_from_1),
    2: {"SOM": retag("EarlierSOM")},
}
