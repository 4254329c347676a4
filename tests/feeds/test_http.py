import logging
import traceback

import pytest

from aftercast.market.series import FeedDown
from resources.http import HttpClient, Patience
from tests.standins.server import DROP, ENORMOUS, GARBAGE, STALL, TRICKLE, Response, StandIn


class Echo(StandIn):
    def answer(self, request):
        return Response.of(request.query)


@pytest.fixture
def echo():
    with Echo() as stand_in:
        yield stand_in


@pytest.mark.parametrize(
    ("fault", "timeout", "words"),
    [
        (DROP, 30, "dropped the connection"),
        (STALL, 0.2, "did not answer"),
        (TRICKLE, 0.2, "did not answer"),
        (ENORMOUS, 30, "too large"),
        (GARBAGE, 30, "other than data"),
        (502, 30, "HTTP 502"),
    ],
)
def test_every_fault_ends_as_an_outage_that_shows_no_secret(echo, caplog, fault, timeout, words):
    caplog.set_level(logging.DEBUG)
    secret = "open:sesame"
    client = HttpClient(
        "Echo", f"{echo.url}/{secret}", secrets=[secret], patience=Patience(timeout, 1)
    )
    echo.fail(fault)
    with client, pytest.raises(FeedDown, match=words) as caught:
        client.get("prices", {"key": secret}).json()
    assert "sesame" not in caplog.text + "".join(traceback.format_exception(caught.value))


def test_pauses_double_and_retry_after_is_obeyed(echo, pauses):
    echo.fail(500, times=2)
    echo.fail(Response.of("", 429, {"Retry-After": "30"}), times=1)
    with HttpClient("Echo", echo.url, patience=Patience(attempts=4)) as client:
        assert client.get("", {"a": "1"}).json() == {"a": "1"}
    assert pauses == [1, 2, 30]


def test_a_long_ban_is_neither_slept_through_nor_ignored(echo, pauses):
    echo.fail(Response.of("", 418, {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}), times=1)
    with HttpClient("Echo", echo.url) as client:
        for _ in range(2):
            with pytest.raises(FeedDown, match="limiting"):
                client.get("")
    assert (echo.count(), pauses) == (1, [])


def test_a_limit_that_names_no_pause_is_not_asked_again(echo, pauses):
    echo.fail(429)
    with HttpClient("Echo", echo.url) as client:
        for _ in range(2):
            with pytest.raises(FeedDown, match="limiting"):
                client.get("")
    assert (echo.count(), pauses) == (1, [])


def test_requests_are_paced(echo, pauses):
    with HttpClient("Echo", echo.url, interval=1000) as client:
        for _ in range(3):
            client.get("")
    assert pauses == pytest.approx([1000, 2000], abs=60)
