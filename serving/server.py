"""Listening for requests."""

import logging
import socket

from aiohttp import web

from ecmag.errors import ECMAGError
from ecmag.inference.classifier import Classifier
from ecmag.serving.app import build_app


def listen(host: str, port: int) -> socket.socket:
    """A socket on which connections wait until `serve` takes them. Port 0 is any free one."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise ECMAGError(f"Cannot listen on {host}, port {port}. Try another --port or --host. {error}") from error


def address_of(listener: socket.socket) -> str:
    """The URL that a socket answers at."""
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def serve(classifier: Classifier, listener: socket.socket, token: str | None) -> None:
    """Answer until Ctrl+C or SIGTERM, and then finish the requests in hand."""
    # aiohttp's report of a malformed request quotes its bytes, which may be a token or a comment.
    silent = logging.Logger("silent", logging.CRITICAL)
    web.run_app(
        build_app(classifier, token),
        sock=listener,
        backlog=socket.SOMAXCONN,
        handler_cancellation=True,
        print=None,
        access_log=None,
        logger=silent,
    )
