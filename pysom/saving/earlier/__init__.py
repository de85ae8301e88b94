"""Stand-ins for the maps in model files of formats 1 and 2, which answer as those releases did.

Each is a subclass of today's estimator, and becomes one when it is fitted again. Their constants
and wording are part of the file formats, and never change.
"""
