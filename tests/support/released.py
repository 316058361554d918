"""The code of a released commit, from this repository's history."""

import subprocess
import sys

import pytest

from tests.support.real_cluster import CHECKOUT

RELEASE = "8eb7b17"


@pytest.fixture(scope="session")
def released_python(tmp_path_factory):
    """The start of a command that runs Python on the released code."""
    folder = tmp_path_factory.mktemp("released")
    packages = ["engine", "cluster", "actors", "gateway", "deploy"]
    archive = subprocess.run(["git", "-C", CHECKOUT, "archive", RELEASE, *packages], capture_output=True)
    assert archive.returncode == 0, f"This test needs commit {RELEASE}; in a shallow clone, run git fetch --unshallow"
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return ["env", f"PYTHONPATH={folder}", sys.executable, "-P"]
