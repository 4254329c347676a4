"""The scoring rule as a plain loop, one skip at a time: the oracle for the vectorised one."""

from datetime import timedelta

from aftercast.market.calendars import trading_days


def outcome_class(end, peak, trough, side):
    if side == "short":
        end, peak, trough = -end, -trough, -peak
    if end > 20:
        return "missed_extreme_winner"
    if end > 10:
        return "missed_winner"
    if end > 5:
        return "neutral"
    if end >= -5:
        return "validated_skip" if peak <= 5 and trough >= -5 else "neutral"
    if end >= -10:
        return "validated_skip"
    return "dodged_loss" if end >= -20 else "dodged_disaster"


def plain_score(skip, bars, splits, market, today):
    """`bars` maps a date to (high, low, close) as traded; `splits` maps a date to its ratio."""
    if skip["expiry"] >= today:
        return {"status": "open"}
    restated = {day: _restated(bar, day, skip["date"], splits) for day, bar in bars.items()}
    window = [day for day in bars if skip["date"] < day <= skip["expiry"]]
    past_grace = (today - skip["expiry"]).days > 7
    complete = _is_complete(skip, bars, market, past_grace, window)
    if not complete and not past_grace:
        return {"status": "pending"}
    before = [day for day in bars if skip["date"] - timedelta(30) <= day <= skip["date"]][-2:]
    if before and (skip["date"] - before[-1]).days <= 7:
        near = [restated[day] for day in before + [d for d in bars if d > skip["date"]][:1]]
        if not min(b[1] for b in near) / 1.25 <= skip["price"] <= max(b[0] for b in near) * 1.25:
            return {"status": "price_mismatch"}
    if not window:
        return {"status": "no_data"}
    inside = [restated[day] for day in window]
    prices = inside[-1][2], max(b[0] for b in inside), min(b[1] for b in inside)
    end, peak, trough = (round((price / skip["price"] - 1) * 100, 6) for price in prices)
    return {
        "status": "scored" if complete else "incomplete",
        "window_days": len(window),
        "end_move_pct": end,
        "peak_move_pct": peak,
        "trough_move_pct": trough,
        "outcome_class": outcome_class(end, peak, trough, skip["side"]),
    }


def _restated(bar, day, skip_date, splits):
    factor = 1.0
    for when, ratio in splits.items():
        if skip_date < when <= day:
            factor *= ratio
        elif day < when <= skip_date:
            factor /= ratio
    return [price * factor for price in bar]


def _is_complete(skip, bars, market, past_grace, window):
    sessions = trading_days(market, skip["date"] + timedelta(1), skip["expiry"]).tolist()
    if "....." in "".join("x" if day in bars else "." for day in sessions):
        return False
    if not sessions or sessions[-1] in bars:
        return True
    return bool(window) and past_grace and max(bars) > skip["expiry"]
