"""The `attribution_segments` stage: however it is run, it gives the one series."""

from dataclasses import replace
from datetime import date, timedelta

import pandas as pd
import pytest

from aftercast.attribution.archive import chains
from aftercast.attribution.loading import pricing
from aftercast.attribution.recompute import recompute
from aftercast.attribution.results import segments, view_statuses
from aftercast.attribution.rules import series
from aftercast.attribution.schemas import ATTRIBUTION_SEGMENTS
from aftercast.attribution.stages import SEGMENTS_STAGE
from aftercast.attribution.update import update_segments
from aftercast.clock import as_utc
from aftercast.engine.commit import commit, run_stage
from aftercast.engine.stages import Update
from aftercast.store.warehouse import SchemaViolation
from tests.attribution.world import HALF_YEAR, chain_of, flat_then, random_world, write_chain

END = date(2023, 7, 10)


def run(cli, today, first=None, last=None):
    """The evening run of `today`, or a backfill on that evening."""
    home = cli.open(f"{today}T22:30Z")
    span = as_utc(first or today), as_utc(last or today)
    update = run_stage(home, SEGMENTS_STAGE, *span, lambda work: update_segments(home, work))
    home.close()
    return update


def stored(cli):
    return segments(cli.open(f"{END}T23:00Z"))


def set_up(cli, world):
    cli.now = "2023-01-01T09:00Z"
    world.import_into(cli.open(f"{END}T23:00Z"))
    cli("classify", world.write_classes(cli.home / "classes.csv"))
    world.write_archive(cli.home / "house-view", cli.home / "reasoning-chains")
    return cli


def assert_as_if_run_afresh(cli, new_cli, world):
    fresh = set_up(new_cli(), world)
    run(fresh, END)
    pd.testing.assert_frame_equal(stored(cli), stored(fresh), check_exact=True)


def test_a_column_that_the_rule_left_out_is_refused(cli, monkeypatch):
    frame = series._frame
    monkeypatch.setattr(series, "_frame", lambda *given: frame(*given).drop(columns="themes_bps"))
    with pytest.raises(SchemaViolation, match="themes_bps"):
        run(set_up(cli, random_world(3)), END)
    assert stored(cli).empty


def test_an_earlier_clock_does_not_show_that_days_close(cli):
    run(set_up(cli, random_world(3)), END)
    for time, last in (("12:00", "2023-05-09"), ("23:00", "2023-05-10")):
        assert segments(cli.open(f"2023-05-10T{time}Z"))["date"].max() == pd.Timestamp(last)


def test_running_as_the_days_pass_equals_one_backfill(cli, new_cli):
    world = random_world(3)
    set_up(cli, world)
    for chain_file in cli.home.glob("reasoning-chains/*/*"):
        chain_file.unlink()
    days = {chain.decided + timedelta(late) for chain in world.chains for late in (1, 9)}
    to_come = list(world.chains)
    for day in sorted({*days, END}):
        while to_come and to_come[0].decided <= day:
            write_chain(cli.home / "reasoning-chains", to_come.pop(0))
        run(cli, day)
    assert_as_if_run_afresh(cli, new_cli, world)
    assert recompute(cli.open(f"{END}T23:00Z")) == []


@pytest.mark.parametrize("seed", [2, 5])
def test_each_day_equals_an_attribution_that_ends_on_it(cli, seed):
    world = random_world(seed)
    run(set_up(cli, world), END)
    rows = stored(cli)
    assert set(rows["date"]) == set(pd.date_range(rows["date"].min(), HALF_YEAR.end))
    for day in [c.decided + timedelta(late) for c in world.chains[1:] for late in (0, 1, 2, 5, 8)]:
        totals = replace(world, window=HALF_YEAR._replace(end=day)).totals()
        so_far = rows[rows["date"] <= pd.Timestamp(day)]
        latest = so_far.drop_duplicates("version_id", keep="last").set_index("version_id")
        expected = {version: part.active for version, part in totals.segments.items()}
        assert latest["active_return_bps"].to_dict() == pytest.approx(expected, abs=1e-5)
        themes = so_far["cumulative_themes_bps"].iloc[-1]
        assert themes == pytest.approx(totals.by_group["themes"], abs=1e-5)
    assert not (cli.home / "reports").exists()
    assert not (cli.home / "house-view" / "audit.jsonl").exists()


