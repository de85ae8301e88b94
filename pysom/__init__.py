"""Classify, cluster and see documents, code, trees, tables and graphs."""

# Names load on first use, so that the command line starts without scikit-learn.
import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__version__ = "0.3.0"
