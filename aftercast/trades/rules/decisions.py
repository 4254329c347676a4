"""Gathering fills into decisions: those of one account, instrument, date and side."""

import numpy as np
import pandas as pd

from aftercast.trades.rules.positions import before_history

# A decision takes each of these from the first of its fills that has it.
LABELS = ("setup_type", "reason", "other_fields", "problem")
_FROM_FIRST = ["account", "ticker", "date", "side", "currency", "instrument_id", "position"]


def gather_decisions(fills: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each decision, in the order of its first fill.

    Besides its public fields it has `amount`, `sign` (1 for a buy), `average_cost` before it in
    that day's shares, `was_long`, and `sells_long`. `price` is NaN if that of any fill is.
    """
    trades = fills[fills["nature"] == "trade"]
    number = trades.groupby(["position", "date", "sign"], sort=False).ngroup()
    first, last = (trades[~number.duplicated(keep=end)] for end in ("first", "last"))
    last = last.iloc[np.argsort(number[last.index])]

    def total(values: "pd.Series[float] | pd.Series[bool]") -> np.ndarray:
        return np.bincount(number, values, len(first))

    sign, before, after = first["sign"].to_numpy(), first["before"].to_numpy(), last["after"]
    closed_out = (total(trades["closing"]) > 0) & (after.to_numpy() * sign >= 0)
    begins = (before == 0) & (first["opening"].to_numpy() > 0)
    unmatched = total(before_history(trades)) > 0
    quantity, amount = total(trades["quantity"]), total(trades["amount"])
    decisions = first[[*_FROM_FIRST, "sign", "minute", "benchmark", "account_number"]]
    kinds = np.select([begins, before * sign > 0, closed_out], [0, 1, 3], 2)
    decisions = decisions.reset_index(drop=True).assign(
        kind=pd.Series(["open", "add", "trim", "close"], dtype="str").array.take(kinds),
        fills=np.bincount(number, minlength=len(first)),
        quantity=quantity,
        amount=amount,
        price=np.round(amount / quantity, 12),
        average_cost=(first["cost_before"] / first["splits"]).to_numpy(),
        was_long=before > 0,
        sells_long=(sign < 0) & ((before > 0) | unmatched),
        before_history=unmatched,
    )
    for name in LABELS:
        given = trades[name].set_axis(pd.Index(number)).dropna()
        decisions[name] = given[~given.index.duplicated()].reindex(decisions.index)
    return decisions
