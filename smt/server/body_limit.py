"""Refusing a large request before it is read."""

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send


class BodyLimit:
    def __init__(self, app: ASGIApp, most_bytes: int) -> None:
        self._app, self._most_bytes = app, most_bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        announced, seen = int(Headers(scope=scope).get("content-length", 0)), 0

        async def counted() -> Message:
            nonlocal seen
            self._check(announced)
            message = await receive()
            seen += len(message.get("body", b""))
            self._check(seen)
            return message

        return await self._app(scope, counted, send)

    def _check(self, size: int) -> None:
        if size > self._most_bytes:
            raise HTTPException(
                413, f"the body has over {self._most_bytes:,} bytes; send fewer lines"
            )
