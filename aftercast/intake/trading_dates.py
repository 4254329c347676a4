"""Which trading day each daily bar of a price file belongs to.

Many vendors stamp a bar the evening before: at its session's open, or at midnight in another zone.
Filed under that date, its close would seem to be known a day early. The time of day alone cannot
tell such a stamp from a late one of the bar's own day, so each reading is tried against the days
on which the market was shut.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from aftercast.arrays import Days, Flags
from aftercast.errors import InputError
from aftercast.intake.options import TradingDay
from aftercast.intake.price_stamps import in_utc
from aftercast.market.calendars import as_days, counts_at, trading_days
from aftercast.market.markets import EVERY_DAY, Market, market_of

_MINUTE = np.timedelta64(1, "m")
_HOUR = np.timedelta64(60, "m")
_DAY = np.timedelta64(1, "D")
_END_OF_DAY = _DAY - _MINUTE
# Stamps this close in their time of day follow one convention, across changes of the clocks.
_SAME_CONVENTION = 90 * _MINUTE
# A week that is dated a day early has at least this many bars, from Sunday to Thursday.
_FULL_WEEK = 4


def trading_dates(
    bars: pd.DataFrame,
    symbol: str,
    zone: str | None = None,
    bar_length: pd.Timedelta | None = None,
    answer: TradingDay | None = None,
) -> Days:
    """Give each bar's date on its exchange, or raise `InputError` if the file does not show it.

    `zone` is that of stamps without an offset. `answer` is the user's word, and settles it.
    """
    market, written = market_of(symbol), bars["stamp"].to_numpy()
    dates = as_days(written)
    if answer:
        return dates + _DAY * _a_day_early(written) if answer == "next" else dates
    # Midnight and 23:59 name a date, where other times are instants.
    labels = (written == dates) | (written - dates >= _END_OF_DAY)
    if labels.all() and (bars["offset"].isna().all() or not _has_weekend(dates)):
        _refuse_sunday_weeks(symbol, dates)
        return dates

    clock = _exchange_clock(bars, symbol, zone)
    if _has_weekend(dates[labels]):
        named, local = dates[labels], as_days(clock[labels])
        # A close in New York can fall on midnight elsewhere, which its Saturdays give away.
        if _has_weekend(named[_shut(market, named)]) and _fits_better(market, local, named):
            dates[labels] = local
        _refuse_sunday_weeks(symbol, dates[labels])
    for rows in _conventions(clock, ~labels):
        stray = rows.sum() == 1 < len(rows)
        dates[rows] = _dates_of_instants(symbol, written[rows], clock[rows], bar_length, stray)
    return dates


def _exchange_clock(bars: pd.DataFrame, symbol: str, zone: str | None) -> Days:
    """Convert the stamps to the exchange's time, where both its zone and theirs are known."""
    market = market_of(symbol)
    if _is_unknown(symbol):
        return bars["stamp"].to_numpy()
    own_zone = {"=F": "America/New_York", "=X": "UTC"}.get(symbol[-2:], market.timezone)
    local = in_utc(bars, zone).dt.tz_localize("UTC").dt.tz_convert(own_zone).dt.tz_localize(None)
    zoned = local.notna() & (bars["offset"].notna() | bool(zone))
    return local.where(zoned, bars["stamp"]).to_numpy()


def _conventions(clock: Days, among: Flags) -> Iterator[Flags]:
    """Group the rows by their time of day."""
    times = clock - as_days(clock)
    distinct = np.unique(times[among])
    for group in np.split(distinct, np.flatnonzero(np.diff(distinct) > _SAME_CONVENTION) + 1):
        if len(group):
            yield among & (times >= group[0]) & (times <= group[-1])


def _dates_of_instants(
    symbol: str, written: Days, clock: Days, bar_length: pd.Timedelta | None, stray: bool
) -> Days:
    """Date stamps of about one time of day. A `stray` one is usually the time of the download."""
    market, own = market_of(symbol), as_days(clock)
    evening = _evening(symbol, own) <= np.median(clock - own) < _END_OF_DAY
    if evening and bar_length is not None and bar_length > pd.Timedelta(0):
        # The file says when each bar ends, so its stamps are opens.
        return as_days(clock + bar_length.to_timedelta64() / 2)
    if evening or _has_weekend(own[_shut(market, own)]):
        if _fits_better(market, own + _DAY, own):
            if evening or not _is_unknown(symbol):
                return own + _DAY
            # Some exchanges do trade from Sunday to Thursday.
            raise _question(written[0])
        if not evening and _fits_better(market, as_days(written), own):
            return as_days(written)
    if not evening or stray or _fits_better(market, own, own + _DAY):
        return own
    if symbol.endswith("=X") and not _shut(market, own).any():
        # A currency's day opens the evening before, and no Friday shows these to be closes.
        return own + _DAY
    raise _question(written[0])


