"""Clubs run on the same audited clusters as rooms."""

from tests.rooms.conftest import cluster, cluster_on_both, separate_stores, start_cluster  # noqa: F401
