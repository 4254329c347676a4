"""The worked case on real prices, through the command line."""

import json
import shutil

import pytest

from aftercast.attribution.results import view_statuses

WINDOWS = {"whole": (), "2023-03-01 2023-05-31": ("--window", "2023-03-01", "2023-05-31")}
SETTINGS = """
partitions.daily_start = 2023-06-25
attribution = {view_dir = "../case/view", chains_dir = "../case/chains"}
"""


@pytest.fixture(scope="module")
def case(new_cli, cases, market):
    cli = new_cli(now="2023-07-10T23:00Z")
    folder = shutil.copytree(cases / "attribution", cli.home.parent / "case")
    for path in [folder, *folder.rglob("*")]:
        path.chmod(0o700)
    cli.configure(SETTINGS)
    cli("prices", "import", market / "daily")
    cli("classify", folder / "classes.csv")
    return cli, json.loads((folder / "expected.json").read_text())


def groups(summary):
    return {row["group"]: row["realized_contribution_bps"] for row in summary["per_tilt"]}


@pytest.mark.parametrize("window", WINDOWS)
def test_the_summary_matches(case, window):
    cli, expected = case
    report, wanted = cli.json("attribute", *WINDOWS[window]), expected[window]
    found = report["attribution_summary"]
    assert groups(found) == pytest.approx(groups(wanted), abs=1e-4)
    for field in wanted.keys() - {"per_tilt"}:
        assert found[field] == pytest.approx(wanted[field], abs=1e-4), field
    assert ("damaged", "unreadable") in [tuple(row.values())[:2] for row in report["unused_chains"]]


def test_the_report_checks_returns_against_the_vendors(case):
    report = case[0]("attribute").stdout
    assert "119 of 119 holding returns could be compared" in report
    assert "None is over 25 bps" in report
    assert "on average: VZ." in report


def test_the_daily_series_ends_at_the_reports_figures(case):
    cli, expected = case
    cli("run")
    (status,) = view_statuses(cli.open())
    assert status.active_bps == pytest.approx(expected["whole"]["active_return_bps"], abs=1e-4)
    residual = {"residual": expected["whole"]["selection_residual_bps"]}
    assert status.parts_bps == pytest.approx(groups(expected["whole"]) | residual, abs=1e-4)
