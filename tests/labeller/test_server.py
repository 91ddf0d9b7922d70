import json

import pytest

from fishgrounds.api.label import label_activity
from fishgrounds.errors import InputError
from fishgrounds.labeller.server import MAX_REQUEST_BYTES, create_app, listening
from fishgrounds.labeller.trips import MAX_TRIP_PINGS

SIGNED = {"Authorization": "Bearer secret"}


@pytest.fixture
def client(start):
    return create_app(start(), "secret", "en").test_client()


def post(client, runs, headers=SIGNED):
    revision = client.get("/trips/0", headers=SIGNED).json["revision"]
    return client.post(
        "/trips/0/labels", json={"runs": runs, "revision": revision}, headers=headers
    )


@pytest.mark.parametrize("path", ["/", "/fleet", "/trips/0", "/trips/0?token=wrong", "/?token=é"])
def test_a_request_without_the_token_gets_401(client, path):
    assert client.get(path).status_code == 401


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example:8000"},
        {"Origin": "http://other.example"},
        {"Origin": "http://localhost:9"},
        {"Origin": "null"},
        {"Referer": "http://localhost.other.example/"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_another_host_or_site_is_refused_even_with_the_token(client, labels_path, headers):
    assert client.get("/trips/0", headers=SIGNED | headers).status_code == 403
    assert post(client, [[0, 9, 1]], SIGNED | headers).status_code == 403
    assert not labels_path.exists()


def test_the_page_itself_is_admitted(client, labels_path):
    own = {
        "Origin": "http://localhost",
        "Referer": "http://localhost/?token=secret",
        "Sec-Fetch-Site": "same-origin",
    }
    assert post(client, [[0, 9, 1]], SIGNED | own).json["labels"][9:11] == [1, -1]
    assert client.get("/?token=secret").headers["Cache-Control"] == "no-store"


@pytest.mark.parametrize(
    "runs",
    [
        [],
        "all",
        [[0, 100, 1]],
        [[-1, 5, 1]],
        [[5, 4, 1]],
        [[0, 5, 2]],
        [[0, 5, 1], [7, 9, 0]],
        [[0, 5.5, 1]],
        [[0, 10**30, 1]],
    ],
)
def test_a_malformed_change_saves_nothing(client, labels_path, runs):
    assert post(client, runs).status_code == 400
    assert not labels_path.exists()


def test_an_unknown_trip_is_not_found(client):
    assert client.get("/trips/3", headers=SIGNED).status_code == 404


def test_the_size_limit_is_enforced_and_fits_the_largest_change(client):
    refusal = post(client, [[0, 0, 1]] * MAX_REQUEST_BYTES)
    assert refusal.status_code == 413 and "1,000,000 bytes" in refusal.text
    assert len(json.dumps([[ping, ping, -1] for ping in range(MAX_TRIP_PINGS)])) < MAX_REQUEST_BYTES


def test_it_listens_on_loopback_and_explains_a_taken_port(positions, labels_path):
    with listening(0) as listener:
        address, port = listener.getsockname()
        assert address == "127.0.0.1"
        with (
            pytest.raises(InputError, match=f"port={port} is in use"),
            label_activity(positions, labels_path, port=port),
        ):
            pass


def test_positions_with_no_trip_are_refused(positions, labels_path):
    with (
        pytest.raises(InputError, match="two pings in a row at sea"),
        label_activity(positions.head(1), labels_path),
    ):
        pass
