"""The Graphiti mirror. `build_defs` leaves it out of a home that names no graph."""

import dagster as dg

from aftercast.mirror.stages import MIRROR_STAGE
from aftercast.mirror.update import update_mirror
from assets.checks import nothing_waiting
from assets.display import Display
from assets.stage import Results, materialize, table_options
from resources.graphiti.resource import GraphitiResource
from resources.store import Store

MIRROR = Display(
    MIRROR_STAGE,
    ("skip_id", "state", "marked_at", "detail"),
    "No skip's window ends on this day.",
    counted="state",
)
ALL_COPIED = nothing_waiting(
    MIRROR_STAGE,
    fix="Check `graphiti.url`, and that the graph is running. It is tried again by itself.",
)


@dg.asset(group_name="skips", **table_options(MIRROR_STAGE, ALL_COPIED))
def graphiti_mirror(
    context: dg.AssetExecutionContext, store: Store, graphiti: GraphitiResource
) -> Results:
    """Copy skips and their results to the Graphiti graph, and note how far each has got.

    A partition has the skips whose window ends that day.
    """
    yield from materialize(
        context,
        store,
        MIRROR,
        lambda home, work: update_mirror(home, work, graphiti.connect(home)),
        ALL_COPIED,
    )
