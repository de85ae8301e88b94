"""The corpus of the first paper."""

import os
from pathlib import Path

from pysom.common.options import one_of
from pysom.common.types import Array, PathLike
from pysom.trees.forest.container import Forest
from pysom.trees.readers.functions import read_trees

URL = (
    "https://raw.githubusercontent.com/diningphil/IOBHTMM/"
    "ec65ed575ec5fc92fd476de5be3b2628ec07614d/Inex/"
)
SHA256 = {
    "train": "844477e483adb1319870abdb903dccacb7e5300379f747456d2e2ee36283260d",
    "test": "b2e8ddacf99b94b2d1f9856b04a6883e0937a8321c3385a2182850706c21c5e9",
}


def load_inex2005(
    subset: str = "train", *, cache: PathLike | None = None, url: str = URL
) -> tuple[Forest, Array]:
    """The m-db-s-0 corpus of the INEX 2005 XML Mining track, as Aiolli et al. shortened it.

    4,820 "train" and 4,811 "test" trees in 11 classes, with numbers for tags. The files come
    from ``$PYSOM_DATA/inex2005`` if they are there. Otherwise they are downloaded from ``url``
    into ``cache`` (by default the user's cache folder) and checked against their SHA-256.
    """
    one_of(*SHA256).check("subset", subset)
    name = f"inex05.{subset}.elastic.tree"
    folder = os.environ.get("PYSOM_DATA")
    path = Path(folder or "", "inex2005", name)
    if not folder or not path.exists():
        import pooch

        cache = pooch.os_cache("pysom") if cache is None else cache
        path = pooch.retrieve(f"{url.rstrip('/')}/{name}", SHA256[subset], name, cache)
    forest, classes = read_trees(path)
    assert classes is not None
    return forest, classes
