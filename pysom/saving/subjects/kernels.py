"""Tree kernels in model files."""

from pysom.saving.saved import Migrations

CLASSES = {
    "TreeKernel": "pysom.trees.kernels.estimator:TreeKernel",
    "KernelModel": "pysom.trees.classify.kernel_model:KernelModel",
    "WordVectors": "pysom.trees.words.vectors:WordVectors",
}
MIGRATIONS: Migrations = {}
