"""What needs neither the servers nor the extra."""

import pytest

URL = "postgresql://desk@127.0.0.1:9/desk"


@pytest.mark.parametrize("words", [["worker"], ["status"], ["move", "--postgres", URL]])
def test_without_the_extra_the_commands_name_it(cli, monkeypatch, words):
    monkeypatch.setattr("aftercast.extras.find_spec", lambda _: None)
    assert "aftercast[cluster]" in cli("cluster", *words, code=1).stderr
    cli.configure(f'[storage]\npostgres = "{URL}"')
    assert "aftercast[cluster]" in cli("skip", "list", code=1).stderr


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ('postgres = "postgresql://desk:hunter2@db/desk"', "AFTERCAST_POSTGRES_PASSWORD"),
        ('postgres = "postgresql://db/desk?password=hunter2"', "AFTERCAST_POSTGRES_PASSWORD"),
        ('postgres = "postgresql://desk:hunter2/x@db/desk"', "write it like"),
        ('postgres = "mysql://db/desk"', "write it like"),
        ('redis = "redis://:hunter2@db"', "AFTERCAST_REDIS_PASSWORD"),
        ('redis = "redis://db/queue"', "is a number"),
        ('redis = "redis://db"', "needs `postgres`"),
        ('shared_folder = "desk"', "the whole path"),
    ],
)
def test_a_bad_setting_is_explained_without_its_password(cli, line, said):
    cli.configure(f"[storage]\n{line}")
    error = cli("skip", "list", code=1).stderr
    assert said in error
    assert "hunter2" not in error


def test_a_home_that_points_to_a_shared_one_holds_no_other_setting(cli, new_cli):
    shared = new_cli()
    shared("skip", "add", "SIMA", "--price", "1", "--reason", "late")
    pointer = f"[storage]\nshared_folder = '{shared.home}'"
    cli.configure(pointer)
    assert len(cli.json("skip", "list")) == 1
    cli.configure(f'timezone = "Europe/London"\n{pointer}')
    assert "The other settings belong in" in cli("skip", "list", code=1).stderr
