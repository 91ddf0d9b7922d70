"""The labelling page's web server."""

import secrets
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from threading import Thread
from typing import Any

from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException
from werkzeug.serving import WSGIRequestHandler, make_server

from fishgrounds.arguments import Argument
from fishgrounds.errors import FishgroundsError, InputError
from fishgrounds.labeller.access import LOOPBACK, protective_headers, refuse_strangers
from fishgrounds.labeller.session import Session
from fishgrounds.language import current_language, use_language
from fishgrounds.report.page import render_page

# The longest trip, with a different label at every ping, takes half of this.
MAX_REQUEST_BYTES = 1_000_000
_POLL_SECONDS = 0.1  # how soon the server notices that it should stop


def create_app(session: Session, token: str, language: str) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    app.register_error_handler(FishgroundsError, _explain_our_error)
    app.register_error_handler(HTTPException, _explain_http_error)
    nonce = secrets.token_urlsafe()
    with use_language(language):
        page = render_page("labeller.html", "fishgrounds.labeller", nonce=nonce)

    @app.before_request
    def admit() -> None:
        # Each connection has a thread of its own, which does not inherit the language.
        current_language.set(language)
        refuse_strangers(token)
        path_values = request.view_args or {}
        if path_values.get("trip", 0) >= len(session.trips):
            abort(HTTPStatus.NOT_FOUND, "There is no such trip.")

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(protective_headers(nonce))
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

    return app


@contextmanager
def listening(port: int) -> Iterator[socket.socket]:
    """Claim a port on loopback, or any free one for 0.

    Left to itself, Werkzeug would print a message and exit if the port were taken.
    """
    try:
        listener = socket.create_server((LOOPBACK, port))
    except (OSError, OverflowError):
        raise InputError(
            f"{Argument('port', port)} is in use or not allowed. Choose another, or leave it out."
        ) from None
    with listener:
        yield listener


@contextmanager
def serving(app: Flask, listener: socket.socket) -> Iterator[str]:
    """Answer requests in the background until the block ends. Yields the page's address."""
    port = listener.getsockname()[1]
    server = make_server(
        LOOPBACK, port, app, threaded=True, request_handler=_Unlogged, fd=listener.fileno()
    )
    Thread(target=server.serve_forever, args=[_POLL_SECONDS], daemon=True).start()
    try:
        yield f"http://{LOOPBACK}:{port}/"
    finally:
        server.shutdown()


class _Unlogged(WSGIRequestHandler):
    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """The log would hold the token."""


def _explain_our_error(error: FishgroundsError) -> Response:
    is_bad_input = isinstance(error, InputError)
    status = HTTPStatus.BAD_REQUEST if is_bad_input else HTTPStatus.SERVICE_UNAVAILABLE
    return Response(str(error), status, mimetype="text/plain")


def _explain_http_error(error: HTTPException) -> Response:
    text = error.description
    if error.code == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
        text = f"The request is past the limit of {MAX_REQUEST_BYTES:,} bytes."
    return Response(text, error.code, mimetype="text/plain")


def _is_run(run: Any) -> bool:
    return isinstance(run, list) and len(run) == 3 and all(type(number) is int for number in run)
