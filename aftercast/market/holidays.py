"""The long holidays to expect of an exchange after its published calendar ends.

Some exchanges announce their closures a year at a time. The festivals behind the long ones can be
computed, but not the days that are added around them. Shorter holidays are not foreseen at all.
"""

import numpy as np

from aftercast.arrays import Days

# The library's calendar goes on after these days, but without the holidays that move.
LISTED_THROUGH = {"XIDX": np.datetime64("2026-12-31")}

# The arithmetic Islamic calendar, which is within two days of the observed one.
_LUNAR_YEAR_DAYS = 354.367
_EID_AL_FITR = np.datetime64("2024-04-10")
_FITR_TO_ADHA_DAYS = 68
_YEARS = np.arange(2020, 2101)


def certain_holidays(calendar: str) -> Days:
    """List the days on which the law shuts the exchange."""
    if calendar != "XSHG":
        return np.array([], dtype="datetime64[D]")
    fixed = (_yearly("01-01"), _around(_yearly("05-01"), 0, 1), _around(_yearly("10-01"), 0, 2))
    return np.concatenate([_around(_lunar_new_years(), 1, 2), *fixed])


def possible_holidays(calendar: str) -> Days:
    """List the days that a closure of about a week may cover."""
    fitr = _EID_AL_FITR + np.round(np.arange(len(_YEARS)) * _LUNAR_YEAR_DAYS).astype(int)
    if calendar == "XSHG":
        weeks = (_around(_yearly("05-01"), 2, 4), _around(_yearly("10-01"), 2, 7))
        return np.concatenate([_around(_lunar_new_years(), 2, 7), *weeks])
    if calendar == "XIDX":
        return _around(fitr, 4, 8)
    if calendar == "XSAU":
        return _around(np.concatenate([fitr, fitr + _FITR_TO_ADHA_DAYS]), 5, 6)
    return np.array([], dtype="datetime64[D]")


def _lunar_new_years() -> Days:
    from exchange_calendars.lunisolar_holidays import chinese_lunar_new_year_dates

    return np.asarray(chinese_lunar_new_year_dates, dtype="datetime64[D]")


def _yearly(month_and_day: str) -> Days:
    return np.array([f"{year}-{month_and_day}" for year in _YEARS], dtype="datetime64[D]")


def _around(days: Days, before: int, after: int) -> Days:
    return (days[:, None] + np.arange(-before, after + 1)).ravel()
