"""Listens, loads the models, and serves until a signal."""

import logging
import os
import socket
from collections.abc import Sequence
from ipaddress import ip_address

import uvicorn

from retone.errors import InputError
from retone.pipeline.api import Retone
from retone.server.access import KEY_VARIABLE, Access
from retone.server.app import create_app
from retone.server.lanes import Lanes

_HEADERS = [
    (
        "Content-Security-Policy",
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("X-Content-Type-Options", "nosniff"),
    ("Cache-Control", "no-store"),
]


def serve(
    tone: Retone, lanes: Lanes, host: str, port: int, hosts: Sequence[str], origins: Sequence[str]
) -> None:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        access = Access(ip_address(address[0]), os.environ.get(KEY_VARIABLE), hosts, origins)
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot listen on {host} port {port}: {error}") from None
    with listener:
        # asyncio sets this only on sockets of its own; without it each answer waits 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        tone.load()
        config = uvicorn.Config(
            create_app(tone, access, lanes),
            log_level="warning",
            access_log=False,  # a careless client may put its text in the URL
            server_header=False,
            headers=_HEADERS,
        )
        url = f"http://{access.own_host}:{listener.getsockname()[1]}"
        logging.getLogger(__name__).info("retone is serving at %s", url)
        uvicorn.Server(config).run([listener])
