"""`make` picks a Python from the supported range, or says in one line that there is none."""

import re
import shutil
import subprocess
import sys
import tomllib

import pytest
from packaging.specifiers import SpecifierSet

from tests.support.real_cluster import CHECKOUT

SUPPORTED = SpecifierSet(tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["requires-python"])

STAND_IN = """#!{python} -IS
import sys, types

sys.version_info = (3, {minor}, 0, "final", 0)
sys.modules["ensurepip"] = types.ModuleType("ensurepip") if {has_venv} else None
if sys.argv[1] == "-c":
    exec(sys.argv[2])
elif sys.argv[1:3] == ["-m", "venv"]:
    print("made with 3.{minor}")
"""


@pytest.fixture
def folder(tmp_path):
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(CHECKOUT / name, tmp_path)
    return tmp_path


def install(path, minor, has_venv=True):
    """An interpreter that claims to be Python 3.`minor`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(STAND_IN.format(python=sys.executable, minor=minor, has_venv=has_venv))
    path.chmod(0o755)


def make(folder, *arguments, target=".venv/bin/pip"):
    """Its one line of output. It can find only the interpreters in `system` and `path`."""
    command = [shutil.which("make"), "--silent", target, f"SYSTEM_BIN={folder}/system", *arguments]
    ended = subprocess.run(command, cwd=folder, env={"PATH": f"{folder}/path"}, capture_output=True, text=True)
    [line] = (ended.stdout + ended.stderr).splitlines()
    assert (ended.returncode == 0) == line.startswith("made with")
    return line


@pytest.mark.parametrize("minor", range(9, 17))
def test_make_finds_exactly_the_versions_that_the_package_supports(folder, minor):
    install(folder / f"path/python3.{minor}", minor)
    by_own_name = make(folder)
    install(folder / "path/python3", minor)

    assert make(folder) == by_own_name
    if f"3.{minor}" in SUPPORTED:
        assert by_own_name == f"made with 3.{minor}"
    else:
        assert "needs Python 3.11 to 3.14, with venv, and found none" in by_own_name


def test_make_passes_over_a_python_that_is_too_new_or_lacks_venv(folder):
    install(folder / "system/python3", 15)
    install(folder / "path/python3.11", 11, has_venv=False)
    install(folder / "path/python3.13", 13)

    assert make(folder) == "made with 3.13"


def test_make_prefers_the_distributions_python_unless_another_is_named(folder):
    install(folder / "system/python3", 13)
    install(folder / "path/python3.11", 11)

    assert make(folder) == "made with 3.13"
    assert make(folder, "PYTHON=python3.11") == "made with 3.11"


@pytest.mark.parametrize("name", ["too-new", "too-old", "no-venv", "missing"])
def test_make_refuses_a_named_python_that_is_unsuitable(folder, name):
    install(folder / "path/python3", 12)
    install(folder / "path/too-new", 15)
    install(folder / "path/too-old", 10)
    install(folder / "path/no-venv", 12, has_venv=False)

    assert f"needs Python 3.11 to 3.14, with venv, which PYTHON={name} is not" in make(folder, f"PYTHON={name}")


def test_make_refuses_an_environment_left_by_an_unsuitable_python(folder):
    for name in ("python", "pip"):
        install(folder / ".venv/bin" / name, 15)

    assert "remove .venv" in make(folder, target="install")


def test_the_image_is_built_and_run_on_one_supported_version():
    [version] = set(re.findall(r"^FROM python:([\d.]+)", (CHECKOUT / "deploy/Dockerfile").read_text(), re.MULTILINE))

    assert version in SUPPORTED
