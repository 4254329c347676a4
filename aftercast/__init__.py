"""Aftercast grades an investor's decisions after the fact.

The names in `__all__` are its Python API. Everything else in the package is private.

    from aftercast import Aftercast

    with Aftercast() as journal:
        journal.add_skip("NVDA", price=118.85, reason="chased price")
        print(journal.scorecard())
"""

from typing import TYPE_CHECKING

from aftercast.errors import AftercastError, InputError

__all__ = ["Aftercast", "AftercastError", "ImportedFills", "ImportedSkips", "InputError", "Trades"]

if TYPE_CHECKING:
    from aftercast.api import Aftercast, ImportedFills, ImportedSkips, Trades
else:
    # Every command imports this package, so the API is loaded only when it is asked for.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from aftercast import api

        return getattr(api, name)

    def __dir__():
        return __all__
