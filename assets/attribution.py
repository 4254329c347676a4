"""House views, and what their tilts have added."""

import dagster as dg

from aftercast.attribution.loading.instruments import instruments_of_every_view
from aftercast.attribution.stages import SEGMENTS_STAGE
from aftercast.attribution.update import update_segments
from aftercast.engine.stages import Update, Work
from aftercast.home import Home
from assets.checks import nothing_waiting, warnings_of_waiting
from assets.display import Display
from assets.stage import Results, materialize, table_options
from resources.feeds.resource import Feeds
from resources.store import Store

house_views = dg.AssetSpec(
    "house_views",
    description="House views, the portfolios recorded under them, and their holdings' classes.",
    group_name="records",
)

SEGMENTS = Display(
    SEGMENTS_STAGE,
    ("view_id", "cumulative_active_bps", "active_return_bps", "date", "version_id", "waiting"),
    "No portfolio was held under a view on this day, or its prices have not come: see the checks.",
)
ALL_VALUED = nothing_waiting(SEGMENTS_STAGE, warnings_of_waiting)


@dg.asset(group_name="attribution", **table_options(SEGMENTS_STAGE, ALL_VALUED))
def attribution_segments(context: dg.AssetExecutionContext, store: Store, feeds: Feeds) -> Results:
    """Work out, day by day, what each view's portfolios earned over the same holdings untilted.

    A partition has each view as it stood at that day's close.
    """

    def classify_and_update(home: Home, work: Work) -> Update:
        if not home.offline:
            by_view = instruments_of_every_view(home, work.now)
            feeds.fetch_classes(home, {each for held in by_view for each in held.unasked()})
        return update_segments(home, work)

    yield from materialize(context, store, SEGMENTS, classify_and_update, ALL_VALUED)
