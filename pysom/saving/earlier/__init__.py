"""What only model files of formats 1 and 2 need, so that they answer as those releases did.

A stand-in is a subclass of today's estimator, and becomes one when it is fitted again.
The constants and wording here are part of the file formats, and never change.
"""
