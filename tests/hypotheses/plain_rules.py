"""The hypothesis rules as a plain loop over hours: the oracle for the vectorised ones."""

from bisect import bisect_right


def price_at(series, hour):
    hours, prices = series
    position = bisect_right(hours, hour) - 1
    return prices[position] if position >= 0 and hour - hours[position] < 2 else None


def beyond(move, before, after):
    change = round((after / before - 1) * 100, 6)
    signed = {"rises": change, "falls": -change, "moves": abs(change)}[move.direction]
    return signed > move.threshold_pct


def outcome_at(theory, series, hour):
    horizon = hour + theory.outcome.hours
    if series[0][-1] < horizon:
        return "pending"
    entry, last = price_at(series, hour), price_at(series, horizon)
    if entry is None or last is None:
        return "void"
    on_the_way = [p for h, p in zip(*series, strict=True) if hour < h <= horizon]
    tested = on_the_way if theory.any_point else [last]
    return "confirmed" if any(beyond(theory.outcome, entry, p) for p in tested) else "refuted"


def plain_log(theory, trigger, outcome, check_hours):
    """Events as (hour, result, independent), and the outcome at every check with a known one.

    A series is (hours at which prices became known, prices).
    """
    events, known, logged, counted = [], [], None, None
    for hour in check_hours:
        result = outcome_at(theory, outcome, hour)
        settled = result in ("confirmed", "refuted")
        if settled:
            known.append(result == "confirmed")
        if min(trigger[0][-1], outcome[0][-1]) < hour:
            continue
        before, after = price_at(trigger, hour - theory.trigger.hours), price_at(trigger, hour)
        if None in (before, after, price_at(outcome, hour)):
            continue
        if beyond(theory.trigger, before, after) and (logged is None or hour - logged >= 24):
            independent = settled and (counted is None or hour - counted >= theory.outcome.hours)
            logged, counted = hour, hour if independent else counted
            events.append((hour, result, independent))
    return events, known
