"""The indicators and the streak as plain loops: the oracle for the vectorised ones."""

import math


def rsi(closes, days=14):
    result, gain, loss = [math.nan] * len(closes), 0.0, 0.0
    for i in range(1, len(closes)):
        change = closes[i] - closes[i - 1]
        up, down = max(change, 0), max(-change, 0)
        if i <= days:
            gain, loss = gain + up / days, loss + down / days
        else:
            gain, loss = (gain * (days - 1) + up) / days, (loss * (days - 1) + down) / days
        if i >= days:
            result[i] = 100 - 100 / (1 + gain / loss) if loss else 100 if gain else 50
    return result


def trend(closes):
    result = [math.nan] * len(closes)
    for i in range(219, len(closes)):
        mean = math.fsum(closes[i - 199 : i + 1]) / 200
        earlier = math.fsum(closes[i - 219 : i - 19]) / 200
        states = {(True, True): 0, (True, False): 1, (False, True): 2, (False, False): 3}
        result[i] = states[closes[i] > mean, mean > earlier]
    return result


def momentum_percentile(closes):
    result, readings = [math.nan] * len(closes), []
    for i in range(252, len(closes)):
        readings.append(closes[i - 21] / closes[i - 252] - 1)
        last = readings[-756:]
        if len(last) >= 126:
            result[i] = 100 * sum(reading <= last[-1] for reading in last) / len(last)
    return result


def streaks(held, horizon):
    """`held` has True, False, or None for a day without a value."""
    rows, streak = [], 0
    for day in held:
        if day is not None:
            streak = streak + 1 if day else 0
        status = "TRIGGERED" if streak >= horizon else "WATCHING" if streak else "OK"
        rows.append((streak, "UNKNOWN" if day is None else status))
    return rows
