"""A made-up market, and the settings and skips that these tests share."""

from datetime import date, timedelta

NO_WAITING = """
[partitions]
daily_start = 2024-02-26
[feeds]
backoff_seconds = 0
timeout_seconds = 600
[alerts]
seconds_between_messages = 0
"""
# Each stays at 100 through 5 March 2024, and at this price from then on.
LATER_PRICES = {"SPY": 101, "ACME": 125, "BOLT": 130}


def list_stocks(yahoo, prices=LATER_PRICES):
    days = [date(2024, 1, 1) + timedelta(n) for n in range(120) if n % 7 < 5]
    for symbol, price in prices.items():
        yahoo.add(symbol, {day: price if day > date(2024, 3, 5) else 100.0 for day in days})


def skip(cli, ticker, day="2024-03-01", window=7):
    options = ["--price", 100, "--reason", ticker, "--date", day, "--window", window]
    cli("skip", "add", ticker, *options)


def messages(telegram, *words):
    return [text for text in telegram.messages if all(word in text for word in words)]
