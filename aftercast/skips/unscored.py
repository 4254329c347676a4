"""The skips that a user could still help to be scored."""

import pandas as pd
import sqlalchemy as sa

from aftercast.home import Home
from aftercast.skips.schemas import COUNTERFACTUALS
from aftercast.skips.selection import KEEP_ASKING
from aftercast.store.tables.skips import skips, unscored_skips
from aftercast.windows.causes import NO_PRICES


def stuck_skips(home: Home) -> pd.DataFrame:
    """List the due skips without a result, and the open ones without any prices.

    One that lacks bars is left out once feeds are no longer asked for them, as after a delisting.
    """
    recently = home.now() - KEEP_ASKING
    query = sa.select(skips.c.skip_id, skips.c.expiry).join_from(unscored_skips, skips)
    query = query.where(
        unscored_skips.c.status.in_(["pending", "price_mismatch"])
        | (skips.c.expiry >= recently.date())
        | (skips.c.recorded_at >= recently)
    )
    with home.ledger.read() as conn:
        expiries = {row.skip_id: row.expiry for row in conn.execute(query)}
        first, columns = min(expiries.values(), default=None), ["ticker", "status", "detail"]
        rows = home.warehouse.read(
            COUNTERFACTUALS, first, None, {"skip_id": list(expiries)}, columns, conn
        )
    return rows[~rows["status"].isin(["open", "scored"]) | (rows["detail"] == NO_PRICES)]
