"""Who may use the server."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from hmac import compare_digest
from ipaddress import IPv4Address, IPv6Address

from retone.errors import InputError

KEY_VARIABLE = "RETONE_API_KEY"
_KEY = re.compile(r"[!-~]{16,}")
_HOST = r"(?:[a-z0-9_-]+(?:\.[a-z0-9_-]+)*|\[[0-9a-f:]+\])"
_ORIGIN = re.compile(rf"[a-z-]+://{_HOST}(?::\d+)?")


@dataclass(frozen=True)
class Access:
    """`hosts` are further names in the Host header; `origins` are pages that may call."""

    address: IPv4Address | IPv6Address
    key: str | None = field(default=None, repr=False)
    hosts: Sequence[str] = ()
    origins: Sequence[str] = ()

    def __post_init__(self) -> None:
        # A further host name means a proxy, and so callers from other machines.
        if self.key is None and (self.hosts or not self.address.is_loopback):
            raise InputError(f"serving beyond this machine needs a key in {KEY_VARIABLE}")
        if self.key is not None and not _KEY.fullmatch(self.key):
            raise InputError(f"{KEY_VARIABLE} needs 16 or more ASCII characters, and no spaces")
        for host in self.hosts:
            if not re.fullmatch(_HOST, host.lower()):
                raise InputError(f"expected a host name such as tone.example.com, not {host!r}")
        for origin in self.origins:
            if not _ORIGIN.fullmatch(origin):
                raise InputError(f"expected an origin such as https://example.com, not {origin!r}")

    @property
    def own_host(self) -> str:
        return f"[{self.address}]" if self.address.version == 6 else str(self.address)

    @property
    def allowed_hosts(self) -> list[str]:
        """Without this check, any web page could reach loopback by rebinding its own name."""
        if not (self.address.is_loopback or self.hosts):
            return ["*"]
        return ["localhost", "127.0.0.1", "[::1]", self.own_host, *self.hosts]

    def admits(self, key: str) -> bool:
        return self.key is None or compare_digest(key.encode(), self.key.encode())
