"""The labelling page's web server. Tracks are confidential, so it answers only its own page on this computer."""

import secrets
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from fishgrounds.errors import FishgroundsError, InputError
from fishgrounds.labeller.session import Session
from fishgrounds.language import _, current_language, use_language
from fishgrounds.report.page import render_page

LOOPBACK = "127.0.0.1"
MAX_REQUEST_BYTES = (
    1_000_000  # the longest trip, with a different label at every ping, takes half of this
)


def create_app(session: Session, token: str, language: str) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    nonce = secrets.token_urlsafe()
    with use_language(language):
        page = render_page("labeller.html", "fishgrounds.labeller", nonce=nonce)

    @app.before_request
    def admit() -> None:
        current_language.set(language)  # each connection has a thread, and so a context, of its own
        _refuse_strangers(token)
        if (request.view_args or {}).get("trip", 0) >= len(session.trips):
            abort(404, "There is no such trip.")

    @app.after_request
    def confine(response: Response) -> Response:
        response.headers.update(
            {
                "Content-Security-Policy": f"default-src 'none'; script-src 'nonce-{nonce}'; connect-src 'self'; "
                "style-src 'unsafe-inline'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
                "Cache-Control": "no-store",
                "Referrer-Policy": "same-origin",
                "X-Content-Type-Options": "nosniff",
            }
        )
        return response

    @app.get("/")
    def show_page() -> str:
        return page

    @app.get("/fleet")
    def show_fleet() -> dict[str, Any]:
        return session.fleet()

    @app.get("/trips/<int:trip>")
    def show_trip(trip: int) -> dict[str, Any]:
        return session.trip(trip)

    @app.post("/trips/<int:trip>/labels")
    def change_labels(trip: int) -> dict[str, Any]:
        match request.json:
            case {"runs": [*runs], "revision": str(revision)} if runs and all(map(_is_run, runs)):
                return session.change(trip, runs, revision)
        raise InputError("Send `revision`, and `runs` of first ping, last ping and label.")

    @app.post("/training")
    def retrain() -> dict[str, Any]:
        match request.json:
            case {"open": int(trip)}:
                return session.retrain(trip)
        return session.retrain()

    @app.errorhandler(FishgroundsError)
    def explain(error: FishgroundsError) -> Response:
        return Response(
            str(error), 400 if isinstance(error, InputError) else 503, mimetype="text/plain"
        )

    @app.errorhandler(HTTPException)
    def refuse(error: HTTPException) -> Response:
        too_large = f"The request is past the limit of {MAX_REQUEST_BYTES:,} bytes."
        return Response(
            too_large if error.code == 413 else error.description, error.code, mimetype="text/plain"
        )

    return app


@contextmanager
def listening(port: int) -> Iterator[socket.socket]:
    """Claim a port on loopback, or any free one for 0. Werkzeug would print and exit if it were taken."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except (OSError, OverflowError):
        raise InputError(
            f"--port {port} is in use or not allowed. Choose another, or leave it out."
        ) from None
    with listener:
        yield listener


def server_on(listener: socket.socket, app: Flask) -> BaseWSGIServer:
    port = listener.getsockname()[1]
    return make_server(
        LOOPBACK, port, app, threaded=True, request_handler=_Unlogged, fd=listener.fileno()
    )


class _Unlogged(WSGIRequestHandler):
    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """The log would hold the token."""


def _refuse_strangers(token: str) -> None:
    """Another site can make a browser call this port, or point its own name at it. Other users here can call it too."""
    host = request.headers.get("Host", "")
    name, _colon, port = host.partition(":")
    is_local = (
        name in (LOOPBACK, "localhost") and (port or "80").isdigit()
    )  # any port, for the sake of SSH tunnels
    sources = [
        request.headers[header] for header in ("Origin", "Referer") if header in request.headers
    ]
    is_own_page = all(f"{source}/".startswith(f"http://{host}/") for source in sources)
    if not (
        is_local
        and is_own_page
        and request.headers.get("Sec-Fetch-Site") in (None, "none", "same-origin")
    ):
        abort(
            403,
            _(
                "Only the labelling page on this computer may ask. Paste its link into the address bar."
            ),
        )
    given = request.headers.get("Authorization", "").removeprefix("Bearer ") or request.args.get(
        "token", ""
    )
    if not secrets.compare_digest(given.encode(), token.encode()):
        abort(401, _("Open the link that the labeller printed when it last started."))


def _is_run(run: Any) -> bool:
    return isinstance(run, list) and len(run) == 3 and all(type(number) is int for number in run)
