"""Listing devices, and the helpers that serve them."""

import functools
import json
import os
from collections.abc import Sequence

from ._errors import Error, Report, warn_of
from .lib import _core

Hosts = str | Sequence[str] | None


def hosts_in(host: Hosts) -> tuple[str, ...]:
    return (host,) if isinstance(host, str) else tuple(host or ())


def devices(host: Hosts = None) -> list[Report]:
    """The devices of this machine, or of those hosts, the best first. Each has keys such as "index" and "name"."""
    report = json.loads(_core.devices(list(hosts_in(host))))
    if report["status"] != "ok":
        raise Error(report)
    warn_of(report, 2)
    return list(report["devices"])


@functools.cache
def connection(device: str, hosts: tuple[str, ...]) -> _core.Connection:
    return _core.Connection(device, hosts)


os.register_at_fork(after_in_child=connection.cache_clear)
