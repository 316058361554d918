"""`record_contacts.py LOG COMMAND...` runs a command, and logs each address that it or a descendant contacts.

A seccomp filter holds each such call until its address has been read. strace cannot do this job for a cluster: when a
process is killed just as it takes a signal, strace gives up and can hang, and then its tracees can neither run nor die.
With seccomp, signals and exits never pass through the observer.
"""

import ctypes
import os
import signal
import socket
import struct
import subprocess
import sys
import threading

# From seccomp.h and prctl.h.
ALLOW, NOTIFY, NOT_EQUAL, CONTINUE = 0x7FFF0000, 0x7FC00000, 1, 1
SET_PARENT_DEATH_SIGNAL = 1
NOTIFICATION = struct.Struct("QIIiIQ6Q")
RESPONSE = struct.Struct("QqiI")
COMPARISON = struct.Struct("IIQQ")
# struct mmsghdr. Like struct msghdr, it begins with the address.
MESSAGE = struct.Struct("PIPNPNi0PI0P")

seccomp = ctypes.CDLL("libseccomp.so.2")
seccomp.seccomp_init.restype = ctypes.c_void_p
CALLS = {
    seccomp.seccomp_syscall_resolve_name(name.encode()): name for name in ("connect", "sendto", "sendmsg", "sendmmsg")
}


def install_filter():
    """Returns the descriptor on which the held calls arrive."""
    rules = ctypes.c_void_p(seccomp.seccomp_init(ALLOW))
    # Most traffic is sendto on a connected socket, which has no address and need not be held.
    has_address = COMPARISON.pack(4, NOT_EQUAL, 0, 0)
    for number, name in CALLS.items():
        checked(seccomp.seccomp_rule_add_array(rules, NOTIFY, number, int(name == "sendto"), has_address))
    checked(seccomp.seccomp_load(rules))
    return checked(seccomp.seccomp_notify_fd(rules))


def checked(result):
    if result < 0:
        raise OSError(-result, f"seccomp: {os.strerror(-result)}")
    return result


def destinations(thread, call, arguments):
    """Yields the host and port of each address in the call. Addresses that are not IP have the host `-`."""
    with open(f"/proc/{thread}/mem", "rb", buffering=0) as memory:
        if call in ("connect", "sendto"):
            pointers = [arguments[1 if call == "connect" else 4]]
        else:
            starts = [arguments[1] + index * MESSAGE.size for index in range(arguments[2] if call == "sendmmsg" else 1)]
            pointers = [struct.unpack("P", os.pread(memory.fileno(), struct.calcsize("P"), at))[0] for at in starts]
        for pointer in filter(None, pointers):
            address = os.pread(memory.fileno(), 24, pointer)
            family, port = struct.unpack_from("H", address)[0], int.from_bytes(address[2:4])
            packed = {socket.AF_INET: address[4:8], socket.AF_INET6: address[8:24]}.get(family)
            yield (socket.inet_ntop(family, packed), port) if packed else ("-", 0)


def record(listener, log):
    while True:
        notification = ctypes.create_string_buffer(NOTIFICATION.size)
        # This fails if the caller has been killed or interrupted meanwhile.
        if seccomp.seccomp_notify_receive(listener, notification) != 0:
            continue
        call_id, thread, _, number, _, _, *arguments = NOTIFICATION.unpack(notification.raw)
        try:
            found = list(destinations(thread, CALLS[number], arguments))
        except (OSError, ValueError, struct.error):
            found = [("unreadable", 0)]
        # If the caller is no longer waiting, its call was never made, and what was read may be anything.
        if seccomp.seccomp_notify_id_valid(listener, ctypes.c_uint64(call_id)) == 0:
            log.writelines(f"{thread} {host} {port}\n" for host, port in found)
        seccomp.seccomp_notify_respond(listener, ctypes.create_string_buffer(RESPONSE.pack(call_id, 0, 0, CONTINUE)))


def main(path, *command):
    """It stands in for the command: it passes signals on, ends with the same status, and never leaves it behind."""
    listener = install_filter()
    prctl = ctypes.CDLL(None).prctl
    child = subprocess.Popen(command, preexec_fn=lambda: prctl(SET_PARENT_DEATH_SIGNAL, signal.SIGKILL))
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: child.send_signal(number))
    with open(path, "w", buffering=1) as log:
        threading.Thread(target=record, args=(listener, log), daemon=True).start()
        status = child.wait()
        os._exit(status if status >= 0 else 128 - status)


if __name__ == "__main__":
    main(*sys.argv[1:])
