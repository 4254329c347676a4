import webbrowser

import httpx
import pytest

from aftercast import daemon
from pipelines import report_server
from pipelines.loopback import is_own_host, listen
from pipelines.report_server import serving_report
from tests.waiting import wait_for


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:8080", "127.0.0.1:3001", "[::1]:9"])
def test_this_machine_has_its_names_on_any_port(host):
    assert is_own_host(host)


@pytest.mark.parametrize(
    "host", [None, "", "example.org", "localhost.example.org", "127.0.0.1.example.org:3001"]
)
def test_no_other_name_is_its_own(host):
    assert not is_own_host(host)


def test_it_serves_the_current_report_to_this_machine_and_changes_nothing(own_journal, monkeypatch):
    started, popen = [], report_server.subprocess.Popen

    def noting(*args, **options):
        started.append(popen(*args, **options))
        return started[-1]

    monkeypatch.setattr(report_server.subprocess, "Popen", noting)
    with serving_report(own_journal.open(), listen(0, "")) as url:
        client = httpx.Client(base_url=url, timeout=120, trust_env=False)
        refused = client.get("/", headers={"Host": "example.org"})
        assert (refused.status_code, "SPLT" in refused.text) == (403, False)
        assert {client.request(way, "/").status_code for way in ("POST", "PUT", "DELETE")} == {501}
        assert started == []

        assert "brand new" not in client.get("/", headers={"Host": "localhost:9"}).text
        own_journal("skip", "add", "SPLT", "--price", 65, "--reason", "brand new")
        monkeypatch.setattr(report_server, "_IDLE_SECONDS", 0.1)
        assert "brand new" in client.get("/").text
        wait_for(lambda: started[0].poll() is not None)
        monkeypatch.setattr(report_server, "_IDLE_SECONDS", 600)
        assert "1 row" in client.get("/open/skip-group?key=reason&key=brand+new").text
    assert [process.poll() is None for process in started] == [False, False]


def test_open_takes_the_served_report_only_while_up_runs(cli, monkeypatch):
    opened, home = [], cli.open()
    monkeypatch.setattr(webbrowser, "open", opened.append)
    daemon.note_report_url(home.path, "http://127.0.0.1:3001")
    assert "No browser was found" in cli("report", "--open").stderr
    with home.lock(daemon.LOCK):
        cli("report", "--open")
    assert opened == [(home.path / "report.html").as_uri(), "http://127.0.0.1:3001"]
