"""The C++ core, one flat module. Each function is documented in its header under cpp/."""

from pysom._core.bert import *
from pysom._core.features import *
from pysom._core.forest import *
from pysom._core.graph_readers import *
from pysom._core.graphs import *
from pysom._core.kernels import *
from pysom._core.maps import *
from pysom._core.neighbors import *
from pysom._core.readers import *
from pysom._core.somsd import *

def instruction_set() -> str: ...
def has_openmp() -> bool: ...
