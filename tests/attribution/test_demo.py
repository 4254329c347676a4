from aftercast.home import SETTINGS_FILE, Home
from pipelines.demo import attribution
from pipelines.demo.market import NOW, SimulatedMarket
from pipelines.demo.tour import SETTINGS


def test_the_demo_finds_its_planted_tilts_and_leaves_the_users_archive_alone(
    archive, tmp_path, monkeypatch
):
    monkeypatch.setenv("PARALLAX_HOUSE_VIEW_DIR", str(archive.views))
    monkeypatch.setenv("HOME", str(tmp_path))
    theirs = tmp_path / ".parallax" / "reasoning-chains"
    theirs.mkdir(parents=True)
    folder = tmp_path / "demo"
    folder.mkdir()
    (folder / SETTINGS_FILE).write_text(SETTINGS)
    home = Home.open(folder, NOW, offline=True)

    attribution.seed(home, SimulatedMarket())
    heading, best, worst = attribution.summary(home)
    assert heading.endswith("over 2 versions")
    assert best.startswith("information_technology +2: +")
    assert (worst.startswith("energy −"), worst.endswith("against its intent")) == (True, True)
    assert (archive.audit_rows(), list(theirs.iterdir())) == ([], [])
