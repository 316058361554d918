"""Hosts in network namespaces, on a bridge that has no way out. The machine's own network is never touched."""

import ctypes
import os
import secrets
import shutil
import subprocess
from contextlib import ExitStack, contextmanager

_CLONE_NEWNET = 0x40000000


def why_no_namespaces():
    if os.geteuid() != 0:
        return "network namespaces need root"
    if missing := [tool for tool in ("ip", "nft", "unshare", "nsenter") if not shutil.which(tool)]:
        return f"needs {', '.join(missing)}"
    if subprocess.run(["unshare", "--net", "--mount", "true"], capture_output=True).returncode:
        return "this root may not make namespaces"
    return None


class Network:
    """Inside `with`, this thread and all that it starts are on the bridge's own host, at `HUB`."""

    HUB = "10.77.0.1"

    def __init__(self, folder, hosts, hub_names):
        self.addresses = {name: f"10.77.0.{number}" for number, name in enumerate(hosts, 2)}
        self._prefix = f"paizhuo-{secrets.token_hex(3)}-"
        self._hosts_file = folder / "hosts"
        self._hub_names = hub_names
        self._write_names()

    def __enter__(self):
        with ExitStack() as undo:
            for name in ("hub", *self.addresses):
                subprocess.run(["ip", "netns", "add", self._prefix + name], check=True)
                undo.callback(subprocess.run, ["ip", "netns", "delete", self._prefix + name])
            self._ip("hub", "link add bridge0 type bridge", f"address add {self.HUB}/24 dev bridge0")
            self._ip("hub", "link set bridge0 up", "link set lo up")
            for name, address in self.addresses.items():
                self._ip("hub", f"link add to-{name} type veth peer name eth0 netns {self._prefix}{name}")
                self._ip("hub", f"link set to-{name} master bridge0 up")
                self._ip(name, f"address add {address}/24 dev eth0", "link set eth0 up", "link set lo up")
            home = undo.enter_context(open("/proc/thread-self/ns/net"))
            with open(f"/run/netns/{self._prefix}hub") as hub:
                _enter(hub)
            undo.callback(_enter, home)
            self._undo = undo.pop_all()
        return self

    def __exit__(self, *_):
        self._undo.close()

    def on(self, host, command):
        """The command line that runs `command` on that host, where the others are known by name."""
        with_names = f'mount --bind "$0" /etc/hosts && hostname {host} && exec "$@"'
        enter = ["nsenter", f"--net=/run/netns/{self._prefix}{host}", "unshare", "--mount", "--uts"]
        return [*enter, "sh", "-c", with_names, str(self._hosts_file), *map(str, command)]

    def move(self, host, address):
        """Its name leads to a new address, as for a pod or a container that was replaced."""
        self._ip(host, "address flush dev eth0", f"address add {address}/24 dev eth0")
        self.addresses[host] = address
        self._write_names()

    @contextmanager
    def cut_off(self, host):
        """Every packet to or from the host vanishes."""
        chains = [f"chain {hook} {{ type filter hook {hook} priority 0; {side} eth0 drop; }}" for hook, side in _SIDES]
        rules = "\n".join(["table inet cut {", *chains, "}"])
        subprocess.run(self.on(host, ["nft", "--file", "-"]), input=rules, text=True, check=True)
        try:
            yield
        finally:
            subprocess.run(self.on(host, ["nft", "delete table inet cut"]), check=True)

    def _write_names(self):
        names = {"localhost": "127.0.0.1", **dict.fromkeys(self._hub_names, self.HUB), **self.addresses}
        # In place, since it is mounted, and never empty on the way.
        with self._hosts_file.open("r+" if self._hosts_file.exists() else "w") as file:
            file.write("".join(f"{address:<15} {name}\n" for name, address in names.items()))

    def _ip(self, host, *commands):
        subprocess.run(
            ["ip", "-netns", self._prefix + host, "-batch", "-"], input="\n".join(commands).encode(), check=True
        )


_SIDES = (("input", "iifname"), ("output", "oifname"))


def _enter(namespace):
    if ctypes.CDLL(None, use_errno=True).setns(namespace.fileno(), _CLONE_NEWNET):
        raise OSError(ctypes.get_errno(), "setns")
