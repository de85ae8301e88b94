"""Maps of vectors and matrices in model files."""

from pysom.saving.saved import Migrations

CLASSES = {
    "SOM": "pysom.maps.vector:SOM",
    "KernelSOM": "pysom.maps.kernel:KernelSOM",
    "RelationalSOM": "pysom.maps.kernel:RelationalSOM",
    "MedianSOM": "pysom.maps.median:MedianSOM",
}
MIGRATIONS: Migrations = {}
