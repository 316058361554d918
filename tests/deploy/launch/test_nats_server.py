import os
import shutil
import subprocess

import pytest

from deploy.errors import CommandError
from deploy.launch import nats_server
from deploy.launch.nats_server import find_nats_server


@pytest.fixture
def bare_machine(tmp_path, monkeypatch):
    """A PATH without nats-server or apt-get, and an empty cache."""
    (tmp_path / "bin").mkdir()
    for name in ("dpkg-deb", "tar", "rm", "cp"):
        if program := shutil.which(name):
            (tmp_path / "bin" / name).symlink_to(program)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setattr(nats_server, "_SYSTEM_FOLDER", str(tmp_path / "sbin"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "bin"


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return str(path)


def test_the_setting_comes_before_path(bare_machine, tmp_path):
    on_path, chosen = script(bare_machine / "nats-server", ""), script(tmp_path / "chosen", "")
    assert (find_nats_server(), find_nats_server(chosen)) == (on_path, chosen)


def test_without_apt_the_install_command_is_named(bare_machine):
    with pytest.raises(CommandError, match=r"not on PATH: install it .*brew install nats-server"):
        find_nats_server()


@pytest.mark.skipif(not shutil.which("dpkg-deb"), reason="needs Debian's dpkg-deb")
def test_the_package_is_unpacked_once_even_when_the_system_has_no_package_lists(bare_machine, tmp_path):
    script(tmp_path / "package/usr/sbin/nats-server", "echo unpacked")
    (tmp_path / "package/DEBIAN").mkdir(mode=0o755)
    (tmp_path / "package/DEBIAN/control").write_text("Package: nats-server\nVersion: 1\nArchitecture: all\n")
    subprocess.run(["dpkg-deb", "--build", "package", "nats.deb"], cwd=tmp_path, check=True, capture_output=True)
    script(
        bare_machine / "apt-get",
        f'case "$*" in download*) exit 100;; *update) : >updated;; *) rm updated && cp {tmp_path}/*.deb .;; esac',
    )

    program = find_nats_server()
    assert subprocess.check_output([program]) == b"unpacked\n"
    script(bare_machine / "apt-get", "exit 100")
    assert find_nats_server() == program
    os.unlink(program)
    with pytest.raises(CommandError, match="apt-get could not download it"):
        find_nats_server()
