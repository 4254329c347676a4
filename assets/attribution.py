"""House views, and what their tilts have added."""

import dagster as dg

from aftercast.attribution.loading.instruments import instruments_of_every_view
from aftercast.attribution.stages import SEGMENTS_STAGE
from aftercast.attribution.update import update_segments
from aftercast.engine.stages import Update, Work
from aftercast.home import Home
from assets.stage import Results, materialize, schema_check, table_options
from resources.feeds.resource import Feeds
from resources.store import Store

house_views = dg.AssetSpec(
    "house_views",
    description="House views, the portfolios recorded under them, and their holdings' classes.",
    group_name="records",
)


@dg.asset(
    group_name="attribution",
    check_specs=[schema_check(SEGMENTS_STAGE)],
    **table_options(SEGMENTS_STAGE),
)
def attribution_segments(context: dg.AssetExecutionContext, store: Store, feeds: Feeds) -> Results:
    """Work out, day by day, what each view's portfolios earned over the same holdings untilted."""

    def classify_and_update(home: Home, work: Work) -> Update:
        if not home.offline:
            by_view = instruments_of_every_view(home, work.now)
            feeds.fetch_classes(home, {each for held in by_view for each in held.unasked()})
        return update_segments(home, work)

    yield from materialize(context, store, SEGMENTS_STAGE, classify_and_update)
