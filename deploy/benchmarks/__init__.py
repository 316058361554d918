"""Benchmarks. Each module runs with `python -m deploy.benchmarks.<name>`."""
