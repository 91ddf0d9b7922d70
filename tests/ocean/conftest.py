import socket

import pytest
from ocean.server import Server

from fishgrounds import web


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    """No test may reach a live service."""
    resolve = socket.getaddrinfo

    def guarded(host, *arguments, **options):
        if host != "127.0.0.1":
            pytest.fail(f"a test tried to reach {host}")
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(web, "PAUSES_S", (0, 0, 0))
    with Server() as running:
        yield running
