"""The first stop of a request: its key, a limit on its size, and a shortcut past FastAPI."""

import asyncio
from collections.abc import Awaitable, Callable

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from decoder.base.errors import UserError
from smt.server.access import Access
from smt.server.refusals import APERTIUM, LIBRETRANSLATE, TooLarge, is_under, refusal_response
from smt.server.schemas import MAX_BODY_BYTES, MAX_FILE_BODY_BYTES

Shortcut = Callable[[bytes], Awaitable[Response | None]]

_UNWATCHED_SECONDS = 0.05


class Gate:
    """Hands JSON that is posted to /translate to `shortcut`, and every other request to `app`.

    If the shortcut returns None, that request goes to `app` too. The shortcut exists because
    FastAPI's routing and validation take a fifth as long as translating a sentence.
    """

    def __init__(self, app: ASGIApp, access: Access, shortcut: Shortcut) -> None:
        self._app, self._access, self._shortcut = app, access, shortcut

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        try:
            await self._admit(Request(scope, receive), send)
        except ClientDisconnect:
            pass
        except UserError as error:
            await refusal_response(scope["path"], error)(scope, receive, send)
        return None

    async def _admit(self, request: Request, send: Send) -> None:
        path, headers = request.scope["path"], request.headers
        # These two protocols send the key as a parameter, so their routes check it themselves.
        if not (is_under(LIBRETRANSLATE, path) or is_under(APERTIUM, path)):
            self._access.check_key(headers)
        limit = MAX_FILE_BODY_BYTES if is_under("/files", path) else MAX_BODY_BYTES
        body = await _body(request, limit)
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await request.receive()

        with _WhileConnected(request.receive):
            response = None
            is_json = headers.get("content-type", "").startswith("application/json")
            if (request.method, path) == ("POST", "/translate") and is_json:
                response = await self._shortcut(body)
            await (response or self._app)(request.scope, replay, send)


async def _body(request: Request, limit: int) -> bytes:
    body, stated_size = bytearray(), int(request.headers.get("content-length", 0))
    while max(stated_size, len(body)) <= limit:
        message = await request.receive()
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        body += message.get("body", b"")
        if len(body) <= limit and not message.get("more_body"):
            return bytes(body)
    raise TooLarge(f"the body has over {limit:,} bytes; send fewer lines")


class _WhileConnected:
    """Raises `ClientDisconnect` in the block if the client leaves. The body must have been read.

    Watching takes a task, which a request that is answered at once is spared.
    """

    def __init__(self, receive: Receive) -> None:
        self._receive = receive
        self._abandoned: asyncio.Task[object] | None = None

    def __enter__(self) -> None:
        answering = asyncio.current_task()
        assert answering
        self._watcher: asyncio.Handle | asyncio.Task[None] = answering.get_loop().call_later(
            _UNWATCHED_SECONDS, self._start_watching, answering
        )

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._watcher.cancel()
        # The task stays cancelled if a server that is shutting down has cancelled it too.
        if self._abandoned and not self._abandoned.uncancel() and kind is asyncio.CancelledError:
            raise ClientDisconnect

    def _start_watching(self, answering: asyncio.Task[object]) -> None:
        self._watcher = asyncio.create_task(self._watch(answering))

    async def _watch(self, answering: asyncio.Task[object]) -> None:
        if (await self._receive())["type"] == "http.disconnect":
            self._abandoned = answering
            answering.cancel()
