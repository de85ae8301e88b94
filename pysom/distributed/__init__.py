"""Corpora that outgrow one machine, on Dask. Needs the extra ``[dask]``.

Work goes to the current ``distributed.Client``. Each task uses one thread, since Dask already runs
a task on each of a worker's threads.
"""

from pysom.common.extras import import_extra

import_extra("dask", "distributed")

from pysom.distributed.fitting import fit, predict
from pysom.distributed.partitions import Partitions
from pysom.distributed.reading import read, read_trees, read_xml

__all__ = ["Partitions", "fit", "predict", "read", "read_trees", "read_xml"]
