"""Corpora that outgrow one machine, on Dask. Needs the extra ``[dask]``.

Work goes to the current ``distributed.Client``. Each task uses one thread, since Dask already runs
a task on each of a worker's threads.
"""

try:
    import distributed  # noqa: F401
except ImportError as error:
    raise ImportError(
        'This needs Dask. In a checkout of pysom, run: pip install ".[dask]"'
    ) from error

from pysom.distributed.fitting import fit, predict
from pysom.distributed.partitions import Partitions
from pysom.distributed.reading import read, read_trees, read_xml

__all__ = ["Partitions", "fit", "predict", "read", "read_trees", "read_xml"]