def _evening(symbol: str, days: Days) -> np.timedelta64:
    """Give the time of day from which a stamp may as well be the next day's."""
    market = market_of(symbol)
    if market.calendar == EVERY_DAY:
        return 12 * _HOUR
    if market.calendar is None:
        # Currencies roll over at 21:00 UTC, futures open at 18:00, and Tokyo's midnight is 15:00.
        return {"=X": 21, "=F": 18}.get(symbol[-2:], 15) * _HOUR
    last = days.max()
    sessions = trading_days(market, (last - 30 * _DAY).item(), last.item())
    closes = pd.DatetimeIndex(counts_at(market, sessions), tz="UTC").tz_convert(market.timezone)
    latest: np.timedelta64 = (closes.tz_localize(None).to_numpy() - sessions).max()
    return latest + _HOUR


def _shut(market: Market, days: Days) -> Flags:
    return ~np.isin(days, trading_days(market, days.min().item(), days.max().item()))


def _fits_better(market: Market, these: Days, those: Days) -> bool:
    """Tell whether far fewer of these days than of those are days without trading."""
    return bool(2 * _shut(market, these).sum() < _shut(market, those).sum())


def _has_weekend(days: Days) -> bool:
    return bool(np.is_busday(days, weekmask="Sat Sun").any())


def _is_unknown(symbol: str) -> bool:
    """Tell whether neither its exchange's zone nor its trading week is known."""
    return market_of(symbol).calendar is None and not symbol.endswith(("=X", "=F"))


def _weeks(days: Days) -> pd.DataFrame:
    """Describe each row's week, from Sunday: whether it has a Sunday, a Friday, how many bars."""
    weekdays = {name: np.is_busday(days, weekmask=name) for name in ("Sun", "Fri")}
    week = np.busday_offset(days, 0, roll="backward", weekmask="Sun")
    return pd.DataFrame({**weekdays, "bars": 1}).groupby(week).transform("sum")


def _refuse_sunday_weeks(symbol: str, days: Days) -> None:
    """Ask about bare dates that run from Sunday to Thursday, where the market's week does not."""
    sundays = np.is_busday(days, weekmask="Sun")
    if not sundays.any() or _is_unknown(symbol):
        return
    weeks = _weeks(days)[sundays]
    early = ((weeks["Fri"] == 0) & (weeks["bars"] >= _FULL_WEEK)).to_numpy()
    if (early & _shut(market_of(symbol), days[sundays])).mean() > 0.5:
        raise InputError(
            f"has weeks that run from Sunday to Thursday, as from {days[sundays][early].min()}, "
            "so its bars seem to be dated a day early. Pass --trading-day next to move them, or "
            "--trading-day same to keep their dates."
        )


def _a_day_early(written: Days) -> Flags:
    """Find the rows that `--trading-day next` moves. Summer time can spare part of a file."""
    days = as_days(written)
    afternoon: Flags = written - days >= 12 * _HOUR
    if afternoon.all() or afternoon.sum() > 1:
        return afternoon
    weeks = _weeks(days).set_axis(pd.Index(days))
    # A week with neither a Sunday nor a Friday goes with the week before it.
    told = np.sign(weeks["Sun"] - weeks["Fri"]).replace(0, np.nan).groupby(level=0).first()
    if not (told > 0).any():
        return np.ones(len(days), dtype=bool)
    return np.asarray(told.ffill().bfill().reindex(days) > 0)


def _question(stamp: np.datetime64) -> InputError:
    moment = pd.Timestamp(stamp)
    return InputError(
        f"has daily bars stamped like {moment:%Y-%m-%d %H:%M}, which could be the bar of that day "
        "or of the next, and its dates do not show which. Pass --trading-day same or "
        "--trading-day next."
    )
