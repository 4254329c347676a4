import pytest

from aftercast.home import Home


@pytest.fixture
def open_home(tmp_path):
    """Opens a fresh home whose feeds retry without pausing."""
    opened = []

    def open_(now, *, offline=True, name="home", settings=""):
        folder = tmp_path / name
        folder.mkdir(exist_ok=True)
        (folder / "aftercast.toml").write_text(f"{settings}\n[feeds]\nbackoff_seconds = 0\n")
        opened.append(Home.open(folder, now, offline))
        return opened[-1]

    yield open_
    for home in opened:
        home.close()
