"""Who is at the other end, and what they may do."""

import hashlib
import os
import secrets
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LOOPBACK = {"127.0.0.1", "localhost", "::1"}
_COOKIE = "tailkit_visitor"
_YEAR = 365 * 24 * 3600


def is_private() -> bool:
    """Whether the server is its user's alone. Behind a proxy it has to allow the proxy's host name."""
    if os.environ.get("TAILKIT_SHARED"):
        return False
    hosts = set(st.get_option("server.allowedHosts"))
    return st.get_option("server.address") in _LOOPBACK and bool(hosts) and hosts <= _LOOPBACK


def visitor() -> str:
    """A name for this browser that can be stored with a run without giving away its cookie."""
    secret = st.context.cookies.get(_COOKIE) or st.session_state.setdefault(_COOKIE, secrets.token_hex())
    return hashlib.sha256(str(secret).encode()).hexdigest()


def may_change(owner: str) -> bool:
    """Whether this visitor may cancel, resume, rename or delete a run with this owner."""
    return is_private() or owner == visitor()


class VisitorMiddleware:
    """Gives each browser a cookie, and turns away WebSockets that another site's page opens.

    Streamlit's own check trusts every port of localhost, and asks an outside service for this
    machine's address before it refuses any other origin.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        connection = HTTPConnection(scope)
        origin = connection.headers.get("origin")
        if scope["type"] == "websocket" and origin and urlsplit(origin).netloc != connection.url.netloc:
            return await send({"type": "websocket.close", "code": 1008})

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start" and _COOKIE not in connection.cookies:
                cookie = f"{_COOKIE}={secrets.token_hex()}; Max-Age={_YEAR}; Path=/; HttpOnly; SameSite=Lax"
                MutableHeaders(scope=message).append("set-cookie", cookie)
            await send(message)

        return await self.app(scope, receive, send_with_cookie)
