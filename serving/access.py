"""Who may use the server: whoever has its token or, if it has none, programs on this computer."""

import hmac
import os
import re
from collections.abc import Mapping

from ecmag.errors import ECMAGError

# Not a flag, which every user of the computer could read in the process list.
TOKEN_VARIABLE = "ECMAG_API_TOKEN"
# Nothing slows a guesser down, so the token must be too long to guess.
SHORTEST_TOKEN = 16
TOKEN = re.compile(f"[!-~]{{{SHORTEST_TOKEN},}}")
MAKE_A_TOKEN = f"export {TOKEN_VARIABLE}=$(python -c 'import secrets; print(secrets.token_urlsafe())')"
LOOPBACK = ("127.0.0.1", "localhost")
# Any port, since an SSH tunnel's may differ from ours.
LOCAL_HOST_HEADER = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)


def read_token(host: str) -> str | None:
    """The token for a server that will listen on `host`. Only one on 127.0.0.1 can do without."""
    token = os.environ.get(TOKEN_VARIABLE)
    if token is None:
        if host in LOOPBACK:
            return None
        raise ECMAGError(f"Listening on {host!r} needs a token, as all but 127.0.0.1 do. Set one: {MAKE_A_TOKEN}")
    if not TOKEN.fullmatch(token.strip()):
        raise ECMAGError(
            f"Expected {TOKEN_VARIABLE} to be {SHORTEST_TOKEN} or more ASCII letters, digits or signs, with no spaces. "
            f"Make one: {MAKE_A_TOKEN}"
        )
    return token.strip()


def has_token(headers: Mapping[str, str], token: str) -> bool:
    """Whether a request bears the token. The time taken does not show how much of a guess was right."""
    scheme, _, offered = headers.get("Authorization", "").partition(" ")
    return scheme.lower() == "bearer" and offered.isascii() and hmac.compare_digest(offered.strip(), token)


def is_local(headers: Mapping[str, str]) -> bool:
    """Whether a request to 127.0.0.1 is not the work of a site that is open in the user's browser.

    Such a site either posts across sites, and is named in Origin, or points its own name at 127.0.0.1 (DNS rebinding),
    and is named in Host.
    """
    host = headers.get("Host", "")
    return bool(LOCAL_HOST_HEADER.fullmatch(host)) and headers.get("Origin") in (None, f"http://{host}")
