"""The code of released commits, from this repository's history."""

import compileall
import subprocess
import sys

import pytest

from tests.support.real_cluster import CHECKOUT

RELEASE = "8eb7b17"
RELEASE_OF_THIS_FORMAT = "d05ea75"


@pytest.fixture(scope="session")
def released_python(tmp_path_factory):
    return python_of(RELEASE, tmp_path_factory.mktemp("released"))


def python_of(commit, folder):
    """The start of a command that runs Python on that commit's code."""
    packages = ["engine", "cluster", "actors", "gateway", "deploy"]
    archive = subprocess.run(["git", "-C", CHECKOUT, "archive", commit, *packages], capture_output=True)
    assert archive.returncode == 0, f"This test needs commit {commit}; in a shallow clone, run git fetch --unshallow"
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    # Where PYTHONDONTWRITEBYTECODE is set, every process of a cluster would compile it all again.
    compileall.compile_dir(folder, quiet=1)
    return ["env", f"PYTHONPATH={folder}", sys.executable, "-P"]
