from . import datasets as datasets
from .common.errors import DataError as DataError
from .common.errors import DataWarning as DataWarning
from .graphs.diffusion import diffusion_kernel as diffusion_kernel
from .graphs.graph import Graph as Graph
from .graphs.graph_som import GraphSOM as GraphSOM
from .graphs.readers import read_graph as read_graph
from .maps.kernel import KernelSOM as KernelSOM
from .maps.kernel import RelationalSOM as RelationalSOM
from .maps.matrices import kernel_to_dissimilarity as kernel_to_dissimilarity
from .maps.median import MedianSOM as MedianSOM
from .maps.vector import SOM as SOM
from .saving import load as load
from .saving import save as save
from .trees.classifier import TreeClassifier as TreeClassifier
from .trees.forest import Forest as Forest
from .trees.kernels import TreeKernel as TreeKernel
from .trees.kernels import tree_kernel as tree_kernel
from .trees.label_file import read_labels as read_labels
from .trees.mask import ActivationMask as ActivationMask
from .trees.somsd import SOMSD as SOMSD
from .trees.somsd_classifier import SOMSDClassifier as SOMSDClassifier
from .trees.tree_reader import read_trees as read_trees
from .trees.tree_som import TreeSOM as TreeSOM
from .trees.xml_reader import read_xml as read_xml

__version__: str
