"""Slow, plain versions of the algorithms, which the fast ones must agree with."""
