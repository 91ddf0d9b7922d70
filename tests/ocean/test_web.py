"""Secure connections that fail, and addresses as they are shown."""

import shutil
import socketserver
import ssl
import subprocess
import threading
from contextlib import contextmanager, suppress

import pytest

from fishgrounds import web
from fishgrounds.addresses import public_address
from fishgrounds.errors import InputError
from fishgrounds.ocean import read_ocean


@contextmanager
def listening(answer):
    """Yield the address of a loopback server, and a list that gains each connection."""
    connections = []

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            connections.append(self.client_address)
            with suppress(OSError):
                answer(self.request)

    with socketserver.TCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield f"https://127.0.0.1:{server.server_address[1]}/file", connections
        finally:
            server.shutdown()


def test_a_cut_handshake_is_tried_again(tmp_path, monkeypatch):
    monkeypatch.setattr(web, "PAUSES_S", (0, 0, 0))
    with (
        listening(lambda connection: connection.recv(1 << 16)) as (url, connections),
        pytest.raises(web.BusyError, match=r"failed or was cut \(SSLError\)"),
    ):
        web.download(url, tmp_path / "file", 100, print)
    assert len(connections) == 4


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_an_untrusted_certificate_is_not_tried_again(tmp_path):
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key -out cert"
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    with (
        listening(lambda plain: context.wrap_socket(plain, server_side=True)) as (url, connections),
        pytest.raises(web.DownloadError, match="certificate is not trusted"),
    ):
        web.download(url, tmp_path / "file", 100, print)
    assert len(connections) == 1


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://ann:p@ss@example.org:8080/a.zip#key", "https://example.org:8080/a.zip"),
        ("https://example.org/a.zip?mail=a@b.org&token=secret", "https://example.org/a.zip"),
        ("https://example.org/a.zip;jsessionid=secret", "https://example.org/a.zip"),
        ("https://example.org/s/" + "a1B2" * 8 + "/a.zip", "https://example.org/.../a.zip"),
        ("https://example.org/s/x7Gk/download", "https://example.org/.../download"),
        ("https://example.org/s/x7Gk", "https://example.org/..."),
        ("https://example.org/erddap/", "https://example.org/erddap"),
        ("https://ann:sec/ret@example.org/a.zip", "https://..."),
        ("ann:secret@example.org/a.zip", "example.org/a.zip"),
    ],
)
def test_an_address_is_shown_without_its_secrets(url, shown):
    assert public_address(url) == public_address(shown) == shown


def test_an_address_in_place_of_a_file_is_shown_so_too():
    with pytest.raises(InputError, match=r"^https:.example\.org.sst\.nc does not exist"):
        read_ocean("https://ann:secret@example.org/sst.nc?token=secret")
