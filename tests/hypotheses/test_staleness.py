from aftercast.hypotheses.results import status, status_report
from tests.hypotheses.homes import add, at, check, closes, import_closes


def test_a_tally_that_no_run_has_added_to_says_so(cli):
    home = cli.open("2024-12-31T00:00Z")
    import_closes(home, ETH=closes(1), NEAR=closes(2))
    add(at(home, "2024-03-01T00:00Z"), since="2024-02-01T00:00Z")
    check(at(home, "2024-04-01T01:00Z"))
    assert status(at(home, "2024-04-01T20:00Z"))["caveat"].isna().all()
    assert "not been checked since 2024-04-01" in status_report(at(home, "2024-04-03T00:00Z"))
