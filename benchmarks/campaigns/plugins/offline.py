"""A pytest plugin that keeps a downloaded test suite off the network."""

from __future__ import annotations

import sys


def stay_offline(event: str, arguments: tuple[object, ...]) -> None:
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        raise OSError("these tests run offline")


sys.addaudithook(stay_offline)
