"""Tree kernels in model files."""

from pysom.saving.saved import Migrations, Saved


def _lift_kernel(kernel: Saved) -> None:
    if kernel.fitted:
        kernel.fitted["vectors_"] = None


CLASSES = {
    "TreeKernel": "pysom.trees.kernels.estimator:TreeKernel",
    "KernelModel": "pysom.trees.classify.kernel_model:KernelModel",
    "PrecomputedModel": "pysom.trees.classify.kernel_model:PrecomputedModel",
    "WordVectors": "pysom.trees.words.vectors:WordVectors",
}
MIGRATIONS: Migrations = {1: {"TreeKernel": _lift_kernel}}
