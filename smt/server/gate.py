"""What a request meets first: the limit on its size, and a short way past the framework."""

from collections.abc import Awaitable, Callable

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

Shortcut = Callable[[bytes], Awaitable[Response | None]]


class Gate:
    """JSON that is posted to `path` goes to `shortcut`, and on to `app` only if that gives None.

    FastAPI's routing and validation take a fifth as long as translating a sentence.
    """

    def __init__(self, app: ASGIApp, most_bytes: int, path: str, shortcut: Shortcut) -> None:
        self._app, self._most_bytes, self._path, self._shortcut = app, most_bytes, path, shortcut

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "POST":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        try:
            body = await self._body(Request(scope, receive), int(headers.get("content-length", 0)))
        except ClientDisconnect:
            return None
        response: Response | None = None
        if body is None:
            detail = f"the body has over {self._most_bytes:,} bytes; send fewer lines"
            response = JSONResponse({"detail": detail}, 413)
        elif scope["path"] == self._path and headers.get("content-type", "").startswith(
            "application/json"
        ):
            response = await self._shortcut(body)
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return await (response or self._app)(scope, replay, send)

    async def _body(self, request: Request, announced: int) -> bytes | None:
        if announced > self._most_bytes:
            return None
        body = bytearray()
        async for piece in request.stream():
            body += piece
            if len(body) > self._most_bytes:
                return None
        return bytes(body)
