"""Telegram as a Dagster resource. The token and the chat stay in the home, out of the UI."""

import dagster as dg

from aftercast.home import Home
from resources.http import Patience
from resources.telegram.bot import Telegram


class TelegramResource(dg.ConfigurableResource["TelegramResource"]):
    """The bot that sends a home's alerts and reads its commands."""

    def connect(self, home: Home, patience: Patience | None = None) -> Telegram | None:
        """Return the home's bot, or None if it has no token or no chat."""
        return Telegram.of(home, patience)
