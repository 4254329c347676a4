"""The Graphiti mirror. `build_defs` leaves it out of a home that names no graph."""

import dagster as dg

from aftercast.mirror.stages import MIRROR_STAGE
from aftercast.mirror.update import update_mirror
from assets.stage import Results, materialize, schema_check, table_options
from resources.graphiti.resource import GraphitiResource
from resources.store import Store


@dg.asset(
    group_name="skips", check_specs=[schema_check(MIRROR_STAGE)], **table_options(MIRROR_STAGE)
)
def graphiti_mirror(
    context: dg.AssetExecutionContext, store: Store, graphiti: GraphitiResource
) -> Results:
    """Copy skips and their results to the Graphiti graph, and note how far each has got."""
    yield from materialize(
        context,
        store,
        MIRROR_STAGE,
        lambda home, work: update_mirror(home, work, graphiti.connect(home)),
    )
