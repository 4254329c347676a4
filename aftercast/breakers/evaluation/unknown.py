"""The automatic breakers that cannot trigger, because they have no value."""

from datetime import date, timedelta

from aftercast.breakers.records.holdings import read_holdings
from aftercast.breakers.rules.holdings import watches_of
from aftercast.breakers.schemas import BREAKER_EVALUATIONS
from aftercast.home import Home

# Longer than any exchange's holiday.
_LAST_ROW_WITHIN = timedelta(days=15)


def unknown_breakers(home: Home) -> list[str]:
    """Name each breaker in force whose latest status is UNKNOWN, with why."""
    now, columns = home.now(), ["version_id", "status", "why"]
    rows = home.warehouse.read(BREAKER_EVALUATIONS, now - _LAST_ROW_WITHIN, now, columns=columns)
    latest = rows.drop_duplicates("version_id", keep="last")
    why = latest[latest["status"] == "UNKNOWN"].set_index("version_id")["why"].to_dict()
    return [
        f"{watch.ticker}'s breaker {watch.breaker.id} is UNKNOWN: {why[watch.version_id]}."
        for watch in (watches_of(read_holdings(home)) if why else ())
        if watch.version_id in why and watch.last == date.max
    ]
