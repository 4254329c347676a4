"""Telegram: the bot that sends alerts and reads commands."""
