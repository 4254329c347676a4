"""What a reader sees first: any warning, the headline, and how much of it the tilts explain."""

from datetime import date

import pytest

from aftercast.attribution.report.messages import explained
from tests.attribution.conftest import Archive, simple_world
from tests.attribution.world import chain_of, flat_then, write_chain


@pytest.mark.parametrize(
    ("active", "model", "words"),
    [
        (-76.2, 124.4, "explain +124 bps and do not explain −200 bps"),
        (-76.2, 124.4, "The tilts alone gained, although the portfolios trailed neutral."),
        (10, -4, "The tilts alone lost, although the portfolios beat neutral."),
        (1.4, 0.6, "Of those +1 bps, the stated tilts explain +1 bps and do not explain +0 bps"),
    ],
)
def test_the_parts_add_up_to_the_headline(active, model, words):
    assert words in explained(active, model)


def test_the_split_follows_the_headline(archive):
    headline, split, *_ = archive.attribute().stdout.split("\n\n")
    assert "the view's tilts contributed +0 bps" in headline
    assert split.startswith("Of those +0 bps, the stated tilts explain +267 bps and do not")


def test_unclassified_holdings_are_said_first_everywhere(stocked):
    world = simple_world()
    made = Archive(stocked, world, stocked.home / "house-view", stocked.home / "reasoning-chains")
    world.write_archive(made.views, made.chains)
    world.bars = {"SIMNEW": flat_then({})}
    world.import_into(stocked.open())
    held, tilts = [("SIMUP", 0.6, 1), ("SIMNEW", 0.4, 1)], world.chains[-1].view.tilts
    write_chain(made.chains, chain_of(date(2023, 6, 5), held, tilts, "v2"))
    warning, headline, *_ = made.attribute().stdout.split("\n\n")
    assert warning.startswith("**Warning: 1 holding is unclassified (SIMNEW), 13.3% of")
    assert headline.startswith("Over ")
    said = stocked("run").output
    assert "40.0% of view house's portfolio is unclassified" in said
    page = (stocked.home / "report.html").read_text()
    assert page.index("Up to 40.0% of a portfolio is out of") < page.index("stated tilts explain")
