"""The routes of `ecmag serve`."""

import asyncio
import json
import secrets
import sys
import traceback
from collections.abc import AsyncIterator

from aiohttp import web
from aiohttp.typedefs import Handler

from ecmag.errors import ECMAGError
from ecmag.inference.classifier import Classifier
from ecmag.serving.access import TOKEN_VARIABLE, has_token, is_local
from ecmag.serving.batcher import Batcher
from ecmag.serving.classification import EXAMPLE, read_request
from ecmag.serving.limits import MOST_BYTES, TooLargeError, check_sizes
from ecmag.serving.openapi import EXAMPLE_REQUEST, describe_api

NO_TOKEN = f"Expected the header 'Authorization: Bearer TOKEN', with the server's {TOKEN_VARIABLE}."
NOT_LOCAL = (
    "Expected a request for 127.0.0.1 or localhost, and not from another site's page. "
    f"To serve under another name, as behind a proxy, set {TOKEN_VARIABLE}."
)
TOO_LARGE = f"Expected at most {MOST_BYTES:,} bytes in a request, got more. Split it into several."


def build_app(classifier: Classifier, token: str | None) -> web.Application:
    """The API for one model."""
    api = Api(classifier, token)
    app = web.Application(middlewares=[api.guard], client_max_size=MOST_BYTES)
    pages = {"/": api.docs, "/docs": api.docs, "/openapi.json": api.openapi, "/health": api.health}
    app.add_routes([web.post("/", api.classify), *(web.get(path, page) for path, page in pages.items())])
    app.cleanup_ctx.append(api.batching)
    return app


class Api:
    """What the routes share."""

    def __init__(self, classifier: Classifier, token: str | None) -> None:
        self._labels, self._batcher, self._token = classifier.labels, Batcher(classifier), token
        self._description = describe_api(classifier.labels, needs_token=bool(token))

    async def batching(self, _: web.Application) -> AsyncIterator[None]:
        """Keep the batcher running for as long as the app does."""
        task = asyncio.create_task(self._batcher.run())
        yield
        task.cancel()

    @web.middleware
    async def guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        """Turn strangers away before reading their body, and give every failure as {"error": message}."""
        if not self._token and not is_local(request.headers):
            return _refusal(403, NOT_LOCAL)
        if self._token and request.method == "POST" and not has_token(request.headers, self._token):
            return _refusal(401, NO_TOKEN, {"WWW-Authenticate": "Bearer"})
        try:
            return await handler(request)
        except ECMAGError as error:
            return _refusal(413 if isinstance(error, TooLargeError) else 400, str(error))
        except web.HTTPRequestEntityTooLarge:
            return _refusal(413, TOO_LARGE)
        except (web.HTTPNotFound, web.HTTPMethodNotAllowed) as error:
            return _refusal(error.status, "Expected POST /, or GET /health, /docs or /openapi.json.")
        except Exception as error:
            # Without its message, which may quote a comment.
            frames = "".join(traceback.format_tb(error.__traceback__))
            print(f"A request failed with {type(error).__name__}:\n{frames}", file=sys.stderr, flush=True)
            return _refusal(500, "The server failed on this request. Its log says where.")

    async def classify(self, request: web.Request) -> web.Response:
        if (request.content_length or 0) > MOST_BYTES:
            return _refusal(413, TOO_LARGE)
        try:
            body = json.loads(await request.read())
        except (ValueError, RecursionError, web.RequestPayloadError) as error:
            raise ECMAGError(f"Expected JSON in UTF-8, such as {EXAMPLE}, but cannot read the body: {error}") from error
        asked = read_request(body)
        check_sizes(asked.comments)
        return web.json_response(asked.answer(self._labels, await self._batcher.logits(asked.comments)))

    async def health(self, _: web.Request) -> web.Response:
        return web.json_response({"status": "ok"})

    async def openapi(self, _: web.Request) -> web.Response:
        return web.json_response(self._description)

    async def docs(self, _: web.Request) -> web.Response:
        from ecmag.pages.rendering import render  # few runs need it, and the others start sooner

        example = json.dumps(EXAMPLE_REQUEST, indent=2, ensure_ascii=False)
        page = render("api.html", api=self._description, example=example, nonce=secrets.token_hex())
        return web.Response(text=page, content_type="text/html")


def _refusal(status: int, message: str, headers: dict[str, str] | None = None) -> web.Response:
    return web.json_response({"error": message}, status=status, headers=headers)
