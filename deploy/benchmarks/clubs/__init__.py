"""One large club on a real cluster: `python -m deploy.benchmarks.clubs`."""
