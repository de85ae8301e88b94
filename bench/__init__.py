"""Benchmarks. Each module has a ``run()`` that prints Markdown tables."""
