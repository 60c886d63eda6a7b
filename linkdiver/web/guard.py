"""The middleware that applies `Access` to every request, and gives every reply its security headers."""

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from linkdiver.web.access import Access
from linkdiver.web.replies import error_reply, is_for_people, session_of
from linkdiver.web.templating import render

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        refusal = self._refusal(Request(scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send_guarded)

    def _refusal(self, request: Request) -> Response | None:
        access, headers, path = self._access, request.headers, request.scope["path"]
        if not access.knows(headers.get("host", "")):
            unknown = "This server does not answer under that name. Whoever starts it can add it with --allow-host.\n"
            return Response(unknown, 421, None, "text/plain")
        if not (path.startswith("/static/") or access.admits(headers, session_of(request))):
            missing = "this server needs its token, as in `Authorization: Bearer TOKEN`"
            page = HTMLResponse(render("sign_in.html"), 401) if is_for_people(request) else None
            reply = page or error_reply(request, 401, missing)
            reply.headers["WWW-Authenticate"] = "Bearer"
            return reply
        if (request.method not in ("GET", "HEAD") or path.startswith("/sitemap")) and not access.may_act(headers):
            return error_reply(request, 403, "another site's page may not start or change anything here")
        return None
