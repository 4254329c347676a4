"""Telegram commands: a sensor fetches them, the ledger queues them, the library answers them."""
