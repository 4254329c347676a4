"""What holds for every command: the home, settings, errors, SQL and what is imported."""

import stat
import subprocess
import sys

import pytest

ADD = ("skip", "add", "NVDA", "--price", "100", "--reason", "late", "--date", "2024-01-05")


def test_the_home_is_made_private_on_first_use(cli):
    cli("skip", "list")
    assert stat.S_IMODE(cli.home.stat().st_mode) == 0o700


@pytest.mark.parametrize(
    ("toml", "said"),
    [
        ("[skips]\nwindow_day = 3", "Did you mean `skips.window_days`?"),
        ("grace_days = 3", "Did you mean `skips.grace_days`?"),
        ("[skips]\nwindow_days = 0", "skips.window_days: it must be at least 1"),
        ('timezone = "Mars/Olympus"', "timezone: not a time zone"),
        ("[skips\n", "line 1"),
        (
            "[skips.window_days_by_setup]\nflag = 0",
            "window_days_by_setup.flag: it must be at least",
        ),
        ('[market.benchmarks]\nUSA = "QQQ"', "market.benchmarks: USA is no market"),
        ('[market.aliases]\nGOOGLE = "Alphabet Inc"', "aliases: 'Alphabet Inc' is not a ticker"),
    ],
)
def test_a_bad_setting_is_named(cli, toml, said):
    cli.configure(toml)
    error = cli("skip", "list", code=1).stderr
    assert said in error
    assert "aftercast.toml" in error


def test_wrong_usage_exits_with_2(cli):
    assert "not a time" in cli("skip", "list", now="soon", code=2).stderr
    assert "not a date" in cli("backfill", "--from", "1/2/24", "--to", "2024-01-01", code=2).stderr
    assert (
        "after --to" in cli("backfill", "--from", "2024-02-01", "--to", "2024-01-01", code=2).stderr
    )


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("run --offline", "aftercast --offline run"),
        ("skip list --home=elsewhere", "aftercast --home DIR skip list"),
        ("prices --now 2024-01-01 show NVDA", "aftercast --now TIME prices"),
        ("alerts --verbose", "aftercast --verbose alerts"),
    ],
)
def test_a_global_option_after_the_command_is_shown_its_place(cli, typed, meant):
    assert f"goes before the command: {meant}\n" in cli(*typed.split(), code=2).stderr


def test_another_unknown_option_is_just_unknown(cli):
    assert "No such option: --fast" in cli("run", "--fast", code=2).stderr


def test_dagster_has_nothing_to_warn_a_user_of(cli):
    cli(*ADD, now="2024-01-06T12:00Z")
    options = ["--home", cli.home, "--now", "2024-01-06T12:00Z", "--offline"]
    command = [sys.executable, "-m", "aftercast_cli", *options, "run"]
    assert (
        "Warning" not in subprocess.run(command, capture_output=True, text=True, check=True).stderr
    )


def test_sql_reads_the_public_tables(cli):
    cli(*ADD, now="2024-01-06T12:00Z")
    query = "select s.date, recorded_at, status from skips s join counterfactuals using (skip_id)"
    assert cli.json("sql", query, now="2024-01-06T12:00Z") == [
        {"date": "2024-01-05", "recorded_at": "2024-01-06T12:00:00Z", "status": "open"}
    ]
    assert "The tables are" in cli("sql", "select * from nothing", code=1).stderr


@pytest.mark.parametrize(
    "query",
    [
        "delete from skips",
        "select 1; drop table skips",
        "copy (select 1) to '{folder}/out.csv'",
        "explain analyze copy (select 1) to '{folder}/out.csv'",
        "select * from read_text('{folder}/home/aftercast.toml')",
        "attach '{folder}/out.csv'",
    ],
)
def test_sql_changes_nothing_and_reads_no_file(cli, tmp_path, query):
    cli("sql", query.format(folder=tmp_path), code=1)
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(
    "arguments", [("--help",), ADD, ("skip", "list"), ("alerts",), ("run",), ("thesis", "--help")]
)
def test_light_commands_import_neither_pandas_nor_dagster(cli, arguments):
    command = [sys.executable, "-X", "importtime", "-m", "aftercast_cli", "--home", cli.home]
    done = subprocess.run([*command, *arguments], capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"pandas", "dagster"}