def test_an_evening_run_reads_and_values_only_what_is_new(cli, monkeypatch):
    world = random_world(3)
    world.chains = [
        chain_of(date(2023, month, 2), [("SIM5", 1), ("SIM6", 3)]) for month in range(1, 7)
    ]
    set_up(cli, replace(world, chains=world.chains[:-1]))
    run(cli, date(2023, 6, 1))
    parsed, valued = [], []
    load, plan = chains.load, pricing.plan_periods
    monkeypatch.setattr(chains, "load", lambda path: parsed.append(path) or load(path))
    monkeypatch.setattr(
        pricing, "plan_periods", lambda given, *rest: valued.extend(given) or plan(given, *rest)
    )
    newest = write_chain(cli.home / "reasoning-chains", world.chains[-1])
    assert len(run(cli, date(2023, 6, 5)).rows) == 5
    assert (parsed, [chain.decided.month for chain in valued]) == ([newest], [5, 6])


@pytest.mark.parametrize("change", ["backdated chain", "removed chain", "class", "price"])
def test_a_change_to_the_past_is_carried_through(cli, new_cli, change):
    world = random_world(4)
    run(set_up(cli, world), END)
    before = stored(cli)
    if change == "backdated chain":
        world.chains.insert(0, chain_of(date(2023, 3, 19), [("SIM5", 1), ("SIM6", 3)]))
        write_chain(cli.home / "reasoning-chains", world.chains[0])
    elif change == "removed chain":
        next(cli.home.glob(f"reasoning-chains/*/{world.chains.pop(0).run_id}.yaml")).unlink()
    elif change == "class":
        world.classes = dict(zip(world.classes, reversed(world.classes.values()), strict=True))
        cli("classify", world.write_classes(cli.home / "classes.csv"))
    else:
        for bars in world.bars.values():
            bars |= {d: (bars[d][0] * 1.1, *bars[d][1:]) for d in bars if d > date(2023, 4, 12)}
        world.import_into(cli.open(f"{END}T23:00Z"), replace=True)
    assert recompute(cli.open(f"{END}T23:00Z"))
    run(cli, END)
    assert not stored(cli).equals(before)
    assert_as_if_run_afresh(cli, new_cli, world)


def test_a_backfill_keeps_to_its_days_and_the_next_run_fills_the_rest(cli, new_cli):
    world = random_world(4)
    run(cli, END)
    set_up(cli, world)
    run(cli, END, date(2023, 5, 1), date(2023, 5, 31))
    assert set(stored(cli)["date"]) == set(pd.date_range("2023-05-01", "2023-05-31"))
    run(cli, END)
    assert_as_if_run_afresh(cli, new_cli, world)


def test_days_behind_a_suspect_step_have_no_figures(stocked, archive):
    world, cli = archive.world, stocked
    world.write_archive(cli.home / "house-view", cli.home / "reasoning-chains")
    halved = replace(world, bars={"SIMFLAT": flat_then({date(2023, 2, 15): 50})})
    halved.import_into(cli.open(), replace=True)
    for day in (date(2023, 2, 20), date(2023, 3, 1), date(2023, 5, 1), date(2023, 6, 1)):
        assert "SIMFLAT" in run(cli, day).warnings[0]
    rows = stored(cli).drop_duplicates("date", keep="last").set_index("date")
    assert rows.loc["2023-02-14", "cumulative_active_bps"] == 200
    assert rows.loc["2023-02-15":, "cumulative_active_bps"].isna().all()
    assert rows.loc["2023-02-15":, "waiting"].str.contains("2023-02-15").all()
    assert rows.loc["2023-06-01", "active_return_bps"] == -200
    assert recompute(cli.open()) == []
    assert view_statuses(cli.open())[0].active_bps is None

    cli("prices", "event", "add", "SIMFLAT", "2023-02-15", "--split", "2")
    assert run(cli, END).warnings == []
    assert view_statuses(cli.open())[0].parts_bps["sectors"] == pytest.approx(800 / 3)


def test_a_damaged_view_is_warned_of_and_its_series_withdrawn(stocked, archive):
    archive.world.write_archive(stocked.home / "house-view", stocked.home / "reasoning-chains")
    run(stocked, END)
    view = stocked.home / "house-view" / "view.yaml"
    view.write_text(view.read_text().replace("metadata:", "metadata:\n  view_hash: abc"))
    (warning,) = run(stocked, END).warnings
    assert (warning.startswith(str(view)), len(stored(stocked))) == (True, 0)


def test_recompute_finds_an_altered_figure(stocked, archive):
    archive.world.write_archive(stocked.home / "house-view", stocked.home / "reasoning-chains")
    row = run(stocked, END).rows.iloc[[40]]
    commit(stocked.open(), ATTRIBUTION_SEGMENTS, Update(row.assign(themes_bps=5.0)))
    (difference,) = recompute(stocked.open())
    assert (difference.subject, difference.revision) == ("house 2023-02-19", False)
