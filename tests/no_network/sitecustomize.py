"""On PYTHONPATH, this mocks the network in every Python process: what would leave the machine is noted and fails."""

import os
import sys

LOCAL = {None, "", "localhost", "127.0.0.1", "::1", "0.0.0.0", os.uname().nodename}


def note(line):
    with open(os.environ["NETWORK_NOTES"], "a") as notes:  # noqa: PTH123
        notes.write(line + "\n")


def watch(event, arguments):
    if event == "open" and str(arguments[0]).endswith("ray_bootstrap_config.yaml") and arguments[1] == "r":
        note(f"reads {arguments[0]} {'found' if os.path.exists(arguments[0]) else 'missing'}")  # noqa: PTH110
    host = None
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event == "http.client.connect":
        host = arguments[1]
    if host not in LOCAL:
        note(f"contacts {host}")
        raise ConnectionRefusedError(host)


sys.addaudithook(watch)
