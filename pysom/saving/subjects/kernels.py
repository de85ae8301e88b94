"""Tree kernels in model files."""

from pysom.saving.saved import Migrations, Saved


def _lift_kernel(kernel: Saved) -> None:
    if kernel.fitted:
        kernel.fitted["vectors_"] = None


def _lift_vectors(vectors: Saved) -> None:
    """Format 2 read only these settings of a model, and its checksum covers only them."""
    vectors.options["longest_word"] = 32
    if vectors.options["weight_file"] is not None:
        files = "tokenizer.json", "config.json", "modules.json", "1_Pooling/config.json"
        vectors.options["setting_files"] = files


CLASSES = {
    "TreeKernel": "pysom.trees.kernels.estimator:TreeKernel",
    "KernelModel": "pysom.trees.classify.kernel_model:KernelModel",
    "PrecomputedModel": "pysom.trees.classify.kernel_model:PrecomputedModel",
    "WordVectors": "pysom.trees.words.vectors:WordVectors",
}
MIGRATIONS: Migrations = {1: {"TreeKernel": _lift_kernel}, 2: {"WordVectors": _lift_vectors}}
