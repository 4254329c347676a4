import pytest

from tests.promises import surface


@pytest.fixture(scope="module")
def current(tmp_path_factory):
    return set(surface.current(tmp_path_factory.mktemp("surface")))


@pytest.fixture(scope="module")
def promised():
    return set(surface.PINNED.read_text().splitlines())


def test_nothing_public_is_removed_or_changed(current, promised):
    broken = "\n".join(sorted(promised - current))
    assert not broken, f"Users rely on these. Bring them back:\n{broken}"


def test_nothing_becomes_public_by_accident(current, promised):
    added = "\n".join(sorted(current - promised))
    assert not added, f"To promise these for ever, run `python -m tests.promises surface`:\n{added}"
