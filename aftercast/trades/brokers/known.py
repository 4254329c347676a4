"""Every layout that is recognised, in the order in which they are tried."""

from aftercast.trades.brokers import (
    coinbase,
    degiro,
    etoro,
    fidelity,
    freetrade,
    ghostfolio,
    interactive_brokers,
    kraken,
    ofx,
    revolut,
    robinhood,
    schwab,
    sheet,
    thinkorswim,
    trading212,
    vanguard,
    webull,
)

_MODULES = (
    *(interactive_brokers, schwab, fidelity, vanguard, robinhood, thinkorswim, webull, trading212),
    *(degiro, freetrade, revolut, etoro, coinbase, kraken, ghostfolio, ofx, sheet),
)
LAYOUTS = tuple(layout for module in _MODULES for layout in module.LAYOUTS)

# The sheet of eToro's workbook, and the lists in Ghostfolio's and Schwab's JSON.
PARTS = ("Account Activity", "activities", "BrokerageTransactions")
